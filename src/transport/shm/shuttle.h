/* Buffers that go with their data: whoever reads a shuttle keeps it, and sends in it next.
 *
 * The lines that a CPU has just read are in its cache, and in no other. Between CPUs that share no cache,
 * writing those is twice as quick as taking lines back from a reader. Each rank launches a few shuttles,
 * which are enough for traffic that flows both ways. One that only sends soon has none left, and then uses
 * its rings and its pool (piece.h). */
#pragma once

#include "transport/shm/arena.h"

enum {
    SHUTTLE_NONE = -1,
    SHUTTLE_LEAST_BYTES = 384, /* fewer come sooner beside their packet's mark */
};

/* It is filled from its start and without gaps, so that its reader's prefetching runs on from piece to piece.
 */
struct shuttle {
    int32_t number;
    int32_t warm_bytes; /* that this rank has read of it */
};

void shuttles_open(int lane);

char *shuttle_address(int lane, int number);

/* These are for a peer in this segment, and give SHUTTLE_NONE if none is at hand. A small one holds any
 * packet's body. A large one holds shm.shuttle_bytes, and is the one that best suits `bytes`. */
struct shuttle shuttle_take_small(int lane);
struct shuttle shuttle_take_large(int lane, int64_t bytes);

void shuttle_keep(int lane, struct shuttle shuttle);
