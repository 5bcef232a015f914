/* The shm provider's algorithms. In their costs, p ranks bring n bytes each, and a page is a slot's worth. */
#pragma once

#include "coll/shm/board.h"

extern const struct coll_algorithm shm_barrier, shm_bcast, shm_exchange, shm_reduce_whole, shm_reduce_sliced;

/* Up to here, reading everything costs less than the second hand-over that slicing takes. */
enum { SHM_MOST_BYTES_READ = 8 << 10 };

/* A program's operation might mind being handed our slots, and elements with gaps do not fit them. */
static inline bool shm_can_reduce(const struct coll_call *call) {
    return call->reducer->kernel && call->send.span.layout->dense;
}
