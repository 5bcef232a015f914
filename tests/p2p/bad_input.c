/* Bad arguments get the standard's error class and a message that names them, and send nothing. */
#include "forms.h"

#include <string.h>

struct arguments {
    void *data;
    int count;
    MPI_Datatype type;
    int peer, tag;
    MPI_Comm comm;
};

static int values[2];

static struct arguments good(void) {
    return (struct arguments){values, 1, MPI_INT, right, 0, WORLD};
}

/* The message names the call, and holds `value` unless that is NULL. */
static void check_refusal(int error, const char *call, int class, const char *value) {
    CHECK_REFUSAL(error, class, call);
    CHECK_REFUSAL(error, class, value ?: "");
}

#define REFUSE(call, ...) check_refusal(call(__VA_ARGS__), #call, class, value)
#define REFUSE_BOTH(call, ...) (REFUSE(call, __VA_ARGS__), REFUSE(call##_c, __VA_ARGS__))
#define DATA(a) (a).data, (a).count, (a).type
#define ALL(a) DATA(a), (a).peer, (a).tag, (a).comm

static void refuse_sends(struct arguments bad, int class, const char *value) {
    MPI_Request request;
    MPI_Status status;
    REFUSE_BOTH(MPI_Send, ALL(bad));
    REFUSE_BOTH(MPI_Bsend, ALL(bad));
    REFUSE_BOTH(MPI_Ssend, ALL(bad));
    REFUSE_BOTH(MPI_Rsend, ALL(bad));
    REFUSE_BOTH(MPI_Isend, ALL(bad), &request);
    REFUSE_BOTH(MPI_Ibsend, ALL(bad), &request);
    REFUSE_BOTH(MPI_Issend, ALL(bad), &request);
    REFUSE_BOTH(MPI_Irsend, ALL(bad), &request);
    REFUSE_BOTH(MPI_Send_init, ALL(bad), &request);
    REFUSE_BOTH(MPI_Bsend_init, ALL(bad), &request);
    REFUSE_BOTH(MPI_Ssend_init, ALL(bad), &request);
    REFUSE_BOTH(MPI_Rsend_init, ALL(bad), &request);
    REFUSE_BOTH(MPI_Sendrecv, DATA(bad), bad.peer, bad.tag, values + 1, 1, MPI_INT, left, 0, bad.comm,
                &status);
    REFUSE_BOTH(MPI_Isendrecv, DATA(bad), bad.peer, bad.tag, values + 1, 1, MPI_INT, left, 0, bad.comm,
                &request);
    REFUSE_BOTH(MPI_Sendrecv_replace, DATA(bad), bad.peer, bad.tag, left, 0, bad.comm, &status);
    REFUSE_BOTH(MPI_Isendrecv_replace, DATA(bad), bad.peer, bad.tag, left, 0, bad.comm, &request);
}

static void refuse_receives(struct arguments bad, int class, const char *value) {
    MPI_Request request;
    MPI_Status status;
    REFUSE_BOTH(MPI_Recv, ALL(bad), &status);
    REFUSE_BOTH(MPI_Irecv, ALL(bad), &request);
    REFUSE_BOTH(MPI_Recv_init, ALL(bad), &request);
    REFUSE_BOTH(MPI_Sendrecv, values + 1, 1, MPI_INT, right, 0, ALL(bad), &status);
    REFUSE_BOTH(MPI_Isendrecv, values + 1, 1, MPI_INT, right, 0, ALL(bad), &request);
    REFUSE_BOTH(MPI_Sendrecv_replace, DATA(bad), right, 0, bad.peer, bad.tag, bad.comm, &status);
    REFUSE_BOTH(MPI_Isendrecv_replace, DATA(bad), right, 0, bad.peer, bad.tag, bad.comm, &request);
}

