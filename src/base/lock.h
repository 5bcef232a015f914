/* The engine's locks. They are off, and cost one predictable branch, until a face asks for threads.
 *
 * A face holds the engine's lock, or a side lane's (message/lane.h), for the length of a call. The engine
 * lets go of it while it waits, and a face lets go around every call into the program, so none is taken
 * twice. */
#pragma once

#include "base/compiler.h"

#include <stdatomic.h>

enum { LOCK_SEATS = 64 };

/* All zeros is a free lock. */
struct lock {
    /* These two seldom change, so looking at them disturbs nobody. */
    _Alignas(CACHE_PAIR) struct lock_seat *_Atomic favourite;
    void *_Atomic user; /* the thread that took it last; relaxed, since to others it is a hint */

    _Alignas(CACHE_PAIR) atomic_bool held; /* by any thread but the favourite */
    atomic_int contenders;                 /* relaxed: it is a hint, and orders nothing */
    atomic_int backoff;                    /* the spins between a contender's tries; likewise */
    atomic_bool *latch;                    /* what the holder clears to let go */
    uint64_t takings;
    unsigned streak;

    /* Each thread has its own, since one that has lost the favour may be slow to find out. */
    struct lock_seat {
        _Alignas(CACHE_LINE) void *thread; /* set once, before it is first the favourite */
        atomic_bool taken;
    } seats[LOCK_SEATS];
};

extern bool tutti_locks_are_on;
extern struct lock tutti_engine_lock;

/* Turns the locks on, and returns holding the engine's. No other thread may be inside the engine. */
void engine_enable_threads(void);

static inline bool engine_is_threaded(void) {
    return unlikely(tutti_locks_are_on);
}

void tutti_lock_take(struct lock *lock);

static inline void lock_take(struct lock *lock) {
    if (engine_is_threaded())
        tutti_lock_take(lock);
}

/* The favourite's way in: see lock.c. */
ALWAYS_INLINE bool lock_sit_down(struct lock *lock) {
    /* Acquire pairs with the release in favour. */
    struct lock_seat *seat = atomic_load_explicit(&lock->favourite, memory_order_acquire);
    if (unlikely(!seat || seat->thread != __builtin_thread_pointer()))
        return false;
    /* Relaxed: the membarrier in end_favour stands between this store and this load. */
    atomic_store_explicit(&seat->taken, true, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
    bool is_seated = atomic_load_explicit(&lock->favourite, memory_order_relaxed) == seat;
    atomic_signal_fence(memory_order_seq_cst);
    if (unlikely(!is_seated)) {
        atomic_store_explicit(&seat->taken, false, memory_order_release); /* pairs with end_favour */
        return false;
    }
    lock->latch = &seat->taken;
    lock->takings++;
    return true;
}

/* lock_take, for the few places where a call would cost as much again. */
ALWAYS_INLINE void lock_take_quickly(struct lock *lock) {
    if (engine_is_threaded() && unlikely(!lock_sit_down(lock)))
        tutti_lock_take(lock);
}

static inline void lock_release(struct lock *lock) {
    /* Release pairs with the acquire of the next holder. */
    if (engine_is_threaded())
        atomic_store_explicit(lock->latch, false, memory_order_release);
}

static inline void engine_lock(void) {
    lock_take(&tutti_engine_lock);
}

static inline void engine_unlock(void) {
    lock_release(&tutti_engine_lock);
}

/* Hints: whether another thread waits for the lock, whether one is inside, and whether this one took it last.
 */
static inline bool lock_is_wanted(const struct lock *lock) {
    return atomic_load_explicit(&lock->contenders, memory_order_relaxed) > 0;
}

bool lock_is_held(const struct lock *lock);

static inline bool lock_is_ours(const struct lock *lock) {
    return atomic_load_explicit(&lock->user, memory_order_relaxed) == __builtin_thread_pointer();
}

/* The holder has nothing to do, so there is no gain in staying out of its way. */
static inline void lock_invite(struct lock *lock) {
    atomic_store_explicit(&lock->backoff, 0, memory_order_relaxed);
}
