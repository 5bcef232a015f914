/* Receives, probes, and the receives of probed messages. */
#include "mpi/point_to_point.h"
#include "mpi/rules.h"

static int start(struct mpi_request *request) {
    struct side side = mpi_side_of(request);
    mpi_start_receive(&request->transfer, &side);
    return MPI_SUCCESS;
}

static int report(struct mpi_request *request, struct mpi_status *status) {
    return mpi_report_receive(&request->transfer, status);
}

const struct request_class tutti_receive_class = {
    .start = start, .report = report, .cancel = mpi_cancel_side, .release = mpi_release_side};

static NOINLINE int receive_and_wait(struct side side, struct mpi_status *status) {
    struct transfer receive;
    receive.request.on_end = NULL;
    mpi_start_receive(&receive, &side);
    struct lane *lane = side.comm->lane;
    mpi_comm_hold(side.comm, lane);
    message_wait(lane, &receive);
    return mpi_comm_let_go(side.comm, lane, mpi_report_receive(&receive, status));
}

int tutti_mpi_recv(void *buf, int64_t count, struct mpi_datatype *datatype, int source, int tag,
                   struct mpi_comm *comm, struct mpi_status *status) {
    struct side side;
    int error = mpi_check_side(&mpi_receive_names, buf, count, datatype, source, tag, comm, &side);
    if (unlikely(error))
        return error;
    return likely(mpi_receives_at_once(&side, status)) ? MPI_SUCCESS : receive_and_wait(side, status);
}

int tutti_mpi_irecv(void *buf, int64_t count, struct mpi_datatype *datatype, int source, int tag,
                    struct mpi_comm *comm, struct mpi_request **request) {
    struct side side;
    int error = mpi_check_side(&mpi_receive_names, buf, count, datatype, source, tag, comm, &side);
    if (unlikely(error))
        return error;
    *request = mpi_request_for_side(comm->lane, &tutti_receive_class, &side);
    (*request)->plain = layout_is_permanent(side.data.layout);
    mpi_start_receive(&(*request)->transfer, &side);
    return MPI_SUCCESS;
}

int tutti_mpi_recv_init(void *buf, int64_t count, struct mpi_datatype *datatype, int source, int tag,
                        struct mpi_comm *comm, struct mpi_request **request) {
    struct side side;
    int error = mpi_check_side(&mpi_receive_names, buf, count, datatype, source, tag, comm, &side);
    if (error)
        return error;
    *request = mpi_request_for_side(comm->lane, &tutti_receive_class, &side);
    mpi_request_make_persistent(*request);
    return MPI_SUCCESS;
}

static struct mpi_message no_process;

__attribute__((constructor)) static void define_no_process(void) {
    handle_define(HANDLE_MESSAGE, HANDLE_OF(MPI_MESSAGE_NO_PROC), &no_process.object);
}

static struct mpi_message *take_message(struct arrival *arrival, struct mpi_comm *comm) {
    if (!arrival)
        return &no_process;
    struct mpi_message *message = must_malloc(sizeof *message);
    *message = (struct mpi_message){.arrival = arrival, .comm = comm};
    mpi_comm_hold(comm, comm->lane);
    handle_add(HANDLE_MESSAGE, &message->object);
    arrival_remove(arrival);
    return message;
}

/* It waits if there is no `flag`, and takes the message if there is a `message`. */
static int probe(int source, int tag, struct mpi_comm *comm, int *flag, struct mpi_message **message,
                 struct mpi_status *status) {
    int error = mpi_check_rank(&mpi_receive_names, source, comm);
    if (error)
        return error;
    struct envelope pattern = mpi_pattern(comm, source, tag);
    struct lane *lane = comm->lane;
    struct arrival *arrival = NULL;
    if (source != MPI_PROC_NULL && !flag) {
        lane->probes++;
        WAIT_IN_LANE(lane, (arrival = arrivals_find(&lane->arrivals, pattern)),
                     message_pattern_reason(pattern));
        lane->probes--;
    } else if (source != MPI_PROC_NULL && !(arrival = arrivals_find(&lane->arrivals, pattern))) {
        tutti_wait_poll_in(lane);
        arrival = arrivals_find(&lane->arrivals, pattern);
    }
    bool found = arrival || source == MPI_PROC_NULL;
    if (flag)
        *flag = found;
    if (!found)
        return MPI_SUCCESS;
    if (arrival)
        mpi_status_set(status, arrival->offer.envelope.source, arrival->offer.envelope.tag,
                       arrival->offer.bytes);
    else
        *status = MPI_STATUS_OF_NULL_PEER;
    if (message)
        *message = take_message(arrival, comm);
    return MPI_SUCCESS;
}

int tutti_mpi_probe(int source, int tag, struct mpi_comm *comm, struct mpi_status *status) {
    return probe(source, tag, comm, NULL, NULL, status);
}

int tutti_mpi_iprobe(int source, int tag, struct mpi_comm *comm, int *flag, struct mpi_status *status) {
    return probe(source, tag, comm, flag, NULL, status);
}

int tutti_mpi_mprobe(int source, int tag, struct mpi_comm *comm, struct mpi_message **message,
                     struct mpi_status *status) {
    mpi_comm_hold(comm, comm->lane);
    return mpi_comm_let_go(comm, comm->lane, probe(source, tag, comm, NULL, message, status));
}

int tutti_mpi_improbe(int source, int tag, struct mpi_comm *comm, int *flag, struct mpi_message **message,
                      struct mpi_status *status) {
    return probe(source, tag, comm, flag, message, status);
}

int tutti_mpi_imrecv(void *buf, int64_t count, struct mpi_datatype *datatype, struct mpi_message **message,
                     struct mpi_request **request) {
    struct mpi_message *taken = *message;
    struct side side = {.rank = MPI_PROC_NULL, .comm = taken->comm};
    int error = mpi_check_span(buf, count, datatype, &mpi_receive_names.data, &side.data);
    if (error) {
        if (taken->comm)
            tutti_mpi_blame(taken->comm);
        return error;
    }
    *message = NULL;
    *request = mpi_request_for_side(mpi_message_lane(taken), &tutti_receive_class, &side);
    if (!taken->arrival)
        return start(*request);
    message_start_matched(&(*request)->transfer, taken->arrival, side.data);
    handle_remove(&taken->object);
    mpi_comm_release(taken->comm, taken->comm->lane);
    free(taken);
    return MPI_SUCCESS;
}

int tutti_mpi_mrecv(void *buf, int64_t count, struct mpi_datatype *datatype, struct mpi_message **message,
                    struct mpi_status *status) {
    struct mpi_request *request;
    int error = tutti_mpi_imrecv(buf, count, datatype, message, &request);
    if (error)
        return error;
    message_wait(mpi_request_lane(request), &request->transfer);
    return tutti_mpi_request_complete(request, status);
}
