/* The p2p provider's algorithms, and the little that all of them share.
 *
 * Each file states its cost for p ranks and n bytes, along the longest path: rounds (messages that wait for
 * each other), bytes moved, and bytes that go through the operation. On a crowded host each round costs a
 * context switch, so the algorithms with the fewest rounds are chosen there.
 *
 * A send may last until its receive is posted. Only algorithms that are named after their phases, and the
 * two-sided ones, start children, and no child's kind leads back to its parent's. */
#pragma once

#include "coll/choose.h"

extern const struct coll_algorithm p2p_barrier_linear, p2p_barrier_dissemination, p2p_barrier_two_sided;
extern const struct coll_algorithm p2p_bcast_linear, p2p_bcast_scatter_allgather, p2p_bcast_binomial,
    p2p_bcast_two_sided;
extern const struct coll_algorithm p2p_gather_binomial, p2p_gather_linear, p2p_gather_two_sided;
extern const struct coll_algorithm p2p_scatter_binomial, p2p_scatter_linear, p2p_scatter_two_sided;
extern const struct coll_algorithm p2p_allgather_gather_then_bcast, p2p_allgather_bruck, p2p_allgather_ring,
    p2p_allgather_two_sided;
extern const struct coll_algorithm p2p_alltoall_bruck, p2p_alltoall_pairwise, p2p_alltoall_swap,
    p2p_alltoall_two_sided;
extern const struct coll_algorithm p2p_reduce_linear, p2p_reduce_binomial, p2p_reduce_two_sided;
extern const struct coll_algorithm p2p_allreduce_reduce_then_bcast, p2p_allreduce_recursive_doubling,
    p2p_allreduce_two_sided;
extern const struct coll_algorithm p2p_rabenseifner;
extern const struct coll_algorithm p2p_reduce_scatter_reduce_then_scatter, p2p_reduce_scatter_pairwise,
    p2p_reduce_scatter_two_sided;
extern const struct coll_algorithm p2p_scan_chain, p2p_scan_recursive_doubling;
extern const struct coll_algorithm p2p_neighbor_direct;

enum { KIB = 1024 };

/* With two ranks, every algorithm has as few rounds as can be. */
static inline bool p2p_rounds_are_dear(const struct coll_call *call) {
    return call->group->crowded && call->group->size > 2;
}

/* Between hosts a round, and each new peer, is worth far more bytes than within one. */
static inline bool p2p_spans_hosts(const struct coll_call *call) {
    return coll_state_of(call->group)->spans_hosts;
}

/* Whether short blocks should share messages along a tree, rather than go straight to or from the root. */
static inline bool p2p_tree_suits(const struct coll_call *call, const struct span *block) {
    return !call->group->crowded && call->group->size > 16 &&
           span_bytes(block) <= (p2p_spans_hosts(call) ? 8 * KIB : 256);
}

/* The ranks of this process's own side, as a group for a child. */
static inline struct group *p2p_own_side(const struct coll_call *call) {
    return group_is_two_sided(call->group) ? call->group->side : call->group;
}

/* Whether `target`, as named in a send or receive, is this process. */
static inline bool p2p_is_self(const struct group *group, int target) {
    return target == group->rank && !group_is_two_sided(group);
}

/* A position on a ring, from one that is less than a turn outside it. */
static inline int ring_wrap(int position, int size) {
    return position < 0 ? position + size : position >= size ? position - size : position;
}

static inline struct span span_of_nothing(void) {
    return span_of_bytes(NULL, 0);
}

/* For transfers whose two ends both know when there is nothing to move. */
static inline void p2p_send_unless_empty(struct coll_task *task, int rank, struct span data) {
    if (span_bytes(&data) > 0)
        coll_send(task, rank, data);
}

static inline void p2p_receive_unless_empty(struct coll_task *task, int rank, struct span data) {
    if (span_bytes(&data) > 0)
        coll_receive(task, rank, data);
}

/* Children on this process's own side, rooted at its rank 0. */
static inline void p2p_start_bcast(struct coll_task *task, struct span data) {
    struct coll_call child = {.kind = COLL_BCAST, .group = p2p_own_side(task->call), .receive.span = data};
    coll_start_child(task, &child);
    task->child->outcome = task->outcome; /* see coll_passed_on */
}

/* Reduces the call's input into `result`, which only rank 0 needs. */
static inline void p2p_start_reduce(struct coll_task *task, struct span result) {
    const struct coll_call *call = task->call;
    struct coll_call child = {
        .kind = COLL_REDUCE,
        .group = p2p_own_side(call),
        .send.span = call->send.span,
        .reducer = call->reducer,
    };
    if (call->group->rank == 0) {
        child.receive.span = result;
        child.in_place = result.address == call->send.span.address;
    }
    coll_start_child(task, &child);
}

/* Scratch memory like the call's input at rank 0, and nothing at other ranks. */
static inline struct span p2p_vector_at_first_rank(struct coll_task *task) {
    const struct span *input = &task->call->send.span;
    return task->call->group->rank == 0 ? coll_scratch_span(task, input->count, input->layout)
                                        : span_of_nothing();
}
