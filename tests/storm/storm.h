/* The acts that a storm is made of, and what they share. */
#pragma once

#include "check.h"

#include <mpi.h>
#include <stdbool.h>

enum { MOST_THREADS = 4 };

/* Where an act takes place. The act has the communicator to itself, and leaves no message on it. */
struct stage {
    MPI_Comm comm;
    int rank, ranks;
    int threads;       /* that the act may run at once */
    uint64_t seed;     /* the same on all ranks, so all must draw from it alike */
    uint64_t own_seed; /* for what this rank decides alone */
};

typedef void act(struct stage *stage);

act act_collectives, act_counters, act_datatypes, act_epochs, act_letters, act_ordering, act_streams,
    act_unattended;

static inline int draw(struct stage *stage, int limit) {
    return random_below(&stage->seed, limit);
}

/* Mostly short; sometimes of any protocol, or next to a size at which protocols may change. */
int draw_bytes(uint64_t *seed);

/* Sleeps or yields, now and then, so that peers run ahead or fall asleep. */
void dawdle(uint64_t *own_seed);

/* Runs `count` threads to their end. The caller may be one of them, and a single one is always the caller. */
void in_threads(int count, void (*run)(void *shared, int thread), void *shared);

/* A new communicator with the same ranks in the same order, made in one of many ways. */
MPI_Comm copy_of(MPI_Comm comm, uint64_t *seed);

/* That, or one with a part of the ranks in another order. */
MPI_Comm relative_of(MPI_Comm comm, uint64_t *seed);

/* Completes all the requests, each active or null, by one of the calls that can. */
void complete_somehow(int count, MPI_Request *requests, MPI_Status *statuses, uint64_t *own_seed);

/* From here on, a failed check, an error, a crash or a round that does not end prints what was under way. */
void failure_watch(void);
void failure_note_round(uint64_t seed);
void failure_note_act(int crew, const char *name);
