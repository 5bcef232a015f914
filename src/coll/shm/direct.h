/* An allgather that copies each block from where it lies, if all lie in memory that peers can map.
 *
 * In one round the members post where their blocks are, and copy. In a second each posts whether it
 * could; that also tells the others that their blocks are theirs again. All see both rounds, so all fall back
 * alike. */
#pragma once

#include "coll/shm/board.h"

static inline bool direct_may_serve(const struct coll_call *call) {
    return call->kind == COLL_ALLGATHER && span_bytes(&call->send.span) > BOARD_PAGE_BYTES &&
           !group_is_sealed(call->group);
}

void direct_post(const struct coll_task *task, struct board *board);

/* Copies the others' blocks. Returns false if this process cannot map one of the blocks. */
bool direct_take(struct coll_task *task, struct board *board);

void direct_report(const struct coll_task *task, struct board *board, bool has_taken);

/* After either round: whether all blocks are mapped, or all members have taken them. */
bool direct_all_can(const struct board *board);
