/* Rings and pools under strain: misleading payloads, full rings, stalled receivers, silent peers. */
#include "buffer.h"

#include <sched.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { CELL = 64, FIRST_CELL_PAYLOAD = 40, WORDS = 250 };

/* A cell's ready mark is its position plus one, in cells or in bytes. Each word of the payload is the mark
 * that its cell will have one lap later, if the ring has `ring_cells` cells. */
static void imitate_marks(uint32_t *words, uint32_t position, int ring_cells, int unit) {
    for (int i = 0; i < WORDS; i++) {
        int cell = (CELL - FIRST_CELL_PAYLOAD + 4 * i) / CELL;
        words[i] = (position + cell + ring_cells) * unit + 1;
    }
}

static int cells_for(int bytes) {
    return (CELL - FIRST_CELL_PAYLOAD + bytes + CELL - 1) / CELL;
}

/* The receiver answers each message, and so looks at the next cell before the sender has written it. */
static void play_marks(int count, uint32_t *position, int ring_cells, int unit) {
    uint32_t words[WORDS], received[WORDS];
    MPI_Status status;
    imitate_marks(words, *position, ring_cells, unit);
    *position += cells_for(4 * count);
    if (rank == sender) {
        MPI_Send(words, count, MPI_UINT32_T, receiver, count, WORLD);
        MPI_Recv(NULL, 0, MPI_BYTE, receiver, 0, WORLD, MPI_STATUS_IGNORE);
    } else if (rank == receiver) {
        int found;
        MPI_Recv(received, WORDS, MPI_UINT32_T, sender, MPI_ANY_TAG, WORLD, &status);
        CHECK_STATUS(status, sender, count, 4 * count);
        CHECK(!memcmp(words, received, 4 * count));
        MPI_Iprobe(sender, MPI_ANY_TAG, WORLD, &found, MPI_STATUS_IGNORE);
        CHECK(!found);
        MPI_Send(NULL, 0, MPI_BYTE, sender, 0, WORLD);
    }
}

/* The ring's position is not known here. So each round guesses it, in a window that covers what start-up may
 * have sent; this case must be the first of its run. */
TEST_ON(2, ready_marks_in_payload_are_only_data) {
    enum { WINDOW = 24 };
    uint32_t position = 0;
    uint64_t seed = 1;
    for (int unit = 1; unit <= CELL; unit *= CELL)
        for (int ring_cells = (128 << 10) / CELL; ring_cells >= (8 << 10) / CELL; ring_cells /= 2)
            for (uint32_t start = position; position - start < 4u * ring_cells;) {
                int count = random_below(&seed, 3) ? 1 : 1 + random_below(&seed, WORDS);
                play_marks(count, &position, ring_cells + random_below(&seed, WINDOW), unit);
            }
}

TEST_ON(2, streams_of_mixed_sizes_wrap_the_ring) {
    uint64_t seed = 2;
    for (int i = 0; i < 20000; i++) {
        int bytes = random_below(&seed, 8 << random_below(&seed, 12));
        if (rank == sender)
            send_pattern(bytes, i, receiver, 0, WORLD);
        else if (rank == receiver)
            receive_pattern(bytes, i, sender, 0, WORLD);
    }
}

TEST_ON(2, sender_that_sleeps_on_a_full_ring_wakes) {
    for (int size = 0; protocol_sizes[size] < LONG; size++) {
        int bytes = protocol_sizes[size], messages = (2 << 20) / (bytes + 5 * CELL);
        for (int i = 0; i < messages; i++)
            if (rank == sender) {
                send_pattern(bytes, i, receiver, 0, WORLD);
            } else if (rank == receiver) {
                if (i == 0)
                    outlast_spinning();
                receive_pattern(bytes, i, sender, 0, WORLD);
            }
    }
}

