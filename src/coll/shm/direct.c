/* The two rounds of a direct allgather. */
#include "coll/shm/direct.h"

#include "memory/heap.h"

/* A post's one word stands in the slot where short data would. */
static void post_word(const struct coll_task *task, struct board *board, int64_t word) {
    memcpy(board_slot(board, board->rank, board->round)->data, &word, sizeof word);
    board_post(task, board, span_bytes(&task->call->send.span));
}

static int64_t word_of(const struct board *board, int member) {
    int64_t word;
    memcpy(&word, board_slot(board, member, board->round)->data, sizeof word);
    return word;
}

/* A far reader would fetch fresh data more slowly than we can post it. */
void direct_post(const struct coll_task *task, struct board *board) {
    const struct span *sent = &task->call->send.span;
    bool is_open = sent->layout->dense && !board_is_far(board);
    post_word(task, board, is_open ? heap_place_of(span_start(sent), span_bytes(sent)) : HEAP_NOWHERE);
}

bool direct_take(struct coll_task *task, struct board *board) {
    for (int step = 1; step < board->size; step++) {
        int member = (board->rank + step) % board->size;
        const void *block = link_reach(&board->peers[member]->link, word_of(board, member));
        if (!block)
            return false;
        coll_copy(task, coll_block(&task->call->receive, member),
                  span_of_bytes(block, span_bytes(&task->call->send.span)));
    }
    board_signal(board);
    return true;
}

void direct_report(const struct coll_task *task, struct board *board, bool has_taken) {
    post_word(task, board, has_taken);
}

bool direct_all_can(const struct board *board) {
    _Static_assert(HEAP_NOWHERE == 0, "both rounds say no with a zero");
    for (int member = 0; member < board->size; member++)
        if (!word_of(board, member))
            return false;
    return true;
}
