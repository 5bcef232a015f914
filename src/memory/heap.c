/* Blocks come in powers of two, and a freed one waits for the next request of its size. That wastes only
 * addresses: a page costs nothing until it is touched, and freed pages go back to the kernel. */
#include "memory/heap.h"

#include "base/alloc.h"
#include "base/list.h"
#include "base/machine.h"
#include "base/table.h"

#include <stdatomic.h>
#include <unistd.h>

enum {
    KEPT_BYTES = 32 << 20,      /* the last blocks to be freed keep their pages, for quick reuse */
    UNCHECKED_BYTES = 16 << 20, /* asking how much memory is free takes several files */
};

struct region {
    char *address;
    heap_place place;
    int64_t bytes, used;
    const struct region *older; /* among the shared; all but `used` is fixed once it is there */
};

struct block {
    struct table_entry entry; /* by address, while live */
    struct block *next_free;
    char *address;
    int order;
    struct list kept_link; /* `next` is NULL unless it is free and has its pages */
};

static struct region regions[REGION_MOST_ORDER + 1];
static int region_count;
static const struct region *_Atomic shared; /* the regions and the aliases, youngest first */
static struct table live;
static struct block *freed[REGION_MOST_ORDER + 1];
static struct list kept = LIST_EMPTY(kept); /* oldest first */
static int64_t kept_bytes, unchecked_bytes;

static struct table_key key_of(const void *address) {
    return (struct table_key){.low = (uintptr_t)address};
}

static bool machine_can_back(int64_t bytes) {
    if (bytes < UNCHECKED_BYTES - unchecked_bytes) {
        unchecked_bytes += bytes;
        return true;
    }
    unchecked_bytes = 0;
    return bytes <= machine_free_memory();
}

static struct region *share(struct region *region) {
    region->older = atomic_load_explicit(&shared, memory_order_relaxed); /* under the engine's lock */
    atomic_store_explicit(&shared, region, memory_order_release);        /* pairs with heap_place_of */
    return region;
}

static struct region *region_with_room(int order) {
    int64_t opened = 0; /* a bit for each order */
    for (int i = 0; i < region_count; i++) {
        if (regions[i].bytes - regions[i].used >= INT64_C(1) << order)
            return &regions[i];
        opened |= regions[i].bytes;
    }
    while (order < REGION_LEAST_ORDER || opened >> order & 1)
        order++;
    heap_place place = order <= REGION_MOST_ORDER ? region_open(order) : HEAP_NOWHERE;
    char *address = place ? region_reach(place) : NULL;
    if (!address)
        return NULL;
    regions[region_count] = (struct region){address, place, .bytes = INT64_C(1) << order};
    return share(&regions[region_count++]);
}

static void keep_free(struct block *block) {
    block->next_free = freed[block->order];
    freed[block->order] = block;
}

static struct block *new_block(char *address, int order) {
    struct block *block = must_malloc(sizeof *block);
    *block = (struct block){.entry.key = key_of(address), .address = address, .order = order};
    return block;
}

static int64_t bytes_of(const struct block *block) {
    return INT64_C(1) << block->order;
}

static void stop_keeping(struct block *block) {
    if (!block->kept_link.next)
        return;
    list_remove(&block->kept_link);
    block->kept_link.next = NULL;
    kept_bytes -= bytes_of(block);
}

static void discard_pages(struct block *block) {
    stop_keeping(block);
    if (bytes_of(block) >= getpagesize())
        region_discard(heap_place_of(block->address, bytes_of(block)), bytes_of(block));
}

/* A page that is cut into shorter blocks stays so. */
static struct block *take_block(int order) {
    struct block *block = freed[order];
    if (block) {
        freed[order] = block->next_free;
        stop_keeping(block);
        return block;
    }
    int64_t bytes = INT64_C(1) << order, whole = max64(bytes, getpagesize());
    struct region *region = region_with_room(log2_floor((uint64_t)whole));
    if (!region)
        return NULL;
    char *start = region->address + region->used;
    region->used += whole;
    for (int64_t offset = whole - bytes; offset > 0; offset -= bytes)
        keep_free(new_block(start + offset, order));
    return new_block(start, order);
}

static void *allocate(int64_t bytes) {
    int order = log2_ceil((uint64_t)bytes);
    if (order > REGION_MOST_ORDER)
        return NULL;
    bool backed = (freed[order] && freed[order]->kept_link.next) || machine_can_back(bytes);
    struct block *block = backed ? take_block(order) : NULL;
    if (!block)
        return NULL;
    table_insert(&live, &block->entry);
    return block->address;
}

void *heap_allocate(int64_t bytes) {
    return allocate(max64(bytes, getpagesize()));
}

/* A block is aligned to its size, up to a page. */
void *heap_allocate_aligned(int64_t bytes, int64_t alignment, void **block) {
    int64_t padded;
    bool overflows = __builtin_add_overflow(bytes, max64(0, alignment - getpagesize()), &padded);
    *block = overflows ? NULL : allocate(max64(padded, alignment));
    return *block ? (char *)*block + (-(uintptr_t)*block & (alignment - 1)) : NULL;
}

bool heap_free(void *address) {
    struct table_entry *entry = table_find(&live, key_of(address));
    if (!entry)
        return false;
    table_remove(&live, entry);
    struct block *block = container_of(entry, struct block, entry);
    keep_free(block);
    if (bytes_of(block) > KEPT_BYTES) {
        discard_pages(block);
        return true;
    }
    list_append(&kept, &block->kept_link);
    for (kept_bytes += bytes_of(block); kept_bytes > KEPT_BYTES;)
        discard_pages(container_of(kept.next, struct block, kept_link));
    return true;
}

void heap_add_alias(void *address, heap_place place, int64_t bytes) {
    share(must_copy(&(struct region){address, place, .bytes = bytes}, sizeof(struct region)));
}

heap_place heap_place_of(const void *address, int64_t bytes) {
    /* Acquire pairs with the release in share. */
    for (const struct region *region = atomic_load_explicit(&shared, memory_order_acquire); region;
         region = region->older) {
        uintptr_t offset = (uintptr_t)address - (uintptr_t)region->address;
        if (offset < (uintptr_t)region->bytes && bytes <= region->bytes - (int64_t)offset)
            return region->place + (int64_t)offset;
    }
    return HEAP_NOWHERE;
}
