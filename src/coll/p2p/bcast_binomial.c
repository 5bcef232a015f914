/* Binomial broadcast: each rank gets the data from its parent and passes it on, largest subtree first.
 *
 * Cost: ceil(log p) rounds and n ceil(log p) bytes. Limits: none. */
#include "coll/p2p/p2p.h"
#include "coll/p2p/tree.h"

static enum status step(struct coll_task *task) {
    const struct coll_call *call = task->call;
    COLL_BEGIN(task);
    if (call->group->rank != call->root) {
        coll_receive(task, tree_parent(call), call->receive.span);
        COLL_AWAIT(task);
    }
    for (int width = tree_width(call) / 2; width > 0; width /= 2) {
        struct tree_run child = tree_child(call, width);
        if (child.count > 0)
            coll_send(task, child.first, coll_passed_on(task, call->receive.span));
    }
    COLL_END(task);
}

const struct coll_algorithm p2p_bcast_binomial = {
    .name = "binomial",
    .kinds = COLL_SERVES(BCAST),
    .step = step,
};
