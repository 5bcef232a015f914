/* The ranks trade claims: what the call is, and what it sends to the other. If the calls differ, all ranks
 * see it, and the call fails before it moves anything. Blocks that do not fit their places are reported by
 * their receivers, and the call goes ahead.
 *
 * Cost: an all-to-all of 40 bytes, which also makes every call wait for all ranks. */
#include "coll/check.h"

#include "base/findings.h"
#include "base/hash.h"
#include "coll/mismatch.h"
#include "coll/run.h"
#include "layout/label.h"

/* The data that goes from one rank to another. */
struct flow {
    int64_t bytes;
    types_digest types;
};

struct claim_to_peer {
    uint32_t shape; /* but for the root */
    int32_t root;
    int64_t bytes;
    uint64_t children;
    struct flow flow;
};

struct state {
    struct claim_to_peer *theirs;
};

enum direction { OUT, IN };

enum {
    FROM_ROOT = COLL_SERVES(BCAST) | COLL_SERVES(SCATTER) | COLL_SERVES(SCATTERV),
    REDUCTIONS = COLL_SERVES(REDUCE) | COLL_SERVES(ALLREDUCE) | COLL_SERVES(REDUCE_SCATTER) |
                 COLL_SERVES(SCAN) | COLL_SERVES(EXSCAN),
    SENDS_EACH_ITS_OWN =
        COLL_SERVES(SCATTER) | COLL_SERVES(SCATTERV) | COLL_SERVES(ALLTOALL) | COLL_SERVES(ALLTOALLV),
    RECEIVES_ONE = FROM_ROOT | REDUCTIONS,
};

static struct flow flow_of(struct span data) {
    if (!data.layout)
        return (struct flow){0};
    return (struct flow){span_bytes(&data), layout_types(data.layout, span_bytes(&data))};
}

/* Where several edges join two ranks, only their bytes are compared. */
static struct flow flow_along_edges(const struct coll_call *call, int peer, enum direction direction) {
    const struct coll_neighbors *neighbors = call->neighbors;
    const int *ranks = direction == OUT ? neighbors->destinations : neighbors->sources;
    struct flow all = {0};
    for (int i = 0; i < (direction == OUT ? neighbors->destination_count : neighbors->source_count); i++) {
        if (ranks[i] != peer)
            continue;
        struct flow one = flow_of(coll_block(direction == OUT ? &call->send : &call->receive, i));
        all = (struct flow){all.bytes + one.bytes, all.bytes ? TYPES_ANY : one.types};
    }
    return all;
}

static bool has_flow(const struct coll_call *call, int peer, enum direction direction) {
    if (!coll_kind_in(call->kind, COLL_ROOTED_KINDS))
        return call->kind != COLL_BARRIER;
    bool root_is_ours = coll_kind_in(call->kind, FROM_ROOT) == (direction == OUT);
    return root_is_ours ? coll_is_root(call) : call->root == peer;
}

static struct flow flow_with(const struct coll_call *call, int peer, enum direction direction) {
    if (call->kind == COLL_NEIGHBOR)
        return flow_along_edges(call, peer, direction);
    if (!has_flow(call, peer, direction))
        return (struct flow){0};
    if (call->kind == COLL_REDUCE_SCATTER && group_is_two_sided(call->group))
        return flow_of(call->send.span); /* each side cuts the vector in its own way */
    if (direction == IN)
        return flow_of(coll_kind_in(call->kind, RECEIVES_ONE) ? call->receive.span
                                                              : coll_block(&call->receive, peer));
    if (coll_kind_in(call->kind, SENDS_EACH_ITS_OWN | COLL_SERVES(REDUCE_SCATTER)))
        return flow_of(coll_block(&call->send, peer));
    return flow_of(call->kind == COLL_BCAST ? call->receive.span : call->send.span);
}

static struct claim_to_peer claim_for(const struct coll_call *call, int peer) {
    return (struct claim_to_peer){shape_of(call) % (1U << SHAPE_ROOT_SHIFT), call->root, size_of(call),
                                  call->group->children, flow_with(call, peer, OUT)};
}

/* The trade is a call of its own, so that its messages match whatever the ranks have called. */
static void start_trading(struct coll_task *task, struct state *s) {
    const struct coll_call *call = task->call;
    int peers = call->group->targets->size;
    struct claim_to_peer *ours = coll_scratch(task, 2 * peers * (int64_t)sizeof *ours);
    for (int peer = 0; peer < peers; peer++)
        ours[peer] = claim_for(call, peer);
    s->theirs = ours + peers;
    coll_start_child(task, &(struct coll_call){COLL_ALLTOALL, .group = call->group,
                                               .send.span = span_of_bytes(ours, sizeof *ours),
                                               .receive.span = span_of_bytes(s->theirs, sizeof *ours)});
    task->child->top = task->child;
    task->child->is_awaited = false;
    task->child->shape = 0;
}

