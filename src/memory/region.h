/* The job's segment, cut into regions that any rank can map.
 *
 * After the fixed part come, for each order k, one region of 2^k bytes for each rank. So a place alone tells
 * which region it is in, the file grows only as far as it is used, and ranks have nothing to agree on. */
#pragma once

#include "base/table.h"

/* Where a byte lies in the segment. It means the same to every rank; HEAP_NOWHERE is private memory. */
typedef int64_t heap_place;
enum { HEAP_NOWHERE = 0 };

enum { REGION_LEAST_ORDER = 21, REGION_MOST_ORDER = 46, REGION_NOTES_BYTES = 128 << 10 };

/* A segment's file, and what of it this process has mapped. */
struct regions {
    int file;
    int size;         /* in ranks */
    heap_place notes; /* at the end of the fixed part: for ranks that fail */
    int64_t start;
    struct table mappings;
};

extern struct regions *own_regions;

/* Grows the file to `bytes` and the notes, and returns all that, mapped. Failure is fatal. */
void *region_map_fixed(struct regions *regions, int file, int size, int64_t bytes);

/* Likewise for `bytes` more of the fixed part, before any region is used. */
void *region_map_more(struct regions *regions, int64_t bytes);

/* Returns the place of our own region of this order, or HEAP_NOWHERE if the segment cannot grow so far. */
heap_place region_open(int order);

/* The address of any rank's place in this process, or NULL if it cannot be mapped. It stays valid, and any
 * lane may ask. */
void *region_reach_in(struct regions *regions, heap_place place);

/* Likewise, in our own segment. */
static inline void *region_reach(heap_place place) {
    return region_reach_in(own_regions, place);
}

/* Unmaps all but the fixed part of another segment, and closes its file. */
void region_close_all(struct regions *regions);

/* Gives whole pages back to the kernel. They read as zeros afterwards. */
void region_discard(heap_place place, int64_t bytes);

/* Says that other pages lie, or soon may lie, behind these addresses of shared memory. Their contents stay.
 * UCX keeps pages pinned for RDMA, and would go on using the old ones. */
void region_unpin(void *address, int64_t bytes);
