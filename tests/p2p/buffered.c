/* Buffered sends, and the buffers of the process and of communicators. */
#include "forms.h"

#include <string.h>

static int space_for(int messages, int bytes) {
    int packed;
    MPI_Pack_size(bytes, MPI_BYTE, WORLD, &packed);
    return messages * (packed + MPI_BSEND_OVERHEAD);
}

/* The attached space is oddly aligned, and lies between guards. */
static void fill_exact_buffer(enum form form, int messages, int bytes) {
    struct buffer space = buffer_blank(PLAIN, space_for(messages, bytes));
    MPI_Buffer_attach(space.data, space.bytes);
    for (int i = 0; i < messages; i++) {
        struct buffer out = buffer_filled(i % BUFFER_KINDS, bytes, i);
        finish(start_send(BUFFERED, form, i % 2, &out, right, i), MPI_STATUS_IGNORE);
        buffer_spoil(&out);
    }
    MPI_Barrier(WORLD);
    for (int i = messages; i-- > 0;)
        receive_pattern(bytes, i, left, i, WORLD);

    void *address;
    int size;
    MPI_Buffer_detach(&address, &size);
    CHECK(address == space.data);
    CHECK_EQUAL(size, space.bytes);
    buffer_fill(&space, 0);
    CHECK_BUFFER(space, space.bytes, 0);
    buffer_free(&space);
}

TEST(buffer_that_fits_exactly_is_enough) {
    for (int form = 0; form < MATCHED; form++)
        for (int messages = 1; messages <= 5; messages += 4) {
            fill_exact_buffer(form, messages, 0);
            for (int size = 0; size < COUNT_OF(protocol_sizes); size++)
                fill_exact_buffer(form, messages, protocol_sizes[size] + 1);
        }
}

/* Never more than WINDOW messages are unreceived, so the standard's circular model has room. */
TEST(space_is_reused_once_messages_are_received) {
    enum { WINDOW = 3, MESSAGES = 40 };
    struct buffer space = buffer_blank(PLAIN, space_for(WINDOW, LONG));
    MPI_Buffer_attach_c(space.data, space.bytes);
    for (int i = 0; i < MESSAGES + WINDOW; i++) {
        if (i >= WINDOW) {
            receive_pattern(LONG, i - WINDOW, left, 0, WORLD);
            MPI_Barrier(WORLD);
        }
        if (i < MESSAGES)
            MPI_Bsend(pattern(i), LONG, MPI_BYTE, right, 0, WORLD);
    }
    void *address;
    MPI_Count size;
    MPI_Buffer_detach_c(&address, &size);
    CHECK(address == space.data);
    CHECK_EQUAL(size, space.bytes);
    buffer_free(&space);
}

/* The receiver fetches the first message by itself, and so leaves several reports for the sender to read. */
TEST_ON(2, space_is_reused_when_a_message_was_received_while_the_sender_computed) {
    if (!cross_memory_is_allowed())
        return;
    if (rank == sender) {
        struct buffer space = buffer_blank(PLAIN, space_for(1, LONG));
        MPI_Buffer_attach(space.data, space.bytes);
        MPI_Bsend(pattern(0), LONG, MPI_BYTE, receiver, 0, WORLD);
        stay_away();
        MPI_Bsend(pattern(1), LONG, MPI_BYTE, receiver, 0, WORLD);
        MPI_Buffer_detach(&(void *){NULL}, &(int){0});
        buffer_free(&space);
    } else if (rank == receiver) {
        receive_pattern(LONG, 0, sender, 0, WORLD);
        call_back(sender);
        receive_pattern(LONG, 1, sender, 0, WORLD);
    }
}

