/* Finds a communicator by its context, for reports. Nothing is kept up for this, so it searches. */
#include "mpi/comm_identify.h"

#include "base/hash.h"
#include "mpi/comm.h"

static bool has_context(const void *comm, const void *context) {
    return ((const struct mpi_comm *)comm)->group->context == *(const uint64_t *)context;
}

const struct group *mpi_comm_identify(uint64_t context, const char **name) {
    static mpi_handle found_before[16];
    mpi_handle *guess = &found_before[hash_mix(context) % count_of(found_before)];
    const struct mpi_comm *comm = handle_find(HANDLE_COMM, *guess);
    if (!comm || !has_context(comm, &context))
        comm = handle_search(HANDLE_COMM, has_context, &context);
    if (!comm)
        return NULL;
    *guess = comm->object.handle;
    *name = comm->name;
    return comm->group;
}
