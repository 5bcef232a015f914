/* The collective kernels, less the call itself, so that MPI, OpenSHMEM, DAT and the floors are timed in the
 * same loops. */
#pragma once

#include "harness/trial.h"

void collective_prepare_barrier(struct trial *trial, void (*barrier)(void));
void collective_prepare_sum(struct trial *trial);
void collective_prepare_and(struct trial *trial);
void collective_prepare_broadcast(struct trial *trial);
void collective_prepare_allgather(struct trial *trial);
void collective_prepare_transpose(struct trial *trial);
void collective_prepare_slice_sum(struct trial *trial);
void collective_prepare_scan(struct trial *trial);
void collective_prepare_exscan(struct trial *trial);
void collective_prepare_gather(struct trial *trial);
void collective_prepare_reduce(struct trial *trial);
void collective_prepare_scatter(struct trial *trial);

static inline void collective_next_step(struct trial *trial) {
    trial_next_step(trial);
    if (trial->alternating) {
        double *last = trial->in;
        trial->in = trial->other_in;
        trial->other_in = last;
    }
}

static inline __attribute__((always_inline)) void collective_run_barrier(long steps, void (*barrier)(void)) {
    for (long step = 0; step < steps; step++)
        barrier();
}

/* For a kernel whose step is one call that reads `out` and fills `in`. */
static inline __attribute__((always_inline)) void collective_run(struct trial *trial, long steps,
                                                                 void (*call)(struct trial *)) {
    for (long step = 0; step < steps; step++) {
        collective_next_step(trial);
        trial_produce(trial);
        call(trial);
        trial_consume(trial);
    }
}

/* The words are longs. Their high bits change at each step, and each rank clears one of the low bits. */
static inline __attribute__((always_inline)) void collective_run_and(struct trial *trial, long steps,
                                                                     void (*call)(struct trial *)) {
    enum { LOW_BITS = 16, LOW = (1 << LOW_BITS) - 1 };
    long mine = LOW & ~(1 << team_rank % LOW_BITS), all = team_size < LOW_BITS ? LOW & LOW << team_size : 0;
    for (long step = 0; step < steps; step++) {
        collective_next_step(trial);
        long *out = (long *)trial->out, *in = (long *)trial->in, stamp = (long)trial->stamp;
        for (int i = 0; i < trial->words; i++)
            out[i] = (stamp + i) << LOW_BITS | mine;
        call(trial);
        for (int i = 0; i < trial->words; i++)
            if (in[i] != ((stamp + i) << LOW_BITS | all))
                trial_reject(trial, 0);
    }
}

/* The root moves on at each call, so that no rank can run ahead of the others. */
static inline __attribute__((always_inline)) void
collective_run_broadcast(struct trial *trial, long steps,
                         void (*call)(struct trial *, double *buffer, int root)) {
    for (long step = 0; step < steps; step++) {
        trial_next_step(trial);
        for (int root = 0; root < team_size; root++) {
            if (root == team_rank) {
                trial_produce(trial);
                call(trial, trial->out, root);
            } else {
                call(trial, trial->in, root);
                trial_expect(trial, 0, root, 0);
                trial_consume(trial);
            }
        }
    }
}

/* Likewise, for data that all send to the root if `is_inward`, or else all get from it. */
static inline __attribute__((always_inline)) void
collective_run_rooted(struct trial *trial, long steps, void (*call)(struct trial *, int root),
                      bool is_inward) {
    for (long step = 0; step < steps; step++) {
        trial_next_step(trial);
        for (int root = 0; root < team_size; root++) {
            if (is_inward || root == team_rank)
                trial_produce(trial);
            call(trial, root);
            if (!is_inward)
                trial_expect(trial, 0, root, team_rank);
            if (!is_inward || root == team_rank)
                trial_consume(trial);
        }
    }
}

#define collective_run_inward(trial, steps, call) collective_run_rooted(trial, steps, call, true)
#define collective_run_outward(trial, steps, call) collective_run_rooted(trial, steps, call, false)
