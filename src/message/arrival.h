/* Messages that came before their receive.
 *
 * They stand in one queue, and a receive tries its head. If that fails, they are indexed under patterns of
 * the receive's shape, once each. So matching takes constant time, and only for the shapes that a program
 * uses. */
#pragma once

#include "message/bins.h"
#include "message/protocol.h"
#include "message/transfer.h"

/* Beside the index for each shape, one finds an offer by its send. */
enum { ARRIVAL_INDEX_OF_SENDS = SHAPES, ARRIVAL_INDEXES };

struct arrival {
    struct list link;
    struct list bin_links[ARRIVAL_INDEXES];
    struct offer offer; /* of any message, the envelope and the length */
    struct peer *peer;
    enum {
        ARRIVAL_WHOLE,     /* `data` has it all */
        ARRIVAL_FILLING,   /* `data` is being filled */
        ARRIVAL_OFFERED,   /* the sender waits for an answer */
        ARRIVAL_DISCARDED, /* while it was being filled; that frees it when it ends */
    } state;
    unsigned indexes;          /* a bit for each that it is in */
    int64_t cost;              /* in bytes of memory */
    struct transfer *claimant; /* the receive that matched it while it was filling */
    char data[];
};

/* Each lane has its own. */
struct arrivals {
    struct list queue;
    int64_t cost;
    struct pool small;
    struct bins by_key[ARRIVAL_INDEXES];
};

/* Queues a message, with room for `data_bytes`. Past the budget, this tells the peer to stop sending data
 * that has not been asked for. */
struct arrival *arrival_add(struct peer *peer, struct envelope envelope, int64_t bytes, int64_t data_bytes);

/* Takes it out of matching. */
void arrival_remove(struct arrival *arrival);

/* After arrival_remove. */
void arrival_free(struct arrival *arrival);

struct arrival *arrivals_search(struct arrivals *arrivals, struct envelope pattern);

/* The oldest that matches, or NULL. */
static inline struct arrival *arrivals_find(struct arrivals *arrivals, struct envelope pattern) {
    return likely(list_is_empty(&arrivals->queue)) ? NULL : arrivals_search(arrivals, pattern);
}

/* The unanswered offer that `offer` repeats, or NULL. */
struct arrival *arrivals_find_offer(const struct peer *peer, const struct offer *offer);

/* A sealed group may be freed while its peers still send. So its messages are kept only from this call until
 * arrivals_discard, but for those with tag 0: a peer may send those before we have the group. */
void arrivals_expect(uint64_t sealed_context);
bool arrivals_want(struct envelope envelope);

/* Frees the data of a context that nobody will receive on again. */
void arrivals_discard(struct arrivals *arrivals, uint64_t context);

/* Drops all that is queued from a peer that has ended. */
void arrivals_forget(const struct peer *peer);
