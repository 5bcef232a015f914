/* Seeded random programs of sends, receives, probes and cancellations, checked against a model.
 *
 * The model is the standard's ordering rule. Taken in the order they were made, each receive and probe finds
 * the oldest message of its source that fits it and that no earlier receive took. Only the choice of source
 * is free, so that is read from the status. */
#pragma once

#include <mpi.h>

enum { ORDERING_COMMS = 4 };

/* Runs the program that `number` stands for, in which each rank sends `sends` messages with `tags` different
 * tags. The communicators have the same ranks in the same order, and no other messages. Collective. */
void ordering_check(const MPI_Comm comms[ORDERING_COMMS], int number, int sends, int tags);
