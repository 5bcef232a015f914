/* Sleeping and waking, of src/transport/shm/alarm.c and src/message/wait.c: no wake-up is lost.
 *
 * Two peers each send news to one waiter. The waiters are two threads in one lane, so either may take the
 * other's news; with `two_lanes` each has its own lane; with `one_thread` there is one, which waits twice. Sleeps
 * have no time-out here, so a lost wake-up leaves a waiter stuck. That none is lost rests on a store's arriving
 * within the grace or, with `naps`, on fences on both sides. */

#define NEWS(waiter) (waiter)
#define WORDS 2
#define CPUS 2 /* the peers'; a waiter stores nothing that they read */
#include "memory.pml"

#define LANES 3
#define lane_of(waiter) (two_lanes -> waiter : 0)
#define lane_bit(waiter) (1 << lane_of(waiter))
#define rounds(waiter) (one_thread && waiter == 0 -> 2 : 1)

bool one_thread, two_lanes, naps;
bool chained; /* the second peer waits for the first waiter, so its news cannot make up for a lost wake-up */

/* Faults. */
bool no_grace, no_last_look, unfenced_waker, alarm_does_not_count, one_try;

byte alarm; /* only read-modify-writes change it */
bool asleep[2], is_locked[2], is_done[2];
byte taken[2]; /* news that a poll has found */
bool moved[2]; /* the lane's events have changed since that waiter's last step */

#define advanced (alarm_does_not_count -> 0 : (alarm | LANES) + 1)

inline alarm_wake(may_release) {
    if
    :: d_step { alarm & lane_bit(me); seen = alarm }
       do /* alarm_sound */
       :: d_step { seen & LANES && may_release && alarm == seen; alarm = advanced; seen = 0 }
          d_step { asleep[0] = false; asleep[1] = false } /* FUTEX_WAKE */
          break
       :: d_step { seen & LANES && alarm != seen; seen = (one_try -> 0 : alarm) }
       :: d_step { !(seen & LANES); seen = 0 }
          break
       od
    :: !(alarm & lane_bit(me))
    fi
}

proctype peer(byte me) {
    byte sent, seen;
    do
    :: atomic {
           sent < rounds(me) && (me == 0 || !chained || is_done[0]);
           sent++;
           store(me, NEWS(me), sent, true)
       }
       !naps || unfenced_waker || fence(me);
       alarm_wake(fence(me))
    :: sent == rounds(me) -> break
    od
}

inline lock() {
    !is_locked[lane_of(me)];
    is_locked[lane_of(me)] = true
}

inline unlock() {
    is_locked[lane_of(me)] = false
}

inline alarm_sleep() {
    asleep[me] = alarm == setting; /* FUTEX_WAIT */
    d_step { !asleep[me] && !is_locked[lane_of(me)]; lock() }
}

inline wait_end() {
    alarm = (setting && alarm == setting && one_thread -> advanced : alarm);
    setting = 0;
    grace_over = false
}

#define has_news(from) (lane_of(from) == lane_of(me) && memory[NEWS(from)] > taken[from])

inline take_news(from) {
    taken[from] = (has_news(from) -> memory[NEWS(from)] : taken[from]);
    moved[from] = moved[from] || lane_of(from) == lane_of(me)
}

inline poll_once() {
    if
    :: d_step { has_news(0) || has_news(1); take_news(0); take_news(1) }
       if
       :: one_thread
       :: else -> alarm_wake(true)
       fi;
       unlock()
    :: d_step { !has_news(0) && !has_news(1); unlock() } /* it yields if the lock is wanted */
    fi
}

/* Time passes as it may, so a step that depends on the clock may also not be due yet. */
inline idle() {
    if
    :: true
    :: d_step { !setting || alarm != setting; grace_over = false; alarm = alarm | lane_bit(me); setting = alarm }
    :: atomic { setting && alarm == setting && (naps || grace_over); unlock() }
       alarm_sleep()
    :: d_step { setting && !naps && !grace_over && (no_grace || (fence(0) && fence(1))); grace_over = true }
    :: atomic { no_last_look && setting && fence(0) && fence(1); unlock() }
       alarm_sleep()
    fi
}

proctype waiter(byte me) {
    byte setting, seen, round = 1;
    bool grace_over;
    d_step { lock() }
    do /* WAIT_UNTIL */
    :: atomic { taken[me] == rounds(me); wait_end(); unlock(); is_done[me] = true; break }
    :: d_step { taken[me] == round && round < rounds(me); wait_end(); round++ }
    :: taken[me] < round ->
       poll_once();
       if
       :: d_step { moved[me] && !is_locked[lane_of(me)]; lock(); moved[me] = false; wait_end() }
       :: d_step { !moved[me] && !is_locked[lane_of(me)]; lock() }
          idle()
       fi
    od
}

init {
    atomic {
        READ_VARIANT(one_thread);
        READ_VARIANT(two_lanes);
        READ_VARIANT(naps);
        READ_VARIANT(chained);
        READ_VARIANT(no_grace);
        READ_VARIANT(no_last_look);
        READ_VARIANT(unfenced_waker);
        READ_VARIANT(alarm_does_not_count);
        READ_VARIANT(one_try);
        run drain(0);
        run drain(1);
        run peer(0);
        run peer(1);
        run waiter(0);
        if
        :: !one_thread -> run waiter(1)
        :: else
        fi
    }
}
