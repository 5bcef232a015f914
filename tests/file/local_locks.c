/* Each test host has a /dev/shm of its own, which stands for a mount whose locks hold on one host only. */
#include "answers.h"

static int try_atomic_mode(const char *path) {
    MPI_File file;
    CHECK_EQUAL(fclose(fopen(path, "a")), 0);
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_EQUAL(MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_RDWR, MPI_INFO_NULL, &file), MPI_SUCCESS);
    int error = MPI_File_set_atomicity(file, 1);
    MPI_File_close(&file);
    return class_of(error);
}

int main(void) {
    MPI_Init(NULL, NULL);
    CHECK_EQUAL(try_atomic_mode("/run/shared-by-the-hosts"), MPI_SUCCESS);
    CHECK_EQUAL(try_atomic_mode("/dev/shm/one-for-each-host"), MPI_ERR_UNSUPPORTED_OPERATION);
    return MPI_Finalize();
}
