/* Cancelling receives and sends: either the cancellation succeeds or the transfer does, never both. */
#include "forms.h"

static bool cancel(MPI_Request *request) {
    MPI_Status status = stale_status();
    MPI_Cancel(request);
    MPI_Wait(request, &status);
    return was_cancelled(&status);
}

TEST(cancelled_receives_leave_their_messages_to_others) {
    enum { RECEIVES = 120 };
    int values[RECEIVES];
    MPI_Request receives[RECEIVES];
    for (int i = 0; i < RECEIVES; i++) {
        values[i] = -1;
        MPI_Irecv(&values[i], 1, MPI_INT, i & 1 ? left : MPI_ANY_SOURCE, i & 2 ? 0 : MPI_ANY_TAG, WORLD,
                  &receives[i]);
    }
    for (int i = 0; i < RECEIVES; i++)
        if (i % 3 != 1)
            CHECK(cancel(&receives[i]) && receives[i] == MPI_REQUEST_NULL);
    MPI_Barrier(WORLD);
    for (int i = 1; i < RECEIVES; i += 3)
        MPI_Send(&i, 1, MPI_INT, right, 0, WORLD);
    MPI_Waitall(RECEIVES, receives, MPI_STATUSES_IGNORE);
    for (int i = 0; i < RECEIVES; i++)
        CHECK_EQUAL(values[i], i % 3 == 1 ? i : -1);
}

TEST(complete_transfers_are_not_cancelled) {
    for (int size = 0; size < COUNT_OF(protocol_sizes); size++) {
        struct buffer in = buffer_blank(PLAIN, protocol_sizes[size]);
        MPI_Request send, receive;
        MPI_Irecv(BUFFER(in), left, 0, WORLD, &receive);
        MPI_Issend(pattern(size), in.bytes, MPI_BYTE, right, 0, WORLD, &send);
        while (stays_pending(receive))
            continue;
        MPI_Barrier(WORLD);
        CHECK(!cancel(&receive));
        CHECK(!cancel(&send));
        CHECK_BUFFER(in, in.bytes, size);
        buffer_free(&in);
    }
}

TEST(persistent_receive_restarts_after_cancellation) {
    int value = -1;
    MPI_Request receive;
    MPI_Status status;
    MPI_Recv_init(&value, 1, MPI_INT, left, 0, WORLD, &receive);
    for (int round = 0; round < 3; round++) {
        MPI_Start(&receive);
        CHECK(cancel(&receive) && receive != MPI_REQUEST_NULL);
        MPI_Barrier(WORLD);
        MPI_Start(&receive);
        MPI_Send(&round, 1, MPI_INT, right, 0, WORLD);
        MPI_Wait(&receive, &status);
        CHECK_STATUS(status, left, 0, sizeof value);
        CHECK_EQUAL(value, round);
    }
    MPI_Request_free(&receive);
}

TEST(cancelled_receive_can_be_tested_or_freed) {
    MPI_Request receives[2];
    MPI_Status status;
    for (int i = 0; i < 2; i++) {
        MPI_Irecv(NULL, 0, MPI_BYTE, left, 0, WORLD, &receives[i]);
        MPI_Cancel(&receives[i]);
    }
    for (int done = 0; !done;)
        MPI_Test(&receives[0], &done, &status);
    CHECK(was_cancelled(&status));
    MPI_Request_free(&receives[1]);
    MPI_Barrier(WORLD);
    send_pattern(TINY, 1, right, 0, WORLD);
    receive_pattern(TINY, 1, left, 0, WORLD);
}

/* The cancelled message lies between two others with its tag. */
static void cancel_unmatched_send(enum mode mode, enum form form, int bytes, bool noticed) {
    struct buffer out = buffer_filled(PLAIN, bytes, 2);
    send_pattern(TINY, 1, right, 0, WORLD);
    MPI_Request send = start_send(mode, form, false, &out, right, 0);
    send_pattern(TINY, 3, right, 0, WORLD);
    if (noticed) {
        send_pattern(0, 0, right, 1, WORLD);
        receive_pattern(0, 0, left, 1, WORLD);
        MPI_Barrier(WORLD);
    }
    CHECK(cancel(&send));
    MPI_Barrier(WORLD);
    receive_pattern(TINY, 1, left, 0, WORLD);
    MPI_Status status;
    MPI_Probe(left, 0, WORLD, &status);
    CHECK_STATUS(status, left, 0, TINY);
    receive_pattern(TINY, 3, left, 0, WORLD);
    if (form == PERSISTENT) {
        MPI_Start(&send);
        receive_pattern(bytes, 2, left, 0, WORLD);
        finish(send, &status);
        CHECK(!was_cancelled(&status));
    }
    buffer_spoil(&out);
}

