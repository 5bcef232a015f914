/* Every use of a random nested datatype, checked against its type map. */
#pragma once

#include <mpi.h>
#include <stdint.h>

/* Collective, with the same seed on all ranks. The type's depth and the messages' length go by `round`. */
void use_random_type(MPI_Comm comm, int round, uint64_t *seed);
