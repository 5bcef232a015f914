/* A thread attends to the lanes that it was the last to lock. Now and then it also looks at the others, and
 * takes over any in which no pass has been made since its last look. The lane's own thread gets it back just
 * by locking it. So busy threads leave each other alone, and no lane is ever forgotten. */
#include "message/rounds.h"

#include "base/clock.h"
#include "message/progress.h"

enum { PASSES_BETWEEN_ROUNDS = 16, NANOSECONDS_BETWEEN_LOOKS = 50000 };

unsigned rounds_beat(const struct lane *home) {
    unsigned beat = lane_bit(home);
    lanes_for_each (lane, lanes_all() & ~beat)
        beat |= lock_is_ours(lane->lock) ? lane_bit(lane) : 0;
    return beat;
}

static unsigned find_deserted(struct lane *home, unsigned others) {
    int64_t now = others ? clock_nanoseconds() : 0;
    if (now <= home->next_look)
        return 0;
    home->next_look = now + NANOSECONDS_BETWEEN_LOOKS;
    unsigned deserted = 0;
    lanes_for_each (lane, others) {
        uint64_t passes = atomic_load_explicit(&lane->passes, memory_order_relaxed);
        if (passes == home->passes_seen[lane->number] && !lock_is_held(lane->lock))
            deserted |= lane_bit(lane);
        home->passes_seen[lane->number] = passes;
    }
    return deserted;
}

static void visit(struct lane *home, unsigned lanes) {
    bool moved = false, has_slept = home->has_slept;
    home->has_slept = false;
    if (lanes) {
        lane_unlock(home);
        lanes_for_each (lane, lanes) {
            lane_return(lane);
            if (has_slept)
                lane->rings.until_sweep = 0;
            moved |= progress_pass(lane);
            lane_unlock(lane);
        }
        lane_return(home);
    }
    home->events += moved;
    home->until_round = moved || !home->patience ? 0 : PASSES_BETWEEN_ROUNDS;
}

void rounds_make(struct lane *home) {
    unsigned beat = rounds_beat(home);
    visit(home, (beat & ~lane_bit(home)) | find_deserted(home, lanes_all() & ~beat));
}

bool rounds_make_full(struct lane *home) {
    uint64_t before = home->events;
    visit(home, lanes_all() & ~lane_bit(home));
    progress_poll_from(home);
    return home->events != before;
}
