/* A task's life, which blocking calls, parked calls and children share. */
#pragma once

#include "coll/choose.h"
#include "message/lane.h"

static inline void buffer_each_layout(const struct coll_buffer *buffer,
                                      void (*visit)(struct layout *layout)) {
    if (buffer->span.layout)
        visit(buffer->span.layout);
    for (int i = 0; buffer->blocks && i < buffer->block_count; i++)
        visit(buffer->blocks[i].layout);
}

static inline void hold_layout(struct layout *layout) {
    layout_hold(layout);
}

static inline void call_each_layout(const struct coll_call *call, void (*visit)(struct layout *layout)) {
    buffer_each_layout(&call->send, visit);
    buffer_each_layout(&call->receive, visit);
}

/* Keeps the call's layouts and operation alive, though the program may free them. */
static inline void call_hold_data(const struct coll_call *call) {
    call_each_layout(call, hold_layout);
    if (call->reducer && !call->reducer->kernel)
        call->reducer->callback->references++;
}

static inline void call_release_data(const struct coll_call *call) {
    call_each_layout(call, layout_release);
    if (call->reducer && !call->reducer->kernel)
        reduce_callback_release(call->reducer->callback);
}

/* The caller sets `top`, `tag` and `shape`. */
static inline void task_begin(struct coll_task *task, const struct coll_call *call,
                              const struct coll_menu *menu, struct chore *chore) {
    task->call = call;
    task->resume = 0;
    task->transfers = 0;
    task->outcome = STATUS_OK;
    task->chore = chore;
    task->lane = main_lane;
    task->under_way.next = NULL;
    task->child = task->aside = NULL;
    task->scratch = NULL;
    task->choice = coll_choose(menu->choices[call->kind], call);
}

/* Begins the group's next call. */
static inline void task_begin_next(struct coll_task *task, const struct coll_call *call,
                                   struct chore *chore) {
    struct coll_state *state = coll_state_of(call->group);
    task->top = task;
    task->tag = (int)(state->calls++ & INT32_MAX);
    task->shape = shape_of(call) & state->known_shape_bits;
    task_begin(task, call, state->first_menu, chore);
    if (unlikely(state->announced))
        coll_announce(call, task->choice);
}

enum status task_fall_through(struct coll_task *task);

static inline uint64_t task_key(const struct coll_task *task) {
    return key_of(task->shape, size_of(task->top->call));
}

/* The group whose messages carry this one's, and the rank's number there. */
static inline const struct group *carrier_of(const struct group *group, int *rank) {
    for (const struct coll_view *view; unlikely(group->coll && (view = group->coll->view));
         group = view->whole)
        *rank = *rank == view->replaced ? view->replacement : view->ranks[*rank];
    return group;
}

const struct coll_mismatch *coll_mismatch_of(const struct coll_parked *parked);

/* Cancels its transfers and its children's, and returns whether all have ended. */
bool task_withdraw(struct coll_task *task);

/* Leaves its transfers to end by themselves, away from the caller's buffers. */
void task_abandon(struct coll_task *task);

void task_free_scratch(struct coll_task *task);

/* Goes as far as it can without waiting. */
static inline enum status task_step(struct coll_task *task) {
    enum status status = task->choice->algorithm.step(task);
    if (unlikely(status == STATUS_DECLINED))
        status = task_fall_through(task);
    if (unlikely(task->scratch) && status != STATUS_PENDING)
        task_free_scratch(task);
    return status;
}
