/* Recursive-doubling allreduce: in round k, ranks across bit k of a hypercube swap what they have, and both
 * combine the same two operands in the same order.
 *
 * Cost: floor(log p) rounds, each of n bytes and as many operated on; two more rounds unless p is a power of
 * two. Limits: n bytes of scratch memory. */
#include "coll/p2p/cube.h"
#include "coll/p2p/p2p.h"
#include "coll/p2p/partial.h"

struct state {
    struct cube cube;
    struct partial partial;
    int bit;
};

static enum status step(struct coll_task *task) {
    struct state *s = COLL_STATE(task, struct state);
    const struct coll_call *call = task->call;
    COLL_BEGIN(task);
    s->cube = cube_over(call->group, 0);
    if (s->cube.sits_out) {
        coll_send(task, s->cube.twin, call->send.span);
        COLL_AWAIT(task);
        coll_receive(task, s->cube.twin, call->receive.span);
    } else {
        partial_init(&s->partial);
        partial_begin(&s->partial, call->send.span, call->receive.span);
        if (s->cube.twin >= 0) {
            partial_receive(task, &s->partial, s->cube.twin);
            COLL_AWAIT(task);
            partial_combine(task, &s->partial, s->cube.twin < call->group->rank);
        }
        for (s->bit = 1; s->bit < s->cube.corners; s->bit *= 2) {
            coll_send(task, cube_across(&s->cube, s->bit), s->partial.value);
            partial_receive(task, &s->partial, cube_across(&s->cube, s->bit));
            COLL_AWAIT(task);
            partial_combine_in_order(task, &s->partial, s->cube.corner & s->bit);
        }
        partial_settle(task, &s->partial);
        if (s->cube.twin >= 0)
            coll_send(task, s->cube.twin, call->receive.span);
    }
    COLL_END(task);
}

const struct coll_algorithm p2p_allreduce_recursive_doubling = {
    .name = "recursive_doubling",
    .kinds = COLL_SERVES(ALLREDUCE),
    .step = step,
};
