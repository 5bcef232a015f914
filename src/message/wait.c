/* An idle wait spins, then also yields, then sleeps. With more ranks than CPUs it does not spin at all, since
 * the rank that it waits for may need this CPU. */
#include "message/wait.h"

#include "base/clock.h"
#include "message/progress.h"
#include "message/rounds.h"
#include "transport/net/net.h"

#include <sched.h>

enum {
    SPINS = 1024, /* some tens of microseconds, before the first yield */
    SPINS_BETWEEN_YIELDS = 64,
    UNTIMED_YIELDS = 4,          /* most waits on a crowded host take no more */
    SPINS_IN_NETWORK_POLL = 8,   /* it may make a system call */
    AWAKE_NANOSECONDS = 4000000, /* a hundred times what a wake-up costs */
    NAP_NANOSECONDS = 10000000,  /* past the next tick, so that no timer has to be set for it */
    GAPS_IN_WAIT = 8,
    SHORTEST_NAP_NANOSECONDS = 20000,
    LONGEST_GAP_NANOSECONDS = 1000000,
    MEMORY_SLEEP_NANOSECONDS = 1000000,
    LONGEST_SLEEP_NANOSECONDS = 100000000,
    UNWATCHED_NANOSECONDS = 30000000,
};

void (*wait_before_sleep)(void);

static const struct wait_watcher *watcher;
static bool is_nap_suggested;

void wait_set_watcher(const struct wait_watcher *new_watcher) {
    watcher = new_watcher;
}

bool tutti_wait_end(struct waiter *waiter) {
    struct watch *watch = waiter->watch;
    if (watch) {
        lane_change(waiter->lane, main_lane);
        watcher->end(watch);
        lane_change(main_lane, waiter->lane);
    }
    waiter->watch = NULL;
    if (!engine_is_threaded()) /* otherwise another thread may be asleep on it */
        alarm_clear(waiter->alarm);
    waiter->alarm = 0;
    return watch && waiter->lane != main_lane;
}

/* From a side lane this disturbs the main one's thread, so it is done seldom. */
static void tell_of_sleep(struct waiter *waiter, int64_t now) {
    struct lane *lane = waiter->lane;
    if (lane != main_lane && now - max64(waiter->told_at, waiter->idle_since) < UNWATCHED_NANOSECONDS)
        return;
    waiter->told_at = now;
    lane_change(lane, main_lane);
    uint64_t before = main_lane->events;
    if (wait_before_sleep)
        wait_before_sleep();
    if (main_lane->events != before)
        lane_wake(main_lane);
    else if (waiter->watch)
        watcher->look(waiter->watch, waiter, now);
    lane_change(main_lane, lane);
}

static void sleep_until_woken(struct waiter *waiter, int64_t now) {
    struct lane *lane = waiter->lane;
    if (waiter->events == lane->events)
        tell_of_sleep(waiter, now);
    if (waiter->events != lane->events)
        return;
    const struct wait_reason *reason = &waiter->reason;
    /* A lane that the alarm is not set for has its own thread, but that may leave at any time. */
    bool may_miss = reason->kind == WAIT_MEMORY || lanes_all() & ~waiter->alarm;
    int64_t longest = may_miss ? MEMORY_SLEEP_NANOSECONDS : LONGEST_SLEEP_NANOSECONDS;
    if (reason->deadline)
        longest = min64(longest, max64(0, reason->deadline - now));
    bool is_newly_long = watcher && !waiter->watch && now - waiter->idle_since > UNWATCHED_NANOSECONDS;
    if (net_is_open() && waiter->alarm & ALARM_MAIN_LANE)
        net_stand_down();
    lane_unlock(lane);
    if (is_newly_long)
        waiter->watch = watcher->begin();
    alarm_sleep(waiter->alarm, min64(now - waiter->idle_since, longest));
    lane_return(lane);
    lane->rings.until_sweep = 0;
    lane->has_slept = true;
}

void wait_suggest_nap(void) {
    is_nap_suggested = true;
}

/* The condition gets one more look between setting the alarm and sleeping on it. */
static void nap(struct waiter *waiter) {
    if (!waiter->alarm || !alarm_is_set(waiter->alarm)) {
        waiter->alarm = alarm_set(ALARM_MAIN_LANE);
        waiter->alarm_set_at = waiter->idle_since;
        waiter->grace_over = false;
        atomic_thread_fence(memory_order_seq_cst); /* pairs with the waker's */
        return;
    }
    engine_unlock();
    alarm_sleep(waiter->alarm, NAP_NANOSECONDS);
    lane_return(main_lane);
}