TEST_ON(2, buffered_sends_return_while_the_receiver_computes) {
    enum { MESSAGES = 3000 };
    if (rank == sender) {
        attach_automatic_buffer();
        for (int i = 0; i < MESSAGES; i++)
            MPI_Bsend(pattern(i), i % 100 ? SMALL : LONG, MPI_BYTE, receiver, 0, WORLD);
        call_back(receiver);
        detach_buffer();
    } else if (rank == receiver) {
        stay_away();
        for (int i = 0; i < MESSAGES; i++)
            receive_pattern(i % 100 ? SMALL : LONG, i, sender, 0, WORLD);
    }
}

TEST(automatic_buffer_is_returned_by_detach) {
    void *address = NULL;
    int size;
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 12345);
    MPI_Buffer_detach(&address, &size);
    CHECK(address == MPI_BUFFER_AUTOMATIC);

    address = NULL;
    MPI_Comm_attach_buffer(WORLD, MPI_BUFFER_AUTOMATIC, 0);
    MPI_Bsend(pattern(1), LONG, MPI_BYTE, right, 0, WORLD);
    receive_pattern(LONG, 1, left, 0, WORLD);
    MPI_Comm_detach_buffer(WORLD, &address, &size);
    CHECK(address == MPI_BUFFER_AUTOMATIC);
}

TEST(communicator_buffer_serves_only_its_communicator) {
    struct buffer own = buffer_blank(PLAIN, space_for(1, LONG)), common = buffer_blank(PLAIN, own.bytes);
    MPI_Comm copy;
    MPI_Comm_attach_buffer_c(WORLD, own.data, own.bytes);
    MPI_Comm_dup(WORLD, &copy);
    MPI_Buffer_attach(common.data, common.bytes);

    MPI_Bsend(pattern(1), LONG, MPI_BYTE, right, 0, WORLD);
    MPI_Buffer_flush(); /* has nothing to wait for */
    MPI_Bsend(pattern(2), LONG, MPI_BYTE, right, 0, copy);
    MPI_Barrier(WORLD);
    receive_pattern(LONG, 2, left, 0, copy);
    detach_buffer();
    MPI_Barrier(WORLD);
    receive_pattern(LONG, 1, left, 0, WORLD);

    void *address;
    MPI_Count size;
    MPI_Comm_detach_buffer_c(WORLD, &address, &size);
    CHECK(address == own.data);
    CHECK_EQUAL(size, own.bytes);
    MPI_Comm_free(&copy);
    buffer_free(&own);
    buffer_free(&common);
}

enum emptying { FLUSH, NONBLOCKING_FLUSH, DETACH, EMPTYINGS };

