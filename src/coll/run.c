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

static NOINLINE enum status finish(struct coll_task *task, enum status status) {
    if (status == STATUS_PENDING) {
        list_append(&coll_waiting, &task->waiting_link);
        WAIT_UNTIL((status = task_step(task)) != STATUS_PENDING,
                   wait_in_group(coll_kind_name(task->call->kind), task->call->group));
        list_remove(&task->waiting_link);
    }
    if (unlikely(status == STATUS_TRUNCATED || status == STATUS_MISMATCHED))
        coll_latest_mismatch = task->mismatch;
    return status;
}

ALWAYS_INLINE enum status run(const struct coll_call *call) {
    struct coll_task task;
    if (unlikely(!progress_allows_shortcut()))
        progress_poll(); /* the call may end without a wait */
    task_begin_next(&task, call, NULL);
    enum status status = task_step(&task);
    return likely(status == STATUS_OK) ? STATUS_OK : finish(&task, status);
}

/* Another thread may free the call's objects while this one waits. */
static NOINLINE enum status run_among_threads(const struct coll_call *call) {
    group_hold(call->group);
    call_hold_data(call);
    enum status status = run(call);
    call_release_data(call);
    group_release(call->group);
    return status;
}

enum status coll_run(const struct coll_call *call) {
    return engine_is_threaded() ? run_among_threads(call) : run(call);
}
