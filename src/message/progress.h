/* Moving everything that can move: packets that have come, queued transfers, and parked work. */
#pragma once

#include "message/lane.h"

/* What a pass does in the main lane alone. */
struct progress {
    struct list chores;
    void (*attend)(void); /* if set, every pass calls it */
};

extern struct progress progress;

/* Work of a higher room that is to be run once, soon. */
struct chore {
    struct list link; /* `next` is NULL while it is not scheduled */
    void (*run)(struct chore *chore);
};

/* Makes one pass in a lane that the caller holds, and returns whether anything moved. It never waits, and
 * may leave packets that have come for the next. */
bool progress_pass(struct lane *lane);

/* The same, and now and then in the other lanes too, for which it lets go of this one. */
void progress_poll_from(struct lane *lane);

static inline void progress_poll(void) {
    progress_poll_from(main_lane);
}

/* A blocking call may watch just the word that it waits for, which is quicker than making passes. This says
 * whether it may do so now, rather than let other traffic wait. */
static inline bool progress_allows_shortcut_in(struct lane *lane) {
    return --lane->shortcuts >= 0 && list_is_empty(&lane->busy_peers) &&
           (lane != main_lane || list_is_empty(&progress.chores));
}

static inline bool progress_allows_shortcut(void) {
    return progress_allows_shortcut_in(main_lane);
}

/* Tells waiters that the wait is not idle. */
static inline void progress_note(void) {
    main_lane->events++;
}

static inline void progress_note_with(const struct peer *peer) {
    peer->lane->events++;
}

static inline void progress_mark_busy(struct peer *peer) {
    if (!peer->busy_link.next)
        list_append(&peer->lane->busy_peers, &peer->busy_link);
}

static inline void chore_schedule(struct chore *chore) {
    if (!chore->link.next)
        list_append(&progress.chores, &chore->link);
}

/* Runs the chore under the engine's lock: at once if that is the lane that the caller holds, or else soon. */
void chore_run_in_main_lane(struct chore *chore, const struct lane *held);

bool chores_are_handed_over(void);

static inline void chore_unschedule(struct chore *chore) {
    if (chore->link.next)
        list_remove(&chore->link);
    chore->link.next = NULL;
}
