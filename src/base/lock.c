/* A spin lock that favours a thread which has it to itself, as most threads do.
 *
 * An atomic exchange waits for earlier stores, and so for the last message to reach its peer's cache. The
 * favourite does without: it sits down with a plain store, and looks whether it is still the favourite.
 * Another thread that wants in pays for the missing fence, with membarrier. */
#include "base/lock.h"

#include <linux/membarrier.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    SPINS_BEFORE_YIELD = 64,
    BACKOFF_STEP = 2,
    LONGEST_BACKOFF = 128,   /* spins: a few microseconds */
    STREAK_TO_FAVOUR = 2048, /* which repays a membarrier many times over */
};

bool tutti_locks_are_on;
struct lock tutti_engine_lock;

static bool can_favour;

static void pause_after(int *spins) {
    if ((*spins)++ < SPINS_BEFORE_YIELD)
        cpu_relax();
    else
        sched_yield();
}

static void favour(struct lock *lock, void *thread) {
    for (struct lock_seat *seat = lock->seats; can_favour && seat < lock->seats + LOCK_SEATS; seat++) {
        if (!seat->thread)
            seat->thread = thread;
        if (seat->thread == thread) {
            /* Release pairs with the acquire in lock_sit_down, for `thread`. */
            atomic_store_explicit(&lock->favourite, seat, memory_order_release);
            return;
        }
    }
}

static void end_favour(struct lock *lock) {
    /* Relaxed: only a holder of `held` changes it. */
    struct lock_seat *seat = atomic_load_explicit(&lock->favourite, memory_order_relaxed);
    if (!seat)
        return;
    atomic_store_explicit(&lock->favourite, NULL, memory_order_relaxed);
    syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0);
    atomic_fetch_add_explicit(&lock->contenders, 1, memory_order_relaxed);
    /* Acquire pairs with the release in lock_release. */
    for (int spins = 0; atomic_load_explicit(&seat->taken, memory_order_acquire);)
        pause_after(&spins);
    atomic_fetch_sub_explicit(&lock->contenders, 1, memory_order_relaxed);
}

/* Acquire pairs with the release in lock_release; the look before it is only a hint. */
static bool try_to_hold(struct lock *lock) {
    return !atomic_load_explicit(&lock->held, memory_order_relaxed) &&
           !atomic_exchange_explicit(&lock->held, true, memory_order_acquire);
}

/* All that the lock guards follows it from cache to cache, which takes longer than a call. So threads that
 * keep meeting here stay away for longer each time, and the one inside makes many calls in a row. */
static void contend(struct lock *lock) {
    atomic_fetch_add_explicit(&lock->contenders, 1, memory_order_relaxed);
    int spins = 0, backoff;
    do {
        backoff = atomic_load_explicit(&lock->backoff, memory_order_relaxed);
        for (int i = 0; i < backoff; i++)
            cpu_relax();
        pause_after(&spins);
    } while (!try_to_hold(lock));
    atomic_fetch_sub_explicit(&lock->contenders, 1, memory_order_relaxed);
    if (backoff < LONGEST_BACKOFF)
        atomic_store_explicit(&lock->backoff, backoff + BACKOFF_STEP, memory_order_relaxed);
}

static NOINLINE void take_in_turn(struct lock *lock, void *thread) {
    if (!try_to_hold(lock))
        contend(lock);
    end_favour(lock);
    lock->latch = &lock->held;
    lock->takings++;
    if (!lock_is_ours(lock)) {
        atomic_store_explicit(&lock->user, thread, memory_order_relaxed);
        lock->streak = 0;
    } else if (++lock->streak % STREAK_TO_FAVOUR == 0) {
        favour(lock, thread);
    }
}

void tutti_lock_take(struct lock *lock) {
    if (unlikely(!lock_sit_down(lock)))
        take_in_turn(lock, __builtin_thread_pointer());
}

/* Relaxed: the answer is a hint, and a seat's address is all that is learnt from `favourite`. */
bool lock_is_held(const struct lock *lock) {
    const struct lock_seat *seat = atomic_load_explicit(&lock->favourite, memory_order_relaxed);
    return atomic_load_explicit(seat ? &seat->taken : &lock->held, memory_order_relaxed);
}

void engine_enable_threads(void) {
    if (tutti_locks_are_on)
        return;
    can_favour = syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0;
    tutti_locks_are_on = true;
    engine_lock();
}
