/* Sizes around every threshold, between every kind of buffer, whichever side is late. */
#include "buffer.h"

#include <unistd.h>

enum { PIECE = 8192, CELL = 64, KIND_PAIRS = BUFFER_KINDS * BUFFER_KINDS };

enum timing {
    RACING,
    EXPECTED,
    UNEXPECTED,
    SENDER_COMPUTES, /* between starting the send and waiting for it */
    RECEIVER_COMPUTES,
    SENDER_SLEEPS, /* in its wait, since the other side is late */
    RECEIVER_SLEEPS,
};

enum { DATA, CUE };

static void compute(void) {
    usleep(1000);
}

static void send_side(int bytes, int kind, enum timing timing, int seed) {
    struct buffer out = buffer_filled(kind, bytes, seed);
    MPI_Request send;
    if (timing != RACING && timing != UNEXPECTED)
        receive_pattern(0, 0, receiver, CUE, WORLD);
    if (timing == RECEIVER_SLEEPS)
        outlast_spinning();
    if (timing == SENDER_SLEEPS) {
        MPI_Ssend(BUFFER(out), receiver, DATA, WORLD);
    } else if (timing == UNEXPECTED || timing == SENDER_COMPUTES) {
        MPI_Isend(BUFFER(out), receiver, DATA, WORLD, &send);
        timing == UNEXPECTED ? send_pattern(0, 0, receiver, CUE, WORLD) : compute();
        MPI_Wait(&send, MPI_STATUS_IGNORE);
    } else {
        MPI_Send(BUFFER(out), receiver, DATA, WORLD);
    }
    buffer_spoil(&out);
}

static void receive_side(int bytes, int kind, enum timing timing, int seed) {
    struct buffer in = buffer_blank(kind, bytes + seed % 2 * CELL);
    MPI_Request receive;
    MPI_Status status;
    if (timing == RACING || timing == UNEXPECTED || timing == SENDER_SLEEPS) {
        if (timing == UNEXPECTED)
            receive_pattern(0, 0, sender, CUE, WORLD);
        if (timing == SENDER_SLEEPS) {
            send_pattern(0, 0, sender, CUE, WORLD);
            outlast_spinning();
        }
        MPI_Recv(BUFFER(in), sender, DATA, WORLD, &status);
    } else {
        MPI_Irecv(BUFFER(in), sender, DATA, WORLD, &receive);
        send_pattern(0, 0, sender, CUE, WORLD);
        if (timing == RECEIVER_COMPUTES) {
            usleep(100); /* so that the transfer may be under way when this side leaves it */
            stays_pending(receive);
            compute();
        }
        MPI_Wait(&receive, &status);
    }
    CHECK_STATUS(status, sender, DATA, bytes);
    CHECK_BUFFER(in, bytes, seed);
    buffer_free(&in);
}

static void transfer(int bytes, int kinds, enum timing timing) {
    static int seed;
    seed++;
    if (rank == sender)
        send_side(bytes, kinds / BUFFER_KINDS, timing, seed);
    else if (rank == receiver)
        receive_side(bytes, kinds % BUFFER_KINDS, timing, seed);
}

/* Each size goes between plain buffers, and between the next of the other pairs. */
static void sweep(int from, int to, int step) {
    static int kinds;
    for (int bytes = from; bytes <= to; bytes += step) {
        transfer(bytes, PLAIN, RACING);
        kinds = kinds % (KIND_PAIRS - 1) + 1;
        transfer(bytes, kinds, bytes % 2 ? EXPECTED : UNEXPECTED);
    }
}

TEST_ON(2, every_small_size_arrives) {
    sweep(0, 4096 + 2 * CELL, 1);
}

/* A piece may lose up to a cell to its header, so a boundary lies at one of the multiples of 8 below. */
TEST_ON(2, sizes_around_whole_pieces_arrive) {
    sweep(PIECE - 2 * CELL, PIECE + CELL, 1);
    for (int pieces = 2; pieces <= 17; pieces++)
        for (int header = 0; header <= CELL; header += 8)
            sweep(pieces * (PIECE - header) - 1, pieces * (PIECE - header) + 1, 1);
}

TEST_ON(2, sizes_around_powers_of_two_arrive_between_all_buffers) {
    for (int power = 32; power <= 256 << 10; power *= 2)
        for (int bytes = power - 1; bytes <= power + 1; bytes++)
            for (int kinds = 0; kinds < KIND_PAIRS; kinds++) {
                transfer(bytes, kinds, EXPECTED);
                transfer(bytes, kinds, UNEXPECTED);
            }
    for (int power = 512 << 10; power < BUFFER_MOST_BYTES; power *= 2)
        sweep(power - 1, power + 1, 1);
}

