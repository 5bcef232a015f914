/* The self provider: in a group of one, a collective is at most a copy of the only block. */
#include "coll/provider.h"

static bool accepts(const struct group *group) {
    return group->size == 1 && !group_is_two_sided(group);
}

static enum status step(struct coll_task *task) {
    const struct coll_call *call = task->call;
    unsigned moves_nothing = COLL_SERVES(BARRIER) | COLL_SERVES(BCAST) | COLL_SERVES(EXSCAN);
    if (!coll_kind_in(call->kind, moves_nothing) && !call->in_place)
        coll_copy(task, coll_block(&call->receive, 0), coll_block(&call->send, 0));
    return task->outcome;
}

static bool is_self_contained(const struct coll_call *call) {
    (void)call;
    return true;
}

/* A lone rank may be its own neighbour many times over, which takes matching. */
static const struct coll_algorithm copy = {
    .name = "copy",
    .kinds = ((1U << COLL_KIND_COUNT) - 1) & ~COLL_SERVES(NEIGHBOR),
    .is_self_contained = is_self_contained,
    .step = step,
};

const struct coll_provider coll_self_provider = {
    .name = "self",
    .accepts = accepts,
    .algorithms = (const struct coll_algorithm *const[]){&copy, NULL},
};
