/* An idle wait spins, then also yields, then sleeps. With more ranks than CPUs it does not spin at all, since
 * the rank that it waits for may need this CPU. */
#include "message/wait.h"

#include "base/clock.h"
#include "base/lock.h"
#include "boot/boot.h"
#include "message/progress.h"
#include "transport/net/net.h"
#include "transport/shm/poll.h"

#include <sched.h>

enum {
    PATIENCE = 128,
    YIELDS_TO_FORGET = 8, /* that a peer shares this CPU */
    SPINS = 1024,         /* some tens of microseconds, before the first yield */
    SPINS_BETWEEN_YIELDS = 64,
    SPINS_IN_NETWORK_POLL = 8,   /* it may make a system call */
    AWAKE_NANOSECONDS = 4000000, /* a hundred times what a wake-up costs */
    NAP_NANOSECONDS = 10000000,  /* past the next tick, so that no timer has to be set for it */
    GAPS_IN_WAIT = 8,
    SHORTEST_NAP_NANOSECONDS = 20000,
    LONGEST_GAP_NANOSECONDS = 1000000,
    MEMORY_SLEEP_NANOSECONDS = 1000000,
    LONGEST_SLEEP_NANOSECONDS = 100000000,
    UNWATCHED_NANOSECONDS = 30000000,
    YIELDS_BETWEEN_NOTES = 16,
};

void (*wait_before_sleep)(void);

static const struct wait_watcher *watcher;
static bool crowded, is_nap_suggested;
static uint64_t returns, passes; /* by waiters: takings of the lock, and polls */

void wait_set_watcher(const struct wait_watcher *new_watcher) {
    watcher = new_watcher;
}

void tutti_wait_end(struct waiter *waiter) {
    if (waiter->watch)
        watcher->end(waiter->watch);
    waiter->watch = NULL;
    if (!engine_is_threaded()) /* otherwise another thread may be asleep on it */
        alarm_clear(waiter->alarm);
    waiter->alarm = 0;
}

static void return_to_engine(void) {
    engine_lock();
    returns++;
}

static void yield(void) {
    engine_unlock();
    sched_yield();
    return_to_engine();
}

void wait_set_crowded(bool is_crowded) {
    crowded = is_crowded;
    progress.patience = crowded ? 0 : PATIENCE;
}

/* Other load on the host may push two ranks onto one CPU. They notice by each other's marks, and then
 * behave as on a crowded host. Relaxed: the mark is only a hint. */
static void yield_and_look_for_peers(void) {
    static int suspicion;
    _Atomic int *last_rank = &shm.cpus[(unsigned)sched_getcpu() % SHM_CPUS].last_rank;
    atomic_store_explicit(last_rank, boot.host_rank, memory_order_relaxed);
    yield();
    bool met_peer = atomic_load_explicit(last_rank, memory_order_relaxed) != boot.host_rank;
    suspicion = met_peer ? YIELDS_TO_FORGET : suspicion - (suspicion > 0);
    progress.patience = suspicion ? 0 : PATIENCE;
}

static void give_way(void) {
    if (crowded)
        yield();
    else
        yield_and_look_for_peers();
}

static void sleep_until_woken(struct waiter *waiter, int64_t now) {
    if (wait_before_sleep)
        wait_before_sleep();
    if (waiter->events != progress.events)
        return;
    const struct wait_reason *reason = &waiter->reason;
    int64_t longest = reason->kind == WAIT_MEMORY ? MEMORY_SLEEP_NANOSECONDS : LONGEST_SLEEP_NANOSECONDS;
    if (reason->deadline)
        longest = min64(longest, max64(0, reason->deadline - now));
    if (waiter->watch)
        watcher->look(waiter->watch, waiter, now);
    bool is_newly_long = watcher && !waiter->watch && now - waiter->idle_since > UNWATCHED_NANOSECONDS;
    if (net_is_open())
        net_stand_down();
    engine_unlock();
    if (is_newly_long)
        waiter->watch = watcher->begin();
    alarm_sleep(waiter->alarm, min64(now - waiter->idle_since, longest));
    return_to_engine();
    poll_set.until_sweep = 0;
}

void wait_suggest_nap(void) {
    is_nap_suggested = true;
}

