/* Peers of other jobs: guests on this host, and processes of other hosts. */
#pragma once

#include "message/peer.h"

struct stranger {
    struct peer peer;
    struct table_entry entry; /* by address */
    struct peer_address address;
    uint64_t segment;
    int number;
    /* The rest is for guests. */
    int needs, pins;
    bool is_missed;    /* it was needed, and gone, at the last look */
    bool is_dismissed; /* it has ended, and only its name is left */
};

static inline struct stranger *stranger_of(const struct peer *peer) {
    return container_of(peer, struct stranger, peer);
}

/* NULL if it has not been met. */
struct peer *stranger_find(struct peer_address address);
struct peer *stranger_add(struct peer_address address, uint64_t segment);

/* They have the numbers after the job's ranks, up to this many. A forgotten one's is used again. */
int stranger_count(void);

/* For a place below that count; NULL where one has been forgotten. */
const struct stranger *stranger_at(int place);
