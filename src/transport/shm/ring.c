/* A ring's rare steps: opening it, finding room, and telling a reader that is not looking. */
#include "transport/shm/ring.h"

#include "boot/boot.h"
#include "transport/shm/guest.h"

/* The writer picks a ring by itself, so a first send waits for nobody. */
static void open_ring(struct shm_link *link) {
    struct shm_writer *out = &link->out;
    if (link->segment != &shm) {
        guest_open_ring(link);
    } else {
        /* Relaxed: it only makes the number ours. The first bell publishes `writer`. */
        out->number = atomic_fetch_add_explicit(&link_arena(link)->rings_taken, 1, memory_order_relaxed);
        out->ring = shm_ring(link_arena(link), out->number);
        out->ring->writer = boot.host_rank;
    }
    out->cells = out->ring->cells;
    out->mask = (uint64_t)shm.ring_bytes - 1;
}

bool ring_find_room(struct shm_link *link, uint64_t bytes) {
    if (!link->out.ring)
        open_ring(link);
    /* One cell stays free, for ring_publish to clear. */
    link->out.limit = ring_consumed(link) + (uint64_t)shm.ring_bytes - CACHE_LINE;
    /* With no room to spare, every send comes by here, and so by the code that heeds the flag. */
    if (ring_flags(link->out.ring) & RING_CONGESTED)
        link->out.limit = (uint64_t)min64((int64_t)link->out.limit, (int64_t)(link->out.tail + bytes));
    return link->out.tail + bytes <= link->out.limit;
}

static void ring_bell(struct shm_link *link) {
    struct shm_arena *arena = link_arena(link);
    int word = link->out.number / 64, bit = link->out.number % 64;
    /* Both releases pair with the acquires in poll_answer_bells. */
    atomic_fetch_or_explicit(&arena->bells[word], UINT64_C(1) << bit, memory_order_release);
    atomic_fetch_or_explicit(&arena->rung, UINT64_C(1) << word, memory_order_release);
}

void ring_call_reader(struct shm_link *link) {
    if (!(ring_flags(link->out.ring) & RING_POLLED))
        ring_bell(link);
    link_wake(link);
}

void ring_set_flag(struct shm_link *link, uint32_t flag, bool on) {
    uint32_t old = ring_flags(link->in.ring), flags = on ? old | flag : old & ~flag;
    /* Relaxed, as in ring_flags. An unchanged line stays in the writer's cache. */
    if (flags != old)
        atomic_store_explicit(&link->in.ring->flags, flags, memory_order_relaxed);
}
