/* Hydra may not end a job for a rank that fails before MPI_Init, as one does whose host lacks a library. The
 * other hosts would then wait for ever. */
#pragma once

/* Returns in a child, which is to become the rank. This process stays, and aborts the job if that fails. */
void sponsor_rank(const char *name);
