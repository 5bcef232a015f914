/* A post that belongs to another call than ours. */
#include "coll/mismatch.h"
#include "coll/run.h"
#include "coll/shm/algorithms.h"

/* Whether both calls take the same rounds, and wait for the same posts. */
static bool stays_in_step(const struct coll_task *task, uint32_t shape, int64_t brought, int64_t total) {
    unsigned all_hear_all =
        COLL_SERVES(BARRIER) | COLL_SERVES(ALLREDUCE) | COLL_SERVES(ALLGATHER) | COLL_SERVES(ALLTOALL);
    bool take_one_round = max64(brought, total) * task->call->group->size <= SHM_MOST_BYTES_READ;
    if (task->call->kind == COLL_BCAST)
        return shape == task->shape;
    if (shape_kind(shape) == shape_kind(task->shape) && shape_root(shape) == shape_root(task->shape))
        return brought == total || take_one_round;
    return take_one_round && task == task->top && coll_kind_in(shape_kind(shape), all_hear_all) &&
           coll_kind_in(task->call->kind, all_hear_all);
}

bool board_note_mismatch(struct coll_task *task, int member, uint64_t terms, int64_t total) {
    const struct group *group = task->call->group;
    uint32_t shape = (uint32_t)(terms >> BOARD_TOTAL_BITS);
    int64_t brought = (int64_t)(terms % (UINT64_C(1) << BOARD_TOTAL_BITS));
    if (task->call->kind == COLL_ALLGATHERV && shape == task->shape)
        return true; /* each brings its own total */
    carrier_of(group, &member);
    struct coll_mismatch mismatch = mismatch_with(task, member);
    mismatch.theirs.shape = shape;
    bool has_size = !coll_kind_in(shape_kind(shape), COLL_SERVES(BARRIER) | COLL_SERVES(ALLGATHERV));
    if (task == task->top && has_size && !group_is_sealed(group))
        mismatch.theirs.bytes = shape_kind(shape) == COLL_ALLTOALL ? brought / group->size : brought;
    else if (shape == task->shape) { /* a phase's bytes are not its call's */
        mismatch.brought = brought;
        mismatch.expected = total;
    }
    if (!stays_in_step(task, shape, brought, total)) {
        if (task->lane == main_lane)
            mismatch_break_group(task, &mismatch);
        task->lane = main_lane; /* to come here again with the engine's lock */
        return false;
    }
    if (mismatch.brought != mismatch.expected)
        mismatch_note_length(task, member, brought, total);
    else
        mismatch_note(task, &mismatch);
    return true;
}
