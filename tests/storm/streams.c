/* Floods of numbered messages to the next rank, whose threads compete for them with wildcards.
 *
 * Each sending thread has a tag. A receiving thread must see the numbers of each tag rise, and all of them
 * together must see each number once. The threads share one communicator, or each pair has its own. */
#include "storm.h"

#include "p2p/buffer.h"

#include <string.h>

enum { MOST_MESSAGES = 2000, MOST_BYTES = 6000, BURST = 16 };

struct message {
    int number;
    unsigned char body[MOST_BYTES];
};

struct flood {
    const struct stage *stage;
    MPI_Comm comms[MOST_THREADS];
    int messages, most_bytes;                                      /* of each thread */
    unsigned char seen[MOST_THREADS][MOST_THREADS][MOST_MESSAGES]; /* by receiver, tag and number */
};

struct worker {
    struct flood *flood;
    int thread;
    uint64_t own_seed;
    int sent, next_numbers[MOST_THREADS];
    struct message out[BURST], in[BURST];
};

static int length_of(const struct flood *flood, int tag, int number) {
    return (int)sizeof(int) + (number * 7919 + tag) % flood->most_bytes;
}

static int previous_rank(const struct stage *stage) {
    return (stage->rank + stage->ranks - 1) % stage->ranks;
}

static void send_burst(struct worker *worker, int count, MPI_Request *requests, bool may_block) {
    const struct flood *flood = worker->flood;
    int tag = worker->thread, next = (flood->stage->rank + 1) % flood->stage->ranks;
    for (int i = 0; i < count; i++) {
        struct message *message = &worker->out[i];
        message->number = worker->sent++;
        int length = length_of(flood, tag, message->number);
        memcpy(message->body, pattern(message->number + tag), length - sizeof(int));
        requests[i] = MPI_REQUEST_NULL;
        if (may_block)
            MPI_Send(message, length, MPI_BYTE, next, tag, flood->comms[tag]);
        else
            MPI_Isend(message, length, MPI_BYTE, next, tag, flood->comms[tag], &requests[i]);
    }
}

static void check_message(struct worker *worker, const struct message *message, const MPI_Status *status) {
    struct flood *flood = worker->flood;
    int tag = status->MPI_TAG, number = message->number;
    CHECK(tag >= 0 && tag < flood->stage->threads && flood->comms[tag] == flood->comms[worker->thread]);
    CHECK_THAT(number >= worker->next_numbers[tag] && number < flood->messages, "%d came after %d", number,
               worker->next_numbers[tag] - 1);
    CHECK_STATUS(*status, previous_rank(flood->stage), tag, length_of(flood, tag, number));
    CHECK(!memcmp(message->body, pattern(number + tag), bytes_in(status) - sizeof(int)));
    worker->next_numbers[tag] = number + 1;
    flood->seen[worker->thread][tag][number]++;
}

static void receive_burst(struct worker *worker, int count) {
    MPI_Comm comm = worker->flood->comms[worker->thread];
    MPI_Request requests[BURST];
    MPI_Status statuses[BURST];
    MPI_Message matched;
    int way = random_below(&worker->own_seed, 5);
    int source = random_below(&worker->own_seed, 2) ? MPI_ANY_SOURCE : previous_rank(worker->flood->stage);
    for (int i = 0; i < count; i++) {
        struct message *in = &worker->in[i];
        if (way < 2) {
            MPI_Irecv(in, sizeof *in, MPI_BYTE, source, MPI_ANY_TAG, comm, &requests[i]);
        } else if (way < 4) {
            MPI_Recv(in, sizeof *in, MPI_BYTE, source, MPI_ANY_TAG, comm, &statuses[i]);
        } else {
            MPI_Mprobe(source, MPI_ANY_TAG, comm, &matched, MPI_STATUS_IGNORE);
            MPI_Mrecv(in, sizeof *in, MPI_BYTE, &matched, &statuses[i]);
        }
    }
    if (way < 2)
        complete_somehow(count, requests, statuses, &worker->own_seed);
    for (int i = 0; i < count; i++)
        check_message(worker, &worker->in[i], &statuses[i]);
}

/* With one thread, that both sends and receives. Otherwise each has a partner that receives. */
static void work(void *shared, int number) {
    struct flood *flood = shared;
    int threads = flood->stage->threads;
    struct worker worker = {flood, number % threads, .own_seed = flood->stage->own_seed + 1000ULL * number};
    bool sends = number < threads, receives = !sends || threads == 1;
    for (int remaining = flood->messages; remaining > 0; remaining -= BURST) {
        int count = remaining < BURST ? remaining : BURST;
        MPI_Request requests[BURST];
        MPI_Status statuses[BURST];
        if (sends)
            send_burst(&worker, count, requests, !receives && random_below(&worker.own_seed, 2));
        if (receives)
            receive_burst(&worker, count);
        if (sends)
            complete_somehow(count, requests, statuses, &worker.own_seed);
        dawdle(&worker.own_seed);
    }
}

static void check_each_seen_once(const struct flood *flood) {
    for (int tag = 0; tag < flood->stage->threads; tag++)
        for (int number = 0; number < flood->messages; number++) {
            int times = 0;
            for (int thread = 0; thread < MOST_THREADS; thread++)
                times += flood->seen[thread][tag][number];
            CHECK_EQUAL(times, 1);
        }
}

void act_streams(struct stage *stage) {
    struct flood flood = {stage, .messages = 1 + draw(stage, MOST_MESSAGES >> draw(stage, 4))};
    flood.most_bytes = (int[]){1, 36, 36, 300, MOST_BYTES}[draw(stage, 5)];
    bool are_apart = draw(stage, 2);
    for (int i = 0; i < stage->threads; i++)
        flood.comms[i] = are_apart ? copy_of(stage->comm, &stage->seed) : stage->comm;
    in_threads(stage->threads == 1 ? 1 : 2 * stage->threads, work, &flood);
    check_each_seen_once(&flood);
    for (int i = 0; are_apart && i < stage->threads; i++)
        MPI_Comm_free(&flood.comms[i]);
}
