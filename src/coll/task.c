/* The services in task.h: transfers, children and scratch memory. */
#include "base/pool.h"
#include "coll/mismatch.h"
#include "coll/run.h"
#include "message/message.h"
#include "message/progress.h"

enum { ALL_EAGER_BYTES = 512 << 10, LEAST_EAGER_BYTES = 2 << 10, WATCHED_BYTES = 2 << 10 };

struct task_transfer {
    struct transfer transfer;
    struct coll_task *task;
    struct list link; /* in its task's, or among the orphans */
    bool is_withdrawn;
    void *copy; /* an orphan's buffer */
};

struct child {
    struct coll_task task;
    struct coll_call call;
};

struct coll_scratch {
    struct coll_scratch *next;
    _Alignas(max_align_t) char bytes[];
};

static struct pool transfers, children;
static struct list orphans = LIST_EMPTY(orphans);

static void note_outcome(struct coll_task *task, enum status status) {
    if (task->outcome == STATUS_OK)
        task->outcome = status;
}

static void transfer_ended(struct request *request) {
    struct task_transfer *ended = container_of(request, struct task_transfer, transfer.request);
    struct coll_task *task = ended->task;
    const struct transfer *transfer = &ended->transfer;
    if (!transfer_is_send(transfer) && request->status != STATUS_CANCELLED &&
        unlikely(transfer->offered != span_bytes(&transfer->data)))
        mismatch_note_length(task, transfer->envelope.source, transfer->offered, span_bytes(&transfer->data));
    task->transfers--;
    list_remove(&ended->link);
    if (task->chore)
        chore_schedule(task->chore);
    pool_give(&transfers, ended);
}

static inline struct transfer *new_transfer(struct coll_task *task) {
    struct task_transfer *made = pool_take(&transfers, sizeof *made);
    made->task = task;
    made->is_withdrawn = false;
    made->transfer.request.on_end = transfer_ended;
    if (!task->under_way.next)
        list_init(&task->under_way);
    list_append(&task->under_way, &made->link);
    task->transfers++;
    return &made->transfer;
}

void coll_send_parts(struct coll_task *task, int rank, void *address, int64_t count, struct layout *layout) {
    struct span data = {address, count, layout};
    const struct group *group = carrier_of(task->call->group, &rank);
    struct route route = route_to(group, rank, task->tag);
    route.envelope.context = context_for_collectives(route.envelope.context, rank) ^ task_key(task);
    if (message_try_send(route, &data))
        return;
    /* No algorithm relies on buffering, and one early message from each of many ranks would add up. */
    bool waits =
        span_bytes(&data) > max64(LEAST_EAGER_BYTES, ALL_EAGER_BYTES / task->call->group->targets->size);
    message_start_send(new_transfer(task), route, data,
                       (waits ? MANNER_SPARING : 0) | (task->chore ? 0 : MANNER_ATTENDED));
}

void coll_receive_parts(struct coll_task *task, int rank, void *address, int64_t count,
                        struct layout *layout) {
    struct span data = {address, count, layout};
    const struct group *group = carrier_of(task->call->group, &rank);
    struct envelope pattern = {context_for_collectives(group->context, group->rank) ^ task_key(task), rank,
                               task->tag};
    struct receipt receipt;
    bool may_watch = !task->chore && span_bytes(&data) <= WATCHED_BYTES;
    if (!may_watch || !message_try_receive(group->targets->peers[rank], pattern, &data, &receipt))
        message_start_receive(main_lane, new_transfer(task), pattern, data);
    else if (unlikely(receipt.bytes != span_bytes(&data)))
        mismatch_note_length(task, rank, receipt.bytes, span_bytes(&data));
}

void coll_copy_any(struct coll_task *task, const struct span *to, const struct span *from) {
    if (unlikely(span_bytes(from) != span_bytes(to)))
        mismatch_note_length(task, task->top->call->group->rank, span_bytes(from), span_bytes(to));
    span_copy(to, from);
}

