/* The buffers that long messages pass through, a piece at a time, so that both sides copy at once.
 *
 * In each lane, a sender has one pool for all its peers. It lends the pool in chunks, which it fills with
 * pieces, and a chunk comes back when the reader has reported the packet of its last piece consumed. */
#pragma once

#include "transport/shm/ring.h"

enum {
    PIECE_LATER = -1, /* this peer has its share: wait for it to read some */
    PIECE_NONE = -2,  /* other peers hold them all: use the ring itself */
};

/* Returns where in the pool to put up to shm.chunk_bytes, for the link's next packet; or one of the above.
 * For a reader that `is_close_behind`, a few chunks go round, which stay in the cache that both sides share
 * however much the message itself pushes out. */
int piece_lend(struct shm_link *link, int64_t bytes, bool is_close_behind);

static inline char *piece_address(const struct shm_segment *segment, int lane, int owner, int offset) {
    return segment->pools[lane] + owner * segment->pool_bytes + offset;
}

/* Takes back all that was lent to a peer that has ended. */
void piece_recall(struct shm_link *link);
