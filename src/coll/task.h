/* What an algorithm is written with.
 *
 * An algorithm is one step function, which blocking, nonblocking and persistent calls share. It reads as
 * straight-line code, but returns at each COLL_AWAIT and resumes there, so whatever must survive an await
 * lives in its state:
 *
 *     struct state { int distance; };
 *
 *     static enum status step(struct coll_task *task) {
 *         struct state *s = COLL_STATE(task, struct state);
 *         COLL_BEGIN(task);
 *         for (s->distance = 1; s->distance < size; s->distance *= 2) {
 *             coll_receive(task, ...);
 *             coll_send(task, ...);
 *             COLL_AWAIT(task);
 *         }
 *         COLL_END(task);
 *     }
 */
#pragma once

#include "base/copy.h"
#include "base/list.h"
#include "coll/signature.h"

struct chore;
struct coll_choice;
struct coll_scratch;
struct lane;

enum { COLL_STATE_BYTES = 192 };

struct coll_task {
    const struct coll_call *call;
    const struct coll_choice *choice; /* the running algorithm, among the group's candidates */
    struct coll_task *top;            /* the call that this is a phase of, or itself */
    int resume;                       /* the line of the await to go on from, or 0 */
    int tag;                          /* the call's number in its group */
    uint32_t shape;                   /* the top call's */
    int transfers;                    /* sends and receives that have not ended */
    enum status outcome;              /* the first failure; the algorithm still runs to its end */
    struct chore *chore;              /* steps a parked call; NULL in a blocking one */
    struct lane *lane;                /* for its next step: a side lane only if it is self-contained */
    struct list under_way;            /* the transfers; `next` is NULL before the first */
    struct coll_task *next_in_turn;
    struct coll_task *child;
    struct coll_task *aside; /* a second child, on another group, which COLL_AWAIT does not wait for */
    struct coll_scratch *scratch;
    _Alignas(16) char state[COLL_STATE_BYTES]; /* not cleared */

    /* Of a top call only: */
    bool is_awaited;               /* a parked one, by a thread with nothing else to do */
    struct list waiting_link;      /* in coll_waiting, while it waits */
    struct coll_mismatch mismatch; /* once that is the outcome */
};

#define COLL_STATE(task, type)                                                                               \
    ({                                                                                                       \
        _Static_assert(sizeof(type) <= COLL_STATE_BYTES, "the state is too large");                          \
        (type *)(void *)(task)->state;                                                                       \
    })

#define COLL_BEGIN(task)                                                                                     \
    switch ((task)->resume) {                                                                                \
    case 0:

#define COLL_AWAIT_UNTIL(task, condition)                                                                    \
    do {                                                                                                     \
        __attribute__((fallthrough));                                                                        \
    case __LINE__:                                                                                           \
        if (!(condition)) {                                                                                  \
            (task)->resume = __LINE__;                                                                       \
            return STATUS_PENDING;                                                                           \
        }                                                                                                    \
    } while (0)

/* Goes on when all sends, receives and the child that the task has started have ended. */
#define COLL_AWAIT(task) COLL_AWAIT_UNTIL(task, coll_is_settled(task))

/* Awaits what is still under way, and finishes. */
#define COLL_END(task)                                                                                       \
    COLL_AWAIT(task);                                                                                        \
    }                                                                                                        \
    return (task)->outcome

/* Start a transfer with a rank of the group's targets. Those between two ranks match in the order that they
 * were started. A message of another length than its receive is a mismatch. A blocking call watches
 * a moment for a short message, so a round starts its sends first. */
void coll_send_parts(struct coll_task *task, int rank, void *address, int64_t count, struct layout *layout);
void coll_receive_parts(struct coll_task *task, int rank, void *address, int64_t count,
                        struct layout *layout);

/* A span that is passed whole goes by way of the stack, in loads that must wait for the stores before them.
 */
ALWAYS_INLINE void coll_send(struct coll_task *task, int rank, struct span data) {
    coll_send_parts(task, rank, data.address, data.count, data.layout);
}

ALWAYS_INLINE void coll_receive(struct coll_task *task, int rank, struct span data) {
    coll_receive_parts(task, rank, data.address, data.count, data.layout);
}

/* For data that the task has received and sends on. After a mismatch that is nothing, so that the next rank
 * fails too, rather than take wrong data for right. */
static inline struct span coll_passed_on(const struct coll_task *task, struct span data) {
    if (unlikely(task->outcome != STATUS_OK))
        data.count = 0;
    return data;
}

/* span_copy, with a receive's check of the length. */
void coll_copy_any(struct coll_task *task, const struct span *to, const struct span *from);

ALWAYS_INLINE void coll_copy(struct coll_task *task, struct span to, struct span from) {
    int64_t bytes = span_bytes(&from);
    if (likely(bytes == span_bytes(&to) && bytes <= COPY_FEW_BYTES && to.layout->dense && from.layout->dense))
        copy_few(span_start(&to), span_start(&from), bytes);
    else
        coll_copy_any(task, &(struct span){to.address, to.count, to.layout},
                      &(struct span){from.address, from.count, from.layout});
}

/* Starts another collective as a phase of this one, on the same group or on its `side`. It runs on the p2p
 * provider, under this task's tag. The call is copied. One child at a time. */
void coll_start_child(struct coll_task *task, const struct coll_call *call);

/* Memory that lasts until the task ends: plain bytes, or room for `count` elements as they lie in memory. */
void *coll_scratch(struct coll_task *task, int64_t bytes);
struct span coll_scratch_span(struct coll_task *task, int64_t count, struct layout *layout);

/* Whether its step may watch for a moment, rather than return. */
static inline bool coll_may_watch(const struct coll_task *task) {
    return !task->chore || task->top->is_awaited;
}

/* Bitwise AND, for votes. */
extern const struct reducer coll_all_bytes;

/* Returns whether the child has ended, and then clears `*child`. */
bool coll_step_child(struct coll_task *task, struct coll_task **child);

static inline bool coll_is_settled(struct coll_task *task) {
    return (!task->child || coll_step_child(task, &task->child)) && task->transfers == 0;
}

static inline bool coll_aside_has_ended(struct coll_task *task) {
    return !task->aside || coll_step_child(task, &task->aside);
}

/* It steps both children. */
static inline bool coll_all_is_settled(struct coll_task *task) {
    bool aside_has_ended = coll_aside_has_ended(task);
    return coll_is_settled(task) && aside_has_ended;
}
