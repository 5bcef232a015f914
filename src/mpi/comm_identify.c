/* Finds a communicator by its context, for reports. Nothing is kept up for this, so it searches. */
#include "mpi/comm_identify.h"

#include "base/hash.h"
#include "coll/groups.h"
#include "mpi/comm.h"

static bool has_context(const void *object, const void *wanted) {
    const struct mpi_comm *comm = object;
    uint64_t context = *(const uint64_t *)wanted;
    return comm->group->context == context || group_last_context(comm->group) == context ||
           (comm->nonblocking && comm->nonblocking->context == context);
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
