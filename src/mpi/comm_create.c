/* Making communicators: duplicates, subsets and splits. */
#include "base/hash.h"
#include "coll/groups.h"
#include "coll/roster_sets.h"
#include "mpi/comm.h"
#include "mpi/group.h"
#include "mpi/request.h"
#include "mpi/rules.h"
#include "mpi/topology.h"

int tutti_mpi_comm_dup_with_info(struct mpi_comm *comm, struct mpi_info *info, struct mpi_comm **newcomm) {
    struct mpi_comm *copy = mpi_comm_child(group_duplicate(comm->group), comm);
    copy->topology = mpi_topology_hold(comm->topology);
    int error = mpi_attributes_copy(comm->object.handle, comm->attributes, &copy->attributes);
    if (error) {
        mpi_attributes_clear(copy->object.handle, &copy->attributes);
        mpi_attributes_discard(&copy->attributes);
        mpi_comm_retire(copy);
        return error;
    }
    *newcomm = mpi_comm_with_hints(copy, info);
    return MPI_SUCCESS;
}

int tutti_mpi_comm_dup(struct mpi_comm *comm, struct mpi_comm **newcomm) {
    return tutti_mpi_comm_dup_with_info(comm, NULL, newcomm);
}

/* A duplicate takes no agreement, so there is nothing to wait for. */
int tutti_mpi_comm_idup_with_info(struct mpi_comm *comm, struct mpi_info *info, struct mpi_comm **newcomm,
                                  struct mpi_request **request) {
    int error = tutti_mpi_comm_dup_with_info(comm, info, newcomm);
    if (!error)
        *request = mpi_request_done(comm);
    return error;
}

int tutti_mpi_comm_idup(struct mpi_comm *comm, struct mpi_comm **newcomm, struct mpi_request **request) {
    return tutti_mpi_comm_idup_with_info(comm, NULL, newcomm, request);
}

static int check_subset(const struct mpi_comm *comm, const struct mpi_group *group) {
    int strangers = group->roster->size - roster_count_common(group->roster, comm->group->members);
    if (strangers == 0)
        return MPI_SUCCESS;
    return mpi_error(MPI_ERR_GROUP, "%d of the %d processes in group are not in comm%s", strangers,
                     group->roster->size, mpi_comm_is_inter(comm) ? "'s local group" : "");
}

/* Each side of an intercommunicator names only its own part, and must learn the other's. */
static struct group *subset_of_both_sides(struct group *parent, const struct roster *members) {
    int rank = roster_find(members, peer_self());
    return group_split(parent, rank < 0 ? GROUP_NO_COLOR : 0, rank);
}

int tutti_mpi_comm_create(struct mpi_comm *comm, struct mpi_group *group, struct mpi_comm **newcomm) {
    int error = check_subset(comm, group);
    if (error)
        return error;
    struct group *child = mpi_comm_is_inter(comm) ? subset_of_both_sides(comm->group, group->roster)
                                                  : group_subset(comm->group, group->roster);
    *newcomm = mpi_comm_child(child, comm);
    return MPI_SUCCESS;
}

int tutti_mpi_comm_create_group(struct mpi_comm *comm, struct mpi_group *group, int tag,
                                struct mpi_comm **newcomm) {
    int error = mpi_check_intracomm(comm, "comm") ?: check_subset(comm, group);
    if (!error)
        *newcomm = mpi_comm_child(group_meet(group->roster, group_key(comm->group, tag)), comm);
    return error;
}

int mpi_check_stringtag(const char *stringtag, uint64_t *key) {
    size_t length = strlen(stringtag);
    *key = hash_bytes(0, stringtag, length);
    if (length < MPI_MAX_STRINGTAG_LEN)
        return MPI_SUCCESS;
    return mpi_error(MPI_ERR_ARG, "stringtag has %zu characters, and may have %d", length,
                     MPI_MAX_STRINGTAG_LEN - 1);
}

int tutti_mpi_comm_create_from_group(struct mpi_group *group, const char *stringtag, struct mpi_info *info,
                                     struct mpi_errhandler *errhandler, struct mpi_comm **newcomm) {
    uint64_t key;
    int error = mpi_check_errhandler(errhandler, HANDLE_COMM) ?: mpi_check_stringtag(stringtag, &key);
    if (error)
        return error;
    *newcomm = mpi_comm_new(group_meet(group->roster, key), errhandler);
    mpi_comm_with_hints(mpi_comm_in_session(*newcomm, group->session), info);
    return MPI_SUCCESS;
}

int tutti_mpi_comm_split(struct mpi_comm *comm, int color, int key, struct mpi_comm **newcomm) {
    /* A rank with a bad color still takes part, so that the others do not wait for it. */
    struct group *child = group_split(comm->group, color < 0 ? GROUP_NO_COLOR : color, key);
    *newcomm = mpi_comm_child(child, comm);
    if (color < 0 && color != MPI_UNDEFINED)
        return mpi_error(MPI_ERR_ARG, "color = %d is negative, and not MPI_UNDEFINED", color);
    return MPI_SUCCESS;
}
