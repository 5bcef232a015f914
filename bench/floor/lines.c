/* Floors for small messages and barriers, where the cost is that of moving cache lines. */
#include "floor/kernels.h"
#include "harness/flag.h"

#include <sched.h>

enum { RING_LINES = 256 };

/* A word and its ready mark. */
struct cell {
    atomic_long mark;
    double word;
};

struct line {
    _Alignas(64) struct cell cells[4];
};

static struct {
    _Alignas(128) struct line rings[2][RING_LINES];
    struct flag flags[MOST_RANKS];
} * shared;

/* How many times this rank has sent and received. */
static long sent, received;

static void open_lines(void) {
    shared = team_share(sizeof *shared);
    sent = received = 0;
}

static void cell_put(struct cell *cell, long mark, double word) {
    cell->word = word;
    atomic_store_explicit(&cell->mark, mark, memory_order_release); /* pairs with cell_take */
}

static double cell_take(struct cell *cell, long mark) {
    while (atomic_load_explicit(&cell->mark, memory_order_acquire) != mark) /* pairs with cell_put */
        continue;
    return cell->word;
}

static void ring_put(double word) {
    sent++;
    cell_put(shared->rings[team_rank][sent % RING_LINES].cells, sent, word);
}

static double ring_take(void) {
    received++;
    return cell_take(shared->rings[1 - team_rank][received % RING_LINES].cells, received);
}

static void latency_prepare(struct trial *trial) {
    trial->words = 1;
    trial_prepare_round_trip(trial);
    open_lines();
}

static void send_in_ring(struct trial *trial) {
    ring_put(*trial->out);
}

static void receive_in_ring(struct trial *trial) {
    *trial->in = ring_take();
}

static void line_ring_run(struct trial *trial, long steps) {
    trial_round_trips(trial, steps, send_in_ring, receive_in_ring);
}

static void send_and_await_receipt(struct trial *trial) {
    send_in_ring(trial);
    ring_take();
}

static void receive_and_give_receipt(struct trial *trial) {
    receive_in_ring(trial);
    ring_put(0);
}

static void line_receipt_run(struct trial *trial, long steps) {
    trial_round_trips(trial, steps, send_and_await_receipt, receive_and_give_receipt);
}

static void send_in_turn(struct trial *trial) {
    cell_put(shared->rings[0][0].cells, ++sent + received, *trial->out);
}

static void receive_in_turn(struct trial *trial) {
    *trial->in = cell_take(shared->rings[0][0].cells, sent + ++received);
}

static void line_turns_run(struct trial *trial, long steps) {
    trial_round_trips(trial, steps, send_in_turn, receive_in_turn);
}

static void stream_prepare(struct trial *trial) {
    trial->words = 1;
    trial->operations = STREAM_WINDOW;
    trial_prepare_pair(trial, STREAM_WINDOW, false);
    open_lines();
}

static void stream_run(struct trial *trial, long steps) {
    for (long step = 0; step < steps; step++) {
        trial_next_step(trial);
        if (team_rank == 0) {
            trial_produce(trial);
            for (int block = 0; block < STREAM_WINDOW; block++)
                ring_put(trial->out[block]);
            ring_take();
        } else {
            for (int block = 0; block < STREAM_WINDOW; block++)
                trial->in[block] = ring_take();
            trial_consume(trial);
            ring_put(0);
        }
    }
}

static void swap_prepare(struct trial *trial) {
    trial->words = 1;
    trial_prepare_exchange(trial);
    open_lines();
}

static void swap_run(struct trial *trial, long steps) {
    for (long step = 0; step < steps; step++) {
        trial_next_step(trial);
        trial_produce(trial);
        send_in_ring(trial);
        receive_in_ring(trial);
        trial_consume(trial);
    }
}

/* A rank can be one step ahead of the other, so each has two cells, which it uses in turn. */
static void huddle_run(struct trial *trial, long steps) {
    for (long step = 0; step < steps; step++) {
        trial_next_step(trial);
        trial_produce(trial);
        struct cell *cells = &shared->rings[0][0].cells[++sent % 2 * 2];
        cell_put(&cells[team_rank], sent, *trial->out);
        *trial->in = cell_take(&cells[1 - team_rank], sent);
        trial_consume(trial);
    }
}

static void barrier_prepare(struct trial *trial) {
    trial_prepare_empty(trial);
    open_lines();
}

static void barrier_run(long steps, bool yields) {
    for (long step = 0; step < steps; step++) {
        flag_raise(&shared->flags[team_rank], ++sent);
        for (int rank = 0; rank < team_size; rank++) /* the load pairs with flag_raise */
            while (atomic_load_explicit(&shared->flags[rank].value, memory_order_acquire) < sent)
                if (yields)
                    sched_yield();
    }
}

static void spin_barrier_run(struct trial *trial, long steps) {
    (void)trial;
    barrier_run(steps, false);
}

static void yield_barrier_run(struct trial *trial, long steps) {
    (void)trial;
    barrier_run(steps, true);
}

const struct kernel line_kernels[] = {
    {"line-ring", "one word one way, through a ring of cache lines", latency_prepare, line_ring_run, NULL},
    {"line-turns", "one word one way, on one line that both sides write", latency_prepare, line_turns_run,
     NULL},
    {"line-receipt", "one word one way through the ring, and a receipt back", latency_prepare,
     line_receipt_run, NULL},
    {"line-stream", "one word in an acknowledged window of 64", stream_prepare, stream_run, NULL},
    {"line-swap", "one word each way at once", swap_prepare, swap_run, NULL},
    {"line-huddle", "the same, on one line that both sides write", swap_prepare, huddle_run, NULL},
    {"spin-barrier", "each rank raises a flag and spins on the others", barrier_prepare, spin_barrier_run,
     NULL},
    {"yield-barrier", "the same, yielding the CPU", barrier_prepare, yield_barrier_run, NULL},
    {0},
};
