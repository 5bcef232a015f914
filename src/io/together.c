/* Collective accesses. The ranks tell each other their shares, and all draw the same conclusion: either each
 * goes on alone, or they merge (exchange.h) and then agree on how far they got. */
#include "base/alloc.h"
#include "base/lock.h"
#include "base/log.h"
#include "coll/agree.h"
#include "coll/task.h"
#include "io/exchange.h"

#include <stdlib.h>

enum {
    /* Merging pays while a window holds more than this many runs. Reads need more, since they overlap in the
     * kernel and the merge adds two copies. */
    LEAST_WRITTEN_RUNS = 4,
    LEAST_READ_RUNS = 16,
    LEAST_ADJOINING_RANKS = 8, /* whose shares are worth merging if they just follow each other */
};

/* What a rank tells the others. */
struct share {
    int64_t low, high; /* offsets */
    int64_t bytes;     /* 0 if it has none to merge */
    int64_t runs;
    int64_t file_size; /* for a read */
    int32_t window_bytes;
    int16_t objects, aggregates;
};

struct io_exchange {
    struct io_file *file;
    struct list queue; /* the first access is under way */
    struct chore chore;
    bool is_stepping, was_called; /* another thread may come by while one is in the kernel */
    int resume;                   /* as in coll/task.h */

    struct coll_parked *meeting;
    struct request meeting_request;
    struct share *shares;
    int64_t *first_rounds;
    int64_t end;        /* of this rank's data in the merge */
    int64_t outcome[2]; /* the least offset that was not moved, and the least negated error */

    struct merge merge;
    struct courier courier;
    struct aggregator aggregator;
};

static bool aggregates(const struct io_file *file) {
    int64_t size = file->group->size, wanted = file->hints.aggregators;
    return wanted ? file->group->rank * wanted % size < wanted : file->leads_host;
}

static struct share share_of(const struct io_access *access) {
    const struct io_file *file = access->file;
    const struct view *view = &file->view;
    int64_t bytes = span_bytes(&access->data), end = access->position + bytes;
    struct share share = {.file_size = INT64_MAX,
                          .window_bytes = (int32_t)file->hints.buffer_bytes,
                          .objects = !file->hints.merges || !file->disk.is_regular,
                          .aggregates = aggregates(file)};
    if (access->direction == READING && io_size(file, &share.file_size))
        share.objects = true;
    if (bytes == 0 || !view_ascends(view, access->position, end))
        return share;
    share.low = view_offset(view, access->position);
    share.high = view_offset(view, end - 1) + 1;
    share.bytes = bytes;
    share.runs = share.high - share.low == bytes ? 1 : divide_up(bytes, view->tile->size / view->survey.runs);
    return share;
}

static bool is_worth_merging(const struct share *shares, const struct group *group,
                             enum direction direction) {
    int64_t low = INT64_MAX, high = 0, ranks = 0;
    __int128 ranges = 0, bytes = 0, runs = 0;
    for (const struct share *share = shares; share < shares + group->size; share++) {
        if (share->objects)
            return false;
        if (share->bytes == 0)
            continue;
        low = min64(low, share->low);
        high = max64(high, share->high);
        ranges += share->high - share->low;
        bytes += share->bytes;
        runs += share->runs;
        ranks++;
    }
    /* Out of one host's cache, sieving twice the data costs no more copies than merging, and no waits. */
    if (direction == READING && ranges <= 2 * bytes && roster_is_local(group->members))
        return false;
    int least_runs = direction == READING ? LEAST_READ_RUNS : LEAST_WRITTEN_RUNS;
    bool are_close = ranges > high - low || (bytes == high - low && ranks >= LEAST_ADJOINING_RANKS);
    return ranks > 1 && are_close && bytes * least_runs < runs * shares[0].window_bytes;
}

static bool is_aggregator(const struct io_exchange *exchange) {
    return exchange->shares[exchange->file->group->rank].aggregates;
}

/* A rank reads its own writes with no sync, even if a merge has given the one or the other to another host.
 */
static void see_other_hosts(struct io_file *file) {
    if (!file->disk.may_be_stale || roster_is_local(file->group->members))
        return;
    engine_unlock();
    disk_refresh(&file->disk);
    engine_lock();
}

/* Reads stop at the end of the file before they begin, so nothing past it is asked for or delivered. */
static void begin_merge(struct io_exchange *exchange) {
    const struct group *group = exchange->file->group;
    const struct share *shares = exchange->shares;
    struct merge *merge = &exchange->merge;
    const struct io_access *access = merge->access;
    int64_t file_size = shares[0].file_size;
    int own_index = 0;
    merge->window_bytes = shares[0].window_bytes;
    merge->aggregator_count = 1; /* the first rank is always one */
    for (int rank = 1; rank < group->size; rank++) {
        file_size = max64(file_size, shares[rank].file_size);
        if (rank == group->rank)
            own_index = merge->aggregator_count;
        if (shares[rank].aggregates)
            merge->aggregators[merge->aggregator_count++] = rank;
    }
    exchange->end = view_position_at(&exchange->file->view, file_size, access->position,
                                     access->position + shares[group->rank].bytes);
    courier_open(&exchange->courier, merge, exchange->end);
    if (!is_aggregator(exchange))
        return;
    for (int rank = 0; rank < group->size; rank++) {
        bool has_data = shares[rank].bytes && shares[rank].low < file_size;
        exchange->first_rounds[rank] = has_data ? merge_round_at(merge, shares[rank].low) : NO_ROUND;
    }
    aggregator_open(&exchange->aggregator, merge, own_index, exchange->first_rounds);
}

static bool step_merge(struct io_exchange *exchange) {
    bool has_delivered = courier_step(&exchange->courier);
    return (!is_aggregator(exchange) || aggregator_step(&exchange->aggregator) == STATUS_OK) && has_delivered;
}

