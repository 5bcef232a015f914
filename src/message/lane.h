/* A lane: all that point-to-point traffic changes, from the rings to the matching queues, under one lock.
 *
 * Most jobs have only the main lane, whose lock is the engine's. A job with threads also has side lanes, and
 * deals its groups out among them, so that threads on different groups share no lock and no cache line. Only
 * the program's own messages within one host take a side lane, and its self-contained collectives.
 *
 * A thread holds one lane at a time, or the main lane and then one other. */
#pragma once

#include "base/lock.h"
#include "message/arrival.h"
#include "message/peer.h"
#include "message/posted.h"
#include "message/way.h"
#include "transport/shm/poll.h"

struct group;

struct lane {
    _Alignas(CACHE_PAIR) struct posted posted;
    uint64_t events;   /* goes up whenever something moves */
    int patience;      /* how long a shortcut may watch one word; 0 while a peer may need this CPU */
    int shortcuts;     /* that may still be taken before the next pass */
    int probes, waits; /* blocking calls that are waiting: for a message to come, and for a transfer to end */
    struct list busy_peers;
    struct lock *lock;
    struct peer *peers; /* of a side lane: this host's, by their rank on it */
    int number;
    struct poll_set rings;
    struct arrivals arrivals;

    /* For wait.c. */
    uint64_t returns; /* takings of the lock that were no new call */
    unsigned idle_polls;
    int64_t polling_noted_at;
    struct way way;

    /* For rounds.c. */
    _Atomic uint64_t passes; /* counted only with threads. Relaxed: to other threads it is a hint */
    int until_round;
    bool has_slept; /* since the last round */
    int64_t next_look;
    uint64_t passes_seen[SHM_LANES];
};

extern struct lane tutti_lanes[SHM_LANES];

/* A bit for each side lane that has been opened. */
extern atomic_uint tutti_side_lanes;

#define main_lane (&tutti_lanes[0])

static inline unsigned lanes_at_side(void) {
    return atomic_load_explicit(&tutti_side_lanes, memory_order_acquire); /* pairs with lane_for */
}

/* Visits each lane whose bit is set. */
#define lanes_for_each(lane, bits)                                                                           \
    for (unsigned left_ = (bits); left_; left_ &= left_ - 1)                                                 \
        for (struct lane *lane = &tutti_lanes[__builtin_ctz(left_)]; lane; lane = NULL)

static inline unsigned lane_bit(const struct lane *lane) {
    return 1U << lane->number;
}

static inline unsigned lanes_all(void) {
    return lanes_at_side() | lane_bit(main_lane);
}

void lanes_open(void);

/* The lane for the program's messages on a group, on which all members agree. Under the engine's lock. */
struct lane *lane_for(const struct group *group);

/* What stands in this lane for a peer of the main one. */
static inline struct peer *lane_peer(const struct lane *lane, struct peer *peer) {
    return likely(!lane->peers) ? peer : &lane->peers[peer->link.rank];
}

static inline void lane_lock(const struct lane *lane) {
    lock_take_quickly(lane->lock);
}

static inline void lane_unlock(const struct lane *lane) {
    lock_release(lane->lock);
}

/* lane_lock, in the midst of a call. */
static inline void lane_return(struct lane *lane) {
    lane_lock(lane);
    lane->returns++;
}

static inline void lane_change(struct lane *from, struct lane *to) {
    if (from == to)
        return;
    lane_unlock(from);
    lane_return(to);
}

/* For a holder of `held`, which is `lane` or the main one. */
static inline void lane_lock_also(const struct lane *held, const struct lane *lane) {
    if (unlikely(lane != held))
        lane_lock(lane);
}

static inline void lane_unlock_also(const struct lane *held, const struct lane *lane) {
    if (unlikely(lane != held))
        lane_unlock(lane);
}

/* Wakes this process's threads that sleep on the lane. */
static inline void lane_wake(const struct lane *lane) {
    if (engine_is_threaded())
        alarm_wake_lanes(shm.mailbox, lane_bit(lane));
}