/* The condition gets one more look between setting the alarm and sleeping on it. */
static void nap(struct waiter *waiter) {
    if (!waiter->alarm || !alarm_is_set(waiter->alarm)) {
        waiter->alarm = alarm_set();
        waiter->alarm_set_at = waiter->idle_since;
        atomic_thread_fence(memory_order_seq_cst); /* pairs with the waker's */
        return;
    }
    engine_unlock();
    alarm_sleep(waiter->alarm, NAP_NANOSECONDS);
    return_to_engine();
}

static NOINLINE void idle(struct waiter *waiter) {
    bool naps = is_nap_suggested;
    is_nap_suggested = false;
    int64_t now = clock_nanoseconds();
    if (!waiter->idle_since)
        waiter->idle_since = now;
    if (now - waiter->idle_since < AWAKE_NANOSECONDS) {
        if (naps)
            nap(waiter);
        else
            give_way();
    } else if (!waiter->alarm || !alarm_is_set(waiter->alarm)) {
        waiter->alarm = alarm_set();
        waiter->alarm_set_at = clock_nanoseconds();
        waiter->grace_over = false;
    } else if (waiter->grace_over) {
        sleep_until_woken(waiter, now);
    } else {
        /* Sleep only after one more look, since this process may not have run in the meantime. */
        waiter->grace_over = now - waiter->alarm_set_at > ALARM_GRACE_NANOSECONDS;
    }
}

static bool is_time_to_yield(unsigned idle_polls) {
    unsigned spins = net_is_open() ? idle_polls * SPINS_IN_NETWORK_POLL : idle_polls;
    return !progress.patience || (spins >= SPINS && spins % SPINS_BETWEEN_YIELDS == 0);
}

/* While other threads come and go and move the traffic, a waiter would only be in their way. So it stays out
 * for a small part of the time that it has waited. */
static NOINLINE void stand_back_if_outpaced(struct waiter *waiter) {
    uint64_t calls = tutti_engine_lock.takings - returns;
    bool is_outpaced = waiter->passes && waiter->passes != passes && waiter->calls != calls;
    if (waiter->events != progress.events) /* its own condition has moved things, and may move more */
        waiter->outpaced_since = 0;
    waiter->calls = calls;
    waiter->passes = passes + 1; /* its own comes next */
    if (!is_outpaced)
        return;
    if (waiter->alarm)
        tutti_wait_end(waiter);
    int64_t now = clock_nanoseconds();
    waiter->outpaced_since = waiter->outpaced_since ?: now;
    int64_t gap = min64((now - waiter->outpaced_since) / GAPS_IN_WAIT, LONGEST_GAP_NANOSECONDS);
    bool may_spin = progress.patience;
    engine_unlock();
    if (gap > SHORTEST_NAP_NANOSECONDS)
        nanosleep(&(struct timespec){.tv_nsec = gap}, NULL);
    while (clock_nanoseconds() < now + gap) {
        if (may_spin)
            cpu_relax();
        else
            sched_yield();
    }
    return_to_engine();
}

static void poll_once(void) {
    uint64_t before = progress.events;
    progress_poll();
    if (!engine_is_threaded())
        return;
    passes++;
    if (progress.events != before)
        wait_wake_threads();
    if (engine_lock_is_wanted())
        yield();
}

void tutti_wait_step(struct waiter *waiter) {
    if (engine_is_threaded())
        stand_back_if_outpaced(waiter);
    uint64_t before = progress.events;
    poll_once();
    /* The caller's condition may have moved things too, as a collective's does. */
    bool moved = progress.events != (waiter->idle_polls ? waiter->events : before);
    waiter->events = progress.events;
    if (moved) {
        waiter->idle_polls = 0;
        waiter->idle_since = 0;
        if (unlikely(waiter->alarm))
            tutti_wait_end(waiter);
    } else if (unlikely(is_time_to_yield(++waiter->idle_polls))) {
        idle(waiter);
    } else {
        cpu_relax();
    }
}

static NOINLINE void give_way_between_polls(void) {
    static unsigned yields;
    give_way();
    if (++yields % YIELDS_BETWEEN_NOTES == 0 && watcher)
        watcher->note_polling();
}

void tutti_wait_poll(void) {
    static unsigned idle_polls;
    uint64_t before = progress.events;
    poll_once();
    if (progress.events != before) {
        idle_polls = 0;
    } else if (!progress.patience || ++idle_polls % (net_is_open() ? SPINS_BETWEEN_YIELDS : SPINS) == 0) {
        give_way_between_polls();
    }
}

void wait_wake_threads(void) {
    if (engine_is_threaded())
        alarm_wake(shm.mailbox);
}
