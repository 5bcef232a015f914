/* What sends and receives share, away from their fast paths. */
#include "mpi/point_to_point.h"

const struct side_names mpi_send_names = {{"buf", "count", "datatype"}, "dest"};
const struct side_names mpi_receive_names = {{"buf", "count", "datatype"}, "source"};

int mpi_bad_rank(const struct side_names *names, int rank, const struct mpi_comm *comm) {
    return mpi_error(MPI_ERR_RANK, "%s = %d is not a rank of a %s of size %d", names->rank, rank,
                     group_is_two_sided(comm->group) ? "remote group" : "communicator",
                     comm->group->targets->size);
}

int mpi_report_receive(const struct transfer *receive, struct mpi_status *status) {
    if (unlikely(receive->request.status == STATUS_CANCELLED))
        return MPI_SUCCESS;
    mpi_status_set(status, receive->envelope.source, receive->envelope.tag, receive->bytes);
    if (likely(receive->request.status == STATUS_OK))
        return MPI_SUCCESS;
    return mpi_error(MPI_ERR_TRUNCATE,
                     "the message from rank %d with tag %d has %lld bytes, but count = %lld holds only %lld",
                     status->source, status->tag, (long long)receive->offered, (long long)receive->data.count,
                     (long long)receive->bytes);
}

int mpi_cancel_side(struct mpi_request *request) {
    if (mpi_request_is_pending(request))
        message_cancel(mpi_request_lane(request), &request->transfer);
    return MPI_SUCCESS;
}

int mpi_release_side(struct mpi_request *request) {
    layout_release(request->transfer.data.layout);
    return MPI_SUCCESS;
}
