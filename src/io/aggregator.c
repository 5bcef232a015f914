/* The side of a merge that touches the file. After a failure it touches nothing more, but goes on taking
 * parcels, so that no rank is left waiting. */
#include "base/lock.h"
#include "coll/task.h"
#include "io/exchange.h"

#include "base/log.h"

#include <errno.h>

void aggregator_open(struct aggregator *aggregator, const struct merge *merge, int index,
                     int64_t *first_rounds) {
    int64_t window_bytes = round_up(merge->window_bytes, CACHE_LINE);
    int64_t coverage_bytes = coverage_bitmap_bytes(window_bytes);
    char *memory = merge_allocate(2 * window_bytes + coverage_bytes + PARCEL_HEAD_BYTES);
    *aggregator = (struct aggregator){
        .merge = merge,
        .index = index,
        .next_rounds = first_rounds,
        .stop.offset = INT64_MAX,
        .window = memory,
        .inbox = memory + window_bytes,
        .coverage = {.buffer_bytes = window_bytes, .bits = (uint64_t *)(memory + 2 * window_bytes)},
        .head = (struct parcel_head *)(memory + 2 * window_bytes + coverage_bytes)};
}

void aggregator_close(struct aggregator *aggregator) {
    merge_free(aggregator->window);
}

static struct io_file *file_of(const struct aggregator *aggregator) {
    return aggregator->merge->access->file;
}

static int64_t window_start(const struct aggregator *aggregator) {
    return merge_window_start(aggregator->merge, aggregator->round, aggregator->index);
}

/* Here and below, `at`, `from` and `to` count bytes of the window. */
static bool has_stopped_by(const struct aggregator *aggregator, int64_t at) {
    return aggregator->stop.offset <= window_start(aggregator) + at;
}

static void stop_at(struct aggregator *aggregator, int64_t at, int error) {
    if (!has_stopped_by(aggregator, at))
        aggregator->stop = (struct stop){window_start(aggregator) + at, error};
}

static void move_range(struct aggregator *aggregator, int64_t from, int64_t to) {
    if (from >= to || has_stopped_by(aggregator, from))
        return;
    int error = 0;
    int64_t moved = disk_move(&file_of(aggregator)->disk, aggregator->merge->access->direction,
                              aggregator->window + from, window_start(aggregator) + from, to - from, &error);
    if (moved < to - from)
        stop_at(aggregator, from + moved, error);
}

/* The first run of covered bytes, or of the others, from `from` on. It is empty if there is none. */
static struct run next_run(const struct aggregator *aggregator, bool covered, int64_t from) {
    int64_t start = coverage_find(&aggregator->coverage, covered, from, aggregator->high);
    return (struct run){start,
                        coverage_find(&aggregator->coverage, !covered, start, aggregator->high) - start};
}

#define for_each_run(name, aggregator, covered)                                                              \
    for (struct run name = next_run(aggregator, covered, (aggregator)->low); name.size;                      \
         name = next_run(aggregator, covered, name.offset + name.size))

static void write_with_gaps_filled(struct aggregator *aggregator) {
    int64_t low = aggregator->low;
    int error = disk_read_for_update(&file_of(aggregator)->disk, aggregator->inbox + low,
                                     window_start(aggregator) + low, aggregator->high - low);
    if (error)
        stop_at(aggregator, low, error);
    for_each_run (gap, aggregator, false)
        copy_bytes(aggregator->window + gap.offset, aggregator->inbox + gap.offset, gap.size);
    move_range(aggregator, low, aggregator->high);
}

static void write_covered(struct aggregator *aggregator) {
    int64_t runs = 0, range = aggregator->high - aggregator->low;
    if (coverage_is_whole(&aggregator->coverage, aggregator->low, aggregator->high)) {
        move_range(aggregator, aggregator->low, aggregator->high);
        return;
    }
    for_each_run (run, aggregator, true) {
        if (disk_should_sieve(&file_of(aggregator)->disk, WRITING, ++runs, range)) {
            write_with_gaps_filled(aggregator);
            return;
        }
    }
    for_each_run (run, aggregator, true)
        move_range(aggregator, run.offset, run.offset + run.size);
}

static void write_window(struct aggregator *aggregator) {
    struct disk *disk = &file_of(aggregator)->disk;
    int64_t start = window_start(aggregator);
    engine_unlock();
    int error = disk_claim(disk, WRITING, start + aggregator->low, start + aggregator->high);
    if (error) {
        stop_at(aggregator, aggregator->low, error);
    } else {
        write_covered(aggregator);
        disk_yield(disk);
    }
    engine_lock();
}

