/* All that reports know of how the engine keeps its queues. */
#include "message/census.h"

#include "message/progress.h"
#include "message/stranger.h"

/* A side lane's holder waits for no other lane, so it is safe to take them all. */
void census_begin(void) {
    lanes_for_each (lane, lanes_at_side())
        lane_return(lane);
}

void census_end(void) {
    lanes_for_each (lane, lanes_at_side())
        lane_unlock(lane);
}

static const struct peer *as_in_rosters(const struct peer *peer) {
    return peer->lane == main_lane ? peer
                                   : container_of(main_lane->rings.all[peer->link.rank], struct peer, link);
}

struct census_entry census_transfer(const struct transfer *transfer) {
    if (transfer_is_send(transfer))
        return (struct census_entry){transfer->envelope, as_in_rosters(transfer->peer),
                                     span_bytes(&transfer->data), true};
    return (struct census_entry){transfer->envelope, .bytes = span_bytes(&transfer->data)};
}

static bool visit_receives(const struct list *queue, census_visitor *visit, void *state) {
    list_for_each (link, queue) {
        struct census_entry entry = census_transfer(container_of(link, struct transfer, link));
        if (!visit(&entry, state))
            return false;
    }
    return true;
}

static bool visit_posted(const struct posted *posted, census_visitor *visit, void *state) {
    const struct table *index = &posted->by_pattern.table;
    for (int64_t i = 0; index->size && i < index->bucket_count; i++)
        for (const struct table_entry *entry = index->buckets[i]; entry; entry = entry->next)
            if (!visit_receives(&container_of(entry, struct bin, entry)->items, visit, state))
                return false;
    return visit_receives(&posted->queue, visit, state);
}

void census_posted(census_visitor *visit, void *state) {
    lanes_for_each (lane, lanes_all())
        if (!visit_posted(&lane->posted, visit, state))
            return;
}

void census_unexpected(census_visitor *visit, void *state) {
    lanes_for_each (lane, lanes_all()) {
        list_for_each (link, &lane->arrivals.queue) {
            const struct arrival *arrival = container_of(link, struct arrival, link);
            struct census_entry entry = {arrival->offer.envelope, as_in_rosters(arrival->peer),
                                         .bytes = arrival->offer.bytes};
            if (!visit(&entry, state))
                return;
        }
    }
}

uint64_t census_events(void) {
    uint64_t events = 0;
    lanes_for_each (lane, lanes_all())
        events += lane->events;
    return events;
}

/* Relaxed: the caller has acquired all that the writers did before they fell asleep. */
static bool is_quiet(const struct lane *lane) {
    struct shm_arena *arena = lane->rings.arena;
    int rings = atomic_load_explicit(&arena->rings_taken, memory_order_relaxed);
    for (int number = 0; number < rings; number++)
        if (ring_peek(lane->rings.all[shm_ring(arena, number)->writer]))
            return false;
    return !atomic_load_explicit(&arena->rung, memory_order_relaxed) && list_is_empty(&lane->busy_peers);
}

bool census_is_quiet(void) {
    lanes_for_each (lane, lanes_all())
        if (!is_quiet(lane))
            return false;
    return !chores_are_handed_over();
}

void census_guests(void (*visit)(const struct job_wait_record *record, void *state), void *state) {
    for (int place = 0; place < stranger_count(); place++) {
        const struct stranger *stranger = stranger_at(place);
        if (stranger && stranger->needs && !stranger->is_dismissed && stranger->peer.link.segment)
            visit(&stranger->peer.link.segment->wait_record[stranger->peer.link.rank], state);
    }
}
