/* Barrier: each member posts an empty slot and waits for the others'.
 *
 * Cost: one hand-over; each rank writes one cache line and reads p - 1. On a crowded host each rank runs
 * once. */
#include "coll/shm/algorithms.h"

static enum status step(struct coll_task *task) {
    int *member = COLL_STATE(task, int);
    BOARD_BEGIN(task);
    COLL_AWAIT_UNTIL(task, board_has_room(board_of(task)));
    board_post(task, board_of(task), 0);
    *member = 0;
    COLL_AWAIT_UNTIL(task, board_has_all_posts(task, board_of(task), board_of(task)->round, 0, member));
    board_leave_together(task, board_of(task));
    BOARD_END(task);
}

const struct coll_algorithm shm_barrier = {"flags", COLL_SERVES(BARRIER),
                                           .is_self_contained = board_is_set_up, .step = step};
