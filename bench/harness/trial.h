/* One case while it runs: its buffers, and the data that shows each step to have worked.
 *
 * Word i of a rank's `out` buffer holds stamp + RANK_WEIGHT * rank + i, and each step has a new stamp. A live
 * case writes and checks every word at each step. Any other writes and checks just the first word of each
 * block, and has the rest checked when the timing is over. */
#pragma once

#include "harness/team.h"

enum { RANK_WEIGHT = 1000003, LINE_PAIR = 128 };
enum { STREAM_WINDOW = 64 }; /* messages in a step of every stream, a floor's too */

static inline size_t whole_line_pairs(size_t bytes) {
    return (bytes + LINE_PAIR - 1) / LINE_PAIR * LINE_PAIR;
}

struct trial {
    /* From the case's name: [i]KERNEL[/SIZE][/OPTION]... */
    const char *name;
    const struct kernel *kernel;
    int size;
    bool live, mapped, is_static, alternating, nonblocking, persistent, multiple, shared;
    bool string_move, non_temporal, wide; /* for the bare rings */

    /* What the kernel's `prepare` may set before it calls trial_allocate. */
    int words;      /* in a block: by default, `size` bytes of them */
    int stride;     /* from one word to the next */
    int *places;    /* or where each word of the only block lies, in ascending order from 0; it gets freed */
    bool is_solo;   /* if no cache line passes between the ranks, so that their distance has no bearing */
    int operations; /* in a step */
    bool starts_threads;                  /* in each batch, which must then be long */
    void (*collect)(struct trial *trial); /* brings the results into `in` when the timing is over */

    double *out, *in;
    double *other_in; /* if `alternating`, what `in` was at the last step */
    int out_blocks, in_blocks;
    double *origins; /* for each block of `in`, its first word less the stamps in it */
    int terms;       /* how many ranks' words are added up in a word of `in` */
    double stamp, body_stamp;
};

struct kernel {
    const char *name, *meaning;
    void (*prepare)(struct trial *trial);
    void (*run)(struct trial *trial, long steps);
    void (*finish)(void); /* optional */
};

/* Finds the kernel among `lists`. Each list ends with an empty kernel, and `lists` with NULL. */
struct trial trial_parse(const char *name, const struct kernel *const lists[]);

void trial_allocate(struct trial *trial, int out_blocks, int in_blocks);
void trial_release(struct trial *trial);

void trial_write_all(struct trial *trial);
void trial_check_all(const struct trial *trial);
_Noreturn void trial_reject(const struct trial *trial, int block);

/* Says that `block` of `in` is to get `source_block` of the `out` buffer of `source`. */
static inline void trial_expect(struct trial *trial, int block, int source, int source_block) {
    trial->origins[block] = (double)RANK_WEIGHT * source + (double)source_block * trial->words;
}

/* Of the words alone, whatever lies between them. */
static inline size_t trial_block_bytes(const struct trial *trial) {
    return sizeof(double) * trial->words;
}

static inline double *trial_block(const struct trial *trial, double *buffer, int block) {
    return buffer + (ptrdiff_t)block * trial->words * trial->stride;
}

static inline void trial_next_step(struct trial *trial) {
    trial->stamp++;
}

/* Call before sending. */
static inline void trial_produce(struct trial *trial) {
    if (trial->live) {
        trial_write_all(trial);
        return;
    }
    double first = trial->stamp + (double)RANK_WEIGHT * team_rank;
    for (int block = 0; block < trial->out_blocks; block++)
        *trial_block(trial, trial->out, block) = first + block * trial->words;
}

/* Call after receiving. */
static inline void trial_consume(struct trial *trial) {
    if (trial->live) {
        trial->body_stamp = trial->stamp;
        trial_check_all(trial);
        return;
    }
    for (int block = 0; block < trial->in_blocks; block++)
        if (*trial_block(trial, trial->in, block) != trial->origins[block] + trial->terms * trial->stamp)
            trial_reject(trial, block);
}

/* The `run` of the ping-pong kernels, which differ only in how they send and receive. */
static inline __attribute__((always_inline)) void trial_round_trips(struct trial *trial, long steps,
                                                                    void (*send)(struct trial *),
                                                                    void (*receive)(struct trial *)) {
    for (long step = 0; step < steps; step++) {
        trial_next_step(trial);
        for (int sender = 0; sender < 2; sender++) {
            if (sender == team_rank) {
                trial_produce(trial);
                send(trial);
            } else {
                receive(trial);
                trial_consume(trial);
            }
        }
    }
}

/* Zeroed memory from `calloc`. */
void *trial_array(size_t count, size_t size);

/* For kernels that carry no data. */
void trial_prepare_empty(struct trial *trial);

/* For kernels on two ranks: `blocks` go each way, or only from rank 0 to rank 1. */
void trial_prepare_pair(struct trial *trial, int blocks, bool both_ways);
void trial_prepare_round_trip(struct trial *trial);
void trial_prepare_exchange(struct trial *trial);
