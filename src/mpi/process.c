/* Connecting a communicator to another side, and a spawned job to its parents. */
#include "mpi/process.h"

#include "base/alloc.h"
#include "boot/boot.h"
#include "boot/spawn.h"
#include "coll/agree.h"
#include "coll/ports.h"
#include "mpi/group.h"
#include "mpi/rules.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct mpi_comm *mpi_comm_parent;

int mpi_check_root_info(mpi_handle handle, const char *name, struct mpi_info **info) {
    *info = NULL;
    return handle == HANDLE_OF(MPI_INFO_NULL) ? MPI_SUCCESS
                                              : mpi_check_handle(HANDLE_INFO, handle, name, info);
}

int mpi_connection_begin(struct mpi_comm *comm, int root, struct group_join *join) {
    int error = mpi_check_intracomm(comm, "comm");
    if (error)
        return error;
    if (root < 0 || root >= comm->group->size)
        return mpi_error(MPI_ERR_ROOT, "root = %d is not a rank of a communicator of size %d", root,
                         comm->group->size);
    *join = (struct group_join){comm->group->members, root, .key = group_next_context(comm->group)};
    return MPI_SUCCESS;
}

static int share_error(struct group *group, int root, int code) {
    struct {
        int code;
        char detail[JOB_REASON_BYTES];
    } error = {code, ""};
    if (group->rank == root)
        snprintf(error.detail, sizeof error.detail, "%s", mpi_error_noted());
    agree_with_root(group, root, &error, sizeof error);
    return group->rank == root || !error.code ? code : mpi_error(error.code, "at the root, %s", error.detail);
}

int mpi_connection_end(struct mpi_comm *comm, struct group_join *join, int error, int unreached,
                       struct mpi_comm **intercomm) {
    *intercomm = mpi_comm_child(group_join(join), comm);
    if (*intercomm)
        return MPI_SUCCESS;
    if (join->is_out_of_reach)
        return mpi_error(unreached, "a process of one side " MPI_WHY_OUT_OF_REACH);
    return share_error(comm->group, join->leader, error) ?: mpi_error(MPI_ERR_COMM, "the two sides overlap");
}

/* Until the first tie, the launcher makes any failure of this job an error of its parents' call. */
void mpi_meet_parents(void) {
    if (!*boot.welcome.parent)
        return;
    struct group *world = mpi_comm_world.group;
    struct group_join join = {world->members, .key = group_key(world, -1)};
    group_synchronize(world);
    if (world->rank == 0 && port_connect(boot.welcome.parent, 0, &join) != PORT_MET)
        boot_fail("the process that spawned this one " MPI_WHY_OUT_OF_REACH);
    int early_ties = world->rank == 0; /* the parents' call is past failing, and waits for us */
    spawn_count_ties(early_ties);
    mpi_comm_parent = mpi_comm_new(group_join(&join), mpi_errhandler_initial(HANDLE_COMM));
    spawn_count_ties(-early_ties);
    if (!mpi_comm_parent) { /* the parents have the error */
        boot_leave();
        _exit(EXIT_SUCCESS);
    }
    mpi_comm_parent->name = must_strdup("MPI_COMM_PARENT");
}

int tutti_mpi_comm_get_parent(struct mpi_comm **parent) {
    *parent = mpi_comm_parent;
    return MPI_SUCCESS;
}
