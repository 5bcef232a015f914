/* A random program of one-sided calls, which every rank also runs, for all ranks, on plain arrays.
 *
 * In each epoch a slice of a window has one origin, which puts, gets, or makes several atomic calls in a row;
 * or else all ranks add to it. */
#pragma once

#include "flavors.h"

/* Makes a window, uses it and frees it. Collective, with the same seed on all ranks. */
void run_random_epochs(MPI_Comm comm, enum flavor flavor, int epochs, uint64_t *seed);
