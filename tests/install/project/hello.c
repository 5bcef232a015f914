#include <mpi.h>
#include <stdio.h>

int main(void) {
    char library[MPI_MAX_LIBRARY_VERSION_STRING];
    int length, size;
    MPI_Init(NULL, NULL);
    MPI_Get_library_version(library, &length);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Barrier(MPI_COMM_WORLD);
    printf("%.5s %d\n", library, size);
    return MPI_Finalize();
}
