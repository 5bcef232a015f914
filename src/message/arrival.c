/* The queue and the indexes of unexpected messages, and the budget for them. */
#include "message/arrival.h"

#include "base/settings.h"
#include "message/lane.h"

enum {
    POOLED_BYTES = sizeof(struct arrival) + 48,
    FLOOD_SHARE = 256, /* a peer with less than this part of the budget is not the one to stop */
};

static struct table expected; /* sealed groups keep to the main lane */

static struct arrivals *arrivals_of(const struct peer *peer) {
    return &peer->lane->arrivals;
}

static inline void account(struct peer *peer, int64_t cost) {
    int64_t total_cost = arrivals_of(peer)->cost += cost;
    peer->unexpected_bytes += cost;
    bool congested = total_cost > settings.unexpected_budget &&
                     peer->unexpected_bytes > settings.unexpected_budget / FLOOD_SHARE;
    if (unlikely(congested != peer->is_congested))
        link_set_flag(&peer->link, RING_CONGESTED, congested);
    peer->is_congested = congested;
}

struct arrival *arrival_add(struct peer *peer, struct envelope envelope, int64_t bytes, int64_t data_bytes) {
    int64_t cost = max64(POOLED_BYTES, (int64_t)sizeof(struct arrival) + data_bytes);
    struct arrival *arrival =
        cost == POOLED_BYTES ? pool_take(&arrivals_of(peer)->small, POOLED_BYTES) : must_malloc((size_t)cost);
    arrival->offer.envelope = envelope;
    arrival->offer.bytes = bytes;
    arrival->peer = peer;
    arrival->state = ARRIVAL_WHOLE;
    arrival->indexes = 0;
    arrival->cost = cost;
    arrival->claimant = NULL;
    list_append(&arrivals_of(peer)->queue, &arrival->link);
    account(peer, cost);
    return arrival;
}

void arrival_remove(struct arrival *arrival) {
    list_remove(&arrival->link);
    for (unsigned indexes = arrival->indexes; indexes; indexes &= indexes - 1) {
        int index = __builtin_ctz(indexes);
        bins_remove(&arrivals_of(arrival->peer)->by_key[index], &arrival->bin_links[index]);
    }
}

void arrival_free(struct arrival *arrival) {
    account(arrival->peer, -arrival->cost);
    if (arrival->cost == POOLED_BYTES)
        pool_give(&arrivals_of(arrival->peer)->small, arrival);
    else
        free(arrival);
}

static struct arrival *queued(struct list *link) {
    return container_of(link, struct arrival, link);
}

static struct table_key key_of_send(const struct peer *peer, const struct transfer *send) {
    return (struct table_key){(uintptr_t)peer, (uintptr_t)send};
}

static struct table_key key_of(const struct arrival *arrival, int index) {
    if (index != ARRIVAL_INDEX_OF_SENDS)
        return envelope_key(arrival->offer.envelope, index);
    return key_of_send(arrival->peer, arrival->state == ARRIVAL_OFFERED ? arrival->offer.send : NULL);
}

static struct arrival *binned(struct list *link, int index) {
    return container_of(link - index, struct arrival, bin_links[0]);
}

/* The queue of all with this key, or NULL. Those that are not indexed yet are always the youngest. */
static struct list *bin_for(struct arrivals *arrivals, int index, struct table_key key) {
    struct list *link = arrivals->queue.previous;
    while (link != &arrivals->queue && !(queued(link)->indexes >> index & 1))
        link = link->previous;
    for (link = link->next; link != &arrivals->queue; link = link->next) {
        struct arrival *arrival = queued(link);
        bins_append(&arrivals->by_key[index], key_of(arrival, index), &arrival->bin_links[index]);
        arrival->indexes |= 1U << index;
    }
    return bins_find(&arrivals->by_key[index], key);
}

static struct arrival *look_up(struct arrivals *arrivals, int index, struct table_key key) {
    struct list *bin = bin_for(arrivals, index, key);
    return bin ? binned(bin->next, index) : NULL;
}

struct arrival *arrivals_search(struct arrivals *arrivals, struct envelope pattern) {
    if (envelope_matches(pattern, queued(arrivals->queue.next)->offer.envelope))
        return queued(arrivals->queue.next);
    int shape = envelope_shape(pattern);
    return look_up(arrivals, shape, envelope_key(pattern, shape));
}

struct arrival *arrivals_find_offer(const struct peer *peer, const struct offer *offer) {
    return look_up(arrivals_of(peer), ARRIVAL_INDEX_OF_SENDS, key_of_send(peer, offer->send));
}

void arrivals_expect(uint64_t sealed_context) {
    struct table_entry entry = {.key.high = sealed_context};
    table_insert(&expected, must_copy(&entry, sizeof entry));
}

bool arrivals_want(struct envelope envelope) {
    return !envelope_is_sealed(envelope) || envelope.tag == 0 ||
           table_find(&expected, (struct table_key){.high = envelope.context});
}

/* An offer stays, since it holds no data and may yet be withdrawn. */
static void discard(struct arrival *arrival) {
    if (arrival->state == ARRIVAL_OFFERED)
        return;
    arrival_remove(arrival);
    if (arrival->state == ARRIVAL_WHOLE)
        arrival_free(arrival);
    else
        arrival->state = ARRIVAL_DISCARDED;
}

void arrivals_discard(struct arrivals *arrivals, uint64_t context) {
    struct table_entry *entry = table_find(&expected, (struct table_key){.high = context});
    if (entry)
        table_remove(&expected, entry);
    free(entry);

    struct envelope any = {context, ENVELOPE_ANY, ENVELOPE_ANY};
    int shape = envelope_shape(any);
    struct list *bin = bin_for(arrivals, shape, envelope_key(any, shape));
    for (struct list *link = bin ? bin->next : NULL, *next; link; link = next) {
        next = link->next == bin ? NULL : link->next; /* the bin goes with its last item */
        discard(binned(link, shape));
    }
}

void arrivals_forget(const struct peer *peer) {
    list_for_each (link, &arrivals_of(peer)->queue) {
        if (queued(link)->peer != peer)
            continue;
        arrival_remove(queued(link));
        arrival_free(queued(link));
    }
}
