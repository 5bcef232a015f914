/* The team is MPI_COMM_WORLD. */
#include "mpi/kernels.h"
#include "mpi/library.h"

#include <stdlib.h>

double team_max(double value) {
    double most;
    MPI_Allreduce(&value, &most, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return most;
}

void *team_allocate(size_t bytes, bool mapped) {
    if (!mapped)
        return malloc(bytes);
    void *buffer;
    MPI_Alloc_mem((MPI_Aint)bytes, MPI_INFO_NULL, &buffer);
    return buffer;
}

void team_free(void *buffer, bool mapped) {
    if (mapped)
        MPI_Free_mem(buffer);
    else
        free(buffer);
}

void team_join(void) {
    MPI_Comm_rank(MPI_COMM_WORLD, &team_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &team_size);
    if (team_rank == 0)
        library_print();
}
