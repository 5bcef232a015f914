/* One collective call, checked against what the standard says it gives.
 *
 * All data follows from the plan's seed, so each rank works out its own result alone. Each rank picks its own
 * datatypes, passes nonsense for what is not significant, and frees datatypes and operation while the call
 * still needs them. */
#pragma once

#include "image.h"

// clang-format off
enum operation {
    BARRIER, BCAST, GATHER, GATHERV, SCATTER, SCATTERV, ALLGATHER, ALLGATHERV, ALLTOALL, ALLTOALLV, ALLTOALLW,
    REDUCE, ALLREDUCE, REDUCE_SCATTER_BLOCK, REDUCE_SCATTER, SCAN, EXSCAN, OPERATION_COUNT
};
// clang-format on

struct operation_facts {
    const char *name, *kind; /* the kind is what settings call it */
    bool rooted, has_blocks, varies;
};

extern const struct operation_facts operations[OPERATION_COUNT];

/* The same on all ranks. In an intercommunicator, `root` counts through both sides. */
struct plan {
    enum operation operation;
    enum form form;
    bool in_place;
    int root;
    int bytes; /* of a vector or block, roughly */
    uint64_t seed;
};

struct trial;

/* A plan with everything but these two drawn from `seed`. */
struct plan plan_draw(enum operation operation, int bytes, uint64_t *seed);

/* Whether the standard has the operation for this communicator. */
bool operation_applies(enum operation operation, MPI_Comm comm);

/* Makes the call. A blocking one is then over, a nonblocking one started, and a persistent one inactive. */
struct trial *trial_open(MPI_Comm comm, struct plan plan);

/* Starts a persistent call with fresh data. */
void trial_start(struct trial *trial);

/* For a caller that completes the call in a way of its own, before trial_finish. */
MPI_Request *trial_request(struct trial *trial);

/* Waits, and checks both buffers. */
void trial_finish(struct trial *trial);

void trial_close(struct trial *trial);

/* All of the above; a persistent call runs twice. */
void trial_run(MPI_Comm comm, struct plan plan);
