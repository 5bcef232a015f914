/* Memory that peers can map: blocks from this rank's regions of the job's segment. */
#pragma once

#include "memory/region.h"

/* Returns a page-aligned block, or NULL if the machine cannot back it or it cannot be mapped. */
void *heap_allocate(int64_t bytes);

/* Likewise for any alignment that is a power of two; short blocks share a page. `*block` is for heap_free. */
void *heap_allocate_aligned(int64_t bytes, int64_t alignment, void **block);

/* Returns false, and does nothing, if `block` is not a live block of ours. */
bool heap_free(void *block);

/* Says that a block, which is never freed, is also mapped at `address`. */
void heap_add_alias(void *address, heap_place place, int64_t bytes);

/* The place of `bytes` at `address`, if they lie in our heap. Any lane may ask. */
heap_place heap_place_of(const void *address, int64_t bytes);
