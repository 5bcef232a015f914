/* A PMPI tool, to be preloaded. It counts the job's barriers, with handles of its own MPI's header. */
#include <mpi.h>
#include <stdio.h>

static int barriers;

int MPI_Barrier(MPI_Comm comm) {
    barriers++;
    return PMPI_Barrier(comm);
}

int MPI_Finalize(void) {
    int rank, total;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Reduce(&barriers, &total, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
    char library[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    PMPI_Get_library_version(library, &length);
    if (rank == 0)
        fprintf(stderr, "%d barriers on %s\n", total, library);
    return PMPI_Finalize();
}
