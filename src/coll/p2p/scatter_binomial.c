/* Binomial scatter: each rank gets its subtree's blocks from its parent, and deals them to its children.
 *
 * Cost, for blocks of n bytes: ceil(log p) rounds and (p - 1) n bytes.
 * Limits: equal blocks only. An inner rank holds its subtree's blocks, up to half of all. */
#include "coll/p2p/p2p.h"
#include "coll/p2p/row.h"
#include "coll/p2p/tree.h"

static bool suits(const struct coll_call *call) {
    return p2p_tree_suits(call, &call->receive.span);
}

static void deal(struct coll_task *task, const struct row *row, struct tree_run own) {
    const struct coll_call *call = task->call;
    for (int width = tree_width(call) / 2; width > 0; width /= 2) {
        struct tree_run child = tree_child(call, width);
        if (child.count > 0)
            coll_send(task, child.first,
                      coll_passed_on(task, row_run(row, child.first - own.first, child.count)));
    }
    coll_copy(task, call->receive.span, row_run(row, call->group->rank - own.first, 1));
}

static enum status step(struct coll_task *task) {
    struct row *row = COLL_STATE(task, struct row);
    const struct coll_call *call = task->call;
    struct tree_run own = tree_subtree(call);
    COLL_BEGIN(task);
    if (coll_is_root(call)) {
        *row = row_of_equal_blocks(call->send.span);
    } else {
        *row = own.count == 1 ? row_of_equal_blocks(call->receive.span)
                              : row_of_scratch(task, own.count, span_bytes(&call->receive.span));
        coll_receive(task, tree_parent(call), row_run(row, 0, own.count));
        COLL_AWAIT(task);
    }
    deal(task, row, own);
    COLL_END(task);
}

const struct coll_algorithm p2p_scatter_binomial = {
    .name = "binomial",
    .kinds = COLL_SERVES(SCATTER),
    .suits = suits,
    .step = step,
};
