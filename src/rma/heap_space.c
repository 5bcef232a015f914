/* A host's heaps lie in one reservation, a stride apart. They grow together, a chunk at a time: each rank
 * takes one from its part of the host's segment, and maps everybody's at the ends of their heaps. */
#include "rma/heap_space.h"

#include "base/log.h"
#include "base/machine.h"
#include "boot/boot.h"
#include "coll/agree.h"
#include "memory/heap.h"
#include "rma/symmetric.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    UNIT = 1 << REGION_LEAST_ORDER, /* of strides and chunks */
    FIRST_CHUNK = 16 << 20,
    GAP_ALLOWANCE = 8, /* addresses for each byte of memory, since blocks leave gaps */
    CLEARED_BY_HAND = 256 << 10,
};

static struct symmetric *const all = &tutti_symmetric;

static int64_t mapped_bytes(void) {
    /* Relaxed: it changes only under the engine's lock. */
    return (int64_t)atomic_load_explicit(&all->heap_bytes, memory_order_relaxed);
}

static char *reserve(char *address, int64_t bytes) {
    return mmap(address, bytes, PROT_NONE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (address ? MAP_FIXED : 0), -1, 0);
}

/* Under ulimit -v or Valgrind, the heaps take at most half of the addresses that are left. */
static int64_t widest_stride(int ranks) {
    int64_t units = divide_up(sysconf(_SC_PHYS_PAGES) * getpagesize() * GAP_ALLOWANCE / ranks, UNIT);
    for (; units; units = units * 3 / 4) {
        char *trial = reserve(NULL, units * UNIT * ranks * 2);
        if (trial != MAP_FAILED) {
            munmap(trial, units * UNIT * ranks * 2);
            break;
        }
    }
    return units * UNIT;
}

int64_t heap_space_alignment(void) {
    return INT64_C(1) << log2_floor(all->heap_stride | 1);
}

void heap_space_reserve(struct heap_sharers sharers) {
    const struct group *host = sharers.host;
    int64_t stride = agree_on_least(sharers.world, widest_stride(host->size)), bytes = stride * host->size;
    if (!stride)
        return;
    all->heap_stride = (uint64_t)stride;
    int64_t alignment = heap_space_alignment();
    char *start = reserve(NULL, bytes + alignment);
    if (start == MAP_FAILED)
        log_fatal("cannot reserve addresses for the symmetric heap: %m (see ulimit -v)");
    all->heap = (char *)round_up((intptr_t)start + host->rank * stride, alignment);
    all->heaps = all->heap - host->rank * stride;
    munmap(start, all->heaps - start);
    munmap(all->heaps + bytes, start + alignment - all->heaps);
}

static char *end_of_heap(int seat) {
    return all->heaps + seat * all->heap_stride + mapped_bytes();
}

static bool map_chunks(const struct group *host, const heap_place *places, int64_t bytes) {
    for (int seat = 0; seat < host->size; seat++) {
        if (!places[seat] || mmap(end_of_heap(seat), bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
                                  boot.segment, places[seat]) == MAP_FAILED)
            return false;
        if (seat != host->rank)
            madvise(end_of_heap(seat), bytes, MADV_DONTDUMP);
    }
    return true;
}

static bool add_chunk(struct heap_sharers sharers, int64_t bytes) {
    struct group *host = sharers.host;
    void *chunk = heap_allocate(bytes);
    heap_place ours = chunk ? heap_place_of(chunk, bytes) : HEAP_NOWHERE;
    heap_place *places = agree_to_share(host, &ours, sizeof ours);
    bool mapped = agree_on_least(sharers.world, map_chunks(host, places, bytes));
    free(places);
    if (mapped) {
        heap_add_alias(end_of_heap(host->rank), ours, bytes);
        /* Relaxed: see symmetric_reach. */
        atomic_store_explicit(&all->heap_bytes, mapped_bytes() + bytes, memory_order_relaxed);
        return true;
    }
    for (int seat = 0; seat < host->size; seat++)
        reserve(end_of_heap(seat), bytes);
    heap_free(chunk);
    return false;
}

/* Doubling keeps the mappings few. Near a limit, a smaller chunk may still be had. */
bool heap_space_grow(struct heap_sharers sharers, int64_t bytes) {
    if (bytes <= mapped_bytes())
        return true;
    int64_t least = round_up(bytes - mapped_bytes(), UNIT), most = (int64_t)all->heap_stride - mapped_bytes();
    if (least > most)
        return false;
    for (int64_t chunk = min64(max64(mapped_bytes(), FIRST_CHUNK), most); chunk > least;
         chunk = chunk / UNIT / 2 * UNIT)
        if (add_chunk(sharers, chunk))
            return true;
    return add_chunk(sharers, least);
}

static int64_t touched_bytes(void) {
    unsigned char present[4096];
    int64_t page = getpagesize(), pages = mapped_bytes() / page, touched = 0;
    for (int64_t first = 0; first < pages; first += sizeof present) {
        int64_t count = min64(sizeof present, pages - first);
        if (mincore(all->heap + first * page, count * page, present) == 0)
            for (int64_t i = 0; i < count; i++)
                touched += present[i] & 1;
    }
    return touched * page;
}

/* The kernel counts a page only once it is touched, so what has been promised must be taken off. Finding out
 * how much that is takes a while, and is seldom needed. */
int64_t heap_space_room(struct heap_sharers sharers, int64_t taken, int64_t wanted) {
    int64_t room = agree_on_least(sharers.world, machine_free_memory() / sharers.host->size) - taken;
    if (room >= wanted)
        return room;
    int64_t untouched = max64(0, taken - touched_bytes());
    agree_on(sharers.host, REDUCE_SUM, &untouched, 1);
    return agree_on_least(sharers.world, (machine_free_memory() - untouched) / sharers.host->size);
}

void heap_space_discard(char *start, int64_t bytes) {
    int64_t page = getpagesize(), margin = -(intptr_t)start & (page - 1);
    if (bytes - margin >= page && madvise(start + margin, (bytes - margin) / page * page, MADV_REMOVE) != 0)
        memset(start, 0, bytes); /* they are locked in memory, and heap_space_clear counts on zeros */
}

void heap_space_clear(char *start, int64_t bytes) {
    if (bytes <= CLEARED_BY_HAND) {
        memset(start, 0, bytes);
        return;
    }
    heap_space_discard(start, bytes);
    memset(start, 0, getpagesize());
    memset(start + bytes - getpagesize(), 0, getpagesize());
}
