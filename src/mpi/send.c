/* Sends: four modes, each blocking, nonblocking and persistent. A ready send is a standard one. */
#include "mpi/buffered.h"
#include "mpi/point_to_point.h"
#include "mpi/rules.h"

enum mode { STANDARD, SYNCHRONOUS, BUFFERED };

/* The attached buffers are under the engine's lock. */
static inline const struct lane *lane_of(enum mode mode, const struct mpi_comm *comm) {
    return mode == BUFFERED ? main_lane : comm->lane;
}

static inline unsigned manner_of(enum mode mode) {
    return mode == SYNCHRONOUS ? MANNER_SYNCHRONOUS : MANNER_PLAIN;
}

/* Whether the send needs no transfer of the caller's. Then `*error` says how it went. */
ALWAYS_INLINE bool ends_at_once(enum mode mode, const struct side *side, int *error) {
    if (mode == STANDARD)
        return mpi_sends_at_once(side);
    if (mode == BUFFERED && side->rank != MPI_PROC_NULL)
        *error = mpi_buffer_send(side);
    return mode == BUFFERED || side->rank == MPI_PROC_NULL;
}

ALWAYS_INLINE int start(enum mode mode, struct mpi_request *request) {
    struct side side = mpi_side_of(request);
    int error = MPI_SUCCESS;
    if (ends_at_once(mode, &side, &error))
        request->engine.status = STATUS_OK;
    else
        message_start_send(&request->transfer, mpi_route(&side), side.data, manner_of(mode));
    return error;
}

static int start_standard(struct mpi_request *request) {
    return start(STANDARD, request);
}

static int start_synchronous(struct mpi_request *request) {
    return start(SYNCHRONOUS, request);
}

static int start_buffered(struct mpi_request *request) {
    return start(BUFFERED, request);
}

static const struct request_class classes[] = {
    [STANDARD] = {.start = start_standard,
                  .sends = true,
                  .cancel = mpi_cancel_side,
                  .release = mpi_release_side},
    [SYNCHRONOUS] = {.start = start_synchronous,
                     .sends = true,
                     .cancel = mpi_cancel_side,
                     .release = mpi_release_side},
    [BUFFERED] = {.start = start_buffered, .release = mpi_release_side},
};

#define PARAMETERS                                                                                           \
    const void *buf, int64_t count, struct mpi_datatype *datatype, int dest, int tag, struct mpi_comm *comm
#define ARGUMENTS buf, count, datatype, dest, tag, comm

ALWAYS_INLINE int blocking(enum mode mode, PARAMETERS) {
    struct side side;
    int error = mpi_check_side(&mpi_send_names, ARGUMENTS, &side);
    if (likely(!error) && !ends_at_once(mode, &side, &error))
        message_send(mpi_route(&side), side.data, manner_of(mode));
    return error;
}

ALWAYS_INLINE int nonblocking(enum mode mode, PARAMETERS, struct mpi_request **request) {
    struct side side;
    int error = mpi_check_side(&mpi_send_names, ARGUMENTS, &side);
    if (unlikely(error))
        return error;
    if (ends_at_once(mode, &side, &error)) {
        *request = error ? NULL : &mpi_request_sent;
        return error;
    }
    *request = mpi_request_for_side(lane_of(mode, comm), &classes[mode], &side);
    message_start_send(&(*request)->transfer, mpi_route(&side), side.data, manner_of(mode));
    return MPI_SUCCESS;
}

static int persistent(enum mode mode, PARAMETERS, struct mpi_request **request) {
    struct side side;
    int error = mpi_check_side(&mpi_send_names, ARGUMENTS, &side);
    if (error)
        return error;
    *request = mpi_request_for_side(lane_of(mode, comm), &classes[mode], &side);
    mpi_request_make_persistent(*request);
    return MPI_SUCCESS;
}

int tutti_mpi_send(PARAMETERS) {
    return blocking(STANDARD, ARGUMENTS);
}

int tutti_mpi_ssend(PARAMETERS) {
    return blocking(SYNCHRONOUS, ARGUMENTS);
}

int tutti_mpi_bsend(PARAMETERS) {
    return blocking(BUFFERED, ARGUMENTS);
}

int tutti_mpi_isend(PARAMETERS, struct mpi_request **request) {
    return nonblocking(STANDARD, ARGUMENTS, request);
}

int tutti_mpi_issend(PARAMETERS, struct mpi_request **request) {
    return nonblocking(SYNCHRONOUS, ARGUMENTS, request);
}

int tutti_mpi_ibsend(PARAMETERS, struct mpi_request **request) {
    return nonblocking(BUFFERED, ARGUMENTS, request);
}

int tutti_mpi_send_init(PARAMETERS, struct mpi_request **request) {
    return persistent(STANDARD, ARGUMENTS, request);
}

int tutti_mpi_ssend_init(PARAMETERS, struct mpi_request **request) {
    return persistent(SYNCHRONOUS, ARGUMENTS, request);
}

int tutti_mpi_bsend_init(PARAMETERS, struct mpi_request **request) {
    return persistent(BUFFERED, ARGUMENTS, request);
}
