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
    bool spares_home;  /* the next operand is not to land there */
};

static inline void partial_init(struct partial *partial) {
    partial->spare = (struct span){.count = -1};
    partial->spares_home = false;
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
    if (value->address != partial->home && !partial->spares_home)
        return partial_home(partial);
    if (partial->spare.count < value->count)
        partial->spare = coll_scratch_span(task, value->count, value->layout);
    return span_slice(&partial->spare, 0, value->count);
}

/* A program's function overwrites its higher operand, so a lower one at home would cost it two copies. */
static inline void partial_receive(struct coll_task *task, struct partial *partial, int rank) {
    enum { WORTH_A_SPARE_BYTES = 1024 };
    partial->spares_home = unlikely(!task->call->reducer->kernel) && rank < task->call->group->rank &&
                           span_bytes(&partial->value) > WORTH_A_SPARE_BYTES &&
                           partial->value.address != partial->spare.address;
    coll_receive(task, rank, partial_inbox(task, partial));
}

/* Takes in the operand that has arrived. */
static inline void partial_combine(struct coll_task *task, struct partial *partial, bool from_lower_ranks) {
    const void *arrived = partial_inbox(task, partial).address, *own = partial->value.address;
    if (partial->value.count > 0)
        reduce_apply(task->call->reducer, from_lower_ranks ? arrived : own, from_lower_ranks ? own : arrived,
                     partial->home, partial->value.count);
    partial->value.address = partial->home;
}

/* Brings the value home, if no operand has. */
static inline void partial_settle(struct coll_task *task, struct partial *partial) {
    if (partial->value.address != partial->home)
        coll_copy(task, partial_home(partial), partial->value);
    partial->value.address = partial->home;
}
