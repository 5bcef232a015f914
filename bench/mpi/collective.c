/* Every collective on MPI_COMM_WORLD, on any number of ranks. A root moves on at each call. */
#include "harness/collective.h"
#include "mpi/forms.h"

#define SUM(counts) trial->out, trial->in, counts, MPI_DOUBLE, MPI_SUM

/* Defines NAME_prepare, and NAME_run from a loop and the call that it makes. */
#define KERNEL(name, prepare, loop, parameters, root, ...)                                                   \
    static void name##_prepare(struct trial *trial) {                                                        \
        forms_prepare(trial);                                                                                \
        prepare(trial);                                                                                      \
    }                                                                                                        \
    static void name##_call parameters {                                                                     \
        COLLECTIVE(root, __VA_ARGS__, MPI_COMM_WORLD);                                                       \
    }                                                                                                        \
    static void name##_run(struct trial *trial, long steps) {                                                \
        loop(trial, steps, name##_call);                                                                     \
    }
#define UNROOTED(name, prepare, ...)                                                                         \
    KERNEL(name, prepare, collective_run, (struct trial * trial), 0, __VA_ARGS__)
#define ROOTED(name, prepare, loop, ...)                                                                     \
    KERNEL(name, prepare, loop, (struct trial * trial, int root), root, __VA_ARGS__, root)

static void barrier(void) {
    COLLECTIVE(0, MPI_Barrier, MPI_Ibarrier, MPI_COMM_WORLD);
}

static void barrier_prepare(struct trial *trial) {
    forms_prepare(trial);
    collective_prepare_barrier(trial, barrier);
}

static void barrier_run(struct trial *trial, long steps) {
    (void)trial;
    collective_run_barrier(steps, barrier);
}

// clang-format off
KERNEL(bcast, collective_prepare_broadcast, collective_run_broadcast,
       (struct trial *trial, double *buffer, int root), root,
       MPI_Bcast, MPI_Ibcast, buffer, trial->words, MPI_DOUBLE, root)
KERNEL(and, collective_prepare_and, collective_run_and, (struct trial *trial), 0,
       MPI_Allreduce, MPI_Iallreduce, trial->out, trial->in, trial->words, MPI_LONG, MPI_BAND)
ROOTED(gather, collective_prepare_gather, collective_run_inward, MPI_Gather, MPI_Igather, OUT, IN)
ROOTED(gatherv, collective_prepare_gather, collective_run_inward, MPI_Gatherv, MPI_Igatherv, OUT, IN_V)
ROOTED(reduce, collective_prepare_reduce, collective_run_inward, MPI_Reduce, MPI_Ireduce, SUM(trial->words))
ROOTED(scatter, collective_prepare_scatter, collective_run_outward, MPI_Scatter, MPI_Iscatter, OUT, IN)
ROOTED(scatterv, collective_prepare_scatter, collective_run_outward, MPI_Scatterv, MPI_Iscatterv, OUT_V, IN)
UNROOTED(allreduce, collective_prepare_sum, MPI_Allreduce, MPI_Iallreduce, SUM(trial->words))
UNROOTED(allgather, collective_prepare_allgather, MPI_Allgather, MPI_Iallgather, OUT, IN)
UNROOTED(allgatherv, collective_prepare_allgather, MPI_Allgatherv, MPI_Iallgatherv, OUT, IN_V)
UNROOTED(alltoall, collective_prepare_transpose, MPI_Alltoall, MPI_Ialltoall, OUT, IN)
UNROOTED(alltoallv, collective_prepare_transpose, MPI_Alltoallv, MPI_Ialltoallv, OUT_V, IN_V)
UNROOTED(alltoallw, collective_prepare_transpose, MPI_Alltoallw, MPI_Ialltoallw,
         trial->out, forms.counts, forms.byte_offsets, forms.types,
         trial->in, forms.counts, forms.byte_offsets, forms.types)
UNROOTED(slices, collective_prepare_slice_sum, MPI_Reduce_scatter, MPI_Ireduce_scatter, SUM(forms.counts))
UNROOTED(blocks, collective_prepare_slice_sum, MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block,
         SUM(trial->words))
UNROOTED(scan, collective_prepare_scan, MPI_Scan, MPI_Iscan, SUM(trial->words))
UNROOTED(exscan, collective_prepare_exscan, MPI_Exscan, MPI_Iexscan, SUM(trial->words))
// clang-format on

#define STEPS(name) name##_prepare, name##_run, forms_finish

const struct kernel collective_kernels[] = {
    {"barrier", "MPI_Barrier", STEPS(barrier)},
    {"bcast", "MPI_Bcast", STEPS(bcast)},
    {"gather", "MPI_Gather of SIZE from each rank", STEPS(gather)},
    {"gatherv", "MPI_Gatherv", STEPS(gatherv)},
    {"scatter", "MPI_Scatter of SIZE to each rank", STEPS(scatter)},
    {"scatterv", "MPI_Scatterv", STEPS(scatterv)},
    {"allgather", "MPI_Allgather of SIZE from each rank", STEPS(allgather)},
    {"allgatherv", "MPI_Allgatherv", STEPS(allgatherv)},
    {"alltoall", "MPI_Alltoall of SIZE for each pair", STEPS(alltoall)},
    {"alltoallv", "MPI_Alltoallv", STEPS(alltoallv)},
    {"alltoallw", "MPI_Alltoallw", STEPS(alltoallw)},
    {"reduce", "MPI_Reduce, a sum of doubles", STEPS(reduce)},
    {"allreduce", "MPI_Allreduce, a sum of doubles", STEPS(allreduce)},
    {"and", "MPI_Allreduce, a bitwise AND of longs", STEPS(and)},
    {"reduce-scatter", "MPI_Reduce_scatter of SIZE to each rank", STEPS(slices)},
    {"reduce-scatter-block", "MPI_Reduce_scatter_block", STEPS(blocks)},
    {"scan", "MPI_Scan", STEPS(scan)},
    {"exscan", "MPI_Exscan", STEPS(exscan)},
    {0},
};
