/* The lock of src/base/lock.c, whose favourite takes it with no fence: no two threads ever hold it.
 *
 * ThreadSanitizer cannot tell this, since it knows nothing of membarrier. Here a thread may become the favourite
 * whenever it has taken the lock in turn, and each holder counts itself in a word that the lock guards. */

#define THREADS 2
#define TAKINGS 3

#define HELD 0
#define FAVOURITE 1 /* a thread's number plus one, or 0 */
#define GUARDED 2
#define TAKEN(thread) (3 + thread)
#define WORDS (3 + THREADS)
#define CPUS THREADS
#include "memory.pml"

/* Faults. */
bool no_membarrier, no_second_look, relaxed_release;

byte takings;

inline sit_down() {
    if
    :: load(me, FAVOURITE) == me + 1 ->
       store(me, TAKEN(me), true, false);
       if
       :: load(me, FAVOURITE) == me + 1 || no_second_look -> latch = TAKEN(me)
       :: else -> store(me, TAKEN(me), false, true)
       fi
    :: else
    fi
}

/* The system call fences the caller, and then each other thread at some point of its own. */
inline end_favour() {
    seat = load(me, FAVOURITE);
    if
    :: seat ->
       store(me, FAVOURITE, 0, false);
       fence(me);
       no_membarrier || fence(1 - me);
       d_step { !memory[TAKEN(seat - 1)]; seat = 0 }
    :: else
    fi
}

inline take_in_turn() {
    d_step { /* an exchange comes after the thread's own stores to that word */
        !memory[HELD] && !waits(me, 0, HELD) && !waits(me, 1, HELD) && !waits(me, 2, HELD);
        memory[HELD] = true
    }
    end_favour();
    if
    :: store(me, FAVOURITE, me + 1, true)
    :: true
    fi
}

proctype thread(byte me) {
    byte turn, seat, latch = HELD;
    for (turn : 1 .. TAKINGS) {
        sit_down();
        if
        :: latch == HELD -> take_in_turn()
        :: else
        fi;
        d_step { assert(load(me, GUARDED) == takings); takings++ }
        store(me, GUARDED, takings, false);
        store(me, latch, false, !relaxed_release);
        latch = HELD
    }
}

init {
    atomic {
        READ_VARIANT(no_membarrier);
        READ_VARIANT(no_second_look);
        READ_VARIANT(relaxed_release);
        run drain(0);
        run drain(1);
        run thread(0);
        run thread(1)
    }
}
