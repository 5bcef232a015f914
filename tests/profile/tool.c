/* A tool to preload, which sends each MPI_Sendrecv twice: by PMPI_Sendrecv, and by the next MPI_Sendrecv. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

int MPI_Sendrecv(const void *out, int count, MPI_Datatype type, int dest, int tag, void *in, int room,
                 MPI_Datatype in_type, int source, int in_tag, MPI_Comm comm, MPI_Status *status) {
    __typeof__(MPI_Sendrecv) *next = dlsym(RTLD_NEXT, "MPI_Sendrecv");
    puts("seen");
    return PMPI_Sendrecv(out, count, type, dest, tag, in, room, in_type, source, in_tag, comm, status)
               ?: next(out, count, type, dest, tag, in, room, in_type, source, in_tag, comm, status);
}
