/* A send and a receive in one call. */
#include "mpi/point_to_point.h"
#include "mpi/rules.h"

static const struct side_names send_names = {{"sendbuf", "sendcount", "sendtype"}, "dest"};
static const struct side_names receive_names = {{"recvbuf", "recvcount", "recvtype"}, "source"};

struct exchange {
    struct transfer send, receive;
    void *copy;                  /* of the data to send, when the receive replaces it */
    struct mpi_request *request; /* of the nonblocking forms */
    struct layout *layouts[2];   /* which that holds */
};

/* A send that leaves at once has gone first, since the peer is waiting for it; it also needs no copy. */
ALWAYS_INLINE void begin(struct exchange *exchange, const struct side *out, const struct side *in,
                         bool replaces, bool is_sent, unsigned manner) {
    exchange->copy = NULL;
    exchange->send.request = (struct request){STATUS_OK, NULL};
    exchange->receive.request.on_end = NULL;
    if (is_sent) {
        mpi_start_receive(&exchange->receive, in);
        return;
    }
    struct span data = out->data;
    if (replaces && in->rank != MPI_PROC_NULL) {
        exchange->copy = must_malloc((size_t)span_bytes(&out->data));
        data = span_of_bytes(exchange->copy, span_bytes(&out->data));
        span_copy(&data, &out->data);
    }
    message_start_send(&exchange->send, mpi_route(out), data, manner);
    mpi_start_receive(&exchange->receive, in);
}

static int run(const struct side *out, const struct side *in, bool replaces, struct mpi_status *status) {
    bool is_sent = mpi_sends_at_once(out);
    if (is_sent && mpi_receives_at_once(in, status))
        return MPI_SUCCESS;
    struct lane *lane = out->comm->lane;
    struct exchange exchange;
    begin(&exchange, out, in, replaces, is_sent, MANNER_ATTENDED);
    mpi_comm_hold(out->comm, lane);
    if (request_is_pending(&exchange.send.request)) {
        struct layout *layout = layout_hold(out->data.layout); /* another thread may free its type */
        message_wait(lane, &exchange.receive);
        message_wait(lane, &exchange.send);
        layout_release(layout);
    } else {
        message_wait(lane, &exchange.receive);
    }
    if (exchange.copy)
        free(exchange.copy);
    return mpi_comm_let_go(out->comm, lane, mpi_report_receive(&exchange.receive, status));
}

static void end_if_both_ended(struct exchange *exchange) {
    if (!request_is_pending(&exchange->send.request) && !request_is_pending(&exchange->receive.request))
        request_end(&exchange->request->engine, STATUS_OK);
}

static void send_ended(struct request *request) {
    end_if_both_ended(container_of(request, struct exchange, send.request));
}

static void receive_ended(struct request *request) {
    end_if_both_ended(container_of(request, struct exchange, receive.request));
}

static int report(struct mpi_request *request, struct mpi_status *status) {
    return mpi_report_receive(&request->exchange->receive, status);
}

static int release(struct mpi_request *request) {
    layout_release(request->exchange->layouts[0]);
    layout_release(request->exchange->layouts[1]);
    free(request->exchange->copy);
    free(request->exchange);
    return MPI_SUCCESS;
}

/* Cancelling does nothing, since it could not take back both halves or neither. */
static const struct request_class exchange_class = {
    .waits_for = "a nonblocking send-receive", .report = report, .release = release};

static int start(const struct side *out, const struct side *in, bool replaces, struct mpi_request **request) {
    struct exchange *exchange = must_malloc(sizeof *exchange);
    *request = exchange->request = mpi_request_new_in(out->comm->lane, &exchange_class, out->comm);
    (*request)->exchange = exchange;
    (*request)->engine.status = STATUS_PENDING;
    exchange->layouts[0] = layout_hold(out->data.layout);
    exchange->layouts[1] = layout_hold(in->data.layout);
    begin(exchange, out, in, replaces, mpi_sends_at_once(out), MANNER_PLAIN);
    exchange->send.request.on_end = send_ended;
    exchange->receive.request.on_end = receive_ended;
    end_if_both_ended(exchange);
    return MPI_SUCCESS;
}

/* The nonblocking forms have a `request`, and the others a `status`. */
ALWAYS_INLINE int exchange_sides(bool blocks, bool replaces, const void *sendbuf, int64_t sendcount,
                                 struct mpi_datatype *sendtype, int dest, int sendtag, void *recvbuf,
                                 int64_t recvcount, struct mpi_datatype *recvtype, int source, int recvtag,
                                 struct mpi_comm *comm, struct mpi_status *status,
                                 struct mpi_request **request) {
    struct side out, in;
    int error = mpi_check_side(replaces ? &mpi_send_names : &send_names, sendbuf, sendcount, sendtype, dest,
                               sendtag, comm, &out);
    if (!error)
        error = mpi_check_side(&receive_names, recvbuf, recvcount, recvtype, source, recvtag, comm, &in);
    if (error)
        return error;
    return blocks ? run(&out, &in, replaces, status) : start(&out, &in, replaces, request);
}

int tutti_mpi_sendrecv(const void *sendbuf, int64_t sendcount, struct mpi_datatype *sendtype, int dest,
                       int sendtag, void *recvbuf, int64_t recvcount, struct mpi_datatype *recvtype,
                       int source, int recvtag, struct mpi_comm *comm, struct mpi_status *status) {
    return exchange_sides(true, false, sendbuf, sendcount, sendtype, dest, sendtag, recvbuf, recvcount,
                          recvtype, source, recvtag, comm, status, NULL);
}

int tutti_mpi_isendrecv(const void *sendbuf, int64_t sendcount, struct mpi_datatype *sendtype, int dest,
                        int sendtag, void *recvbuf, int64_t recvcount, struct mpi_datatype *recvtype,
                        int source, int recvtag, struct mpi_comm *comm, struct mpi_request **request) {
    return exchange_sides(false, false, sendbuf, sendcount, sendtype, dest, sendtag, recvbuf, recvcount,
                          recvtype, source, recvtag, comm, NULL, request);
}

int tutti_mpi_sendrecv_replace(void *buf, int64_t count, struct mpi_datatype *datatype, int dest, int sendtag,
                               int source, int recvtag, struct mpi_comm *comm, struct mpi_status *status) {
    return exchange_sides(true, true, buf, count, datatype, dest, sendtag, buf, count, datatype, source,
                          recvtag, comm, status, NULL);
}

int tutti_mpi_isendrecv_replace(void *buf, int64_t count, struct mpi_datatype *datatype, int dest,
                                int sendtag, int source, int recvtag, struct mpi_comm *comm,
                                struct mpi_request **request) {
    return exchange_sides(false, true, buf, count, datatype, dest, sendtag, buf, count, datatype, source,
                          recvtag, comm, NULL, request);
}
