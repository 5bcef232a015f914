/* Bells and sweeps, of src/transport/shm/poll.c: a reader that stops polling silent rings misses no packet.
 *
 * Neither side has a fence between its store and its look at the other's. The code has two measures instead, and
 * each must be enough alone. By default stores arrive within the time between two sweeps, and the reader never
 * looks at unlisted rings. With `slow_stores` they take any time, and it does look. */

#define WRITERS 2
#define PACKETS(ring) (ring == 0 -> 2 : 1)
#define PASSES_TO_SETTLE 3

#define SENT(ring) (ring) /* how many packets: it stands for their marks */
#define POLLED(ring) (WRITERS + ring)
#define OPENED(ring) (2 * WRITERS + ring) /* the ring's `writer` */
#define WORDS (3 * WRITERS)
#define READER WRITERS
#define CPUS (WRITERS + 1)
#include "memory.pml"

#define all_arrived (fence(0) && fence(1) && fence(READER))

bool slow_stores;

/* Faults. */
bool dropped_at_once, no_unlisted_looks, relaxed_bell, rung_before_bell, bells_cleared_late;

byte bells, rung, writers_done; /* only read-modify-writes change the first two */

inline ring_bell() {
    rung = rung | rung_before_bell;
    d_step { fence(ring) || relaxed_bell; bells = bells | 1 << ring }
    rung = rung | !rung_before_bell
}

proctype writer(byte ring) {
    byte sent;
    store(ring, OPENED(ring), true, false);
    for (sent : 1 .. PACKETS(ring)) {
        store(ring, SENT(ring), sent, true);
        if /* ring_publish, then ring_call_reader */
        :: !load(ring, POLLED(ring)) ->
           if
           :: !load(ring, POLLED(ring)) -> ring_bell()
           :: else
           fi
        :: else
        fi
    }
    writers_done++
}

byte head[WRITERS];
bool listed[WRITERS], is_known[WRITERS], has_advanced[WRITERS]; /* since the last sweep */

#define has_packet(ring) (is_known[ring] && memory[SENT(ring)] > head[ring])

inline set_polled(ring, on) {
    if
    :: load(READER, POLLED(ring)) != on -> store(READER, POLLED(ring), on, false)
    :: else
    fi
}

inline start_polling(ring) {
    atomic { set_polled(ring, true); listed[ring] = true }
}

inline answer_bell(ring) {
    if
    :: d_step { bits >> ring & 1; assert(memory[OPENED(ring)]); is_known[ring] = true }
       start_polling(ring)
    :: !(bits >> ring & 1)
    fi
}

inline take_packet(ring) {
    d_step {
        if
        :: listed[ring] && has_packet(ring) -> head[ring] = memory[SENT(ring)]; has_advanced[ring] = true
        :: else
        fi
    }
}

inline keep_polling(ring) {
    atomic {
        if
        :: listed[ring] ->
           is_heard = has_advanced[ring] || has_packet(ring);
           listed[ring] = is_heard || (load(READER, POLLED(ring)) && !dropped_at_once);
           has_advanced[ring] = false;
           set_polled(ring, is_heard);
           is_heard = false
        :: else
        fi
    }
}

inline look_at_unlisted(ring) {
    if
    :: slow_stores && !no_unlisted_looks && !listed[ring] && has_packet(ring) -> start_polling(ring)
    :: else
    fi
}

/* Once all is quiet, every pass sweeps, and a few passes must find every packet. */
proctype reader() {
    byte bits, quiet_passes;
    bool is_heard;
    do
    :: atomic {
           quiet_passes < PASSES_TO_SETTLE;
           quiet_passes = quiet_passes + (writers_done == WRITERS && fence(0) && fence(1))
       }
       if /* poll_answer_bells */
       :: d_step { rung; rung = 0 }
          d_step { bits = bells; bells = (bells_cleared_late -> bells : 0) }
          answer_bell(0);
          answer_bell(1);
          d_step { bits = 0; bells = (bells_cleared_late -> 0 : bells) }
       :: !rung
       fi;
       if /* poll_sweep */
       :: slow_stores || all_arrived ->
          keep_polling(0);
          keep_polling(1);
          look_at_unlisted(0);
          look_at_unlisted(1)
       :: quiet_passes == 0
       fi;
       take_packet(0);
       take_packet(1)
    :: else -> break
    od;
    assert(head[0] == PACKETS(0) && head[1] == PACKETS(1))
}

init {
    atomic {
        READ_VARIANT(slow_stores);
        READ_VARIANT(dropped_at_once);
        READ_VARIANT(no_unlisted_looks);
        READ_VARIANT(relaxed_bell);
        READ_VARIANT(rung_before_bell);
        READ_VARIANT(bells_cleared_late);
        run drain(0);
        run drain(1);
        run drain(READER);
        run writer(0);
        run writer(1);
        run reader()
    }
}