static NOINLINE void idle(struct waiter *waiter) {
    struct lane *lane = waiter->lane;
    bool naps = lane == main_lane && is_nap_suggested;
    if (naps)
        is_nap_suggested = false;
    if (!naps && !lane->patience && waiter->idle_polls <= UNTIMED_YIELDS) {
        way_give(lane);
        return;
    }
    int64_t now = clock_nanoseconds();
    if (!waiter->idle_since)
        waiter->idle_since = now;
    if (now - waiter->idle_since < AWAKE_NANOSECONDS) {
        if (naps)
            nap(waiter);
        else
            way_give(lane);
        return;
    }
    unsigned beat = rounds_beat(lane);
    rounds_hurry(lane);
    if (beat & ~waiter->alarm || !alarm_is_set(waiter->alarm)) {
        waiter->alarm = alarm_set(beat);
        waiter->alarm_set_at = clock_nanoseconds();
        waiter->grace_over = false;
    } else if (waiter->grace_over) {
        sleep_until_woken(waiter, now);
    } else {
        /* Sleep only after one more look, since this process may not have run in the meantime. */
        waiter->grace_over = now - waiter->alarm_set_at > ALARM_GRACE_NANOSECONDS;
    }
}

static bool uses_network(const struct lane *lane) {
    return net_is_open() && lane == main_lane;
}

static bool is_time_to_yield(const struct lane *lane, unsigned idle_polls) {
    unsigned spins = uses_network(lane) ? idle_polls * SPINS_IN_NETWORK_POLL : idle_polls;
    if (!lane->patience || spins % SPINS_BETWEEN_YIELDS)
        return !lane->patience;
    return spins >= (lane->way.spins ?: SPINS) || way_is_in_truce(&lane->way);
}

/* While other threads come and go and move the traffic, a waiter would only be in their way. So it stays out
 * for a small part of the time that it has waited. */
static NOINLINE void stand_back_if_outpaced(struct waiter *waiter) {
    struct lane *lane = waiter->lane;
    uint64_t calls = lane->lock->takings - lane->returns;
    uint64_t passes = atomic_load_explicit(&lane->passes, memory_order_relaxed);
    bool is_outpaced = waiter->passes && waiter->passes != passes && waiter->calls != calls;
    if (waiter->events != lane->events) /* its own condition has moved things, and may move more */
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
    bool may_spin = lane->patience;
    lane_unlock(lane);
    if (gap > SHORTEST_NAP_NANOSECONDS)
        nanosleep(&(struct timespec){.tv_nsec = gap}, NULL);
    while (clock_nanoseconds() < now + gap) {
        if (may_spin)
            cpu_relax();
        else
            sched_yield();
    }
    lane_return(lane);
}

/* If a call's first pass moves something, the call is likely to end, and so to let go of the lock anyway. */
static void poll_once(struct lane *lane, bool is_first) {
    uint64_t before = lane->events;
    progress_poll_from(lane);
    if (!engine_is_threaded() || (is_first && lane->events != before))
        return;
    lock_invite(lane->lock);
    if (lock_is_wanted(lane->lock)) {
        lane_unlock(lane);
        sched_yield();
        lane_return(lane);
    }
}

void tutti_wait_step(struct waiter *waiter) {
    struct lane *lane = waiter->lane;
    bool is_first = !waiter->passes;
    if (engine_is_threaded())
        stand_back_if_outpaced(waiter);
    uint64_t before = lane->events;
    /* A look at the network is a system call. Before a nap, the one after setting the alarm will do. */
    if (lane != main_lane || likely(!is_nap_suggested) || waiter->alarm)
        poll_once(lane, is_first);
    /* The caller's condition may have moved things too, as a collective's does. */
    bool moved = lane->events != (waiter->idle_polls ? waiter->events : before);
    waiter->events = lane->events;
    if (moved) {
        waiter->idle_polls = 0;
        waiter->idle_since = 0;
        if (unlikely(waiter->alarm))
            tutti_wait_end(waiter);
    } else if (unlikely(is_time_to_yield(lane, ++waiter->idle_polls))) {
        idle(waiter);
    } else {
        cpu_relax();
    }
}

static NOINLINE void give_way_between_polls(struct lane *lane) {
    way_give(lane);
    int64_t now = clock_nanoseconds();
    if (!watcher || now - lane->polling_noted_at < UNWATCHED_NANOSECONDS)
        return;
    lane->polling_noted_at = now;
    lane_change(lane, main_lane);
    watcher->note_polling();
    lane_change(main_lane, lane);
}

void tutti_wait_poll_in(struct lane *lane) {
    uint64_t before = lane->events;
    rounds_hurry(lane); /* the program's next call may be a long way off */
    poll_once(lane, true);
    if (lane->events != before)
        lane->idle_polls = 0;
    else if (!lane->patience || ++lane->idle_polls % (uses_network(lane) ? SPINS_BETWEEN_YIELDS : SPINS) == 0)
        give_way_between_polls(lane);
}
