/* MPI's part of --check. Without it, these do nothing. */
#pragma once

/* Before any message is sent. */
void mpi_check_begin(void);

/* Reports the requests and messages that the program has left, when it has no more use for MPI. */
void mpi_check_leftovers(void);

/* The error that ends a program in which mistakes were found, or MPI_SUCCESS. */
int mpi_check_verdict(void);
