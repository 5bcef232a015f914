/* Puts and gets between two PEs. */
#include "harness/one_sided.h"
#include "shmem/kernels.h"

#include <string.h>

static void put_block(struct trial *trial) {
    shmem_putmem(trial->in, trial->out, trial_block_bytes(trial), 1);
    shmem_quiet();
}

static void put_run(struct trial *trial, long steps) {
    one_sided_run_puts(trial, steps, put_block, shmem_barrier_all);
}

static void get_block(struct trial *trial) {
    *trial->in = 0; /* so that what was there before will not pass */
    shmem_getmem(trial->in, trial->out, trial_block_bytes(trial), 1 - team_rank);
}

static void get_run(struct trial *trial, long steps) {
    one_sided_run_gets(trial, steps, get_block, shmem_barrier_all);
}

/* In the kernels below, a block's first word is also its ready mark: it grows at each step, and the bits of
 * positive doubles are in the same order as their values. */

static long bits_of(double word) {
    long bits;
    memcpy(&bits, &word, sizeof bits);
    return bits;
}

static void put_mark(struct trial *trial) {
    shmem_long_p((long *)trial->in, bits_of(*trial->out), 1 - team_rank);
}

static void await_mark(struct trial *trial) {
    shmem_long_wait_until((long *)trial->in, SHMEM_CMP_GE, bits_of(trial->origins[0] + trial->stamp));
}

static void put_block_and_mark(struct trial *trial) {
    if (trial->words > 1) {
        shmem_putmem(trial->in + 1, trial->out + 1, trial_block_bytes(trial) - sizeof(double), 1 - team_rank);
        shmem_fence();
    }
    put_mark(trial);
}

static void pingpong_run(struct trial *trial, long steps) {
    trial_round_trips(trial, steps, put_block_and_mark, await_mark);
}

static void offer_block(struct trial *trial) {
    shmem_quiet(); /* the stores to `out` come before the mark */
    put_mark(trial);
}

static void await_mark_and_get(struct trial *trial) {
    await_mark(trial);
    get_block(trial);
}

static void pull_run(struct trial *trial, long steps) {
    trial_round_trips(trial, steps, offer_block, await_mark_and_get);
}

const struct kernel transfer_kernels[] = {
    {"put", "shmem_putmem and shmem_quiet, to a PE that is in a barrier", one_sided_prepare_puts, put_run,
     NULL},
    {"pingpong", "one way: half a round trip of a put and shmem_long_wait_until", trial_prepare_round_trip,
     pingpong_run, NULL},
    {"get", "shmem_getmem, from a PE that is in a barrier", one_sided_prepare_gets, get_run, NULL},
    {"pull", "one way: wait for a mark, and get the data that the other PE has just written",
     trial_prepare_round_trip, pull_run, NULL},
    {0},
};
