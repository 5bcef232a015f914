/* Blocking calls, whose task lives on the stack. Waiting also steps the parked calls before them. */
#include "coll/run.h"

#include "base/lock.h"
#include "coll/mismatch.h"
#include "message/progress.h"
#include "message/wait.h"

enum status task_fall_through(struct coll_task *task) {
    enum status status = STATUS_DECLINED;
    while (status == STATUS_DECLINED && task->choice->provider) {
        task->choice = coll_choose(task->choice + 1, task->call);
        task->resume = 0;
        if (task->call->group->coll && task->call->group->coll->announced)
            coll_announce(task->call, task->choice);
        status = task->choice->algorithm.step(task);
    }
    return status;
}

static struct wait_reason reason_of(const struct coll_task *task) {
    return wait_in_group(coll_kind_name(task->call->kind), task->call->group);
}

static NOINLINE enum status finish(struct coll_task *task, enum status status) {
    if (status == STATUS_PENDING) {
        list_append(&coll_waiting, &task->waiting_link);
        WAIT_UNTIL((status = task_step(task)) != STATUS_PENDING, reason_of(task));
        list_remove(&task->waiting_link);
    }
    if (unlikely(status == STATUS_TRUNCATED || status == STATUS_MISMATCHED))
        coll_latest_mismatch = task->mismatch;
    return status;
}

/* A call may end without a wait. */
ALWAYS_INLINE void poll_if_due(struct lane *lane) {
    if (unlikely(!progress_allows_shortcut_in(lane)))
        progress_poll_from(lane);
}

ALWAYS_INLINE enum status run(const struct coll_call *call) {
    struct coll_task task;
    poll_if_due(main_lane);
    task_begin_next(&task, call, NULL);
    enum status status = task_step(&task);
    return likely(status == STATUS_OK) ? STATUS_OK : finish(&task, status);
}

/* Another thread may free the call's objects while this one waits. */
static enum status run_among_threads(const struct coll_call *call) {
    call_hold_data(call);
    enum status status = run(call);
    call_release_data(call);
    return status;
}

static NOINLINE enum status run_holding_group(const struct coll_call *call) {
    group_hold(call->group);
    enum status status = run_among_threads(call);
    group_release(call->group);
    return status;
}

enum status coll_run(const struct coll_call *call) {
    return engine_is_threaded() ? run_holding_group(call) : run(call);
}

/* It stops short of sleeping, since wake-ups and the search for mismatches belong to the main lane. */
static enum status step_while_awake(struct coll_task *task, struct lane *lane) {
    task->lane = lane;
    enum status status = task_step(task);
    if (status == STATUS_PENDING) {
        struct waiter waiter;
        wait_begin(&waiter, lane, reason_of(task));
        do
            tutti_wait_step(&waiter);
        while (!waiter.alarm && task->lane == lane && (status = task_step(task)) == STATUS_PENDING);
        tutti_wait_end(&waiter);
    }
    task->lane = main_lane;
    return status;
}

static enum status finish_in_main_lane(struct coll_task *task, struct lane *lane) {
    lane_change(lane, main_lane);
    call_hold_data(task->call);
    poll_if_due(main_lane);
    enum status status = finish(task, STATUS_PENDING);
    call_release_data(task->call);
    lane_change(main_lane, lane);
    return status;
}

static enum status run_at_side(struct lane *lane, const struct coll_call *call) {
    if (unlikely(!call->group->coll)) {
        lane_change(lane, main_lane);
        coll_state_of(call->group);
        lane_change(main_lane, lane);
    }
    struct coll_task task;
    poll_if_due(lane);
    task_begin_next(&task, call, NULL);
    bool (*is_self_contained)(const struct coll_call *) = task.choice->algorithm.is_self_contained;
    enum status status =
        is_self_contained && is_self_contained(call) ? step_while_awake(&task, lane) : STATUS_PENDING;
    return status == STATUS_PENDING ? finish_in_main_lane(&task, lane) : finish(&task, status);
}

enum status coll_run_from(struct lane *lane, const struct coll_call *call) {
    if (lane == main_lane)
        return run_among_threads(call);
    struct group *group = call->group;
    call_each_layout(call, hold_layout);
    /* The standards forbid two calls at once, but programs do meet in a barrier from every thread. */
    WAIT_IN_LANE(lane, !group->is_in_call, wait_for_memory("another thread's collective"));
    group->is_in_call = true;
    enum status status = run_at_side(lane, call);
    group->is_in_call = false;
    call_each_layout(call, layout_release);
    return status;
}
