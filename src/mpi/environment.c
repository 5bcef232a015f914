/* What a program may ask about the library, the host and its clock. */
#include "base/clock.h"
#include "mpi/rules.h"

#include <sys/utsname.h>

int tutti_mpi_get_version(int *version, int *subversion, const struct mpi_abi *abi) {
    *version = abi->version;
    *subversion = abi->subversion;
    return MPI_SUCCESS;
}

int tutti_mpi_get_library_version(struct mpi_string version, int *resultlen, const struct mpi_abi *abi) {
    *resultlen = mpi_string_print(version, "%sTutti " TUTTI_VERSION, abi->version_prefix);
    return MPI_SUCCESS;
}

int tutti_mpi_get_processor_name(struct mpi_string name, int *resultlen) {
    struct utsname host;
    if (uname(&host) != 0)
        return mpi_error(MPI_ERR_OTHER, "cannot read the host's name: %m");
    *resultlen = mpi_string_print(name, "%s", host.nodename);
    return MPI_SUCCESS;
}

double tutti_mpi_wtime(void) {
    return (double)clock_nanoseconds() * 1e-9;
}

double tutti_mpi_wtick(void) {
    struct timespec tick;
    clock_getres(CLOCK_MONOTONIC, &tick);
    return (double)tick.tv_sec + (double)tick.tv_nsec * 1e-9;
}
