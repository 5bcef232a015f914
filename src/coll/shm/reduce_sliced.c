/* Long reduce and allreduce: the vector goes by in chunks of a page, and each member folds its own slice of
 * each.
 *
 * A member's post in round i holds the others' slices of its chunk i and, where its own slice would be, its
 * result for chunk i - 1. So the three stages of neighbouring chunks overlap, and waits hide behind copies.
 *
 * Cost: two hand-overs, then one for each page; a rank combines n (p - 1) / p bytes and copies about 2 n. */
#include "coll/shm/algorithms.h"

struct state {
    int64_t chunk; /* the one to post in this round */
    int64_t chunks, slice_bytes, total;
    int member;
};

/* A member's slice of a chunk, within the vector. It is empty before the start and past the end. */
static struct claim slice_of(const struct state *s, const struct board *board, int64_t chunk, int member) {
    int64_t offset = (chunk * board->size + member) * s->slice_bytes;
    return (struct claim){offset, chunk < 0 ? 0 : max64(0, min64(s->slice_bytes, s->total - offset))};
}

static char *slice_in_post(const struct state *s, const struct board *board, int poster, int64_t round,
                           int member) {
    return board_page(board, poster, round) + member * s->slice_bytes;
}

static void copy_in(const struct state *s, const struct coll_call *call, struct board *board) {
    for (int member = 0; member < board->size; member++) {
        struct claim slice = slice_of(s, board, s->chunk, member);
        if (member != board->rank && slice.bytes)
            board_fill(board, &call->send.span, slice.offset,
                       slice_in_post(s, board, board->rank, board->round, member), slice.bytes);
    }
}

static void fold(const struct state *s, const struct coll_call *call, const struct board *board) {
    struct claim slice = slice_of(s, board, s->chunk - 1, board->rank);
    if (!slice.bytes)
        return;
    char *out = slice_in_post(s, board, board->rank, board->round, board->rank);
    int64_t count = slice.bytes / call->send.span.layout->size;
    const char *low = NULL;
    for (int member = 0; member < board->size; member++) {
        const char *operand = member == board->rank
                                  ? span_start(&call->send.span) + slice.offset
                                  : slice_in_post(s, board, member, board->round - 1, board->rank);
        if (member > 0)
            call->reducer->kernel(low, operand, out, count);
        low = member > 0 ? out : operand;
    }
}

/* Our own result is a round ahead of the others'. */
static void copy_out(const struct state *s, const struct coll_call *call, const struct board *board) {
    if (call->kind == COLL_REDUCE && call->root != board->rank)
        return;
    for (int member = 0; member < board->size; member++) {
        int lag = member != board->rank;
        struct claim slice = slice_of(s, board, s->chunk - 1 - lag, member);
        if (slice.bytes)
            copy_bytes(span_start(&call->receive.span) + slice.offset,
                       slice_in_post(s, board, member, board->round - lag, member), slice.bytes);
    }
}

/* Slices are whole cache lines, and so whole elements. */
static void plan(struct state *s, const struct coll_call *call, const struct board *board) {
    s->total = span_bytes(&call->send.span);
    int64_t lines = min64(BOARD_PAGE_BYTES / CACHE_LINE / board->size,
                          divide_up(s->total + 1, (int64_t)CACHE_LINE * board->size));
    s->slice_bytes = lines * CACHE_LINE;
    s->chunks = divide_up(s->total, s->slice_bytes * board->size);
}

static bool can(const struct coll_call *call) {
    return shm_can_reduce(call) && (int64_t)call->group->size * CACHE_LINE <= BOARD_PAGE_BYTES;
}

static enum status step(struct coll_task *task) {
    struct state *s = COLL_STATE(task, struct state);
    const struct coll_call *call = task->call;
    struct board *board = board_of(task);
    BOARD_BEGIN(task);
    board = board_of(task);
    plan(s, call, board);
    for (s->chunk = 0;; s->chunk++) {
        COLL_AWAIT_UNTIL(task, s->chunk > s->chunks || board_has_room(board));
        copy_in(s, call, board);
        if (s->chunk > 0) {
            s->member = 0;
            COLL_AWAIT_UNTIL(task, board_has_all_posts(task, board, board->round - 1, s->total, &s->member));
            /* They may still read the round before. */
            board->all_left = max64(board->all_left, board->round - 2);
        }
        if (s->chunk > s->chunks)
            break;
        fold(s, call, board);
        board_signal(board);
        board_post(task, board, s->total);
        copy_out(s, call, board);
        board_next_round(task, board);
    }
    copy_out(s, call, board);
    BOARD_END(task);
}

const struct coll_algorithm shm_reduce_sliced = {"sliced", COLL_SERVES(REDUCE) | COLL_SERVES(ALLREDUCE),
                                                 .can = can, .is_self_contained = board_is_set_up,
                                                 .step = step};
