/* The hier provider's algorithms, and what they are written with.
 *
 * A group falls into parts. Each algorithm runs other collectives as its phases: `within` this process's
 * part, and `across` the parts, among their leaders. A part is a group like any other, so it uses a board, or
 * has levels of its own. In a rooted call the root leads its own part, which saves a hand-over.
 *
 * A group's calls take turns, so that all members of a part start their phases in the same order. In the
 * costs, p ranks lie in h parts, and a round is one within a part. */
#pragma once

#include "coll/choose.h"
#include "coll/hier/partition.h"
#include "coll/p2p/row.h"
#include "coll/p2p/segment.h"
#include "coll/shm/board.h"
#include "message/wait.h"

extern const struct coll_algorithm hier_barrier, hier_bcast, hier_reduce, hier_allgather, hier_gather,
    hier_scatter, hier_alltoall;

struct hierarchy {
    struct partition *partition;
    struct group within, across; /* views of the group; in `across` a rank stands for its part */
    struct coll_view within_view, across_view;
    struct turns turns;

    /* Of the call whose turn it is: */
    int leader;    /* in `within` */
    int root_part; /* or 0 */
};

/* NULL if the group has no parts worth the name. */
struct hierarchy *hierarchy_new(struct group *group);
void hierarchy_free(struct hierarchy *hierarchy);

void hierarchy_choose_leaders(const struct coll_call *call);

static inline struct hierarchy *hierarchy_of(const struct coll_call *call) {
    return call->group->coll->hierarchy;
}

/* Like COLL_BEGIN, and waits for the call's turn. */
#define HIER_BEGIN(task)                                                                                     \
    COLL_BEGIN(task);                                                                                        \
    turns_join(&hierarchy_of((task)->call)->turns, task);                                                    \
    COLL_AWAIT(task);                                                                                        \
    hierarchy_choose_leaders((task)->call)

/* Awaits the phase within, and meanwhile steps the one across. */
#define HIER_AWAIT_WITHIN(task) COLL_AWAIT_UNTIL(task, (coll_aside_has_ended(task), hier_is_settled(task)))

#define HIER_END(task)                                                                                       \
    COLL_AWAIT_UNTIL(task, hier_is_settled(task));                                                           \
    }                                                                                                        \
    turns_leave(&hierarchy_of((task)->call)->turns, task);                                                   \
    return (task)->outcome

static inline bool hier_leads(const struct coll_call *call) {
    return hierarchy_of(call)->within.rank == hierarchy_of(call)->leader;
}

static inline bool hier_is_alone(const struct coll_call *call) {
    return hierarchy_of(call)->within.size == 1;
}

static inline bool hier_spans_hosts(const struct coll_call *call) {
    return hierarchy_of(call)->partition->level == LEVEL_HOST;
}

/* Only a board's writers make the fence that a nap needs. */
static inline bool hier_may_nap(const struct coll_task *task) {
    const struct coll_call *call = task->call;
    if (task->chore || !hierarchy_of(call)->within.crowded || hier_leads(call) || !hier_spans_hosts(call))
        return false;
    while (task->child)
        task = task->child;
    return board_is_held_by(task);
}

/* coll_is_settled, where a member waits for a leader that is busy with the network. */
static inline bool hier_is_settled(struct coll_task *task) {
    if (coll_is_settled(task))
        return true;
    if (hier_may_nap(task))
        wait_suggest_nap();
    return false;
}

/* These fill in the phase's group and root. A phase across, which only leaders start, runs aside. */
void hier_start_within(struct coll_task *task, struct coll_call phase);
void hier_start_across(struct coll_task *task, struct coll_call phase);

/* Gives the leader's data to the rest of its part. */
static inline void hier_start_spreading(struct coll_task *task, struct span data) {
    if (!hier_is_alone(task->call))
        hier_start_within(task, (struct coll_call){COLL_BCAST, .receive.span = coll_passed_on(task, data)});
}

/* Each segment of a pipeline costs a handshake on the network, and must be long enough to be dealt out. */
static inline struct segment hier_first_segment(const struct coll_call *call, const struct span *data) {
    enum { LEAST_BYTES = 512 << 10, BYTES_A_PART = 32 << 10 };
    return segment_first(data, max64(LEAST_BYTES, (int64_t)hierarchy_of(call)->across.size * BYTES_A_PART));
}

/* Rows here have a block for each rank, part by part. This one stands for a buffer. */
static inline struct row hier_row_for(struct coll_task *task, const struct coll_buffer *buffer) {
    const struct partition *partition = hierarchy_of(task->call)->partition;
    return row_in_order(task, buffer, partition->in_order ? NULL : partition->order);
}

/* Where this process's part begins in a row. */
static inline int hier_own_start(const struct coll_call *call) {
    return hierarchy_of(call)->partition->starts[hierarchy_of(call)->across.rank];
}

/* A row as a buffer with one block for each part. */
struct coll_buffer hier_by_part(struct coll_task *task, const struct row *row);

/* The kind for a phase across that moves such blocks. */
static inline enum coll_kind hier_kind_by_part(const struct coll_call *call, enum coll_kind equal,
                                               enum coll_kind varied) {
    return call->kind == equal && hierarchy_of(call)->partition->even ? equal : varied;
}
