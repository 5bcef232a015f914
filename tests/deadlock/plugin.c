/* A library that waits in MPI while it is being loaded. */
#include <mpi.h>
#include <stddef.h>

__attribute__((constructor)) static void wait_for_host(void) {
    MPI_Sendrecv(NULL, 0, MPI_INT, 0, 0, NULL, 0, MPI_INT, 0, 1, MPI_COMM_SELF, MPI_STATUS_IGNORE);
}
