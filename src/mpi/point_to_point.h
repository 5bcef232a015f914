/* What the point-to-point calls share: their checks, and their statuses. */
#pragma once

#include "mpi/datatype.h"
#include "mpi/request.h"

extern const struct request_class tutti_receive_class;

/* The names that one side's arguments have in a call, for messages. */
struct side_names {
    struct mpi_span_names data;
    const char *rank;
};

extern const struct side_names mpi_send_names, mpi_receive_names;

COLD int mpi_bad_rank(const struct side_names *names, int rank, const struct mpi_comm *comm);

ALWAYS_INLINE int mpi_check_rank(const struct side_names *names, int rank, const struct mpi_comm *comm) {
    return likely(rank < comm->group->targets->size) ? MPI_SUCCESS
                                                     : mpi_failure(mpi_bad_rank(names, rank, comm));
}

/* One side of a call, checked. */
struct side {
    struct span data;
    int rank, tag;
    struct mpi_comm *comm;
};

ALWAYS_INLINE int mpi_check_side(const struct side_names *names, const void *buffer, int64_t count,
                                 const struct mpi_datatype *datatype, int rank, int tag,
                                 struct mpi_comm *comm, struct side *side) {
    side->rank = rank;
    side->tag = tag;
    side->comm = comm;
    int error = mpi_check_span(buffer, count, datatype, &names->data, &side->data);
    return error ? error : mpi_check_rank(names, rank, comm);
}

static inline struct route mpi_route(const struct side *side) {
    struct route route = route_to(side->comm->group, side->rank, side->tag);
    route.peer = lane_peer(side->comm->lane, route.peer);
    return route;
}

static inline struct envelope mpi_pattern(const struct mpi_comm *comm, int source, int tag) {
    _Static_assert((int)MPI_ANY_SOURCE == (int)ENVELOPE_ANY, "a source needs no translation");
    return pattern_from(comm->group, source, tag == MPI_ANY_TAG ? ENVELOPE_ANY : tag);
}

/* Whether a standard send is over without a transfer. */
ALWAYS_INLINE bool mpi_sends_at_once(const struct side *side) {
    return unlikely(side->rank == MPI_PROC_NULL) || message_try_send(mpi_route(side), &side->data);
}

/* Whether a blocking receive is over without a transfer. */
ALWAYS_INLINE bool mpi_receives_at_once(const struct side *side, struct mpi_status *status) {
    struct receipt got;
    if (unlikely(side->rank < 0) ||
        !message_try_receive(mpi_route(side).peer, mpi_pattern(side->comm, side->rank, side->tag),
                             &side->data, &got))
        return false;
    mpi_status_set(status, got.source, got.tag, got.bytes);
    return true;
}

/* Starts a receive, which ends at once if it is from MPI_PROC_NULL. */
ALWAYS_INLINE void mpi_start_receive(struct transfer *receive, const struct side *side) {
    if (likely(side->rank != MPI_PROC_NULL)) {
        message_start_receive(side->comm->lane, receive, mpi_pattern(side->comm, side->rank, side->tag),
                              side->data);
        return;
    }
    receive->envelope = (struct envelope){.source = MPI_PROC_NULL, .tag = MPI_ANY_TAG};
    receive->bytes = 0;
    receive->request.status = STATUS_OK;
}

/* Gives the status and the error of a receive that has ended. */
int mpi_report_receive(const struct transfer *receive, struct mpi_status *status);

/* A request that holds the side's layout, and is not started. */
ALWAYS_INLINE struct mpi_request *
mpi_request_for_side(const struct lane *lane, const struct request_class *class, const struct side *side) {
    struct mpi_request *request = mpi_request_new_in(lane, class, side->comm);
    request->peer.rank = side->rank;
    request->peer.tag = side->tag;
    request->transfer.data = side->data;
    layout_hold(side->data.layout);
    return request;
}

static inline struct side mpi_side_of(const struct mpi_request *request) {
    return (struct side){request->transfer.data, request->peer.rank, request->peer.tag, request->comm};
}

/* A message that a matched probe has taken out of matching. */
struct mpi_message {
    struct mpi_object object;
    struct arrival *arrival; /* NULL from MPI_PROC_NULL */
    struct mpi_comm *comm;   /* held */
};

/* With mpi_request_lane: the lane that a call holds, by its argument. */
static inline struct lane *mpi_message_lane(const struct mpi_message *message) {
    return message->comm ? message->comm->lane : main_lane;
}

static inline struct lane *mpi_comm_lane(const struct mpi_comm *comm) {
    return comm->lane;
}

/* For the classes of such requests. */
int mpi_cancel_side(struct mpi_request *request);
int mpi_release_side(struct mpi_request *request);
