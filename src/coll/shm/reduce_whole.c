/* Reductions in one round: each member posts its vector, and whoever wants the result, or a block of it,
 * folds them all, in rank order.
 *
 * Cost: one hand-over for each page; a rank copies n bytes, and reads and combines up to (p - 1) n.
 * Limit: a reduce-scatter must have equal blocks, and fit one page. */
#include "coll/shm/algorithms.h"

struct state {
    int64_t offset;
    int member;
};

static bool scatters(const struct coll_call *call) {
    return call->kind == COLL_REDUCE_SCATTER;
}

/* Posts tell only their length, so ranks that disagreed on unequal blocks would not notice. */
static bool has_equal_blocks(const struct coll_buffer *vector) {
    for (int i = 1; i < vector->block_count; i++)
        if (vector->blocks[i].count != vector->blocks[0].count)
            return false;
    return true;
}

static bool can(const struct coll_call *call) {
    return shm_can_reduce(call) && (!scatters(call) || (span_bytes(&call->send.span) <= BOARD_PAGE_BYTES &&
                                                        has_equal_blocks(&call->send)));
}

/* On a crowded host, what counts is how often each member must run. */
static bool suits(const struct coll_call *call) {
    const struct group *group = call->group;
    int64_t bytes = span_bytes(&call->send.span);
    if (scatters(call))
        return group->crowded || bytes <= SHM_MOST_BYTES_READ;
    return group->size == 2 || bytes * group->size <= SHM_MOST_BYTES_READ ||
           (call->kind == COLL_REDUCE && group->crowded == CROWDED_ON_FEW_CPUS);
}

/* Working in place would overwrite a rank's own operand before its turn, except at ranks 0 and 1. */
static bool needs_own_post(const struct coll_call *call) {
    return call->in_place && call->group->rank > 1;
}

ALWAYS_INLINE void fold(const struct coll_call *call, struct board *board, int64_t offset, int64_t total) {
    const struct span *sent = &call->send.span;
    int64_t part = board_whole_part(total);
    int64_t count = likely(part == total) ? sent->count : min64(total - offset, part) / sent->layout->size;
    int64_t skipped = 0;
    if (unlikely(scatters(call))) {
        skipped = board->rank * span_bytes(&call->receive.span);
        count = call->receive.span.count;
    }
    int own = needs_own_post(call) ? -1 : board->rank;
    const char *own_data = span_start(sent) + offset + skipped;
    const char *low = own == 0 ? own_data : board_data(board, 0, part) + skipped;
    char *out = span_start(&call->receive.span) + offset;
    for (int member = 1; member < board->size; member++, low = out)
        call->reducer->kernel(low, member == own ? own_data : board_data(board, member, part) + skipped, out,
                              count);
    if (unlikely(total >= DISTANCE_LEAST_BYTES))
        board_signal(board);
}

static enum status step(struct coll_task *task) {
    struct state *s = COLL_STATE(task, struct state);
    const struct coll_call *call = task->call;
    int64_t total = span_bytes(&call->send.span);
    bool to_all = call->kind != COLL_REDUCE, folds = to_all || call->root == call->group->rank;
    struct board *board = board_of(task);
    BOARD_BEGIN(task);
    board = board_of(task);
    s->offset = 0;
    do {
        if (to_all || !folds || needs_own_post(call)) {
            COLL_AWAIT_UNTIL(task, board_has_room(board));
            board_write(task, board, &call->send.span, s->offset, board_whole_part(total),
                        to_all ? BOARD_ALL : call->root);
        }
        if (folds) {
            s->member = 0;
            COLL_AWAIT_UNTIL(task, board_has_all_posts(task, board, board->round, total, &s->member));
            if (total)
                fold(call, board, s->offset, total);
            board->all_left = board->round;
        }
        if (to_all)
            board_leave_together(task, board);
        else
            board_leave(task, board);
        s->offset += board_whole_part(total);
    } while (s->offset < total);
    BOARD_END(task);
}

const struct coll_algorithm shm_reduce_whole = {"whole",
                                                COLL_SERVES(REDUCE) | COLL_SERVES(ALLREDUCE) |
                                                    COLL_SERVES(REDUCE_SCATTER),
                                                .can = can,
                                                .suits = suits,
                                                .is_self_contained = board_is_set_up,
                                                .step = step};
