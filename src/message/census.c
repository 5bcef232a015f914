/* All that reports know of how the engine keeps its queues. */
#include "message/census.h"

#include "boot/boot.h"
#include "message/arrival.h"
#include "message/bins.h"
#include "message/posted.h"
#include "message/progress.h"
#include "message/stranger.h"

struct census_entry census_transfer(const struct transfer *transfer) {
    if (transfer_is_send(transfer))
        return (struct census_entry){transfer->envelope, transfer->peer, span_bytes(&transfer->data), true};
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

void census_posted(census_visitor *visit, void *state) {
    const struct table *index = &posted_index()->table;
    for (int64_t i = 0; index->size && i < index->bucket_count; i++)
        for (const struct table_entry *entry = index->buckets[i]; entry; entry = entry->next)
            if (!visit_receives(&container_of(entry, struct bin, entry)->items, visit, state))
                return;
    visit_receives(&tutti_posted.queue, visit, state);
}

void census_unexpected(census_visitor *visit, void *state) {
    list_for_each (link, &tutti_arrivals) {
        const struct arrival *arrival = container_of(link, struct arrival, link);
        if (!visit(
                &(struct census_entry){arrival->offer.envelope, arrival->peer, .bytes = arrival->offer.bytes},
                state))
            return;
    }
}

uint64_t census_events(void) {
    return progress.events;
}

/* Relaxed: the caller has acquired all that the writers did before they fell asleep. */
bool census_is_quiet(void) {
    int rings = atomic_load_explicit(&shm.mailbox->rings_taken, memory_order_relaxed);
    for (int number = 0; number < rings; number++) {
        uint64_t writer = (uint64_t)shm_ring(boot.host_rank, number)->writer;
        if (ring_peek(&peer_known((struct peer_address){boot.id, writer})->link))
            return false;
    }
    return !atomic_load_explicit(&shm.mailbox->rung, memory_order_relaxed) &&
           list_is_empty(&progress.busy_peers);
}

void census_guests(void (*visit)(const struct job_wait_record *record, void *state), void *state) {
    for (int place = 0; place < stranger_count(); place++) {
        const struct stranger *stranger = stranger_at(place);
        if (stranger && stranger->needs && !stranger->is_dismissed && stranger->peer.link.segment)
            visit(&stranger->peer.link.segment->wait_record[stranger->peer.link.rank], state);
    }
}
