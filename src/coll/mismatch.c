/* Noting a mismatch, finding one that leaves a call waiting, and ending the calls of a broken group. */
#include "coll/mismatch.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/settings.h"
#include "coll/run.h"
#include "message/message.h"

#include <stdlib.h>

/* A look takes time in proportion to the queues, so looks may take only this part of all time. */
enum { LOOKS_SHARE = 32, LONGEST_PAUSE_NANOSECONDS = 200000000 };

/* No call has this key, since no operation has the last code. */
#define KEY_OF_NEWS (UINT64_MAX << KEY_SHIFT)

struct list coll_waiting = LIST_EMPTY(coll_waiting);
_Thread_local struct coll_mismatch coll_latest_mismatch;

static struct coll_task *waiting_at(struct list *link) {
    return container_of(link, struct coll_task, waiting_link);
}

struct coll_mismatch mismatch_with(const struct coll_task *task, int rank) {
    const struct coll_call *call = task->top->call;
    return (struct coll_mismatch){.number = task->tag,
                                  .is_two_sided = group_is_two_sided(call->group),
                                  .ours = {call->group->rank, task->shape, size_of(call), SIZE_EXACT},
                                  .theirs = {rank, task->shape, SIZE_UNKNOWN, SIZE_EXACT}};
}

static enum status status_for(const struct coll_mismatch *mismatch) {
    bool is_longer =
        mismatch->brought > mismatch->expected ||
        (mismatch->theirs.precision != SIZE_AT_MOST && mismatch->theirs.bytes > mismatch->ours.bytes);
    return is_longer && mismatch->ours.shape == mismatch->theirs.shape ? STATUS_TRUNCATED : STATUS_MISMATCHED;
}

void mismatch_note(struct coll_task *task, const struct coll_mismatch *mismatch) {
    if (task->top->outcome == STATUS_OK) {
        task->top->mismatch = *mismatch;
        task->top->outcome = status_for(mismatch);
    }
    task->outcome = task->top->outcome;
}

void mismatch_note_length(struct coll_task *task, int rank, int64_t brought, int64_t expected) {
    const struct coll_call *call = task->top->call;
    if (brought < expected && (coll_kind_in(call->kind, COLL_VARIED_KINDS) || group_is_sealed(call->group)))
        return;
    struct coll_mismatch mismatch = mismatch_with(task, rank);
    mismatch.brought = brought;
    mismatch.expected = expected;
    mismatch_note(task, &mismatch);
}

/* Every call of a broken group. Nothing may touch its buffers once it has ended. */
static enum status give_up(struct coll_task *task) {
    if (!task_withdraw(task))
        return STATUS_PENDING;
    task_abandon(task);
    task->mismatch = *task->call->group->coll->breakage;
    task->mismatch.is_of_other_call = task->mismatch.number != task->tag;
    bool found_it = !task->mismatch.is_of_other_call && task->mismatch.ours.rank == task->call->group->rank;
    return found_it ? status_for(&task->mismatch) : STATUS_MISMATCHED;
}

static const struct coll_choice giving_up = {.algorithm.step = give_up};
static const struct coll_menu broken_menu = COLL_MENU_OF(giving_up);

static void stop(struct coll_task *task) {
    task->choice = &giving_up;
    if (task->chore)
        chore_schedule(task->chore);
}

static void mark_broken(struct group *group, const struct coll_mismatch *mismatch) {
    group->coll->breakage = must_copy(mismatch, sizeof *mismatch);
    group->coll->first_menu = &broken_menu;
    list_for_each (link, &coll_waiting)
        if (waiting_at(link)->call->group == group)
            stop(waiting_at(link));
    progress_note();
    wait_wake_threads();
}

struct news {
    struct transfer send;
    struct coll_mismatch mismatch;
};

static void news_sent(struct request *request) {
    free(container_of(request, struct news, send.request));
}

/* The others may be waiting for a rank that will now send nothing. */
static void tell(const struct group *group, int rank, const struct coll_mismatch *mismatch) {
    struct news *news = must_malloc(sizeof *news);
    struct route route = route_to(group, rank, 0);
    route.envelope.context = context_for_collectives(group->context, rank) ^ KEY_OF_NEWS;
    news->mismatch = *mismatch;
    news->send.request.on_end = news_sent;
    message_start_send(&news->send, route, span_of_bytes(&news->mismatch, sizeof *mismatch), MANNER_PLAIN);
}