struct coll_task *coll_new_child(const struct coll_task *task, const struct coll_call *call,
                                 const struct coll_menu *menu) {
    struct child *child = pool_take(&children, sizeof *child);
    child->call = *call;
    child->task.top = task->top;
    child->task.tag = task->tag;
    child->task.shape = task->shape;
    task_begin(&child->task, &child->call, menu, task->chore);
    return &child->task;
}

void coll_start_child(struct coll_task *task, const struct coll_call *call) {
    task->child = coll_new_child(task, call, coll_child_menu(call->group));
}

bool coll_step_child(struct coll_task *task, struct coll_task **child) {
    enum status status = task_step(*child);
    if (status == STATUS_PENDING)
        return false;
    note_outcome(task, status);
    pool_give(&children, container_of(*child, struct child, task));
    *child = NULL;
    return true;
}

static void both(const void *low, const void *high, void *out, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        ((unsigned char *)out)[i] = ((const unsigned char *)low)[i] & ((const unsigned char *)high)[i];
}

const struct reducer coll_all_bytes = {.kernel = both, .layout = &layout_byte, .commutes = true};

void *coll_scratch(struct coll_task *task, int64_t bytes) {
    struct coll_scratch *scratch = must_malloc(sizeof *scratch + (size_t)bytes);
    scratch->next = task->scratch;
    task->scratch = scratch;
    return scratch->bytes;
}

struct span coll_scratch_span(struct coll_task *task, int64_t count, struct layout *layout) {
    /* A program's operation may read or assign whole elements, padding included. */
    int64_t low = layout->true_lower_bound, high = low + layout->true_extent;
    if (layout->extent > 0) {
        low = min64(low, layout->lower_bound);
        high = max64(high, layout->lower_bound + layout->extent);
    }
    int64_t last = max64(count - 1, 0) * layout->extent;
    low = (low + min64(last, 0)) & -(int64_t) _Alignof(max_align_t);
    high += max64(last, 0);
    return (struct span){address_plus(coll_scratch(task, high - low), -low), count, layout};
}

void task_free_scratch(struct coll_task *task) {
    for (struct coll_scratch *scratch = task->scratch; scratch; scratch = task->scratch) {
        task->scratch = scratch->next;
        free(scratch);
    }
}

static bool withdraw_child(struct coll_task *child) {
    return !child || task_withdraw(child);
}

bool task_withdraw(struct coll_task *task) {
    bool has_ended = withdraw_child(task->child);
    has_ended &= withdraw_child(task->aside);
    if (!task->under_way.next)
        return has_ended;
    /* Cancelling one may end others, so each is taken from the list afresh. */
    for (int left = task->transfers; left > 0 && !list_is_empty(&task->under_way); left--) {
        struct task_transfer *first = container_of(task->under_way.next, struct task_transfer, link);
        list_remove(&first->link);
        list_append(&task->under_way, &first->link);
        if (!first->is_withdrawn) {
            first->is_withdrawn = true;
            message_cancel(main_lane, &first->transfer);
        }
    }
    return has_ended && list_is_empty(&task->under_way);
}

static void orphan_ended(struct request *request) {
    struct task_transfer *ended = container_of(request, struct task_transfer, transfer.request);
    list_remove(&ended->link);
    free(ended->copy);
    pool_give(&transfers, ended);
}

static void drop_transfers(struct coll_task *task) {
    while (task->under_way.next && !list_is_empty(&task->under_way)) {
        struct task_transfer *orphan = container_of(task->under_way.next, struct task_transfer, link);
        list_remove(&orphan->link);
        list_append(&orphans, &orphan->link);
        orphan->copy = message_detach(&orphan->transfer);
        orphan->transfer.request.on_end = orphan_ended;
        message_cancel(main_lane, &orphan->transfer);
    }
}

static void abandon_child(struct coll_task *child) {
    if (!child)
        return;
    task_abandon(child);
    pool_give(&children, container_of(child, struct child, task));
}

void task_abandon(struct coll_task *task) {
    abandon_child(task->child);
    abandon_child(task->aside);
    drop_transfers(task);
    task_free_scratch(task);
}
