/* Floors for long collectives on two ranks: the bare ring, a rank's copy of its own block, and the additions.
 */
#include "floor/kernels.h"
#include "floor/ring.h"
#include "harness/collective.h"

static double *out_for(struct trial *trial, int rank) {
    return trial_block(trial, trial->out, trial->out_blocks > 1 ? rank : 0);
}

static double *in_from(struct trial *trial, int rank) {
    return trial_block(trial, trial->in, trial->in_blocks > 1 ? rank : 0);
}

static void copy_own_block(struct trial *trial) {
    ring_copy(in_from(trial, team_rank), out_for(trial, team_rank), trial_block_bytes(trial));
}

static void trade(struct trial *trial) {
    copy_own_block(trial);
    ring_pass(out_for(trial, 1 - team_rank), in_from(trial, 1 - team_rank), NULL);
}

static void trade_and_add(struct trial *trial) {
    ring_pass(out_for(trial, 1 - team_rank), trial->in, out_for(trial, team_rank));
}

static void gather(struct trial *trial, int root) {
    if (team_rank == root) {
        copy_own_block(trial);
        ring_pass(NULL, in_from(trial, 1 - root), NULL);
    } else {
        ring_pass(trial->out, NULL, NULL);
    }
}

static void scatter(struct trial *trial, int root) {
    if (team_rank == root) {
        ring_pass(out_for(trial, 1 - root), NULL, NULL);
        copy_own_block(trial);
    } else {
        ring_pass(NULL, trial->in, NULL);
    }
}

static void reduce(struct trial *trial, int root) {
    if (team_rank == root)
        ring_pass(NULL, trial->in, trial->out);
    else
        ring_pass(trial->out, NULL, NULL);
}

static void scan(struct trial *trial) {
    reduce(trial, 1);
    if (team_rank == 0)
        copy_own_block(trial);
}

/* X(name, identifier, what it is to deliver, loop, call) */
#define COLLECTIVES(X)                                                                                       \
    X("allgather", allgather, allgather, collective_run, trade)                                              \
    X("alltoall", alltoall, transpose, collective_run, trade)                                                \
    X("allreduce", allreduce, sum, collective_run, trade_and_add)                                            \
    X("reduce-scatter", slices, slice_sum, collective_run, trade_and_add)                                    \
    X("gather", gather, gather, collective_run_inward, gather)                                               \
    X("scatter", scatter, scatter, collective_run_outward, scatter)                                          \
    X("reduce", reduce, reduce, collective_run_inward, reduce)                                               \
    X("scan", scan, scan, collective_run, scan)

#define X(name, identifier, data, loop, call)                                                                \
    static void identifier##_prepare(struct trial *trial) {                                                  \
        ring_open(trial, trial_block_bytes(trial));                                                          \
        collective_prepare_##data(trial);                                                                    \
    }                                                                                                        \
    static void identifier##_run(struct trial *trial, long steps) {                                          \
        loop(trial, steps, call);                                                                            \
    }
COLLECTIVES(X)
#undef X

#define X(name, identifier, ...)                                                                             \
    {name, "that collective, through the rings", identifier##_prepare, identifier##_run, NULL},
const struct kernel collective_kernels[] = {COLLECTIVES(X){0}};
#undef X
