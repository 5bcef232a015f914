/* A library that is loaded after the network, and is the last to use it: its destructor ends MPI. */
#include "check.h"

#include <mpi.h>

/* Some of these ranks meet here for the first time. */
__attribute__((destructor)) static void finish(void) {
    int rank, size, got;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int step = 0; step < size; step++) {
        MPI_Sendrecv(&rank, 1, MPI_INT, (rank + step) % size, 0, &got, 1, MPI_INT,
                     (rank + size - step) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        CHECK_EQUAL(got, (rank + size - step) % size);
    }
    MPI_Finalize();
}
