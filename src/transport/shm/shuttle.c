/* A rank stacks the shuttles that it holds, the large ones by the power of two that it has read of them. */
#include "transport/shm/shuttle.h"

#include "base/alloc.h"
#include "base/machine.h"
#include "boot/boot.h"

enum { SHUTTLES = SHM_LARGE_SHUTTLES + SHM_SMALL_SHUTTLES, STACKS = 32, SMALL_STACK = STACKS - 1 };

static struct depot {
    _Alignas(CACHE_PAIR) unsigned stocked; /* a bit for each stack that is not empty */
    int large_launched, small_launched;
    struct shuttle *below;       /* for each of the host's shuttles; NULL if this rank keeps none */
    struct shuttle tops[STACKS]; /* an empty stack's has no warm bytes */
} depots[SHM_LANES];

void shuttles_open(int lane) {
    struct depot *depot = &depots[lane];
    /* Where a rank has once put undefined bytes, Valgrind sees those whatever a peer has stored since. */
    if (machine_runs_valgrind()) {
        *depot = (struct depot){.large_launched = SHM_LARGE_SHUTTLES, .small_launched = SHM_SMALL_SHUTTLES};
        return;
    }
    depot->below = must_calloc((size_t)boot.host_size * SHUTTLES, sizeof(struct shuttle));
    /* On a crowded host the caches go cold between turns anyway, and the ring takes fewer pages. */
    depot->small_launched = boot_is_crowded() ? SHM_SMALL_SHUTTLES : 0;
}

static bool is_small(int number) {
    return number % SHUTTLES >= SHM_LARGE_SHUTTLES;
}

char *shuttle_address(int lane, int number) {
    int64_t large = min64(number % SHUTTLES, SHM_LARGE_SHUTTLES), small = number % SHUTTLES - large;
    return shm.pools[lane] + number / SHUTTLES * shm.pool_bytes + SHM_CHUNKS * shm.chunk_bytes +
           large * shm.shuttle_bytes + small * shm.small_shuttle_bytes;
}

static struct shuttle pop(struct depot *depot, int stack) {
    struct shuttle top = depot->tops[stack];
    depot->tops[stack] = depot->below[top.number];
    if (!depot->tops[stack].warm_bytes)
        depot->stocked &= ~(1U << stack);
    return top;
}

static struct shuttle launch(int index) {
    return (struct shuttle){.number = boot.host_rank * SHUTTLES + index};
}

struct shuttle shuttle_take_small(int lane) {
    struct depot *depot = &depots[lane];
    if (depot->stocked >> SMALL_STACK)
        return pop(depot, SMALL_STACK);
    return depot->small_launched < SHM_SMALL_SHUTTLES ? launch(SHM_LARGE_SHUTTLES + depot->small_launched++)
                                                      : (struct shuttle){.number = SHUTTLE_NONE};
}

struct shuttle shuttle_take_large(int lane, int64_t bytes) {
    struct depot *depot = &depots[lane];
    int stack = log2_ceil((uint64_t)bytes);
    unsigned stocked = depot->stocked & ~(1U << SMALL_STACK), longer = stocked >> stack << stack;
    if (!(stocked >> stack & 1) && depot->large_launched < SHM_LARGE_SHUTTLES)
        return launch(depot->large_launched++);
    if (!stocked)
        return (struct shuttle){.number = SHUTTLE_NONE};
    return pop(depot, longer ? __builtin_ctz(longer) : log2_floor(stocked));
}

void shuttle_keep(int lane, struct shuttle shuttle) {
    struct depot *depot = &depots[lane];
    if (!depot->below)
        return;
    int stack = is_small(shuttle.number) ? SMALL_STACK : log2_ceil((uint64_t)shuttle.warm_bytes);
    depot->below[shuttle.number] = depot->tops[stack];
    depot->tops[stack] = shuttle;
    depot->stocked |= 1U << stack;
}
