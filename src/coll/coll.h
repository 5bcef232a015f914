/* Collectives over a group: what a face asks for, and the three ways to run it. */
#pragma once

#include "layout/layout.h"
#include "message/group.h"
#include "message/request.h"
#include "reduce/builtin.h"

/* The "v" kinds have blocks of their own sizes, so they choose an algorithm by the group alone. */
// clang-format off
#define COLL_KINDS(X)                                                                                        \
    X(BARRIER, barrier) X(BCAST, bcast)                                                                      \
    X(GATHER, gather) X(GATHERV, gatherv) X(SCATTER, scatter) X(SCATTERV, scatterv)                          \
    X(ALLGATHER, allgather) X(ALLGATHERV, allgatherv) X(ALLTOALL, alltoall) X(ALLTOALLV, alltoallv)          \
    X(REDUCE, reduce) X(ALLREDUCE, allreduce) X(REDUCE_SCATTER, reduce_scatter)                              \
    X(SCAN, scan) X(EXSCAN, exscan) X(NEIGHBOR, neighbor)

enum coll_kind {
#define X(NAME, name) COLL_##NAME,
    COLL_KINDS(X)
#undef X
    COLL_KIND_COUNT
};
// clang-format on

/* A set of kinds has a bit for each. */
#define COLL_SERVES(KIND) (1U << COLL_##KIND)

enum {
    COLL_ROOTED_KINDS = COLL_SERVES(BCAST) | COLL_SERVES(GATHER) | COLL_SERVES(GATHERV) |
                        COLL_SERVES(SCATTER) | COLL_SERVES(SCATTERV) | COLL_SERVES(REDUCE),
    COLL_VARIED_KINDS = COLL_SERVES(GATHERV) | COLL_SERVES(SCATTERV) | COLL_SERVES(ALLGATHERV) |
                        COLL_SERVES(ALLTOALLV) | COLL_SERVES(NEIGHBOR),
};

static inline bool coll_kind_in(enum coll_kind kind, unsigned kinds) {
    return kinds >> kind & 1;
}

/* What a call does with its data, or what it is for, as a number that ranks can compare. */
enum {
    COLL_NO_OPERATION,
    COLL_TO_MAKE_OBJECT, /* a step of some other call of the program's */
    COLL_TO_FINALIZE,
    COLL_CUSTOM_OPERATION,
    COLL_FIRST_BUILTIN,
    COLL_OPERATIONS = COLL_FIRST_BUILTIN + REDUCE_TYPE_COUNT * REDUCE_OPERATION_COUNT,
};

static inline uint16_t coll_builtin(enum reduce_operation operation, enum reduce_type type) {
    return (uint16_t)(COLL_FIRST_BUILTIN + type * REDUCE_OPERATION_COUNT + operation);
}

/* In a two-sided group the root is a rank of the other side, or one of these on the root's own side. */
enum { COLL_ROOT_HERE = -1, COLL_ROOT_BESIDE = -2 };

/* One side of a call: a single span, or a block for each rank or neighbour. */
struct coll_buffer {
    struct span span;    /* the data, or the first of equal blocks that follow each other; layout NULL if
                            this process has none */
    struct span *blocks; /* or each block by itself, */
    int block_count;     /* and how many there are */
};

static inline struct span coll_block(const struct coll_buffer *buffer, int index) {
    const struct span *like = buffer->blocks ? &buffer->blocks[index] : &buffer->span;
    return span_slice(like, buffer->blocks ? 0 : index * like->count, like->count);
}

/* Block i goes to destinations[i] and comes from sources[i]. A negative rank is a gap. */
struct coll_neighbors {
    int source_count, destination_count;
    const int *sources, *destinations;
    bool is_grid; /* blocks 2d and 2d + 1 face opposite ways, also where both lead to the same rank */
};

/* A broadcast's data is in `receive` on every rank. Working in place, the side that the program left out
 * describes the part of the other side where that data lies. A reduce-scatter has the whole vector in
 * `send.span`, and its parts, which follow each other, in `send.blocks`. */
struct coll_call {
    enum coll_kind kind;
    bool in_place;
    uint16_t operation;
    int root;
    struct group *group;
    struct coll_buffer send, receive;
    const struct reducer *reducer;
    const struct coll_neighbors *neighbors;
};

static inline bool coll_is_root(const struct coll_call *call) {
    return call->root == (group_is_two_sided(call->group) ? COLL_ROOT_HERE : call->group->rank);
}

/* Runs the call to its end. If the ranks turn out to disagree about it, explain.h says how. */
enum status coll_run(const struct coll_call *call);

/* The same among threads, for a caller that holds `lane` and keeps the group alive. All of the group's
 * blocking calls come from one lane, or from coll_run while no other runs, and it has no parked ones. */
struct lane;
enum status coll_run_from(struct lane *lane, const struct coll_call *call);

/* A call that outlives its caller. It has its own copy of, or reference to, all but the data and the
 * neighbours. */
struct coll_parked;
struct wait_reason;

/* A repeatable call may be started many times, in any order with the group's other calls. Making one counts
 * as making a child of the group. */
struct coll_parked *coll_park(const struct coll_call *call, bool repeatable);

/* Starts the call, which ends `request`, perhaps before this returns. */
void coll_start(struct coll_parked *parked, struct request *request);

/* Says that a wait for the running call begins, and returns what to tell the one way to wait. */
struct wait_reason coll_begin_wait(struct coll_parked *parked);

/* Ends a running call with STATUS_CANCELLED; nothing touches its buffers afterwards. The group must be
 * sealed, and is good for nothing more: abandon all its calls, and release it. */
void coll_abandon(struct coll_parked *parked);

/* Not while it runs, but its request's `on_end` may call this. */
void coll_free(struct coll_parked *parked);

/* Processes of different jobs are taken to be on different hosts, unless all members of a new group, with a
 * roster of its own, call this first with the machine on each one's card. */
void coll_learn_machines(struct group *group, const uint64_t *machines);

/* Checks the settings that name algorithms. A mistake is fatal, and says what there is to choose from. */
void coll_configure(void);

const char *coll_kind_name(enum coll_kind kind);

/* Calls `visit` for every algorithm, for listings. */
void tutti_coll_list(void (*visit)(const char *provider, const char *kind, const char *algorithm));
