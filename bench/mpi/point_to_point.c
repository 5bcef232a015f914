/* Kernels between two ranks: latency, bandwidth, overlap, message rate and matching. */
#include "harness/measure.h"
#include "harness/odd.h"
#include "mpi/kernels.h"

#include <stdlib.h>

enum { TAG_DATA = 0, TAG_SIGNAL = 32767 };

static MPI_Request *requests;
static int burst_source;

/* An empty message from `sender`, which the other rank waits for. */
static void signal_from(int sender) {
    if (sender == team_rank)
        MPI_Send(NULL, 0, MPI_BYTE, 1 - sender, TAG_SIGNAL, MPI_COMM_WORLD);
    else
        MPI_Recv(NULL, 0, MPI_BYTE, sender, TAG_SIGNAL, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void send_block(struct trial *trial) {
    MPI_Send(trial->out, trial->words, MPI_DOUBLE, 1 - team_rank, TAG_DATA, MPI_COMM_WORLD);
}

static void receive_block(struct trial *trial) {
    MPI_Recv(trial->in, trial->words, MPI_DOUBLE, 1 - team_rank, TAG_DATA, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void pingpong_run(struct trial *trial, long steps) {
    trial_round_trips(trial, steps, send_block, receive_block);
}

static void exchange_run(struct trial *trial, long steps) {
    int peer = 1 - team_rank;
    for (long step = 0; step < steps; step++) {
        trial_next_step(trial);
        trial_produce(trial);
        MPI_Sendrecv(trial->out, trial->words, MPI_DOUBLE, peer, TAG_DATA, trial->in, trial->words,
                     MPI_DOUBLE, peer, TAG_DATA, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        trial_consume(trial);
    }
}

static void ssend_block(struct trial *trial) {
    MPI_Ssend(trial->out, trial->words, MPI_DOUBLE, 1 - team_rank, TAG_DATA, MPI_COMM_WORLD);
}

static void ssend_run(struct trial *trial, long steps) {
    trial_round_trips(trial, steps, ssend_block, receive_block);
}

static void check_envelope(const struct trial *trial, const MPI_Status *status) {
    if (status->MPI_SOURCE != 1 - team_rank || status->MPI_TAG != TAG_DATA)
        fail("%s: the status has source %d and tag %d", trial->name, status->MPI_SOURCE, status->MPI_TAG);
}

static void receive_any(struct trial *trial) {
    MPI_Status status;
    MPI_Recv(trial->in, trial->words, MPI_DOUBLE, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
    check_envelope(trial, &status);
}

static void wildcard_run(struct trial *trial, long steps) {
    trial_round_trips(trial, steps, send_block, receive_any);
}

static void receive_probed(struct trial *trial) {
    MPI_Status status;
    int words;
    MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
    check_envelope(trial, &status);
    MPI_Get_count(&status, MPI_DOUBLE, &words);
    MPI_Recv(trial->in, words, MPI_DOUBLE, status.MPI_SOURCE, TAG_DATA, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void probe_run(struct trial *trial, long steps) {
    trial_round_trips(trial, steps, send_block, receive_probed);
}

static void send_bytes(struct trial *trial) {
    MPI_Send(odd_produce(trial), trial->size, MPI_BYTE, 1 - team_rank, TAG_DATA, MPI_COMM_WORLD);
}

static void receive_bytes(struct trial *trial) {
    MPI_Recv(odd_in(trial), trial->size, MPI_BYTE, 1 - team_rank, TAG_DATA, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
    odd_consume(trial);
}

static void bytes_run(struct trial *trial, long steps) {
    trial_round_trips(trial, steps, send_bytes, receive_bytes);
}

/* Rank `busy` computes between starting its side and waiting for it; the other only waits. */
static void overlap_run(struct trial *trial, long steps, int busy) {
    for (long step = 0; step < steps; step++) {
        MPI_Request request;
        trial_next_step(trial);
        trial_produce(trial);
        if (team_rank == 0)
            MPI_Isend(trial->out, trial->words, MPI_DOUBLE, 1, TAG_DATA, MPI_COMM_WORLD, &request);
        else
            MPI_Irecv(trial->in, trial->words, MPI_DOUBLE, 0, TAG_DATA, MPI_COMM_WORLD, &request);
        if (team_rank == busy)
            measure_compute(trial);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        trial_consume(trial);
        signal_from(1);
    }
}

static void overlap_prepare(struct trial *trial) {
    trial_prepare_pair(trial, 1, false);
}

static void overlap_send_run(struct trial *trial, long steps) {
    overlap_run(trial, steps, 0);
}

static void overlap_receive_run(struct trial *trial, long steps) {
    overlap_run(trial, steps, 1);
}

/* In the kernels below, rank 0 sends a burst of messages to rank 1 at each step. */

static void burst_prepare(struct trial *trial, int messages) {
    trial->operations = messages;
    trial_prepare_pair(trial, messages, false);
    requests = trial_array(messages, sizeof(MPI_Request));
    burst_source = 0;
}

static void burst_finish(void) {
    free(requests);
}

static void burst_send(struct trial *trial, int block, int tag) {
    MPI_Isend(trial_block(trial, trial->out, block), trial->words, MPI_DOUBLE, 1, tag, MPI_COMM_WORLD,
              &requests[block]);
}

static void burst_receive(struct trial *trial, int block, int tag) {
    MPI_Irecv(trial_block(trial, trial->in, block), trial->words, MPI_DOUBLE, burst_source, tag,
              MPI_COMM_WORLD, &requests[block]);
}

static void burst_wait(const struct trial *trial) {
    MPI_Waitall(trial->operations, requests, MPI_STATUSES_IGNORE);
}

static void stream_prepare(struct trial *trial) {
    burst_prepare(trial, STREAM_WINDOW);
}

static void stream_run(struct trial *trial, long steps) {
    for (long step = 0; step < steps; step++) {
        trial_next_step(trial);
        trial_produce(trial);
        for (int block = 0; block < STREAM_WINDOW; block++) {
            if (team_rank == 0)
                burst_send(trial, block, TAG_DATA);
            else
                burst_receive(trial, block, TAG_DATA);
        }
        burst_wait(trial);
        trial_consume(trial);
        signal_from(1);
    }
}

static void matching_prepare(struct trial *trial) {
    if (trial->size > TAG_SIGNAL)
        fail("%s: MPI promises only %d tags", trial->name, TAG_SIGNAL);
    trial->words = 1;
    burst_prepare(trial, trial->size);
}

static void matching_any_prepare(struct trial *trial) {
    matching_prepare(trial);
    burst_source = MPI_ANY_SOURCE;
}

/* Rank `first` starts all its requests, each with its own tag. The other rank then matches them from the last
 * to the first, which is the worst order for a list. */
static void matching_run(struct trial *trial, long steps, int first) {
    for (long step = 0; step < steps; step++) {
        trial_next_step(trial);
        trial_produce(trial);
        if (team_rank != first)
            signal_from(first);
        for (int i = 0; i < trial->size; i++) {
            int block = team_rank == first ? i : trial->size - 1 - i;
            if (team_rank == 0)
                burst_send(trial, block, block);
            else
                burst_receive(trial, block, block);
        }
        if (team_rank == first)
            signal_from(first);
        burst_wait(trial);
        trial_consume(trial);
        signal_from(1);
    }
}

static void posted_run(struct trial *trial, long steps) {
    matching_run(trial, steps, 1);
}

static void unexpected_run(struct trial *trial, long steps) {
    matching_run(trial, steps, 0);
}

const struct kernel point_to_point_kernels[] = {
    {"pingpong", "one way: half a round trip of MPI_Send and MPI_Recv", trial_prepare_round_trip,
     pingpong_run, NULL},
    {"exchange", "MPI_Sendrecv, both ways at once", trial_prepare_exchange, exchange_run, NULL},
    {"ssend", "one way, by MPI_Ssend", trial_prepare_round_trip, ssend_run, NULL},
    {"wildcard", "one way, received from any source with any tag", trial_prepare_round_trip, wildcard_run,
     NULL},
    {"probe", "the same, after MPI_Probe and MPI_Get_count", trial_prepare_round_trip, probe_run, NULL},
    {"bytes", "one way, for exactly SIZE live bytes at odd addresses", odd_prepare, bytes_run, NULL},
    {"overlap-send", "MPI_Isend, computing for 1 ns a word, MPI_Wait and an acknowledgement", overlap_prepare,
     overlap_send_run, NULL},
    {"overlap-receive", "the same, but it is the receiver that computes", overlap_prepare,
     overlap_receive_run, NULL},
    {"stream", "one message in an acknowledged window of 64 MPI_Isend and MPI_Irecv", stream_prepare,
     stream_run, burst_finish},
    {"posted", "one message that finds its receive among SIZE posted", matching_prepare, posted_run,
     burst_finish},
    {"unexpected", "one receive that finds its message among SIZE arrived", matching_prepare, unexpected_run,
     burst_finish},
    {"posted-any", "posted, from any source", matching_any_prepare, posted_run, burst_finish},
    {"unexpected-any", "unexpected, from any source", matching_any_prepare, unexpected_run, burst_finish},
    {0},
};
