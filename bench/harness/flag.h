/* The least that one member can tell another through shared memory. */
#pragma once

#include <stdatomic.h>

/* A counter with one writer at a time, on a pair of cache lines of its own. */
struct flag {
    _Alignas(128) atomic_long value;
};

/* Releases earlier writes to whoever acquires `value` in flag_await. */
static inline void flag_raise(struct flag *flag, long value) {
    atomic_store_explicit(&flag->value, value, memory_order_release);
}

static inline void flag_await(struct flag *flag, long value) {
    while (atomic_load_explicit(&flag->value, memory_order_acquire) < value)
        continue;
}