static void end_merge(struct io_exchange *exchange) {
    struct stop stop = {.offset = INT64_MAX};
    courier_close(&exchange->courier);
    if (is_aggregator(exchange)) {
        stop = exchange->aggregator.stop;
        aggregator_close(&exchange->aggregator);
    }
    exchange->outcome[0] = stop.offset;
    exchange->outcome[1] = -stop.error;
}

/* A failure is an error of each rank that has data at it or past it. */
static void take_outcome(struct io_exchange *exchange) {
    struct io_access *access = exchange->merge.access;
    int64_t end =
        view_position_at(&exchange->file->view, exchange->outcome[0], access->position, exchange->end);
    access->done = end - access->position;
    access->error = end < exchange->end ? (int)-exchange->outcome[1] : 0;
}

static void meeting_ended(struct request *request) {
    chore_schedule(&container_of(request, struct io_exchange, meeting_request)->chore);
}

static void start_meeting(struct io_exchange *exchange, struct coll_call call) {
    call.group = exchange->file->group;
    call.in_place = true;
    exchange->meeting = coll_park(&call, false);
    coll_start(exchange->meeting, &exchange->meeting_request);
}

static bool meeting_is_over(struct io_exchange *exchange) {
    if (request_is_pending(&exchange->meeting_request))
        return false;
    if (exchange->meeting_request.status != STATUS_OK)
        log_fatal("no provider serves the collectives of a file: see the TUTTI_COLL_* settings");
    coll_free(exchange->meeting);
    return true;
}

static void start_telling_shares(struct io_exchange *exchange) {
    struct share *own = &exchange->shares[exchange->file->group->rank];
    *own = share_of(exchange->merge.access);
    start_meeting(exchange, (struct coll_call){.kind = COLL_ALLGATHER,
                                               .send.span = span_of_bytes(own, sizeof *own),
                                               .receive.span = span_of_bytes(exchange->shares, sizeof *own)});
}

static void start_agreeing_on_outcome(struct io_exchange *exchange) {
    struct reducer least = agree_reducer(REDUCE_MINIMUM);
    struct coll_buffer outcome = {.span = {exchange->outcome, count_of(exchange->outcome), least.layout}};
    start_meeting(
        exchange,
        (struct coll_call){.kind = COLL_ALLREDUCE, .send = outcome, .receive = outcome, .reducer = &least});
}

static enum status step_access(struct io_exchange *exchange, struct io_access *access) {
    const struct group *group = exchange->file->group;
    COLL_BEGIN(exchange);
    exchange->merge.access = access;
    start_telling_shares(exchange);
    COLL_AWAIT_UNTIL(exchange, meeting_is_over(exchange));
    if (is_worth_merging(exchange->shares, group, access->direction)) {
        if (access->direction == READING && is_aggregator(exchange))
            see_other_hosts(exchange->file);
        begin_merge(exchange);
        COLL_AWAIT_UNTIL(exchange, step_merge(exchange));
        end_merge(exchange);
        start_agreeing_on_outcome(exchange);
        COLL_AWAIT_UNTIL(exchange, meeting_is_over(exchange));
        take_outcome(exchange);
        if (access->direction == WRITING)
            see_other_hosts(exchange->file);
        if (exchange->shares[group->rank].bytes)
            return STATUS_OK;
    }
}
io_access_alone(access);
return STATUS_OK;
}

static void step_queue(struct chore *chore) {
    struct io_exchange *exchange = container_of(chore, struct io_exchange, chore);
    exchange->was_called = exchange->is_stepping;
    if (exchange->is_stepping)
        return;
    exchange->is_stepping = true;
    while (!list_is_empty(&exchange->queue)) {
        struct io_access *access = container_of(exchange->queue.next, struct io_access, link);
        if (step_access(exchange, access) == STATUS_PENDING)
            break;
        exchange->resume = 0;
        list_remove(&access->link);
        request_end(access->request, STATUS_OK);
        wait_wake_threads();
    }
    exchange->is_stepping = false;
    if (list_is_empty(&exchange->queue))
        chore_unschedule(chore);
    else if (exchange->was_called)
        chore_schedule(chore);
    progress_note();
}

static struct io_exchange *new_exchange(struct io_file *file) {
    struct io_exchange *exchange = must_malloc(sizeof *exchange);
    size_t size = file->group->size;
    *exchange = (struct io_exchange){
        .file = file,
        .queue = LIST_EMPTY(exchange->queue),
        .chore.run = step_queue,
        .meeting_request.on_end = meeting_ended,
        .shares = must_calloc(size, sizeof(struct share)),
        .first_rounds = must_calloc(size, sizeof(int64_t)),
        .merge = {.chore = &exchange->chore, .aggregators = must_calloc(size, sizeof(int))},
    };
    return exchange;
}

void io_exchange_free(struct io_exchange *exchange) {
    if (!exchange)
        return;
    free(exchange->shares);
    free(exchange->first_rounds);
    free(exchange->merge.aggregators);
    free(exchange);
}

void io_access_together(struct io_access *access, struct request *request) {
    struct io_file *file = access->file;
    if (file->group->size == 1 || file->is_atomic) {
        io_access_alone(access);
        request_end(request, STATUS_OK);
        return;
    }
    file->exchange = file->exchange ?: new_exchange(file);
    access->request = request;
    request->status = STATUS_PENDING;
    list_append(&file->exchange->queue, &access->link);
    step_queue(&file->exchange->chore);
}

void io_settle(struct io_file *file) {
    WAIT_UNTIL(!file->exchange || list_is_empty(&file->exchange->queue),
               wait_for("a collective file access"));
}
