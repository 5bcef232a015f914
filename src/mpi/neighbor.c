/* The rules of the neighbourhood collectives. */
#include "mpi/collective.h"
#include "mpi/rules.h"
#include "mpi/topology.h"

enum sending { SAME_TO_ALL, OWN_TO_EACH };

/* A rank without neighbours need have neither a buffer nor arrays. */
ALWAYS_INLINE int describe(struct mpi_collective *collective, enum mpi_direction direction,
                           const struct mpi_blocks *blocks, int count) {
    if (unlikely(count == 0) && blocks->buffer != MPI_IN_PLACE)
        return mpi_check_count(blocks->count, mpi_names_by_direction[direction].whole.count);
    return mpi_collective_describe(collective, direction, blocks, count);
}

ALWAYS_INLINE int describe_send(struct mpi_collective *collective, const struct mpi_blocks *send,
                                enum sending sending) {
    int count = collective->call.neighbors->destination_count;
    int error = describe(collective, DIRECTION_SEND, send, count);
    if (error || sending == OWN_TO_EACH || count == 0)
        return error;
    struct span *blocks = mpi_collective_make_blocks(collective, DIRECTION_SEND, count);
    for (int i = 0; i < count; i++)
        blocks[i] = collective->call.send.span;
    return MPI_SUCCESS;
}

ALWAYS_INLINE int exchange(enum sending sending, const struct mpi_blocks *send,
                           const struct mpi_blocks *receive, struct mpi_comm *comm,
                           const struct mpi_form *form) {
    const struct coll_neighbors *neighbors = mpi_comm_neighbors(comm);
    if (!neighbors)
        return mpi_error(MPI_ERR_TOPOLOGY, "comm = %#x has no topology", comm->object.handle);
    struct mpi_collective collective;
    mpi_collective_begin(&collective.call, COLL_NEIGHBOR, comm);
    collective.call.neighbors = neighbors;
    int error = describe_send(&collective, send, sending)
                    ?: describe(&collective, DIRECTION_RECEIVE, receive, neighbors->source_count);
    return mpi_collective_end(&collective, error, comm, form);
}

int tutti_mpi_neighbor_allgather(const void *sendbuf, int64_t sendcount, mpi_handle sendtype, void *recvbuf,
                                 int64_t recvcount, mpi_handle recvtype, struct mpi_comm *comm,
                                 struct mpi_form *form) {
    return exchange(SAME_TO_ALL, EQUAL_BLOCKS(sendbuf, sendcount, sendtype),
                    EQUAL_BLOCKS(recvbuf, recvcount, recvtype), comm, form);
}

int tutti_mpi_neighbor_allgatherv(const void *sendbuf, int64_t sendcount, mpi_handle sendtype, void *recvbuf,
                                  struct mpi_counts recvcounts, struct mpi_counts displs, mpi_handle recvtype,
                                  struct mpi_comm *comm, struct mpi_form *form) {
    return exchange(SAME_TO_ALL, EQUAL_BLOCKS(sendbuf, sendcount, sendtype),
                    VARIED_BLOCKS(recvbuf, recvcounts, displs, recvtype), comm, form);
}

int tutti_mpi_neighbor_alltoall(const void *sendbuf, int64_t sendcount, mpi_handle sendtype, void *recvbuf,
                                int64_t recvcount, mpi_handle recvtype, struct mpi_comm *comm,
                                struct mpi_form *form) {
    return exchange(OWN_TO_EACH, EQUAL_BLOCKS(sendbuf, sendcount, sendtype),
                    EQUAL_BLOCKS(recvbuf, recvcount, recvtype), comm, form);
}

int tutti_mpi_neighbor_alltoallv(const void *sendbuf, struct mpi_counts sendcounts, struct mpi_counts sdispls,
                                 mpi_handle sendtype, void *recvbuf, struct mpi_counts recvcounts,
                                 struct mpi_counts rdispls, mpi_handle recvtype, struct mpi_comm *comm,
                                 struct mpi_form *form) {
    return exchange(OWN_TO_EACH, VARIED_BLOCKS(sendbuf, sendcounts, sdispls, sendtype),
                    VARIED_BLOCKS(recvbuf, recvcounts, rdispls, recvtype), comm, form);
}

int tutti_mpi_neighbor_alltoallw(const void *sendbuf, struct mpi_counts sendcounts, struct mpi_counts sdispls,
                                 struct mpi_handles sendtypes, void *recvbuf, struct mpi_counts recvcounts,
                                 struct mpi_counts rdispls, struct mpi_handles recvtypes,
                                 struct mpi_comm *comm, struct mpi_form *form) {
    return exchange(OWN_TO_EACH, TYPED_BLOCKS(sendbuf, sendcounts, sdispls, sendtypes),
                    TYPED_BLOCKS(recvbuf, recvcounts, rdispls, recvtypes), comm, form);
}