static void refuse_envelope(struct arguments bad, int class, const char *value) {
    MPI_Message message;
    MPI_Status status;
    int found;
    refuse_sends(bad, class, value);
    refuse_receives(bad, class, value);
    REFUSE(MPI_Probe, bad.peer, bad.tag, bad.comm, &status);
    REFUSE(MPI_Iprobe, bad.peer, bad.tag, bad.comm, &found, &status);
    REFUSE(MPI_Mprobe, bad.peer, bad.tag, bad.comm, &message, &status);
    REFUSE(MPI_Improbe, bad.peer, bad.tag, bad.comm, &found, &message, &status);
}

/* The matched message survives the refusals. */
static void refuse_data(struct arguments bad, int class, const char *value) {
    MPI_Message message;
    MPI_Request request;
    int received = -1;
    refuse_sends(bad, class, value);
    refuse_receives(bad, class, value);
    MPI_Send(&rank, 1, MPI_INT, right, 0, WORLD);
    MPI_Mprobe(left, 0, WORLD, &message, MPI_STATUS_IGNORE);
    REFUSE_BOTH(MPI_Mrecv, DATA(bad), &message, MPI_STATUS_IGNORE);
    REFUSE_BOTH(MPI_Imrecv, DATA(bad), &message, &request);
    CHECK_EQUAL(MPI_Mrecv(&received, 1, MPI_INT, &message, MPI_STATUS_IGNORE), MPI_SUCCESS);
    CHECK_EQUAL(received, left);
}

TEST(bad_ranks_are_refused) {
    struct arguments bad = good();
    return_errors();
    bad.peer = ranks;
    refuse_envelope(bad, MPI_ERR_RANK, NULL);
    bad.peer = -77;
    refuse_envelope(bad, MPI_ERR_RANK, "-77");
    bad.peer = MPI_ROOT;
    refuse_envelope(bad, MPI_ERR_RANK, NULL);
    bad.peer = MPI_ANY_SOURCE;
    refuse_sends(bad, MPI_ERR_RANK, "dest");
}

TEST(bad_tags_are_refused) {
    struct arguments bad = good();
    return_errors();
    bad.tag = -77;
    refuse_envelope(bad, MPI_ERR_TAG, "-77");
    bad.tag = MPI_ANY_TAG;
    refuse_sends(bad, MPI_ERR_TAG, "tag");
}

TEST(bad_communicators_are_refused) {
    struct arguments bad = good();
    MPI_Comm comm;
    return_errors();
    bad.comm = MPI_COMM_NULL;
    refuse_envelope(bad, MPI_ERR_COMM, "comm");
    MPI_Comm_dup(WORLD, &comm);
    bad.comm = comm;
    MPI_Comm_free(&comm);
    refuse_envelope(bad, MPI_ERR_COMM, "comm");
}

TEST(bad_counts_and_buffers_are_refused) {
    struct arguments bad = good();
    return_errors();
    bad.count = -77;
    refuse_data(bad, MPI_ERR_COUNT, "-77");
    bad = good();
    bad.data = NULL;
    refuse_data(bad, MPI_ERR_BUFFER, "buf");
}

TEST(count_whose_bytes_overflow_is_refused) {
    MPI_Count count = (MPI_Count)1 << 62;
    MPI_Request request;
    return_errors();
    CHECK_CLASS(MPI_Send_c(values, count, MPI_INT, right, 0, WORLD), MPI_ERR_COUNT);
    CHECK_CLASS(MPI_Irecv_c(values, count, MPI_INT, left, 0, WORLD, &request), MPI_ERR_COUNT);
}

TEST(bad_datatypes_are_refused) {
    struct arguments bad = good();
    MPI_Datatype type;
    return_errors();
    bad.type = MPI_DATATYPE_NULL;
    refuse_data(bad, MPI_ERR_TYPE, "type");
    MPI_Type_contiguous(1, MPI_INT, &type);
    bad.type = type;
    refuse_data(bad, MPI_ERR_TYPE, "commit");
    MPI_Type_commit(&type);
    MPI_Type_free(&type);
    refuse_data(bad, MPI_ERR_TYPE, "type");
}

