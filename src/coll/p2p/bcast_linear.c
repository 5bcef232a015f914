/* Linear broadcast: the root sends to every rank, so no rank waits for another to be scheduled.
 *
 * Cost: 1 round; p - 1 messages and (p - 1) n bytes at the root. Limits: none. */
#include "coll/p2p/p2p.h"

static bool suits(const struct coll_call *call) {
    return p2p_rounds_are_dear(call) && span_bytes(&call->receive.span) <= 16 * KIB;
}

static enum status step(struct coll_task *task) {
    const struct coll_call *call = task->call;
    int size = call->group->size;
    COLL_BEGIN(task);
    if (call->group->rank == call->root)
        for (int distance = 1; distance < size; distance++)
            coll_send(task, ring_wrap(call->root + distance, size), coll_passed_on(task, call->receive.span));
    else
        coll_receive(task, call->root, call->receive.span);
    COLL_END(task);
}

const struct coll_algorithm p2p_bcast_linear = {
    .name = "linear",
    .kinds = COLL_SERVES(BCAST),
    .suits = suits,
    .step = step,
};
