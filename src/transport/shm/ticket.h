/* How the two sides of a long message share out its bytes when either of them could copy them.
 *
 * A ticket is a counter in the sender's arena. A message owns the counter's values from `start` to `start`
 * plus its length, and a side claims bytes by advancing it. The counter never goes back, so a late claim on a
 * ticket that has passed to another message just finds nothing left. */
#pragma once

#include "base/compiler.h"

enum { TICKET_NONE = -1 };

struct shm_arena;

struct ticket {
    int64_t start;
    int number;
    struct shm_arena *arena; /* the sender's */
};

/* A range of a message's bytes. */
struct claim {
    int64_t offset, bytes;
};

/* The number is TICKET_NONE while all are in use; the sender then copies everything. */
struct ticket ticket_take(int lane);

/* When the message's `bytes` have all been copied, or never will be. */
void ticket_return(int lane, struct ticket ticket, int64_t bytes);

/* Claims up to `most` of the message's first `bytes`. The claim is empty once all are taken. */
struct claim ticket_claim(struct ticket ticket, int64_t bytes, int64_t most);
