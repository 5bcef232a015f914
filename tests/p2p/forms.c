/* Every way to spell a send or a receive, behind one call each, so that a case can loop over them. */
#include "forms.h"

#define CALL(large, name, ...) ((large) ? name##_c(__VA_ARGS__) : name(__VA_ARGS__))

#define CALL_IN_MODE(mode, large, standard, buffered, synchronous, ready, ...)                               \
    ((mode) == STANDARD      ? CALL(large, standard, __VA_ARGS__)                                            \
     : (mode) == BUFFERED    ? CALL(large, buffered, __VA_ARGS__)                                            \
     : (mode) == SYNCHRONOUS ? CALL(large, synchronous, __VA_ARGS__)                                         \
                             : CALL(large, ready, __VA_ARGS__))

MPI_Request start_send_on(MPI_Comm comm, enum mode mode, enum form form, bool large, const struct buffer *out,
                          int destination, int tag) {
    MPI_Request request = MPI_REQUEST_NULL;
    int error;
    if (form == BLOCKING)
        error = CALL_IN_MODE(mode, large, MPI_Send, MPI_Bsend, MPI_Ssend, MPI_Rsend, BUFFER(*out),
                             destination, tag, comm);
    else if (form == NONBLOCKING)
        error = CALL_IN_MODE(mode, large, MPI_Isend, MPI_Ibsend, MPI_Issend, MPI_Irsend, BUFFER(*out),
                             destination, tag, comm, &request);
    else
        error = CALL_IN_MODE(mode, large, MPI_Send_init, MPI_Bsend_init, MPI_Ssend_init, MPI_Rsend_init,
                             BUFFER(*out), destination, tag, comm, &request);
    CHECK_EQUAL(error, MPI_SUCCESS);
    if (form == PERSISTENT)
        CHECK_EQUAL(MPI_Start(&request), MPI_SUCCESS);
    return request;
}

static int receive_matched(MPI_Comm comm, bool blocking, bool large, const struct buffer *in, int source,
                           int tag, MPI_Status *status) {
    MPI_Message message;
    MPI_Request request;
    int error;
    if (blocking) {
        MPI_Mprobe(source, tag, comm, &message, MPI_STATUS_IGNORE);
        error = CALL(large, MPI_Mrecv, BUFFER(*in), &message, status);
    } else {
        for (int found = 0; !found;)
            MPI_Improbe(source, tag, comm, &found, &message, MPI_STATUS_IGNORE);
        CHECK_EQUAL(CALL(large, MPI_Imrecv, BUFFER(*in), &message, &request), MPI_SUCCESS);
        error = finish(request, status);
    }
    CHECK(message == MPI_MESSAGE_NULL);
    return error;
}

MPI_Request start_receive_on(MPI_Comm comm, enum form form, bool large, const struct buffer *in, int source,
                             int tag) {
    MPI_Request request;
    if (form == PERSISTENT) {
        CHECK_EQUAL(CALL(large, MPI_Recv_init, BUFFER(*in), source, tag, comm, &request), MPI_SUCCESS);
        CHECK_EQUAL(MPI_Start(&request), MPI_SUCCESS);
    } else {
        CHECK_EQUAL(CALL(large, MPI_Irecv, BUFFER(*in), source, tag, comm, &request), MPI_SUCCESS);
    }
    return request;
}

int receive_on(MPI_Comm comm, enum form form, bool large, const struct buffer *in, int source, int tag,
               MPI_Status *status) {
    if (form == BLOCKING)
        return CALL(large, MPI_Recv, BUFFER(*in), source, tag, comm, status);
    if (form < MATCHED)
        return finish(start_receive_on(comm, form, large, in, source, tag), status);
    return receive_matched(comm, form == MATCHED, large, in, source, tag, status);
}

int finish(MPI_Request request, MPI_Status *status) {
    int error = MPI_Wait(&request, status);
    if (request != MPI_REQUEST_NULL)
        CHECK_EQUAL(MPI_Request_free(&request), MPI_SUCCESS);
    return error;
}

void attach_automatic_buffer(void) {
    CHECK_EQUAL(MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0), MPI_SUCCESS);
}

void detach_buffer(void) {
    void *space;
    int bytes;
    CHECK_EQUAL(MPI_Buffer_detach(&space, &bytes), MPI_SUCCESS);
}
