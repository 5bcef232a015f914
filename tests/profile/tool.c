/* A tool to preload, which sends each MPI_Sendrecv twice: by PMPI_Sendrecv, and by the next MPI_Sendrecv. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

#define ARGUMENTS                                                                                            \
    sendbuf, sendcount, sendtype, dest, sendtag, recvbuf, recvcount, recvtype, source, recvtag, comm, status

int MPI_Sendrecv(const void *sendbuf, int sendcount, MPI_Datatype sendtype, int dest, int sendtag,
                 void *recvbuf, int recvcount, MPI_Datatype recvtype, int source, int recvtag, MPI_Comm comm,
                 MPI_Status *status) {
    __typeof__(MPI_Sendrecv) *next = dlsym(RTLD_NEXT, "MPI_Sendrecv");
    puts("seen");
    return PMPI_Sendrecv(ARGUMENTS) ?: next(ARGUMENTS);
}