static void empty_buffer(enum emptying how, bool of_communicator) {
    MPI_Request request;
    void *address;
    int size;
    if (how == FLUSH) {
        of_communicator ? MPI_Comm_flush_buffer(WORLD) : MPI_Buffer_flush();
    } else if (how == NONBLOCKING_FLUSH) {
        of_communicator ? MPI_Comm_iflush_buffer(WORLD, &request) : MPI_Buffer_iflush(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        CHECK(request == MPI_REQUEST_NULL);
    } else {
        of_communicator ? MPI_Comm_detach_buffer(WORLD, &address, &size) : MPI_Buffer_detach(&address, &size);
    }
}

/* The receiver is late each time, and the buffer has room for one message only. */
TEST_ON(2, flush_and_detach_wait_until_the_buffer_is_empty) {
    struct buffer space = buffer_blank(PLAIN, space_for(1, LONG));
    for (int of_communicator = 0; of_communicator < 2; of_communicator++) {
        if (rank == sender)
            of_communicator ? MPI_Comm_attach_buffer(WORLD, space.data, space.bytes)
                            : MPI_Buffer_attach(space.data, space.bytes);
        for (int how = 0; how < EMPTYINGS; how++)
            if (rank == sender) {
                MPI_Bsend(pattern(how), LONG, MPI_BYTE, receiver, 0, WORLD);
                empty_buffer(how, of_communicator);
            } else if (rank == receiver) {
                outlast_spinning();
                receive_pattern(LONG, how, sender, 0, WORLD);
            }
        memset(space.data, 0, space.bytes);
    }
    buffer_free(&space);
}

TEST(nonblocking_flush_waits_only_for_earlier_messages) {
    MPI_Request at_once, first, second;
    attach_automatic_buffer();
    MPI_Buffer_iflush(&at_once);
    MPI_Bsend(pattern(1), LONG, MPI_BYTE, right, 1, WORLD);
    MPI_Buffer_iflush(&first);
    MPI_Bsend(pattern(2), LONG, MPI_BYTE, right, 2, WORLD);
    MPI_Buffer_iflush(&second);
    MPI_Wait(&at_once, MPI_STATUS_IGNORE);
    CHECK(stays_pending(first));
    MPI_Barrier(WORLD);

    receive_pattern(LONG, 1, left, 1, WORLD);
    MPI_Wait(&first, MPI_STATUS_IGNORE);
    CHECK(stays_pending(second));
    MPI_Barrier(WORLD);

    receive_pattern(LONG, 2, left, 2, WORLD);
    MPI_Wait(&second, MPI_STATUS_IGNORE);
    detach_buffer();
}

TEST(persistent_buffered_send_restarts_before_its_receive) {
    enum { ROUNDS = 4 };
    struct buffer out = buffer_blank(STRIDED, LONG);
    MPI_Request send;
    MPI_Bsend_init(BUFFER(out), right, 0, WORLD, &send);
    attach_automatic_buffer();
    for (int round = 0; round < ROUNDS; round++) {
        buffer_fill(&out, round);
        MPI_Start(&send);
        MPI_Wait(&send, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&send);
    buffer_spoil(&out);
    MPI_Barrier(WORLD);
    for (int round = 0; round < ROUNDS; round++)
        receive_pattern(LONG, round, left, 0, WORLD);
    detach_buffer();
}

TEST(message_without_room_is_refused_and_loses_nothing) {
    struct buffer space = buffer_blank(PLAIN, space_for(1, LONG));
    MPI_Request request;
    return_errors();
    CHECK_CLASS(MPI_Bsend(pattern(0), LONG, MPI_BYTE, right, 0, WORLD), MPI_ERR_BUFFER);
    MPI_Buffer_attach(space.data, space.bytes);
    CHECK_CLASS(MPI_Bsend(pattern(0), 2 * LONG, MPI_BYTE, right, 0, WORLD), MPI_ERR_BUFFER);
    CHECK_CLASS(MPI_Bsend(pattern(1), LONG, MPI_BYTE, right, 0, WORLD), MPI_SUCCESS);
    CHECK_CLASS(MPI_Ibsend(pattern(2), LONG, MPI_BYTE, right, 0, WORLD, &request), MPI_ERR_BUFFER);
    MPI_Barrier(WORLD);
    receive_pattern(LONG, 1, left, 0, WORLD);
    detach_buffer();
    buffer_free(&space);
}

TEST(buffer_is_attached_once_at_each_level) {
    char space[2][2 * MPI_BSEND_OVERHEAD];
    void *address;
    int size;
    return_errors();
    CHECK(MPI_Buffer_attach(space[0], -1) != MPI_SUCCESS);

    MPI_Buffer_attach(space[0], sizeof space[0]);
    CHECK_CLASS(MPI_Buffer_attach(space[1], sizeof space[1]), MPI_ERR_BUFFER);
    CHECK_CLASS(MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0), MPI_ERR_BUFFER);
    MPI_Comm_attach_buffer(WORLD, MPI_BUFFER_AUTOMATIC, 0);
    CHECK_CLASS(MPI_Comm_attach_buffer(WORLD, space[1], sizeof space[1]), MPI_ERR_BUFFER);

    MPI_Comm_detach_buffer(WORLD, &address, &size);
    CHECK(address == MPI_BUFFER_AUTOMATIC);
    MPI_Buffer_detach(&address, &size);
    CHECK(address == space[0]);
}
