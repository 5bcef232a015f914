/* The one way to wait. It moves all traffic, and spins, yields or sleeps as the wait gets longer.
 *
 *     WAIT_UNTIL(!request_is_pending(request), wait_for("a request"));
 *
 * The lane's lock, which for WAIT_UNTIL is the engine's, is held whenever the condition is tested, and let go
 * in between. */
#pragma once

#include "message/lane.h"

struct envelope;
struct group;
struct transfer;
struct watch;

/* What a wait is for. It is read only when the wait has become long, so it points rather than copies. */
struct wait_reason {
    const char *what;
    union {
        const struct transfer *transfer;
        const struct envelope *pattern;
        const struct group *group;
    };
    int64_t deadline; /* by clock_nanoseconds: no sleep goes past it; or 0 */
    enum {
        WAIT_OTHER,
        WAIT_MEMORY, /* a plain store may end the wait, and wakes nobody */
        WAIT_THREAD, /* a call from another thread may */
        WAIT_TRANSFER,
        WAIT_PATTERN,
        WAIT_COLLECTIVE,
    } kind;
};

static inline struct wait_reason wait_for(const char *what) {
    return (struct wait_reason){.what = what};
}

static inline struct wait_reason wait_for_memory(const char *what) {
    return (struct wait_reason){.what = what, .kind = WAIT_MEMORY};
}

static inline struct wait_reason wait_in_group(const char *collective, const struct group *group) {
    return (struct wait_reason){.what = collective, .group = group, .kind = WAIT_COLLECTIVE};
}

struct waiter {
    struct lane *lane;
    struct wait_reason reason;
    unsigned idle_polls;
    uint32_t alarm;     /* the value of our alarm when we set it, or 0 */
    uint64_t events;    /* how many there had been at the last step */
    int64_t idle_since; /* 0 while only spinning */
    int64_t alarm_set_at, told_at;
    bool grace_over;
    struct watch *watch; /* the watcher's, once the wait is long; only while the alarm is set */
    /* With threads: */
    uint64_t calls, passes; /* how many there had been at the last step */
    int64_t outpaced_since; /* when it first saw other threads at work, or 0 */
};

/* Is told of waits in which nothing has moved for some tens of milliseconds. All but `begin` are called with
 * the engine's lock, and all on the waiting thread. */
struct wait_watcher {
    struct watch *(*begin)(void);
    /* Before each later sleep. Between two calls, traffic is moved and the condition is tested. */
    void (*look)(struct watch *watch, const struct waiter *waiter, int64_t now);
    void (*end)(struct watch *watch); /* something has moved, or the wait is over */
    void (*note_polling)(void);       /* now and then, while the program polls in vain */
};

void wait_set_watcher(const struct wait_watcher *watcher);

/* If set, it is called before each sleep, with the engine's lock. If it moves anything, there is no sleep. */
extern void (*wait_before_sleep)(void);

/* Only what must be set, since clearing it all would take as long as many a wait. */
ALWAYS_INLINE void wait_begin(struct waiter *waiter, struct lane *lane, struct wait_reason reason) {
    waiter->lane = lane;
    waiter->reason = reason;
    waiter->idle_polls = waiter->alarm = 0;
    waiter->idle_since = waiter->told_at = waiter->outpaced_since = 0;
    waiter->watch = NULL;
    waiter->events = waiter->passes = 0;
}

void tutti_wait_step(struct waiter *waiter);

/* Returns whether it has let go of the lock, so that the condition must be tested again. */
bool tutti_wait_end(struct waiter *waiter);

#define WAIT_IN_LANE(where, condition, why)                                                                  \
    do {                                                                                                     \
        if (condition)                                                                                       \
            break;                                                                                           \
        struct waiter waiter_;                                                                               \
        wait_begin(&waiter_, where, why);                                                                    \
        do                                                                                                   \
            tutti_wait_step(&waiter_);                                                                       \
        while (!(condition) || (unlikely(waiter_.alarm) && tutti_wait_end(&waiter_)));                       \
    } while (0)

#define WAIT_UNTIL(condition, why) WAIT_IN_LANE(main_lane, condition, why)

/* For calls that programs poll with: moves traffic once, and gives way if there was none for a while. */
void tutti_wait_poll_in(struct lane *lane);

static inline void tutti_wait_poll(void) {
    tutti_wait_poll_in(main_lane);
}

/* For a condition that is not met, on a crowded host: the wait is for a peer with real work to do. The
 * scheduler gives that one only as much time as each rank that yields, so the next step naps instead. The
 * peer must fence before it looks for sleepers. */
void wait_suggest_nap(void);

/* Wakes this process's other threads, after ending a request by other means than traffic. */
static inline void wait_wake_threads(void) {
    lane_wake(main_lane);
}
