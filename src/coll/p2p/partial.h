/* A reduction under way over a run of ranks, which grows by the operands of the runs next to it.
 *
 * The rank's own input is never copied: it is an operand where it lies, and the first operand to arrive lands
 * in the place of the result. Only later ones need spare memory. */
#pragma once

#include "coll/task.h"

struct partial {
    struct span value; /* the result so far: the input at first, then at `home` */
    void *home;        /* it may be where the input is */
    struct span spare; /* kept from one segment to the next */
};

static inline void partial_init(struct partial *partial) {
    partial->spare.count = -1;
}

static inline void partial_begin(struct partial *partial, struct span input, struct span home) {
    partial->value = input;
    partial->home = home.address;
}

static inline struct span partial_home(const struct partial *partial) {
    return (struct span){partial->home, partial->value.count, partial->value.layout};
}

/* From here on, only these elements are reduced. */
static inline void partial_narrow(struct partial *partial, int64_t first, int64_t count) {
    struct span home = partial_home(partial);
    partial_begin(partial, span_slice(&partial->value, first, count), span_slice(&home, first, count));
}

/* Where the next operand arrives. */
static inline struct span partial_inbox(struct coll_task *task, struct partial *partial) {
    const struct span *value = &partial->value;
    if (value->address != partial->home)
        return partial_home(partial);
    if (partial->spare.count < value->count)
        partial->spare = coll_scratch_span(task, value->count, value->layout);
    return span_slice(&partial->spare, 0, value->count);
}

static inline void partial_receive(struct coll_task *task, struct partial *partial, int rank) {
    coll_receive(task, rank, partial_inbox(task, partial));
}

/* Takes in the operand that has arrived, so that its sender can get the same bits from ours. */
static inline void partial_combine_in_order(struct coll_task *task, struct partial *partial,
                                            bool from_lower_ranks) {
    const void *arrived = partial_inbox(task, partial).address, *own = partial->value.address;
    if (partial->value.count > 0)
        reduce_apply(task->call->reducer, from_lower_ranks ? arrived : own, from_lower_ranks ? own : arrived,
                     partial->home, partial->value.count);
    partial->value.address = partial->home;
}

/* The same, where no other rank combines these two. A callback overwrites its higher operand, so
 * if it commutes, the one at home is taken for that, which saves two copies. */
static inline void partial_combine(struct coll_task *task, struct partial *partial, bool from_lower_ranks) {
    const struct reducer *reducer = task->call->reducer;
    bool may_swap = !reducer->kernel && reducer->commutes;
    partial_combine_in_order(task, partial,
                             may_swap ? partial->value.address == partial->home : from_lower_ranks);
}

/* Brings the value home, if no operand has. */
static inline void partial_settle(struct coll_task *task, struct partial *partial) {
    if (partial->value.address != partial->home)
        coll_copy(task, partial_home(partial), partial->value);
    partial->value.address = partial->home;
}