/* Of two sides, one names the root's rank, and on the other that rank alone says that it is the root. */
static bool roots_agree(const struct coll_call *call, int peer, int their_root) {
    if (!group_is_two_sided(call->group) || !coll_kind_in(call->kind, COLL_ROOTED_KINDS))
        return call->root == their_root;
    if (call->root >= 0)
        return their_root == (call->root == peer ? COLL_ROOT_HERE : COLL_ROOT_BESIDE);
    return their_root >= 0 && coll_is_root(call) == (their_root == call->group->rank);
}

static bool calls_agree(const struct coll_call *call, int peer, const struct claim_to_peer *theirs) {
    bool is_beside = call->root == COLL_ROOT_BESIDE || theirs->root == COLL_ROOT_BESIDE;
    return call->kind == shape_kind(theirs->shape) && roots_agree(call, peer, theirs->root) &&
           (is_beside || call->operation == shape_operation(theirs->shape)) && size_of(call) == theirs->bytes;
}

static void note_other_call(struct coll_task *task, int peer, const struct claim_to_peer *theirs) {
    struct coll_mismatch mismatch = mismatch_with(task, peer);
    mismatch.ours.shape = shape_of(task->call);
    mismatch.theirs = (struct coll_terms){peer, theirs->shape | (uint32_t)theirs->root << SHAPE_ROOT_SHIFT,
                                          theirs->bytes, SIZE_EXACT};
    mismatch.shapes_are_whole = true;
    mismatch_note(task, &mismatch);
}

static void compare_data(const struct coll_call *call, int peer, const struct claim_to_peer *theirs) {
    const struct group *group = call->group;
    const char *name = coll_kind_name(call->kind);
    struct flow sent = theirs->flow, expected = flow_with(call, peer, IN);
    if (sent.bytes != expected.bytes)
        finding(group->context, ~(uint64_t)call->kind,
                "rank %d sends %lld bytes in %s, but %lld are expected", peer, (long long)sent.bytes, name,
                (long long)expected.bytes);
    else if (!types_match(sent.types, expected.types))
        finding(group->context, hash_add(types_sort(sent.types, expected.types), call->kind),
                "rank %d sends %lld bytes of %s in %s, but they are received as %s", peer,
                (long long)sent.bytes, types_in_words(sent.types).text, name,
                types_in_words(expected.types).text);
}

/* Most calls that make a group send nothing, so a missing one shows only here. */
static void compare_children(const struct coll_call *call, int peer, const struct claim_to_peer *theirs) {
    uint64_t ours = call->group->children;
    if (theirs->children > ours)
        finding(call->group->context, 0,
                "by the time of %s, this rank has missed %llu of rank %d's calls that make a "
                "communicator, window, file or persistent collective",
                coll_kind_name(call->kind), (unsigned long long)(theirs->children - ours), peer);
}

static void compare(struct coll_task *task, const struct claim_to_peer *theirs) {
    const struct coll_call *call = task->call;
    int peers = call->group->targets->size;
    for (int peer = 0; peer < peers; peer++) {
        if (!calls_agree(call, peer, &theirs[peer])) {
            note_other_call(task, peer, &theirs[peer]);
            return;
        }
    }
    for (int peer = 0; peer < peers; peer++) {
        compare_data(call, peer, &theirs[peer]);
        if (!task->chore)
            compare_children(call, peer, &theirs[peer]);
    }
}

/* Calls go on in their order, which is the order in which they must come to a board. */
static enum status step(struct coll_task *task) {
    struct state *s = COLL_STATE(task, struct state);
    struct coll_state *state = task->call->group->coll;
    if (!task->resume) {
        turns_join(&state->unchecked, task);
        start_trading(task, s);
    }
    task->resume = 1;
    if (!coll_is_settled(task))
        return STATUS_PENDING;
    if (task->outcome == STATUS_OK)
        compare(task, s->theirs);
    turns_leave(&state->unchecked, task);
    return task->outcome == STATUS_OK ? coll_begin_late(task, state->menu) : task->outcome;
}

static const struct coll_choice checking = {.algorithm.step = step};

const struct coll_menu coll_checking_menu = COLL_MENU_OF(checking);
