/* A communicator's life, and the questions that it answers by itself. */
#include "mpi/comm.h"

#include "base/alloc.h"
#include "coll/groups.h"
#include "coll/ties.h"
#include "message/engine.h"
#include "mpi/buffered.h"
#include "mpi/group.h"
#include "mpi/head.h"
#include "mpi/process.h"
#include "mpi/rules.h"
#include "mpi/topology.h"

#include <stdlib.h>

struct mpi_comm mpi_comm_world, mpi_comm_self;

static void destroy(struct chore *destruction) {
    struct mpi_comm *comm = container_of(destruction, struct mpi_comm, destruction);
    if (comm->lane != main_lane) {
        lane_lock(comm->lane);
        arrivals_discard(&comm->lane->arrivals, comm->group->context);
        lane_unlock(comm->lane);
    }
    tie_release(comm->tie);
    group_release(comm->group);
    if (comm->nonblocking)
        group_release(comm->nonblocking);
    mpi_errhandler_release(comm->errhandler);
    mpi_topology_release(comm->topology);
    free(comm->name);
    free(comm);
}

static struct mpi_comm comm_of(struct group *group, struct mpi_errhandler *errhandler) {
    return (struct mpi_comm){.references = 1,
                             .group = group,
                             .lane = lane_for(group),
                             .errhandler = mpi_errhandler_hold(errhandler),
                             .destruction.run = destroy};
}

static void predefine(struct mpi_comm *comm, MPI_Comm handle, const char *name, struct group *group) {
    *comm = comm_of(group, mpi_errhandler_initial(HANDLE_COMM));
    comm->name = must_strdup(name);
    handle_define(HANDLE_COMM, HANDLE_OF(handle), &comm->object);
}

void mpi_comms_define(void) {
    predefine(&mpi_comm_world, MPI_COMM_WORLD, "MPI_COMM_WORLD", engine_world());
    predefine(&mpi_comm_self, MPI_COMM_SELF, "MPI_COMM_SELF", engine_self());
}

struct mpi_comm *mpi_comm_new(struct group *group, struct mpi_errhandler *errhandler) {
    if (!group)
        return NULL;
    struct mpi_comm *comm = must_align(_Alignof(struct mpi_comm), sizeof *comm);
    *comm = comm_of(group, errhandler);
    comm->tie = tie_new(group);
    handle_add(HANDLE_COMM, &comm->object);
    return comm;
}

struct mpi_comm *mpi_comm_in_session(struct mpi_comm *comm, mpi_handle session) {
    if (comm)
        comm->session = session;
    return comm;
}

struct mpi_comm *mpi_comm_child(struct group *group, const struct mpi_comm *parent) {
    return mpi_comm_in_session(mpi_comm_new(group, parent->errhandler), parent->session);
}

/* Unlike a child's, its context does not depend on when it is made. */
struct group *mpi_comm_nonblocking_group(struct mpi_comm *comm) {
    const struct group *group = comm->group;
    if (!comm->nonblocking)
        comm->nonblocking = group_new(group_key(group, MPI_KEY_OF_NONBLOCKING), group->members,
                                      mpi_comm_is_inter(comm) ? group->targets : NULL);
    return comm->nonblocking;
}

void mpi_comm_retire(struct mpi_comm *comm) {
    mpi_buffer_drop(&comm->buffer);
    handle_remove(&comm->object);
    mpi_comm_release(comm, main_lane);
}

static int free_comm(struct mpi_comm **handle, bool synchronize) {
    struct mpi_comm *comm = *handle;
    if (handle_is_predefined(comm->object.handle))
        return mpi_error(MPI_ERR_COMM, "comm is %s, which cannot be freed",
                         comm == &mpi_comm_world ? "MPI_COMM_WORLD" : "MPI_COMM_SELF");
    int error = mpi_attributes_clear(comm->object.handle, &comm->attributes);
    if (error)
        return error;
    if (synchronize && comm->tie)
        tie_await(comm->tie);
    else if (synchronize)
        group_synchronize(comm->group);
    else if (comm->tie && comm->references == 1) /* the other jobs need not wait for our next call */
        tie_undo(comm->tie);
    if (comm == mpi_comm_parent)
        mpi_comm_parent = NULL;
    mpi_comm_retire(comm);
    *handle = NULL;
    return MPI_SUCCESS;
}

int tutti_mpi_comm_free(struct mpi_comm **comm) {
    return free_comm(comm, false);
}

int tutti_mpi_comm_disconnect(struct mpi_comm **comm) {
    return free_comm(comm, true);
}

int mpi_check_intracomm(const struct mpi_comm *comm, const char *name) {
    return mpi_comm_is_inter(comm) ? mpi_error(MPI_ERR_COMM, "%s is an intercommunicator", name)
                                   : MPI_SUCCESS;
}

int mpi_check_intercomm(const struct mpi_comm *comm, const char *name) {
    return mpi_comm_is_inter(comm) ? MPI_SUCCESS
                                   : mpi_error(MPI_ERR_COMM, "%s is not an intercommunicator", name);
}

int tutti_mpi_comm_rank(struct mpi_comm *comm, int *rank) {
    *rank = comm->group->rank;
    return MPI_SUCCESS;
}

int tutti_mpi_comm_size(struct mpi_comm *comm, int *size) {
    *size = comm->group->size;
    return MPI_SUCCESS;
}

int tutti_mpi_comm_remote_size(struct mpi_comm *comm, int *size) {
    int error = mpi_check_intercomm(comm, "comm");
    if (!error)
        *size = comm->group->targets->size;
    return error;
}

int tutti_mpi_comm_test_inter(struct mpi_comm *comm, int *flag) {
    *flag = mpi_comm_is_inter(comm);
    return MPI_SUCCESS;
}

int tutti_mpi_comm_group(struct mpi_comm *comm, struct mpi_group **group) {
    *group = mpi_group_in_session(roster_hold(comm->group->members), comm->session);
    return MPI_SUCCESS;
}

int tutti_mpi_comm_remote_group(struct mpi_comm *comm, struct mpi_group **group) {
    int error = mpi_check_intercomm(comm, "comm");
    if (!error)
        *group = mpi_group_in_session(roster_hold(comm->group->targets), comm->session);
    return error;
}

/* Only an intracommunicator's targets include this process, so it never equals an intercommunicator. */
int tutti_mpi_comm_compare(struct mpi_comm *comm1, struct mpi_comm *comm2, int *result) {
    int members = mpi_compare_rosters(comm1->group->members, comm2->group->members);
    int targets = mpi_compare_rosters(comm1->group->targets, comm2->group->targets);
    if (comm1 == comm2)
        *result = MPI_IDENT;
    else if (members == MPI_UNEQUAL || targets == MPI_UNEQUAL)
        *result = MPI_UNEQUAL;
    else
        *result = members == MPI_IDENT && targets == MPI_IDENT ? MPI_CONGRUENT : MPI_SIMILAR;
    return MPI_SUCCESS;
}

int tutti_mpi_comm_set_name(struct mpi_comm *comm, const char *comm_name) {
    mpi_name_set(&comm->name, comm_name);
    return MPI_SUCCESS;
}

int tutti_mpi_comm_get_name(struct mpi_comm *comm, struct mpi_string comm_name, int *resultlen) {
    const char *name = comm ? comm->name : "MPI_COMM_NULL";
    *resultlen = mpi_string_print(comm_name, "%s", name ? name : "");
    return MPI_SUCCESS;
}
