/* Floors for long messages, where the cost is that of copying. */
#include "floor/kernels.h"
#include "floor/ring.h"
#include "harness/collective.h"
#include "harness/odd.h"

enum { CUBE_SIDE = 102 }; /* of `face-points/100`, with its ghost cells */

static void trip_prepare(struct trial *trial) {
    trial_prepare_round_trip(trial);
    ring_open(trial, trial_block_bytes(trial));
}

static void send_block(struct trial *trial) {
    ring_pass(trial->out, NULL, NULL);
}

static void receive_block(struct trial *trial) {
    ring_pass(NULL, trial->in, NULL);
}

static void trip_run(struct trial *trial, long steps) {
    trial_round_trips(trial, steps, send_block, receive_block);
}

static void strided_prepare(struct trial *trial) {
    trial->words = trial->size;
    trial->stride = 2;
    trip_prepare(trial);
}

static void column_prepare(struct trial *trial) {
    trial->words = trial->size;
    trial->stride = CUBE_SIDE;
    trip_prepare(trial);
}

static void bytes_prepare(struct trial *trial) {
    odd_prepare(trial);
    ring_open(trial, trial->size);
}

static void send_bytes(struct trial *trial) {
    ring_pass(odd_produce(trial), NULL, NULL);
}

static void receive_bytes(struct trial *trial) {
    ring_pass(NULL, odd_in(trial), NULL);
    odd_consume(trial);
}

static void bytes_run(struct trial *trial, long steps) {
    trial_round_trips(trial, steps, send_bytes, receive_bytes);
}

static void deliver_prepare(struct trial *trial) {
    trial_prepare_pair(trial, 1, false);
    ring_open(trial, trial_block_bytes(trial));
}

static void deliver(struct trial *trial) {
    if (team_rank == 0) {
        send_block(trial);
        ring_await_signal();
    } else {
        receive_block(trial);
        ring_signal();
    }
}

static void deliver_run(struct trial *trial, long steps) {
    collective_run(trial, steps, deliver);
}

static void swap_prepare(struct trial *trial) {
    trial_prepare_exchange(trial);
    ring_open(trial, trial_block_bytes(trial));
}

static void swap(struct trial *trial) {
    ring_pass(trial->out, trial->in, NULL);
}

static void swap_run(struct trial *trial, long steps) {
    collective_run(trial, steps, swap);
}

/* In the kernels below, each side can reach the other's buffers. */

static struct buffers { char *out, *in; } mine, theirs;

static void trade_buffers(struct trial *trial) {
    if (!trial->mapped)
        fail("%s needs /mapped", trial->name);
    struct buffers *both = team_share(2 * sizeof *both);
    both[team_rank] = mine = (struct buffers){(char *)trial->out, (char *)trial->in};
    team_max(0);
    theirs = both[1 - team_rank];
}

static void copy_between_meetings(char *to, const char *from, size_t start, size_t end) {
    ring_signal();
    ring_await_signal();
    ring_copy(to + start, from + start, end - start);
    ring_signal();
    ring_await_signal();
}

static void direct_prepare(struct trial *trial) {
    trip_prepare(trial);
    trade_buffers(trial);
}

static size_t middle(const struct trial *trial) {
    return trial_block_bytes(trial) / 2 / 64 * 64;
}

static void direct_send(struct trial *trial) {
    copy_between_meetings(theirs.in, mine.out, 0, middle(trial));
}

static void direct_receive(struct trial *trial) {
    copy_between_meetings(mine.in, theirs.out, middle(trial), trial_block_bytes(trial));
}

static void direct_run(struct trial *trial, long steps) {
    trial_round_trips(trial, steps, direct_send, direct_receive);
}

static void direct_swap_prepare(struct trial *trial) {
    swap_prepare(trial);
    trade_buffers(trial);
}

static void direct_swap(struct trial *trial) {
    copy_between_meetings(theirs.in, mine.out, 0, trial_block_bytes(trial));
}

static void direct_swap_run(struct trial *trial, long steps) {
    collective_run(trial, steps, direct_swap);
}

const struct kernel copy_kernels[] = {
    {"ring", "one way, copied in and out of a shared ring in pieces", trip_prepare, trip_run, NULL},
    {"bytes", "the same, for exactly SIZE live bytes at odd addresses", bytes_prepare, bytes_run, NULL},
    {"strided", "for SIZE doubles that lie in every second word", strided_prepare, trip_run, NULL},
    {"column", "for SIZE doubles that lie 102 words apart", column_prepare, trip_run, NULL},
    {"deliver", "always the same way through the ring, and a receipt back", deliver_prepare, deliver_run,
     NULL},
    {"swap", "both ways at once, through two rings", swap_prepare, swap_run, NULL},
    {"direct", "one way between mapped buffers, each side copying half", direct_prepare, direct_run, NULL},
    {"direct-swap", "both ways at once, each side copying to the other", direct_swap_prepare, direct_swap_run,
     NULL},
    {0},
};