/* The pauses sweep the moments at which a waiter stops polling a peer, yields, and falls asleep. */
TEST_ON(2, no_pause_loses_a_wake_up) {
    double pause = 1e-6;
    for (int turn = 0; pause < 6e-3; turn++, pause *= 1.03)
        if (rank == turn % ranks) {
            for (double end = MPI_Wtime() + pause; MPI_Wtime() < end;)
                continue;
            send_pattern(TINY, turn, right, 0, WORLD);
        } else if (left == turn % ranks) {
            receive_pattern(TINY, turn, left, 0, WORLD);
        }
}

/* Rank 0 makes only blocking calls that name rank 1, yet its receive from rank 2 must move meanwhile. */
static void hear_silent_peer(int bytes) {
    int heard = 0;
    if (rank == 0) {
        struct buffer in = buffer_blank(STRIDED, bytes);
        MPI_Request late;
        MPI_Irecv(BUFFER(in), 2, 0, WORLD, &late);
        for (int round = 0; !heard; round++) {
            if (round == 1000)
                call_back(2);
            send_pattern(TINY, 0, 1, 0, WORLD);
            MPI_Recv(&heard, 1, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE);
        }
        MPI_Wait(&late, MPI_STATUS_IGNORE);
        CHECK_BUFFER(in, bytes, 1);
        buffer_free(&in);
    } else if (rank == 1) {
        while (!heard) {
            receive_pattern(TINY, 0, 0, 0, WORLD);
            MPI_Iprobe(2, 0, WORLD, &heard, MPI_STATUS_IGNORE);
            MPI_Send(&heard, 1, MPI_INT, 0, 0, WORLD);
        }
        receive_pattern(0, 0, 2, 0, WORLD);
    } else if (rank == 2) {
        stay_away();
        MPI_Ssend(pattern(1), bytes, MPI_BYTE, 0, 0, WORLD);
        send_pattern(0, 0, 1, 0, WORLD);
    }
}

TEST_ON(3, silent_peer_is_heard_amid_other_traffic) {
    hear_silent_peer(TINY);
    hear_silent_peer(LONG);
}

/* More is sent than the default TUTTI_UNEXPECTED_BUDGET, and only then does the awaited message follow. */
TEST_ON(2, full_budget_blocks_no_later_message_and_is_given_back) {
    enum { MESSAGES = 2000 };
    static MPI_Request sends[MESSAGES];
    if (rank == sender) {
        for (int i = 0; i < MESSAGES; i++)
            MPI_Isend(pattern(i), MEDIUM, MPI_BYTE, receiver, 0, WORLD, &sends[i]);
        send_pattern(TINY, 0, receiver, 1, WORLD);
    } else if (rank == receiver) {
        receive_pattern(TINY, 0, sender, 1, WORLD);
    }
    MPI_Comm copy;
    MPI_Comm_split(WORLD, 0, rank, &copy);
    MPI_Barrier(copy);
    MPI_Comm_free(&copy);
    if (rank == sender)
        MPI_Waitall(MESSAGES, sends, MPI_STATUSES_IGNORE);
    for (int i = 0; i < MESSAGES && rank == receiver; i++)
        receive_pattern(MEDIUM, i, sender, 0, WORLD);

    MPI_Barrier(WORLD);
    for (int i = 0; i < 10; i++)
        send_pattern(MEDIUM, i, right, 0, WORLD);
    MPI_Barrier(WORLD);
    for (int i = 0; i < 10; i++)
        receive_pattern(MEDIUM, i, left, 0, WORLD);
}

static void ignore_signal(int number) {
    (void)number;
}

/* As a profiler's timer does, without SA_RESTART. */
TEST_ON(2, signals_do_not_disturb_a_wait) {
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = ignore_signal}, NULL);
    for (int size = 0; size < COUNT_OF(protocol_sizes); size++)
        if (rank == sender) {
            outlast_spinning();
            send_pattern(protocol_sizes[size], size, receiver, 0, WORLD);
        } else if (rank == receiver) {
            ualarm(200, 200);
            receive_pattern(protocol_sizes[size], size, sender, 0, WORLD);
            ualarm(0, 0);
        }
}

