/* Floors for work that involves no other rank: a copy, an atomic, computing, and system calls on a file. */
#include "floor/kernels.h"
#include "harness/measure.h"
#include "harness/scratch.h"

#include <stdatomic.h>
#include <string.h>

static void copy_prepare(struct trial *trial) {
    trial->is_solo = true;
    trial_allocate(trial, team_rank == 0, team_rank == 0);
}

static void copy_run(struct trial *trial, long steps) {
    for (long step = 0; step < steps && team_rank == 0; step++) {
        trial_next_step(trial);
        trial_produce(trial);
        memcpy(trial->in, trial->out, trial_block_bytes(trial));
        atomic_thread_fence(memory_order_seq_cst); /* as a flush must, before the target's later loads */
        trial_consume(trial);
    }
}

static void add_prepare(struct trial *trial) {
    trial->is_solo = true;
    trial_allocate(trial, 1, 1);
    trial->out_blocks = trial->in_blocks = 0; /* they hold ones and their sums, which add_run checks */
    for (int i = 0; i < trial->words; i++) {
        trial->out[i] = 1;
        trial->in[i] = 0;
    }
}

static void add_run(struct trial *trial, long steps) {
    for (long step = 0; step < steps && team_rank == 0; step++) {
        trial_next_step(trial);
        for (int i = 0; i < trial->words; i++)
            trial->in[i] += trial->out[i];
        atomic_thread_fence(memory_order_seq_cst); /* as in copy_run */
        if (trial->in[trial->words - 1] != trial->stamp)
            trial_reject(trial, 0);
    }
}

static void idle_prepare(struct trial *trial) {
    trial->is_solo = true;
    trial_allocate(trial, 0, 0);
}

static void atomic_run(struct trial *trial, long steps) {
    static atomic_long counter;
    long first = counter;
    for (long step = 0; step < steps && team_rank == 0; step++)
        if (atomic_fetch_add(&counter, 1) != first + step)
            trial_reject(trial, 0);
}

static void compute_run(struct trial *trial, long steps) {
    for (long step = 0; step < steps; step++)
        measure_compute(trial);
}

static void write_prepare(struct trial *trial) {
    scratch_prepare(trial, true);
}

static void write_run(struct trial *trial, long steps) {
    scratch_run_writes(trial, steps, scratch_write);
}

static void read_prepare(struct trial *trial) {
    scratch_prepare(trial, false);
}

static void read_run(struct trial *trial, long steps) {
    scratch_run_reads(trial, steps, scratch_read);
}

const struct kernel solo_kernels[] = {
    {"copy", "memcpy and a fence, on one CPU", copy_prepare, copy_run, NULL},
    {"add", "adding doubles to others, and a fence, on one CPU", add_prepare, add_run, NULL},
    {"atomic", "an atomic addition, on one CPU", idle_prepare, atomic_run, NULL},
    {"compute", "what the overlap kernels compute for SIZE", idle_prepare, compute_run, NULL},
    {"pwrite", "each rank writes 2 MB of a file, in pieces of SIZE", write_prepare, write_run,
     scratch_finish},
    {"pread", "each reads them", read_prepare, read_run, scratch_finish},
    {0},
};