/* Makes the part of the window that is in use take in the strips. A reader fetches what that adds. */
static void widen(struct aggregator *aggregator, const struct strips *strips) {
    int64_t low = INT64_MAX, high = 0;
    for (const struct strip *strip = strips->items; strip < strips->items + strips->count; strip++) {
        low = min64(low, strip->offset);
        high = max64(high, strip_end(strip));
    }
    if (aggregator->low == aggregator->high)
        aggregator->low = aggregator->high = low;
    if (aggregator->merge->access->direction == READING) {
        engine_unlock();
        move_range(aggregator, low, aggregator->low);
        move_range(aggregator, aggregator->high, high);
        engine_lock();
    }
    aggregator->low = min64(aggregator->low, low);
    aggregator->high = max64(aggregator->high, high);
}

/* The rank whose parcels are taken now. Its own come first, since they need no waiting. */
static int client(const struct aggregator *aggregator) {
    const struct group *group = file_of(aggregator)->group;
    return (group->rank + aggregator->ranks_served) % group->size;
}

static bool data_travels(const struct aggregator *aggregator) {
    return aggregator->ranks_served > 0 && !aggregator->head->place;
}

static char *find_data(const struct aggregator *aggregator) {
    const struct parcel_head *head = aggregator->head;
    if (head->place)
        return link_reach(&file_of(aggregator)->group->members->peers[client(aggregator)]->link, head->place);
    return data_travels(aggregator) ? aggregator->inbox : head->address;
}

static struct strips strips_of(struct parcel_head *head) {
    return (struct strips){head->strips, .count = head->strip_count};
}

static void check_head(const struct aggregator *aggregator) {
    struct strips strips = strips_of(aggregator->head);
    int64_t bytes = aggregator->head->bytes, window_bytes = aggregator->merge->window_bytes;
    if (strips.count < 1 || strips.count > IO_MOST_STRIPS || bytes > window_bytes ||
        !strips_lie_within(&strips, window_bytes, bytes))
        log_fatal("rank %d has sent a damaged description of its part of a file access", client(aggregator));
}

static void copy_parcel(struct aggregator *aggregator) {
    struct strips strips = strips_of(aggregator->head);
    char *data = find_data(aggregator);
    if (!data) {
        stop_at(aggregator, 0, ENOMEM);
        return;
    }
    widen(aggregator, &strips);
    if (aggregator->merge->access->direction == READING) {
        strips_pack(&strips, aggregator->window, data);
        return;
    }
    strips_unpack(&strips, aggregator->window, data);
    for (int i = 0; i < strips.count; i++)
        coverage_add(&aggregator->coverage, &strips.items[i]);
}

/* Returns false if no rank has any more. */
static bool begin_window(struct aggregator *aggregator) {
    aggregator->round = NO_ROUND;
    for (int rank = 0; rank < file_of(aggregator)->group->size; rank++)
        aggregator->round = min64(aggregator->round, aggregator->next_rounds[rank]);
    aggregator->low = aggregator->high = aggregator->ranks_served = 0;
    coverage_clear(&aggregator->coverage);
    return aggregator->round != NO_ROUND;
}

enum status aggregator_step(struct aggregator *aggregator) {
    const struct merge *merge = aggregator->merge;
    struct errand *errand = &aggregator->errand;
    struct parcel_head *head = aggregator->head;
    bool writes = merge->access->direction == WRITING;
    COLL_BEGIN(aggregator);
    if (!begin_window(aggregator))
        return STATUS_OK;
    for (; aggregator->ranks_served < file_of(aggregator)->group->size; aggregator->ranks_served++) {
        while (aggregator->next_rounds[client(aggregator)] == aggregator->round) {
            errand_receive(errand, merge, client(aggregator), TAG_PARCEL, head, PARCEL_HEAD_BYTES);
            COLL_AWAIT_UNTIL(aggregator, errand_is_done(errand));
            aggregator->next_rounds[client(aggregator)] = head->next_round;
            if (head->bytes == 0)
                continue;
            check_head(aggregator);
            if (writes && data_travels(aggregator)) {
                errand_receive(errand, merge, client(aggregator), TAG_PARCEL, aggregator->inbox, head->bytes);
                COLL_AWAIT_UNTIL(aggregator, errand_is_done(errand));
                copy_parcel(aggregator);
            } else {
                copy_parcel(aggregator);
                errand_send(errand, merge, client(aggregator), TAG_REPLY, aggregator->inbox,
                            data_travels(aggregator) ? head->bytes : 0);
                COLL_AWAIT_UNTIL(aggregator, errand_is_done(errand));
            }
        }
    }
}
if (writes && aggregator->low < aggregator->high)
    write_window(aggregator);
/* Before the next window, the courier has to see what has come in. */
aggregator->resume = 0;
chore_schedule(merge->chore);
return STATUS_PENDING;
}
