/* Allgather(v) and all-to-all: each member posts what it sends, and copies its part of every other's post.
 *
 * Cost: one hand-over for each page; each rank copies in what it sends, once, and copies out what it gets.
 * An allgather of long blocks that all lie in mapped memory takes two hand-overs, and no copying in.
 * Limit: an all-to-all must fit one page. */
#include "coll/mismatch.h"
#include "coll/run.h"
#include "coll/shm/algorithms.h"
#include "coll/shm/direct.h"

struct state {
    int64_t offset, longest; /* of the blocks */
    int member;
    bool direct; /* the blocks are, so far, being copied from where they lie */
};

static bool can(const struct coll_call *call) {
    return call->kind != COLL_ALLTOALL ||
           span_bytes(&call->send.span) * call->group->size <= BOARD_PAGE_BYTES;
}

/* A longer all-to-all is quicker in pairs, which pipeline and copy no block that stays. */
static bool suits(const struct coll_call *call) {
    enum { LONGEST_BLOCK = 4 << 10 };
    return call->kind != COLL_ALLTOALL || span_bytes(&call->send.span) <= LONGEST_BLOCK;
}

/* All go by what each member has posted, and so stay in step whatever their counts say. */
static NOINLINE int64_t varied_total(struct coll_task *task, struct state *s, int member,
                                     const struct span *to) {
    int64_t total = board_total_of(task, board_of(task), member);
    s->longest = max64(s->longest, total);
    if (unlikely(total != span_bytes(to))) {
        carrier_of(task->call->group, &member);
        mismatch_note_length(task, member, total, span_bytes(to));
    }
    return total;
}

/* `total` is what we have brought. */
static void take(struct coll_task *task, struct state *s, struct board *board, int member, int64_t total) {
    const struct coll_call *call = task->call;
    struct span to = coll_block(&call->receive, member);
    if (call->kind == COLL_ALLTOALL) {
        int64_t block = span_bytes(&call->send.span);
        message_unpack(&to, board_data(board, member, total) + board->rank * block,
                       min64(block, span_bytes(&to)));
        return;
    }
    if (call->kind == COLL_ALLGATHERV)
        total = varied_total(task, s, member, &to);
    if (s->offset < min64(total, span_bytes(&to)))
        board_read(board, member, total, &to, s->offset, board_whole_part(total));
}

/* From the program's buffer, which is in this cache, whereas the post may have gone to memory. */
static void keep_own(struct coll_task *task, const struct board *board, int64_t offset) {
    const struct coll_call *call = task->call;
    struct span from = call->kind == COLL_ALLTOALL ? coll_block(&call->send, board->rank) : call->send.span;
    struct span to = coll_block(&call->receive, board->rank);
    if (from.layout->dense && span_bytes(&from) > BOARD_PAGE_BYTES && span_bytes(&from) == span_bytes(&to))
        span_unpack(&to, offset, span_start(&from) + offset,
                    min64(span_bytes(&from) - offset, BOARD_PAGE_BYTES));
    else if (offset == 0)
        coll_copy(task, to, from);
}

#define AWAIT_ALL_POSTS()                                                                                    \
    s->member = 0;                                                                                           \
    COLL_AWAIT_UNTIL(task, board_has_all_posts(task, board, board->round, span_bytes(&sent), &s->member))

static enum status step(struct coll_task *task) {
    struct state *s = COLL_STATE(task, struct state);
    struct span sent = task->call->send.span;
    if (task->call->kind == COLL_ALLTOALL)
        sent.count *= task->call->group->size;
    struct board *board = board_of(task);
    BOARD_BEGIN(task);
    board = board_of(task);
    s->direct = direct_may_serve(task->call);
    if (unlikely(s->direct)) {
        COLL_AWAIT_UNTIL(task, board_has_room(board));
        direct_post(task, board);
        AWAIT_ALL_POSTS();
        s->direct = direct_all_can(board);
        if (s->direct) /* first, while the program's data is still in this cache */
            coll_copy(task, coll_block(&task->call->receive, board->rank), sent);
        bool taken = s->direct && direct_take(task, board);
        board_leave_together(task, board);
        if (s->direct) {
            direct_report(task, board, taken); /* there is room, since all have left the earlier rounds */
            AWAIT_ALL_POSTS();
            s->direct = direct_all_can(board);
            board_leave_together(task, board);
        }
    }
    if (s->direct) {
        board_give_back(task);
        return task->outcome;
    }
    s->offset = 0;
    s->longest = span_bytes(&sent);
    do {
        COLL_AWAIT_UNTIL(task, board_has_room(board));
        if (likely(!s->offset) || s->offset < span_bytes(&sent)) {
            board_write(task, board, &sent, s->offset, board_whole_part(span_bytes(&sent)), BOARD_ALL);
            if (!task->call->in_place)
                keep_own(task, board, s->offset);
        } else {
            board_post(task, board, span_bytes(&sent));
        }
        AWAIT_ALL_POSTS();
        for (int member = 0; member < board->size; member++)
            if (member != board->rank)
                take(task, s, board, member, span_bytes(&sent));
        board_leave_together(task, board);
        s->offset += BOARD_PAGE_BYTES;
    } while (s->offset < s->longest);
    BOARD_END(task);
}

const struct coll_algorithm shm_exchange = {
    .name = "pages",
    .kinds = COLL_SERVES(ALLGATHER) | COLL_SERVES(ALLGATHERV) | COLL_SERVES(ALLTOALL),
    .can = can,
    .suits = suits,
    .is_self_contained = board_is_set_up,
    .step = step,
};
