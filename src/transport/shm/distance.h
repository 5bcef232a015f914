/* Whether a peer shares a cache with us.
 *
 * Between CPUs that share none, long data travels twice as fast by way of memory as into lines that the
 * reader still has; between those that do, half as fast. Ranks move, and a virtual machine hides where its
 * CPUs are, so this is measured: now and then, by timing the load of a beacon, a word that the peer has
 * changed. Only speed depends on the answer. */
#pragma once

#include "layout/layout.h"

#include <stdatomic.h>

/* Shorter copies do not repay the fence that the way through memory needs. */
enum { DISTANCE_LEAST_BYTES = 4096 };

struct distance {
    uint64_t seen; /* the beacon's value at the last look */
    int countdown; /* calls until the next look */
    int evidence;  /* positive for far */
};

/* Nobody but distance_measure reads a beacon's line. Relaxed: only the load's delay matters. */
static inline void distance_signal(_Atomic uint64_t *beacon, uint64_t new_value) {
    atomic_store_explicit(beacon, new_value, memory_order_relaxed);
}

void distance_measure(struct distance *distance, const _Atomic uint64_t *beacon);

static inline bool distance_is_far(struct distance *distance, const _Atomic uint64_t *beacon) {
    if (unlikely(--distance->countdown < 0))
        distance_measure(distance, beacon);
    return distance->evidence > 0;
}

/* span_pack, for a reader that may be far. */
void distance_pack(bool far, const struct span *from, int64_t offset, char *to, int64_t bytes);