enum { STALLED_MESSAGES = 400 };

static int stalled_size(int index) {
    return index % 10 == 0 ? LONG : index % 2 ? 60000 : SMALL;
}

static void send_past_stalled_ranks(void) {
    int stalled = ranks - 2;
    MPI_Request *sends = calloc(stalled * STALLED_MESSAGES, sizeof *sends);
    for (int i = 0; i < stalled * STALLED_MESSAGES; i++) {
        int index = i % STALLED_MESSAGES;
        MPI_Isend(pattern(index), stalled_size(index), MPI_BYTE, 2 + i / STALLED_MESSAGES, 0, WORLD,
                  &sends[i]);
    }
    for (int i = 0; i < STALLED_MESSAGES; i++)
        send_pattern(stalled_size(i), i, 1, 0, WORLD);
    receive_pattern(0, 0, 1, 0, WORLD);
    for (int other = 2; other < ranks; other++)
        call_back(other);
    MPI_Waitall(stalled * STALLED_MESSAGES, sends, MPI_STATUSES_IGNORE);
    free(sends);
}

/* All ranks past the second stay outside MPI until the second has everything. */
TEST_ON(3, stalled_receivers_do_not_hold_up_another) {
    if (rank == 0) {
        send_past_stalled_ranks();
        return;
    }
    if (rank > 1)
        stay_away();
    for (int i = 0; i < STALLED_MESSAGES; i++)
        receive_pattern(stalled_size(i), i, 0, 0, WORLD);
    if (rank == 1)
        send_pattern(0, 0, 0, 0, WORLD);
}

TEST(many_long_messages_are_under_way_at_once) {
    enum { MESSAGES = 96, BYTES = 70001 };
    struct buffer out[MESSAGES], in[MESSAGES];
    MPI_Request requests[2 * MESSAGES];
    for (int i = 0; i < MESSAGES; i++) {
        out[i] = buffer_filled(i % BUFFER_KINDS, BYTES, rank + i);
        MPI_Isend(BUFFER(out[i]), (rank + i) % ranks, i, WORLD, &requests[i]);
    }
    for (int i = MESSAGES; i-- > 0;) {
        in[i] = buffer_blank(i / BUFFER_KINDS % BUFFER_KINDS, BYTES);
        MPI_Irecv(BUFFER(in[i]), MPI_ANY_SOURCE, i, WORLD, &requests[MESSAGES + i]);
    }
    MPI_Waitall(2 * MESSAGES, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < MESSAGES; i++) {
        CHECK_BUFFER(in[i], BYTES, (rank + (ranks - 1) * i) % ranks + i);
        buffer_free(&out[i]);
        buffer_free(&in[i]);
    }
}

/* Two ranks that find themselves on one CPU for long enough part, by way of their affinity. */
TEST(ranks_that_meet_on_a_cpu_keep_their_affinity) {
    cpu_set_t allowed, first = {0}, after;
    CHECK_EQUAL(sched_getaffinity(0, sizeof allowed, &allowed), 0);
    for (int cpu = 0; !CPU_COUNT(&first); cpu++)
        if (CPU_ISSET(cpu, &allowed))
            CPU_SET(cpu, &first);
    for (int lap = 0; lap < 600 && ranks == 2; lap++) {
        CHECK_EQUAL(sched_setaffinity(0, sizeof first, &first), 0);
        CHECK_EQUAL(sched_setaffinity(0, sizeof allowed, &allowed), 0);
        int got = -1;
        MPI_Sendrecv(&lap, 1, MPI_INT, 1 - rank, 0, &got, 1, MPI_INT, 1 - rank, 0, WORLD, MPI_STATUS_IGNORE);
        CHECK_EQUAL(got, lap);
        CHECK(sched_getaffinity(0, sizeof after, &after) == 0 && CPU_EQUAL(&after, &allowed));
    }
}