TEST(null_and_finished_requests_are_refused) {
    const int class = MPI_ERR_REQUEST;
    const char *value = NULL;
    MPI_Request request = MPI_REQUEST_NULL, finished;
    int index, done;
    return_errors();
    REFUSE(MPI_Start, &request);
    REFUSE(MPI_Startall, 1, &request);
    REFUSE(MPI_Cancel, &request);
    REFUSE(MPI_Request_free, &request);
    REFUSE(MPI_Grequest_complete, request);

    MPI_Irecv(NULL, 0, MPI_INT, left, 0, WORLD, &request);
    finished = request;
    MPI_Send(NULL, 0, MPI_INT, right, 0, WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Irecv(NULL, 0, MPI_INT, left, 0, WORLD, &request); /* may take the finished one's place */
    REFUSE(MPI_Wait, &finished, MPI_STATUS_IGNORE);
    REFUSE(MPI_Test, &finished, &done, MPI_STATUS_IGNORE);
    REFUSE(MPI_Waitany, 1, &finished, &index, MPI_STATUS_IGNORE);
    REFUSE(MPI_Waitall, 1, &finished, MPI_STATUSES_IGNORE);
    REFUSE(MPI_Testsome, 1, &finished, &done, &index, MPI_STATUSES_IGNORE);
    REFUSE(MPI_Request_get_status, finished, &done, MPI_STATUS_IGNORE);
    REFUSE(MPI_Request_free, &finished);
    MPI_Send(NULL, 0, MPI_INT, right, 0, WORLD);
    CHECK_EQUAL(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_SUCCESS);
}

TEST(requests_in_the_wrong_state_are_refused) {
    const int class = MPI_ERR_REQUEST;
    const char *value = NULL;
    MPI_Request requests[2];
    return_errors();
    MPI_Irecv(NULL, 0, MPI_INT, left, 0, WORLD, &requests[0]);
    MPI_Recv_init(NULL, 0, MPI_INT, left, 0, WORLD, &requests[1]);
    MPI_Start(&requests[1]);
    for (int i = 0; i < 2; i++) {
        REFUSE(MPI_Start, &requests[i]);
        REFUSE(MPI_Grequest_complete, requests[i]);
    }
    for (int i = 0; i < 2; i++) {
        MPI_Send(NULL, 0, MPI_INT, right, 0, WORLD);
        CHECK_EQUAL(finish(requests[i], MPI_STATUS_IGNORE), MPI_SUCCESS);
    }
}

TEST(bad_lists_and_missing_results_are_refused) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Message message = MPI_MESSAGE_NULL;
    int done;
    return_errors();
    CHECK_CLASS(MPI_Waitall(-1, &request, MPI_STATUSES_IGNORE), MPI_ERR_COUNT);
    CHECK_CLASS(MPI_Startall(-1, &request), MPI_ERR_COUNT);
    CHECK_CLASS(MPI_Isend(values, 1, MPI_INT, right, 0, WORLD, NULL), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Irecv(values, 1, MPI_INT, left, 0, WORLD, NULL), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Iprobe(left, 0, WORLD, NULL, MPI_STATUS_IGNORE), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Test(&request, NULL, MPI_STATUS_IGNORE), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Testany(1, &request, NULL, &done, MPI_STATUS_IGNORE), MPI_ERR_ARG);
    CHECK(MPI_Wait(NULL, MPI_STATUS_IGNORE) != MPI_SUCCESS);
    CHECK(MPI_Waitall(1, NULL, MPI_STATUSES_IGNORE) != MPI_SUCCESS);
    CHECK(MPI_Mrecv(values, 1, MPI_INT, &message, MPI_STATUS_IGNORE) != MPI_SUCCESS);
}
