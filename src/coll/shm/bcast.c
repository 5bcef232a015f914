/* Broadcast: the root posts the data a part at a time, and the others copy each part while it fills the next.
 *
 * Cost: one hand-over; every rank copies n bytes once. The root runs up to a lap ahead of the slowest. */
#include "coll/shm/algorithms.h"

struct state {
    int64_t offset, total;
};

/* Short parts let the others start early. */
static inline int64_t part_of(const struct coll_task *task, int64_t total) {
    enum { SHORTEST = 8 << 10, PARTS = 8 };
    if (likely(total <= SHORTEST) || task->call->group->crowded)
        return board_whole_part(total);
    return min64(max64(SHORTEST, INT64_C(1) << log2_ceil((uint64_t)total / PARTS)), BOARD_PAGE_BYTES / 2);
}

/* A napper that is woken takes the root's CPU, so it is left until there is nothing more to write. */
static int crowd_to_wake(const struct coll_task *task, const struct state *s) {
    const struct board *board = board_of(task);
    bool writes_on =
        s->offset + part_of(task, s->total) < s->total && board->round + 1 - board->all_left < BOARD_DEPTH;
    return writes_on ? BOARD_NOBODY : BOARD_ALL;
}

static enum status step(struct coll_task *task) {
    struct state *s = COLL_STATE(task, struct state);
    const struct span *data = &task->call->receive.span;
    int root = task->call->root;
    struct board *board = board_of(task);
    BOARD_BEGIN(task);
    board = board_of(task);
    *s = (struct state){0, span_bytes(data)};
    do {
        if (board->rank == root) {
            COLL_AWAIT_UNTIL(task, board_has_room(board));
            board_write(task, board, data, s->offset, part_of(task, s->total),
                        likely(!board->crowded) ? BOARD_ALL : crowd_to_wake(task, s));
        } else {
            COLL_AWAIT_UNTIL(task, board_has_post(task, board, root, board->round) &&
                                       board_accepts(task, board, root, board->round, s->total));
            /* A rank with a wrong count follows the root's, and so stays in step. */
            s->total = board_total_of(task, board, root);
            board_read(board, root, s->total, data, s->offset, part_of(task, s->total));
            board_note_post(board, root);
        }
        board_leave(task, board);
        s->offset += part_of(task, s->total);
    } while (s->offset < s->total);
    BOARD_END(task);
}

const struct coll_algorithm shm_bcast = {"pages", COLL_SERVES(BCAST), .is_self_contained = board_is_set_up,
                                         .step = step};
