/* Making intercommunicators, and merging them. */
#include "coll/groups.h"
#include "mpi/comm.h"
#include "mpi/group.h"
#include "mpi/process.h"
#include "mpi/rules.h"

static bool is_leader(const struct group_join *join) {
    return join->members->peers[join->leader] == peer_self();
}

static int find_other_leader(struct group_join *join, const struct roster *candidates, int remote_leader) {
    int error = mpi_check_member(remote_leader, candidates->size, "remote_leader");
    if (error)
        return error;
    if (roster_find(join->members, candidates->peers[remote_leader]) >= 0)
        return mpi_error(MPI_ERR_RANK, "remote_leader = %d is in the local group", remote_leader);
    join->other_leader = candidates->peers[remote_leader];
    return MPI_SUCCESS;
}

/* A leader whose own arguments are bad still takes part, so that its side fails rather than waits. */
static int join_sides(struct group_join *join, int leaders_error, struct mpi_errhandler *errhandler,
                      struct mpi_comm **intercomm) {
    *intercomm = mpi_comm_new(group_join(join), errhandler);
    if (*intercomm || leaders_error)
        return leaders_error;
    if (join->is_out_of_reach)
        return mpi_error(MPI_ERR_OTHER, "a process of one group " MPI_WHY_OUT_OF_REACH);
    return mpi_error(MPI_ERR_COMM, "the two groups overlap, or local_leader = %d was given a bad argument",
                     join->leader);
}

static int find_bridge(struct group_join *join, mpi_handle peer_comm, int remote_leader, int tag) {
    struct mpi_comm *bridge;
    int error = mpi_check_handle(HANDLE_COMM, peer_comm, "peer_comm", &bridge);
    if (error)
        return error;
    if (tag < 0)
        return mpi_error(MPI_ERR_TAG, "tag = %d is negative", tag);
    join->leaders_key = group_key(bridge->group, tag);
    return find_other_leader(join, bridge->group->targets, remote_leader);
}

int tutti_mpi_intercomm_create(struct mpi_comm *local_comm, int local_leader, mpi_handle peer_comm,
                               int remote_leader, int tag, struct mpi_comm **newintercomm) {
    struct group *local = local_comm->group;
    int error = mpi_check_intracomm(local_comm, "local_comm")
                    ?: mpi_check_member(local_leader, local->size, "local_leader");
    if (error)
        return error;
    struct group_join join = {.members = local->members, .leader = local_leader};
    join.key = group_next_context(local);
    if (is_leader(&join))
        error = find_bridge(&join, peer_comm, remote_leader, tag);
    error = join_sides(&join, error, local_comm->errhandler, newintercomm);
    mpi_comm_in_session(*newintercomm, local_comm->session);
    return error;
}

int tutti_mpi_intercomm_create_from_groups(struct mpi_group *local_group, int local_leader,
                                           struct mpi_group *remote_group, int remote_leader,
                                           const char *stringtag, struct mpi_info *info,
                                           struct mpi_errhandler *errhandler,
                                           struct mpi_comm **newintercomm) {
    struct group_join join = {.members = local_group->roster, .leader = local_leader};
    if (join.members->size == 0 || (remote_group && remote_group->roster->size == 0))
        return MPI_SUCCESS;
    if (roster_find(join.members, peer_self()) < 0)
        return mpi_error(MPI_ERR_GROUP, "this process is not in local_group");
    int error = mpi_check_member(local_leader, join.members->size, "local_leader");
    error = error ?: mpi_check_errhandler(errhandler, HANDLE_COMM);
    error = error ?: mpi_check_stringtag(stringtag, &join.key);
    if (error)
        return error;
    join.leaders_key = join.key;
    if (is_leader(&join))
        error = remote_group ? find_other_leader(&join, remote_group->roster, remote_leader)
                             : mpi_error(MPI_ERR_GROUP, "remote_group is MPI_GROUP_NULL at the local leader");
    error = join_sides(&join, error, errhandler, newintercomm);
    mpi_comm_with_hints(mpi_comm_in_session(*newintercomm, local_group->session), info);
    return error;
}

int tutti_mpi_intercomm_merge(struct mpi_comm *intercomm, int high, struct mpi_comm **newintracomm) {
    int error = mpi_check_intercomm(intercomm, "intercomm");
    if (!error)
        *newintracomm = mpi_comm_child(group_merge(intercomm->group, high), intercomm);
    return error;
}