void mismatch_break_group(struct coll_task *task, const struct coll_mismatch *mismatch) {
    struct group *group = task->top->call->group;
    stop(task->top);
    if (group->coll->breakage)
        return;
    mark_broken(group, mismatch);
    for (int rank = 0; rank < group->targets->size && !group_is_sealed(group); rank++)
        if (group->targets->peers[rank] != peer_self())
            tell(group, rank, mismatch);
}

/* Another group's message would have to pass for this one's in its tag, which starts at random, and in some
 * 25 bits of its context. */
static bool could_be_of(const struct group *group, const struct arrival *arrival, uint64_t key) {
    int source = arrival->offer.envelope.source;
    return key % (UINT64_C(1) << KEY_SHIFT) == 0 && key != KEY_OF_NEWS && source >= 0 &&
           source < group->targets->size && arrival->peer == group->targets->peers[source] &&
           shape_root(key_shape(key)) < group->size && !(key_shape(key) & ~group->coll->known_shape_bits);
}

/* `arrival` has the task's tag. */
static void examine(struct coll_task *task, const struct arrival *arrival) {
    const struct group *group = task->call->group;
    uint64_t key = arrival->offer.envelope.context ^ context_for_collectives(group->context, group->rank);
    if (key == task_key(task) || !could_be_of(group, arrival, key))
        return;
    struct coll_mismatch mismatch = mismatch_with(task, arrival->offer.envelope.source);
    struct coll_terms *theirs = &mismatch.theirs;
    theirs->shape = key_shape(key);
    if (key_size_code(key)) {
        theirs->bytes = size_decode(key_size_code(key));
        theirs->precision = theirs->bytes > 1 << SIZE_DIGIT_BITS ? SIZE_ROUNDED : SIZE_EXACT;
    } else if (theirs->shape == task->shape) {
        theirs->bytes = SIZE_UNCODED_BYTES;
        theirs->precision = SIZE_AT_MOST;
    }
    mismatch_break_group(task, &mismatch);
}

static void read_news(struct group *group) {
    struct envelope pattern = {context_for_collectives(group->context, group->rank) ^ KEY_OF_NEWS,
                               ENVELOPE_ANY, 0};
    const struct arrival *news = arrivals_find(&main_lane->arrivals, pattern);
    if (!news || news->state != ARRIVAL_WHOLE || group->coll->breakage)
        return;
    struct coll_mismatch mismatch;
    memcpy(&mismatch, news->data, sizeof mismatch);
    mark_broken(group, &mismatch);
}

struct tagged_task {
    struct table_entry entry;
    struct coll_task *task;
};

static void examine_arrivals(void) {
    size_t count = 0;
    list_for_each (link, &coll_waiting)
        count++;
    struct tagged_task *tasks = must_calloc(count, sizeof *tasks), *next = tasks;
    struct table by_tag = {0};
    list_for_each (link, &coll_waiting) {
        *next =
            (struct tagged_task){.entry.key.low = (uint64_t)waiting_at(link)->tag, .task = waiting_at(link)};
        if (!group_is_sealed(next->task->call->group))
            table_insert(&by_tag, &next++->entry);
    }
    list_for_each (link, &main_lane->arrivals.queue) {
        const struct arrival *arrival = container_of(link, struct arrival, link);
        struct table_entry *entry =
            table_find(&by_tag, (struct table_key){.low = (uint64_t)arrival->offer.envelope.tag});
        if (entry)
            examine(container_of(entry, struct tagged_task, entry)->task, arrival);
    }
    free(by_tag.buckets);
    free(tasks);
}

void mismatch_look(void) {
    static int64_t next_look;
    /* With --check, ranks have compared their calls before they begin. */
    if (list_is_empty(&coll_waiting) || list_is_empty(&main_lane->arrivals.queue) || settings.check)
        return;
    int64_t start = clock_nanoseconds();
    if (start < next_look)
        return;
    examine_arrivals();
    list_for_each (link, &coll_waiting)
        read_news(waiting_at(link)->call->group);
    /* It may have lost its CPU meanwhile, and must still come before the report of a deadlock. */
    next_look = start + min64(LOOKS_SHARE * (clock_nanoseconds() - start), LONGEST_PAUSE_NANOSECONDS);
}
