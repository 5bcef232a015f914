/* Nonblocking and persistent calls. A parked call is stepped when one of its transfers ends, or on every pass
 * if it watches shared memory, so thousands that wait cost a pass nothing. */
#include "base/pool.h"
#include "coll/mismatch.h"
#include "coll/run.h"
#include "message/progress.h"
#include "message/wait.h"

enum { FEW_BLOCKS = 8 };

struct coll_parked {
    struct chore chore;
    struct request *request;
    bool stepping; /* a program's operation runs without the lock, so another thread may come by */
    struct coll_call call;
    struct reducer reducer;
    struct coll_task task;
    struct span sent_blocks[FEW_BLOCKS], received_blocks[FEW_BLOCKS];
};

static struct pool pool;

static bool awaits_transfers(const struct coll_task *task) {
    if (task->aside && !awaits_transfers(task->aside))
        return false;
    return task->child ? awaits_transfers(task->child) : task->aside || task->transfers > 0;
}

static void end(struct coll_parked *parked, enum status status) {
    chore_unschedule(&parked->chore);
    list_remove(&parked->task.waiting_link);
    progress_note();
    request_end(parked->request, status);
}

static void step(struct chore *chore) {
    struct coll_parked *parked = container_of(chore, struct coll_parked, chore);
    if (parked->stepping) {
        chore_schedule(chore);
        return;
    }
    parked->stepping = true;
    enum status status = task_step(&parked->task);
    parked->stepping = false;
    if (status != STATUS_PENDING)
        end(parked, status);
    else if (!awaits_transfers(&parked->task))
        chore_schedule(chore);
}

static void copy_blocks(struct coll_buffer *buffer, struct span *few) {
    if (!buffer->blocks)
        return;
    size_t bytes = (size_t)buffer->block_count * sizeof *buffer->blocks;
    buffer->blocks =
        memcpy(buffer->block_count <= FEW_BLOCKS ? few : must_malloc(bytes), buffer->blocks, bytes);
}

static void free_blocks(const struct coll_buffer *buffer) {
    if (unlikely(buffer->block_count > FEW_BLOCKS))
        free(buffer->blocks);
}

struct coll_parked *coll_park(const struct coll_call *call, bool repeatable) {
    struct coll_parked *parked = pool_take(&pool, sizeof *parked);
    parked->chore = (struct chore){.run = step};
    parked->stepping = false;
    parked->call = *call;
    copy_blocks(&parked->call.send, parked->sent_blocks);
    copy_blocks(&parked->call.receive, parked->received_blocks);
    if (call->reducer) {
        parked->reducer = *call->reducer;
        parked->call.reducer = &parked->reducer;
    }
    /* A group of its own gives a repeatable call its own tags and slots. */
    parked->call.group = repeatable ? group_duplicate(call->group) : group_hold(call->group);
    call_hold_data(&parked->call);
    return parked;
}

void coll_start(struct coll_parked *parked, struct request *request) {
    request->status = STATUS_PENDING;
    parked->request = request;
    parked->task.is_awaited = false;
    task_begin_next(&parked->task, &parked->call, &parked->chore);
    list_append(&coll_waiting, &parked->task.waiting_link);
    step(&parked->chore);
}

void coll_abandon(struct coll_parked *parked) {
    task_abandon(&parked->task);
    end(parked, STATUS_CANCELLED);
}

struct wait_reason coll_begin_wait(struct coll_parked *parked) {
    parked->task.is_awaited = true;
    return wait_in_group(coll_kind_name(parked->call.kind), parked->call.group);
}

const struct coll_mismatch *coll_mismatch_of(const struct coll_parked *parked) {
    return &parked->task.mismatch;
}

void coll_free(struct coll_parked *parked) {
    call_release_data(&parked->call);
    free_blocks(&parked->call.send);
    free_blocks(&parked->call.receive);
    group_release(parked->call.group);
    pool_give(&pool, parked);
}
