/* The rules of the collectives that only move data. */
#include "mpi/collective.h"

#include "mpi/rules.h"

int tutti_mpi_barrier(struct mpi_comm *comm, struct mpi_form *form) {
    struct coll_call call;
    mpi_collective_begin(&call, COLL_BARRIER, comm);
    return mpi_collective_submit(&call, comm, form);
}

int tutti_mpi_bcast(void *buffer, int64_t count, mpi_handle datatype, int root, struct mpi_comm *comm,
                    struct mpi_form *form) {
    static const struct mpi_span_names names = {"buffer", "count", "datatype"};
    struct coll_call call;
    mpi_collective_begin(&call, COLL_BCAST, comm);
    int error = mpi_collective_root(&call, root);
    if (likely(!error && call.root != COLL_ROOT_BESIDE))
        error = mpi_collective_span(&call, &names, buffer, count, datatype, &call.receive.span);
    return error ?: mpi_collective_submit(&call, comm, form);
}

/* The buffer with a block for each rank, and the one with this rank's own block, which in place is part of
 * the first. */
ALWAYS_INLINE int describe_all_and_own(struct mpi_collective *collective, const struct mpi_blocks *all,
                                       const struct mpi_blocks *own, enum mpi_direction own_direction) {
    struct coll_call *call = &collective->call;
    int error = mpi_collective_describe(collective, !own_direction, all, call->group->targets->size);
    if (error || call->root == COLL_ROOT_HERE)
        return error;
    call->in_place = mpi_asks_in_place(call, own->buffer);
    if (!call->in_place)
        return mpi_collective_describe(collective, own_direction, own, 1);
    if (own_direction == DIRECTION_SEND)
        call->send.span = coll_block(&call->receive, call->group->rank);
    else
        call->receive.span = coll_block(&call->send, call->group->rank);
    return MPI_SUCCESS;
}

/* A gather or a scatter. */
ALWAYS_INLINE int rooted(enum coll_kind kind, const struct mpi_blocks *all, const struct mpi_blocks *own,
                         int root, struct mpi_comm *comm, const struct mpi_form *form) {
    enum mpi_direction own_direction =
        kind == COLL_GATHER || kind == COLL_GATHERV ? DIRECTION_SEND : DIRECTION_RECEIVE;
    struct mpi_collective collective;
    struct coll_call *call = &collective.call;
    mpi_collective_begin(call, kind, comm);
    int error = mpi_collective_root(call, root);
    if (!error && call->root != COLL_ROOT_BESIDE)
        error = coll_is_root(call) ? describe_all_and_own(&collective, all, own, own_direction)
                                   : mpi_collective_describe(&collective, own_direction, own, 1);
    return mpi_collective_end(&collective, error, comm, form);
}

int tutti_mpi_gather(const void *sendbuf, int64_t sendcount, mpi_handle sendtype, void *recvbuf,
                     int64_t recvcount, mpi_handle recvtype, int root, struct mpi_comm *comm,
                     struct mpi_form *form) {
    return rooted(COLL_GATHER, EQUAL_BLOCKS(recvbuf, recvcount, recvtype),
                  EQUAL_BLOCKS(sendbuf, sendcount, sendtype), root, comm, form);
}

int tutti_mpi_gatherv(const void *sendbuf, int64_t sendcount, mpi_handle sendtype, void *recvbuf,
                      struct mpi_counts recvcounts, struct mpi_counts displs, mpi_handle recvtype, int root,
                      struct mpi_comm *comm, struct mpi_form *form) {
    return rooted(COLL_GATHERV, VARIED_BLOCKS(recvbuf, recvcounts, displs, recvtype),
                  EQUAL_BLOCKS(sendbuf, sendcount, sendtype), root, comm, form);
}

int tutti_mpi_scatter(const void *sendbuf, int64_t sendcount, mpi_handle sendtype, void *recvbuf,
                      int64_t recvcount, mpi_handle recvtype, int root, struct mpi_comm *comm,
                      struct mpi_form *form) {
    return rooted(COLL_SCATTER, EQUAL_BLOCKS(sendbuf, sendcount, sendtype),
                  EQUAL_BLOCKS(recvbuf, recvcount, recvtype), root, comm, form);
}

