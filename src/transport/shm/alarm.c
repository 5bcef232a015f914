/* Sounding clears the alarm's lanes, and counts in the bits above them. So a thread that is slow to fall
 * asleep cannot take another thread's later setting for its own. */
#include "transport/shm/alarm.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Release: the waker's news is visible to whoever sees the alarm sounded. Pairs with alarm_set. */
static bool advance(struct shm_mailbox *mailbox, uint32_t *setting) {
    return atomic_compare_exchange_strong_explicit(&mailbox->alarm, setting, (*setting | ALARM_LANES) + 1,
                                                   memory_order_release, memory_order_relaxed);
}

void alarm_sound(struct shm_mailbox *mailbox) {
    uint32_t setting = atomic_load_explicit(&mailbox->alarm, memory_order_relaxed); /* advance checks it */
    while (setting & ALARM_LANES) {
        if (advance(mailbox, &setting)) {
            syscall(SYS_futex, &mailbox->alarm, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
            return;
        }
    }
}

uint32_t alarm_set(unsigned lanes) {
    /* Acquire pairs with the release in advance. */
    return atomic_fetch_or_explicit(&shm.mailbox->alarm, lanes, memory_order_acquire) | lanes;
}

bool alarm_is_set(uint32_t setting) {
    /* Relaxed: a caller that sees it sounded sets it again before it sleeps. */
    return atomic_load_explicit(&shm.mailbox->alarm, memory_order_relaxed) == setting;
}

void alarm_clear(uint32_t setting) {
    advance(shm.mailbox, &setting);
}

void alarm_sleep(uint32_t setting, int64_t nanoseconds) {
    struct timespec timeout = {nanoseconds / 1000000000, nanoseconds % 1000000000};
    syscall(SYS_futex, &shm.mailbox->alarm, FUTEX_WAIT, setting, &timeout, NULL, 0);
}
