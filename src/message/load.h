/* Putting a send's data where its receiver can get it: in a shuttle, in the pool, or in the packet itself. */
#pragma once

#include "message/transfer.h"

/* A longer message is taken to outgrow the caches. */
enum { LOAD_CACHED_BYTES = 2 << 20 };

/* Puts data at the end of the next packet. */
void load_packet(const struct transfer *send, int64_t offset, void *to, int64_t bytes);

/* Sends the next piece of the send's claim, or returns false if it must wait for room. */
bool load_piece(struct transfer *send);