TEST_ON(2, messages_arrive_when_a_side_computes) {
    static const int sizes[] = {SMALL, 60000, 65537, (1 << 20) + 1};
    for (int size = 0; size < COUNT_OF(sizes); size++)
        for (int kinds = 0; kinds < KIND_PAIRS; kinds++) {
            transfer(sizes[size], kinds, SENDER_COMPUTES);
            transfer(sizes[size], kinds, RECEIVER_COMPUTES);
        }
}

TEST_ON(2, messages_wake_a_side_that_sleeps) {
    for (enum timing timing = SENDER_SLEEPS; timing <= RECEIVER_SLEEPS; timing++) {
        for (int size = 0; size < COUNT_OF(protocol_sizes); size++)
            transfer(protocol_sizes[size], PLAIN, timing);
        for (int kinds = 1; kinds < KIND_PAIRS; kinds++)
            transfer(LONG, kinds, timing);
    }
}

/* The sender comes back to MPI only when the receiver has the whole message. */
static void fetch_from_absent_sender(int sender_kind, int receiver_kind) {
    if (rank == sender) {
        struct buffer out = buffer_filled(sender_kind, LONG, 1);
        MPI_Request send;
        MPI_Isend(BUFFER(out), receiver, DATA, WORLD, &send);
        stay_away();
        MPI_Wait(&send, MPI_STATUS_IGNORE);
        buffer_spoil(&out);
    } else if (rank == receiver) {
        struct buffer in = buffer_blank(receiver_kind, LONG);
        MPI_Recv(BUFFER(in), sender, DATA, WORLD, MPI_STATUS_IGNORE);
        CHECK_BUFFER(in, LONG, 1);
        call_back(sender);
        buffer_free(&in);
    }
}

TEST_ON(2, long_message_needs_no_help_from_its_sender) {
    bool cross_memory = cross_memory_is_allowed();
    for (int kind = PLAIN; kind <= SHARED; kind += SHARED) {
        fetch_from_absent_sender(SHARED, kind);
        if (cross_memory)
            fetch_from_absent_sender(PLAIN, kind);
    }
}

/* After this, a blocking send does not wait to hear that its receive is there. */
static void be_punctual(void) {
    for (int i = 0; i < 40; i++)
        transfer(LONG, i % KIND_PAIRS, EXPECTED);
}

/* A cue follows the message, and tells the receiver that the send has ended. */
static void send_to_late_receiver(bool synchronous, int kind) {
    if (rank == sender) {
        struct buffer out = buffer_filled(kind, LONG, 2);
        (synchronous ? MPI_Ssend : MPI_Send)(BUFFER(out), receiver, DATA, WORLD);
        buffer_spoil(&out);
        send_pattern(0, 0, receiver, CUE, WORLD);
    } else if (rank == receiver) {
        MPI_Probe(sender, DATA, WORLD, MPI_STATUS_IGNORE);
        CHECK(!synchronous || stays_absent(sender, CUE, WORLD));
        receive_pattern(LONG, 2, sender, DATA, WORLD);
        receive_pattern(0, 0, sender, CUE, WORLD);
    }
}

TEST_ON(2, a_punctual_receiver_may_still_be_late) {
    for (int kind = PLAIN; kind < BUFFER_KINDS; kind++) {
        be_punctual();
        send_to_late_receiver(kind == SHARED, kind);
    }
    be_punctual();
    send_to_late_receiver(true, PLAIN);
}

TEST_ON(2, a_punctual_receiver_still_fetches_from_an_absent_sender) {
    bool cross_memory = cross_memory_is_allowed();
    be_punctual();
    if (cross_memory)
        fetch_from_absent_sender(PLAIN, PLAIN);
}

/* A rank sends in the buffers that it has just read, so bursts in turning directions pass them all about. */
TEST(bursts_in_both_directions_keep_their_data) {
    enum { LAPS = 60, MOST_AT_ONCE = 24 };
    uint64_t seed = 5;
    for (int lap = 0; lap < LAPS; lap++) {
        int count = 1 + random_below(&seed, MOST_AT_ONCE), sizes[MOST_AT_ONCE];
        int to = lap % 3 ? right : left, from = lap % 3 ? left : right;
        MPI_Request sends[MOST_AT_ONCE];
        for (int i = 0; i < count; i++) {
            sizes[i] = random_below(&seed, 512 << random_below(&seed, 11));
            MPI_Isend(pattern(rank + lap + i), sizes[i], MPI_BYTE, to, DATA, WORLD, &sends[i]);
        }
        for (int i = 0; i < count; i++)
            receive_pattern(sizes[i], from + lap + i, from, DATA, WORLD);
        for (int i = 0; i < count; i++)
            MPI_Wait(&sends[i], MPI_STATUS_IGNORE);
    }
}
