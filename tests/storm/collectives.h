/* Random collectives, for the acts that have them. */
#pragma once

#include "coll/trial.h"
#include "storm.h"

struct plan draw_collective(MPI_Comm comm, uint64_t *seed);

/* Starts a nonblocking or persistent one. */
struct trial *start_collective(MPI_Comm comm, uint64_t *seed);
