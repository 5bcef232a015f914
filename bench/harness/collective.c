/* Says what each collective is to deliver. */
#include "harness/collective.h"

#include <stdatomic.h>
#include <unistd.h>

/* A barrier carries no data to check, so see beforehand that it waits for a first and a last rank that
 * dawdle. */
void collective_prepare_barrier(struct trial *trial, void (*barrier)(void)) {
    trial_prepare_empty(trial);
    atomic_int *arrivals = team_share(sizeof *arrivals);
    for (int round = 1; round <= 2; round++) {
        if (team_rank == (round == 1 ? 0 : team_size - 1))
            usleep(1000);
        atomic_fetch_add(arrivals, 1);
        barrier();
        if (atomic_load(arrivals) < round * team_size)
            fail("%s: a rank left before all had come", trial->name);
    }
}

/* Says that `in` is to get the sum of `block` of the first `ranks` ranks. */
static void expect_sum(struct trial *trial, int ranks, int block) {
    trial->terms = ranks;
    trial->origins[0] = ranks * ((double)RANK_WEIGHT * (ranks - 1) / 2 + (double)block * trial->words);
}

void collective_prepare_sum(struct trial *trial) {
    trial_allocate(trial, 1, 1);
    expect_sum(trial, team_size, 0);
}

void collective_prepare_and(struct trial *trial) {
    trial_allocate(trial, 1, 1);
    trial->out_blocks = trial->in_blocks = 0; /* they hold no doubles: each step checks every word itself */
}

void collective_prepare_broadcast(struct trial *trial) {
    trial->operations = team_size;
    trial_allocate(trial, 1, 1);
    trial->in_blocks = team_size > 1;
}

void collective_prepare_allgather(struct trial *trial) {
    trial_allocate(trial, 1, team_size);
    for (int rank = 0; rank < team_size; rank++)
        trial_expect(trial, rank, rank, 0);
}

void collective_prepare_transpose(struct trial *trial) {
    trial_allocate(trial, team_size, team_size);
    for (int rank = 0; rank < team_size; rank++)
        trial_expect(trial, rank, rank, team_rank);
}

void collective_prepare_slice_sum(struct trial *trial) {
    trial_allocate(trial, team_size, 1);
    expect_sum(trial, team_size, team_rank);
}

void collective_prepare_scan(struct trial *trial) {
    trial_allocate(trial, 1, 1);
    expect_sum(trial, team_rank + 1, 0);
}

void collective_prepare_exscan(struct trial *trial) {
    trial_allocate(trial, 1, 1);
    expect_sum(trial, team_rank, 0);
    trial->in_blocks = team_rank > 0;
}

void collective_prepare_gather(struct trial *trial) {
    trial->operations = team_size;
    collective_prepare_allgather(trial);
}

void collective_prepare_reduce(struct trial *trial) {
    trial->operations = team_size;
    collective_prepare_sum(trial);
}

void collective_prepare_scatter(struct trial *trial) {
    trial->operations = team_size;
    trial_allocate(trial, team_size, 1);
}
