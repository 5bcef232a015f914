/* Sleeping, and waking a sleeper.
 *
 * A waker stores its news and then reads the alarm, with no fence between: that would stall every send. So
 * it may read "awake" while its store is still on the way. The sleeper pays instead. It sets the alarm and
 * keeps polling for ALARM_GRACE, far longer than a store takes to arrive; and every sleep has a time-out, so
 * that even a missed wake-up is only a delay.
 *
 * The alarm's low bits say which lanes it is set for, so that a sleeper is not woken by other threads'
 * traffic. Only messages travel in side lanes; all other news counts as the main lane's. */
#pragma once

#include "transport/shm/arena.h"

enum { ALARM_GRACE_NANOSECONDS = 20000, ALARM_MAIN_LANE = 1, ALARM_LANES = (1 << SHM_LANES) - 1 };

void alarm_sound(struct shm_mailbox *mailbox);

/* Call these after storing something that the mailbox's owner may be waiting for. */
static inline unsigned alarm_lanes(const struct shm_mailbox *mailbox) {
    atomic_signal_fence(memory_order_seq_cst); /* the compiler, at least, keeps the store first */
    return atomic_load_explicit(&mailbox->alarm, memory_order_relaxed) & ALARM_LANES;
}

static inline bool alarm_may_sleep(const struct shm_mailbox *mailbox) {
    return alarm_lanes(mailbox) & ALARM_MAIN_LANE;
}

static inline void alarm_wake_lanes(struct shm_mailbox *mailbox, unsigned lanes) {
    if (unlikely(alarm_lanes(mailbox) & lanes))
        alarm_sound(mailbox);
}

static inline void alarm_wake(struct shm_mailbox *mailbox) {
    alarm_wake_lanes(mailbox, ALARM_MAIN_LANE);
}

/* Asks to be woken. The result names this setting of the alarm, and is never 0. */
uint32_t alarm_set(unsigned lanes);
bool alarm_is_set(uint32_t setting);
void alarm_clear(uint32_t setting);

/* Returns at once if the alarm has sounded since that setting. */
void alarm_sleep(uint32_t setting, int64_t nanoseconds);