TEST(unmatched_synchronous_and_long_sends_are_cancelled) {
    for (int form = NONBLOCKING; form <= PERSISTENT; form++)
        for (int noticed = 0; noticed < 2; noticed++) {
            cancel_unmatched_send(STANDARD, form, LONG, noticed);
            cancel_unmatched_send(SYNCHRONOUS, form, 0, noticed);
            for (int size = 0; size < COUNT_OF(protocol_sizes); size++)
                cancel_unmatched_send(SYNCHRONOUS, form, protocol_sizes[size], noticed);
        }
}

/* Searching the earlier offers for each would outlast the time-out. */
TEST(many_sends_with_one_tag_are_cancelled_newest_first) {
    enum { SENDS = 200000 };
    static MPI_Request sends[SENDS];
    for (int i = 0; i < SENDS; i++)
        MPI_Issend(NULL, 0, MPI_BYTE, right, 0, WORLD, &sends[i]);
    MPI_Sendrecv(NULL, 0, MPI_BYTE, right, 1, NULL, 0, MPI_BYTE, left, 1, WORLD, MPI_STATUS_IGNORE);
    for (int i = SENDS; i-- > 0;)
        MPI_Cancel(&sends[i]);
    for (int i = 0; i < SENDS; i++) {
        MPI_Status status;
        MPI_Wait(&sends[i], &status);
        CHECK(was_cancelled(&status));
    }
    MPI_Barrier(WORLD);
    CHECK(stays_absent(left, 0, WORLD));
}

static void race_send_cancellation(enum mode mode, int bytes, int round) {
    struct buffer out = buffer_filled(round % BUFFER_KINDS, bytes, round), in = buffer_blank(PLAIN, bytes);
    MPI_Request receive;
    MPI_Irecv(BUFFER(in), left, 0, WORLD, &receive);
    MPI_Request send = start_send(mode, NONBLOCKING, false, &out, right, 0);
    if (round % 3)
        stays_pending(send);
    bool cancelled = cancel(&send);
    buffer_spoil(&out);
    MPI_Sendrecv_replace(&cancelled, 1, MPI_C_BOOL, right, 1, left, 1, WORLD, MPI_STATUS_IGNORE);
    if (cancelled)
        CHECK(cancel(&receive));
    else
        MPI_Wait(&receive, MPI_STATUS_IGNORE);
    CHECK_BUFFER(in, cancelled ? 0 : bytes, round);
    buffer_free(&in);
    MPI_Barrier(WORLD);
}

TEST(send_that_races_its_cancellation_arrives_whole_or_not_at_all) {
    attach_automatic_buffer();
    for (int round = 0; round < 24; round++)
        for (int mode = 0; mode < READY; mode++)
            for (int size = 0; size < COUNT_OF(protocol_sizes); size++)
                race_send_cancellation(mode, protocol_sizes[size], round);
    detach_buffer();
}

TEST(receive_that_races_its_cancellation_loses_no_message) {
    for (int round = 0; round < 200; round++) {
        struct buffer in = buffer_blank(PLAIN, protocol_sizes[round % COUNT_OF(protocol_sizes)]);
        MPI_Request send, receive;
        MPI_Irecv(BUFFER(in), left, 0, WORLD, &receive);
        MPI_Isend(pattern(round), in.bytes, MPI_BYTE, right, 0, WORLD, &send);
        for (int polls = round % 5, done; polls > 0; polls--)
            MPI_Request_get_status(receive, &done, MPI_STATUS_IGNORE);
        bool cancelled = cancel(&receive);
        CHECK_BUFFER(in, cancelled ? 0 : in.bytes, round);
        if (cancelled)
            receive_pattern(in.bytes, round, left, 0, WORLD);
        MPI_Wait(&send, MPI_STATUS_IGNORE);
        buffer_free(&in);
    }
}

/* The receiver stays outside MPI, and short messages leave no room on the way to it. */
TEST_ON(2, send_that_has_not_begun_to_leave_is_cancelled_at_once) {
    int sent = 0;
    if (rank == sender) {
        MPI_Request request;
        send_pattern(0, 0, receiver, 0, WORLD);
        stay_away();
        do
            MPI_Isend(pattern(sent), SMALL, MPI_BYTE, receiver, 0, WORLD, &request);
        while (!cancel(&request) && ++sent);
        MPI_Isend(pattern(0), MEDIUM, MPI_BYTE, receiver, 0, WORLD, &request);
        CHECK(cancel(&request));
        call_back(receiver);
        MPI_Send(&sent, 1, MPI_INT, receiver, 1, WORLD);
    } else if (rank == receiver) {
        receive_pattern(0, 0, sender, 0, WORLD);
        call_back(sender);
        stay_away();
        MPI_Recv(&sent, 1, MPI_INT, sender, 1, WORLD, MPI_STATUS_IGNORE);
        for (int i = 0; i < sent; i++)
            receive_pattern(SMALL, i, sender, 0, WORLD);
        CHECK(stays_absent(sender, 0, WORLD));
    }
}