int tutti_mpi_scatterv(const void *sendbuf, struct mpi_counts sendcounts, struct mpi_counts displs,
                       mpi_handle sendtype, void *recvbuf, int64_t recvcount, mpi_handle recvtype, int root,
                       struct mpi_comm *comm, struct mpi_form *form) {
    return rooted(COLL_SCATTERV, VARIED_BLOCKS(sendbuf, sendcounts, displs, sendtype),
                  EQUAL_BLOCKS(recvbuf, recvcount, recvtype), root, comm, form);
}

ALWAYS_INLINE int allgather(enum coll_kind kind, const struct mpi_blocks *send,
                            const struct mpi_blocks *receive, struct mpi_comm *comm,
                            const struct mpi_form *form) {
    struct mpi_collective collective;
    mpi_collective_begin(&collective.call, kind, comm);
    int error = describe_all_and_own(&collective, receive, send, DIRECTION_SEND);
    return mpi_collective_end(&collective, error, comm, form);
}

int tutti_mpi_allgather(const void *sendbuf, int64_t sendcount, mpi_handle sendtype, void *recvbuf,
                        int64_t recvcount, mpi_handle recvtype, struct mpi_comm *comm,
                        struct mpi_form *form) {
    return allgather(COLL_ALLGATHER, EQUAL_BLOCKS(sendbuf, sendcount, sendtype),
                     EQUAL_BLOCKS(recvbuf, recvcount, recvtype), comm, form);
}

int tutti_mpi_allgatherv(const void *sendbuf, int64_t sendcount, mpi_handle sendtype, void *recvbuf,
                         struct mpi_counts recvcounts, struct mpi_counts displs, mpi_handle recvtype,
                         struct mpi_comm *comm, struct mpi_form *form) {
    return allgather(COLL_ALLGATHERV, EQUAL_BLOCKS(sendbuf, sendcount, sendtype),
                     VARIED_BLOCKS(recvbuf, recvcounts, displs, recvtype), comm, form);
}

ALWAYS_INLINE int alltoall(enum coll_kind kind, const struct mpi_blocks *send,
                           const struct mpi_blocks *receive, struct mpi_comm *comm,
                           const struct mpi_form *form) {
    struct mpi_collective collective;
    struct coll_call *call = &collective.call;
    int ranks = comm->group->targets->size;
    mpi_collective_begin(call, kind, comm);
    int error = mpi_collective_describe(&collective, DIRECTION_RECEIVE, receive, ranks);
    call->in_place = mpi_asks_in_place(call, send->buffer);
    if (call->in_place)
        call->send = call->receive;
    else
        error = error ?: mpi_collective_describe(&collective, DIRECTION_SEND, send, ranks);
    return mpi_collective_end(&collective, error, comm, form);
}

int tutti_mpi_alltoall(const void *sendbuf, int64_t sendcount, mpi_handle sendtype, void *recvbuf,
                       int64_t recvcount, mpi_handle recvtype, struct mpi_comm *comm, struct mpi_form *form) {
    return alltoall(COLL_ALLTOALL, EQUAL_BLOCKS(sendbuf, sendcount, sendtype),
                    EQUAL_BLOCKS(recvbuf, recvcount, recvtype), comm, form);
}

int tutti_mpi_alltoallv(const void *sendbuf, struct mpi_counts sendcounts, struct mpi_counts sdispls,
                        mpi_handle sendtype, void *recvbuf, struct mpi_counts recvcounts,
                        struct mpi_counts rdispls, mpi_handle recvtype, struct mpi_comm *comm,
                        struct mpi_form *form) {
    return alltoall(COLL_ALLTOALLV, VARIED_BLOCKS(sendbuf, sendcounts, sdispls, sendtype),
                    VARIED_BLOCKS(recvbuf, recvcounts, rdispls, recvtype), comm, form);
}

int tutti_mpi_alltoallw(const void *sendbuf, struct mpi_counts sendcounts, struct mpi_counts sdispls,
                        struct mpi_handles sendtypes, void *recvbuf, struct mpi_counts recvcounts,
                        struct mpi_counts rdispls, struct mpi_handles recvtypes, struct mpi_comm *comm,
                        struct mpi_form *form) {
    return alltoall(COLL_ALLTOALLV, TYPED_BLOCKS(sendbuf, sendcounts, sdispls, sendtypes),
                    TYPED_BLOCKS(recvbuf, recvcounts, rdispls, recvtypes), comm, form);
}
