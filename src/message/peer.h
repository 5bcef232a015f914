/* What this process keeps for each peer, in each lane. Rosters name those of the main lane. */
#pragma once

#include "base/list.h"
#include "message/roster.h"
#include "transport/shm/ring.h"

struct lane;
struct transfer;

/* That of a rank of another host is all zeros until it is first used, so it costs no memory. */
struct peer {
    /* The longest message that may skip the queues below; -1 while any wait in `openings`. */
    _Alignas(CACHE_LINE) int64_t quick_bytes;
    struct shm_link link;
    struct lane *lane;

    /* Transfers that wait to write to the ring. Only `openings` has to keep its order. */
    struct list openings; /* sends whose envelope, or eager data, has not left */
    struct list streams;  /* sends with data or a withdrawal to write */
    struct list replies;  /* receives that owe the sender a word */

    struct list fetches; /* receives that could copy for themselves */
    int64_t quiet_since; /* when we first saw that their sender sends nothing, or 0 */

    struct list busy_link;    /* in the list of peers with any of the above; `next` is NULL if not */
    struct transfer *filling; /* the receive that the peer's eager pieces belong to */
    int64_t unexpected_bytes;
    int punctual_run;  /* long messages in a row that have found their receive posted */
    bool is_congested; /* it has been told to stop sending those */
};

void peers_open(void);

/* Readies the queues. The caller attaches the link. */
void peer_init(struct peer *peer, struct lane *lane);

void peer_open_remote(struct peer *peer);

static inline void peer_make_usable(struct peer *peer) {
    if (unlikely(!peer->openings.next))
        peer_open_remote(peer);
}

/* Sets the flag of each peer that any roster has. */
void rosters_mark_peers(bool *by_number);

/* The sender of a packet from another host, ready for use. `segment` is its own. */
struct peer *peer_heard_from(struct peer_address address, uint64_t segment);

/* Call after storing, in shared memory, something that a local peer may be waiting for. */
static inline void peer_wake(const struct peer *peer) {
    alarm_wake(peer->link.out.mailbox);
}
