/* Ranks learn who shares their CPU from the marks that they leave on it when they yield. All marks are hints,
 * and so relaxed. */
#include "message/way.h"

#include "base/affinity.h"
#include "base/clock.h"
#include "boot/boot.h"
#include "message/lane.h"

#include <sched.h>

enum {
    PATIENCE = 128,
    YIELDS_TO_FORGET = 8,
    MEETINGS_TO_MOVE = 256, /* their switches have cost ten times what a move does */
    SPINS_BESIDE_WAITER = 64,
    SPINS_BESIDE_HOG = 16384,
    SWITCH_NANOSECONDS = 3000, /* a yield that takes longer has let something else run, */
    HOG_NANOSECONDS = 500000,  /* and then something that does not yield */
    LONGEST_HOGGED_NANOSECONDS = 500000000,
    LINGERING_NANOSECONDS = 10000000, /* in which a hog that is still there shows itself again */
    TRUCE_NANOSECONDS = 200000,
    BETWEEN_TRUCES_NANOSECONDS = 8000000,
    MOST_BROKEN_TRUCES = 6, /* each of which doubles that */
    YIELDS_BETWEEN_TIMINGS = 16,
    BRISK_NANOSECONDS_A_RANK = 20000,
};

#define read_mark(mark) atomic_load_explicit(&(mark), memory_order_relaxed)
#define leave_mark(mark, value) atomic_store_explicit(&(mark), value, memory_order_relaxed)

static atomic_bool crowded;

void way_set_crowded(bool is_crowded) {
    leave_mark(crowded, is_crowded);
    main_lane->patience = is_crowded ? 0 : PATIENCE;
}

/* A hog is expected to stay for as long again as it has been here. */
static void note_hog(struct shm_cpu *cpu, int64_t since, int64_t now) {
    if (since - read_mark(cpu->hogged_until) > now - since)
        leave_mark(cpu->hogged_since, since);
    leave_mark(cpu->hogged_until,
               now + min64(now - read_mark(cpu->hogged_since), LONGEST_HOGGED_NANOSECONDS));
}

static bool is_any_rank_working_on(const struct shm_cpu *cpu) {
    for (const struct shm_mailbox *rank = shm.mailboxes; rank < shm.mailboxes + boot.host_size; rank++)
        if (read_mark(rank->works_on) == cpu - shm.cpus + 1 && !alarm_lanes(rank))
            return true;
    return false;
}

/* The time from one rank's yield to the next one's return has gone to a stranger, unless a rank was cut
 * short. */
static void look_for_hog(struct shm_cpu *cpu, struct way *way, int64_t now) {
    int64_t given_up_at = read_mark(cpu->given_up_at);
    leave_mark(cpu->given_up_at, 0);
    if (unlikely(given_up_at && now - given_up_at > HOG_NANOSECONDS) && !is_any_rank_working_on(cpu))
        note_hog(cpu, given_up_at, now);
    way->hogged_until = read_mark(cpu->hogged_until);
}

/* Two jobs that spin are hogs to each other, and would never learn better. So there is a truce now and then,
 * which all keep by the host's clock. Beside a true hog it costs a time slice, and so becomes rare. */
static bool is_truce(const struct way *way, int64_t now) {
    return now % ((int64_t)BETWEEN_TRUCES_NANOSECONDS << way->broken_truces) < TRUCE_NANOSECONDS;
}

bool way_is_in_truce(const struct way *way) {
    return way->spins == SPINS_BESIDE_HOG && is_truce(way, clock_nanoseconds());
}

/* It pays to give way early to what soon gives way in turn, and late to what does not. */
static void learn_pace(struct way *way, int64_t start, int64_t end) {
    if (end - start <= SWITCH_NANOSECONDS) {
        if (++way->lonely_yields == YIELDS_TO_FORGET)
            way->spins = 0;
        return;
    }
    bool is_hog = end - start > HOG_NANOSECONDS;
    way->spins = is_hog ? SPINS_BESIDE_HOG : SPINS_BESIDE_WAITER;
    way->lonely_yields = 0;
    way->broken_truces =
        is_hog ? (int)min64(way->broken_truces + is_truce(way, start), MOST_BROKEN_TRUCES) : 0;
}

static int waiter_mark(const struct lane *lane) {
    return lane->number * boot.host_size + boot.host_rank;
}

/* Other load may push two ranks onto one CPU, where each message costs a switch, and the kernel sees no
 * reason to part them. They behave as on a crowded host, and if it lasts, the higher one moves. */
static void look_for_peer(const struct shm_cpu *cpu, struct lane *lane) {
    struct way *way = &lane->way;
    int other = read_mark(cpu->last_waiter) - lane->number * boot.host_size;
    bool has_met = other != boot.host_rank && other >= 0 && other < boot.host_size;
    way->suspicion = has_met ? YIELDS_TO_FORGET : way->suspicion - (way->suspicion > 0);
    if (!has_met) {
        way->hogged_until = 0; /* it can keep its CPU, and spin */
    } else if (other < boot.host_rank && ++way->meetings % MEETINGS_TO_MOVE == 0) {
        affinity_move_away();
        way->suspicion = 0;
    }
    lane->patience = way->suspicion ? 0 : PATIENCE;
}

static void step_aside(struct lane *lane, bool sleeps) {
    lane_unlock(lane);
    if (unlikely(sleeps))
        nanosleep(&(struct timespec){.tv_nsec = 1}, NULL); /* for the timer's slack, 50 µs */
    else
        sched_yield();
    lane_return(lane);
}

static NOINLINE void give_and_learn(struct lane *lane) {
    struct shm_cpu *cpu = &shm.cpus[(unsigned)sched_getcpu() % SHM_CPUS];
    int64_t start = clock_nanoseconds();
    bool is_hogged = start < lane->way.hogged_until && !lane->patience;
    leave_mark(cpu->last_waiter, waiter_mark(lane));
    leave_mark(cpu->given_up_at, is_hogged ? 0 : start);
    leave_mark(shm.mailbox->works_on, 0);
    step_aside(lane, is_hogged);
    int64_t end = clock_nanoseconds();
    look_for_hog(cpu, &lane->way, end);
    leave_mark(shm.mailbox->works_on, (int)(cpu - shm.cpus) + 1);
    if (read_mark(crowded))
        return;
    learn_pace(&lane->way, start, end);
    look_for_peer(cpu, lane);
}

/* After a switch, every page that is touched is a miss. So marks are left only while turns are slow. */
static NOINLINE void time_turns(struct way *way) {
    int64_t now = clock_nanoseconds(), turn = (now - way->timed_at) / YIELDS_BETWEEN_TIMINGS;
    bool was_brisk = way->is_brisk;
    way->timed_at = now;
    way->is_brisk = turn < (int64_t)boot.host_size * BRISK_NANOSECONDS_A_RANK &&
                    now > way->hogged_until + LINGERING_NANOSECONDS;
    if (way->is_brisk && !was_brisk)
        leave_mark(shm.mailbox->works_on, 0);
}

void way_give(struct lane *lane) {
    bool is_crowded = read_mark(crowded);
    if (is_crowded && ++lane->way.yields % YIELDS_BETWEEN_TIMINGS == 0)
        time_turns(&lane->way);
    if (is_crowded && lane->way.is_brisk)
        step_aside(lane, false);
    else
        give_and_learn(lane);
}
