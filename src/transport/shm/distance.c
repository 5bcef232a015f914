/* Timing a hand-over, and copying to suit it. */
#include "transport/shm/distance.h"

#include "base/clock.h"
#include "base/copy.h"

enum {
    FAR_NANOSECONDS = 90, /* a load takes 20 to 70 within a shared cache, and 110 or more beyond it */
    CALLS_BETWEEN_LOOKS = 32,
    MOST_EVIDENCE = 3,
    BOUNCE_BYTES = 2048,
};

static int64_t time_in_order(void) {
    int64_t now = clock_nanoseconds();
    cpu_finish_loads();
    return now;
}

void distance_measure(struct distance *distance, const _Atomic uint64_t *beacon) {
    int64_t first = time_in_order(), second = time_in_order();
    uint64_t value = atomic_load_explicit(beacon, memory_order_relaxed); /* only its delay matters */
    int64_t delay = time_in_order() - second - (second - first);
    if (value != distance->seen) {
        int evidence = distance->evidence + (delay > FAR_NANOSECONDS ? 1 : -1);
        distance->evidence = (int)max64(-MOST_EVIDENCE, min64(evidence, MOST_EVIDENCE));
    }
    distance->seen = value;
    distance->countdown = CALLS_BETWEEN_LOOKS;
}

void distance_pack(bool far, const struct span *from, int64_t offset, char *to, int64_t bytes) {
    if (!far || bytes < DISTANCE_LEAST_BYTES) {
        span_pack(from, offset, to, bytes);
        return;
    }
    if (from->layout->dense) {
        copy_far(to, span_start(from) + offset, bytes);
    } else {
        _Alignas(CACHE_LINE) char bounce[BOUNCE_BYTES];
        for (int64_t done = 0; done < bytes; done += BOUNCE_BYTES) {
            span_pack(from, offset + done, bounce, min64(bytes - done, BOUNCE_BYTES));
            copy_far(to + done, bounce, min64(bytes - done, BOUNCE_BYTES));
        }
    }
    copy_far_end();
}
