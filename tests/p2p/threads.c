/* MPI_THREAD_MULTIPLE: threads that send, receive, probe, sleep and wake each other. Run with --threads. */
#include "forms.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { THREADS = 4 };

struct thread {
    pthread_t id;
    int number;
    void (*body)(int number);
};

static void *run_thread(void *argument) {
    struct thread *thread = argument;
    thread->body(thread->number);
    return NULL;
}

static void in_threads(void (*body)(int number)) {
    struct thread threads[THREADS];
    int level;
    MPI_Query_thread(&level);
    CHECK_EQUAL(level, MPI_THREAD_MULTIPLE);
    for (int i = 0; i < THREADS; i++) {
        threads[i] = (struct thread){.number = i, .body = body};
        CHECK_EQUAL(pthread_create(&threads[i].id, NULL, run_thread, &threads[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i].id, NULL);
}

static int size_at(int index) {
    return index % 16 == 15 ? LONG : protocol_sizes[index % 3];
}

static void shift_on_own_tag(int thread) {
    for (int i = 0; i < 120; i++) {
        int bytes = size_at(i + thread), seed = i * THREADS + thread;
        struct buffer out = buffer_filled(i % BUFFER_KINDS, bytes, seed), in = buffer_blank(thread, bytes);
        MPI_Status status;
        MPI_Request send = start_send(i % 7 % READY, NONBLOCKING + i % 2, false, &out, right, thread);
        receive_by(i % FORMS, false, &in, i % 2 ? left : MPI_ANY_SOURCE, thread, &status);
        CHECK_STATUS(status, left, thread, bytes);
        CHECK_BUFFER(in, bytes, seed);
        finish(send, MPI_STATUS_IGNORE);
        buffer_spoil(&out);
        buffer_free(&in);
    }
}

TEST(threads_exchange_side_by_side) {
    attach_automatic_buffer();
    in_threads(shift_on_own_tag);
    detach_buffer();
}

/* Even threads only send, and odd ones only receive, so a blocked thread must let the others in. */
static void stream_blocking(int thread) {
    for (int i = 0; i < 300; i++)
        if (thread % 2)
            receive_pattern(size_at(i), i, left, thread / 2, WORLD);
        else
            (i % 5 ? MPI_Send : MPI_Ssend)(pattern(i), size_at(i), MPI_BYTE, right, thread / 2, WORLD);
}

TEST(blocking_calls_block_only_their_thread) {
    in_threads(stream_blocking);
}

enum { JOBS = 400, STOP = JOBS };
static atomic_int times_taken[JOBS];

static void take_jobs(int thread) {
    if (thread == 0) {
        for (int job = 0; job < JOBS; job++)
            send_pattern(size_at(job), job, right, job, WORLD);
        for (int i = 1; i < THREADS; i++)
            send_pattern(0, 0, right, STOP, WORLD);
        return;
    }
    for (int job = 0; job != STOP;) {
        MPI_Message message;
        MPI_Status status;
        MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &message, &status);
        struct buffer in = buffer_blank(PLAIN, bytes_in(&status));
        MPI_Mrecv(BUFFER(in), &message, MPI_STATUS_IGNORE);
        job = status.MPI_TAG;
        if (job != STOP) {
            CHECK_BUFFER(in, size_at(job), job);
            times_taken[job]++;
        }
        buffer_free(&in);
    }
}

TEST(matching_probes_give_each_message_to_one_thread) {
    in_threads(take_jobs);
    for (int job = 0; job < JOBS; job++)
        CHECK_EQUAL(times_taken[job], 1);
}

/* One token visits every thread of every rank. All the others are asleep whenever it moves. */
static void pass_token_slowly(int thread) {
    bool is_first = rank == 0 && thread == 0, is_last = thread == THREADS - 1;
    int from = thread == 0 ? left : rank;
    if (!is_first) {
        if (thread % 2)
            MPI_Probe(from, thread, WORLD, MPI_STATUS_IGNORE);
        receive_pattern(TINY, 0, from, thread, WORLD);
    }
    outlast_spinning();
    MPI_Ssend(pattern(0), TINY, MPI_BYTE, is_last ? right : rank, (thread + 1) % THREADS, WORLD);
    if (is_first)
        receive_pattern(TINY, 0, from, thread, WORLD);
}

TEST(sleeping_threads_wake_for_their_own_messages) {
    in_threads(pass_token_slowly);
}

enum { BATONS = 200 };
static MPI_Request batons[BATONS];
static atomic_int batons_freed;

static int query_baton(void *state, MPI_Status *status) {
    MPI_Status_set_elements(status, MPI_BYTE, (int)((MPI_Request *)state - batons));
    return MPI_Status_set_cancelled(status, 0);
}

static int free_baton(void *state) {
    (void)state;
    batons_freed++;
    return MPI_SUCCESS;
}

static int cancel_baton(void *state, int complete) {
    (void)state, (void)complete;
    return MPI_SUCCESS;
}

static void relay_batons(int thread) {
    for (int i = thread; i < BATONS; i += THREADS) {
        MPI_Request request = batons[i];
        MPI_Status status;
        int index;
        i % 3 ? MPI_Wait(&request, &status) : MPI_Waitany(1, &request, &index, &status);
        CHECK_EQUAL(bytes_in(&status), i);
        if (i % 41 == 0)
            outlast_spinning();
        if (i + 1 < BATONS)
            MPI_Grequest_complete(batons[i + 1]);
    }
}

TEST(threads_complete_each_others_generalized_requests) {
    for (int i = 0; i < BATONS; i++)
        MPI_Grequest_start(query_baton, free_baton, cancel_baton, &batons[i], &batons[i]);
    MPI_Grequest_complete(batons[0]);
    in_threads(relay_batons);
    CHECK_EQUAL(batons_freed, BATONS);
}

static MPI_Request hopeless[THREADS];

static void wait_or_cancel(int thread) {
    MPI_Request request = hopeless[thread / 2];
    MPI_Status status;
    if (thread % 2) {
        outlast_spinning();
        MPI_Cancel(&request);
    } else {
        MPI_Wait(&request, &status);
        CHECK(was_cancelled(&status));
    }
}

TEST(cancel_wakes_a_thread_that_waits) {
    for (int i = 0; i < THREADS / 2; i++)
        MPI_Irecv(NULL, 0, MPI_BYTE, left, i, WORLD, &hopeless[i]);
    in_threads(wait_or_cancel);
}

static MPI_Comm parents[THREADS];

static void use_new_communicators(int thread) {
    for (int i = 0; i < 25; i++) {
        MPI_Comm comm;
        int value = thread + i, sum;
        i % 2 ? MPI_Comm_dup(parents[thread], &comm) : MPI_Comm_split(parents[thread], 0, rank, &comm);
        MPI_Sendrecv_replace(&value, 1, MPI_INT, right, 0, MPI_ANY_SOURCE, MPI_ANY_TAG, comm,
                             MPI_STATUS_IGNORE);
        MPI_Allreduce(&value, &sum, 1, MPI_INT, MPI_SUM, comm);
        CHECK_EQUAL(sum, ranks * (thread + i));
        MPI_Comm_free(&comm);
    }
}

TEST(threads_make_and_use_communicators_side_by_side) {
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_dup(WORLD, &parents[i]);
    in_threads(use_new_communicators);
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_free(&parents[i]);
}

static struct buffer doomed;

/* The probe shows that the other thread's call has begun, so its datatype may go. */
static void exchange_or_free_type(int thread) {
    if (thread == 0) {
        MPI_Sendrecv(BUFFER(doomed), rank, 0, NULL, 0, MPI_BYTE, rank, 1, WORLD, MPI_STATUS_IGNORE);
    } else if (thread == 1) {
        MPI_Probe(rank, 0, WORLD, MPI_STATUS_IGNORE);
        MPI_Type_free(&doomed.type);
        MPI_Type_vector(3, 1, 2, MPI_BYTE, &doomed.type); /* likely to take the old one's memory */
        receive_pattern(LONG, 1, rank, 0, WORLD);
        send_pattern(0, 0, rank, 1, WORLD);
    }
}

TEST(datatype_may_be_freed_while_another_thread_exchanges_with_it) {
    doomed = buffer_filled(STRIDED, LONG, 1);
    in_threads(exchange_or_free_type);
    buffer_free(&doomed);
}

static MPI_Comm doomed_comm;
static _Atomic pid_t waiter;

static bool is_asleep(pid_t thread) {
    char path[64], state = 0;
    snprintf(path, sizeof path, "/proc/self/task/%d/stat", (int)thread);
    FILE *file = fopen(path, "r");
    CHECK(file && fscanf(file, "%*d (%*[^)]) %c", &state) == 1);
    fclose(file);
    return state == 'S';
}

enum doomed_call { PROBE, RECEIVE, EXCHANGE, BROADCAST, DOOMED_CALLS };

static enum doomed_call doomed_call;

static int receive_too_little(MPI_Comm comm) {
    MPI_Message message;
    int value;
    if (doomed_call == RECEIVE)
        return MPI_Recv(&value, 1, MPI_INT, 1, 0, comm, MPI_STATUS_IGNORE);
    if (doomed_call == EXCHANGE)
        return MPI_Sendrecv(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, &value, 1, MPI_INT, 1, 0, comm,
                            MPI_STATUS_IGNORE);
    if (doomed_call == BROADCAST)
        return MPI_Bcast(&value, 1, MPI_INT, 1, comm);
    MPI_Mprobe(MPI_ANY_SOURCE, 0, comm, &message, MPI_STATUS_IGNORE);
    return MPI_Mrecv(&value, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
}

/* Only the freed communicator's error handler lets the short receive return. */
static void wait_on_or_free_communicator(int thread) {
    if (thread == 0) {
        MPI_Comm comm = doomed_comm;
        int class;
        waiter = gettid();
        MPI_Error_class(receive_too_little(comm), &class);
        CHECK_EQUAL(class, MPI_ERR_TRUNCATE);
    } else if (thread == 1) {
        while (!waiter || !is_asleep(waiter))
            outlast_spinning();
        MPI_Comm_free(&doomed_comm);
        MPI_Send(NULL, 0, MPI_INT, 1, 0, WORLD);
    }
}

TEST(communicator_may_be_freed_while_another_thread_waits_on_it) {
    for (doomed_call = 0; doomed_call < DOOMED_CALLS && ranks > 1; doomed_call++) {
        MPI_Comm_split(WORLD, rank < 2, rank, &doomed_comm);
        MPI_Comm_set_errhandler(doomed_comm, MPI_ERRORS_RETURN);
        waiter = 0;
        if (rank == 0)
            in_threads(wait_on_or_free_communicator);
        if (rank == 1) {
            MPI_Recv(NULL, 0, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
            if (doomed_call == BROADCAST)
                MPI_Bcast((int[]){1, 2}, 2, MPI_INT, 1, doomed_comm);
            else
                MPI_Send((int[]){1, 2}, 2, MPI_INT, 0, 0, doomed_comm);
        }
        if (doomed_comm != MPI_COMM_NULL)
            MPI_Comm_free(&doomed_comm);
    }
}

/* Programs poll now and then to keep their transfers moving. Only a look at the buffer can show that. */
TEST(one_poll_moves_the_messages_of_other_communicators) {
    for (int i = 1; i <= 8; i++) {
        MPI_Comm comm;
        MPI_Request request;
        int got = 0, found;
        MPI_Comm_dup(MPI_COMM_SELF, &comm);
        MPI_Irecv(&got, 1, MPI_INT, 0, 0, comm, &request);
        MPI_Send(&i, 1, MPI_INT, 0, 0, comm);
        MPI_Iprobe(0, 0, MPI_COMM_SELF, &found, MPI_STATUS_IGNORE);
        CHECK_EQUAL(got, i);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Comm_free(&comm);
    }
}

static atomic_int intruders_left;

static void echo(int tag, int value) {
    int got = -1;
    MPI_Request request;
    MPI_Irecv(&got, 1, MPI_INT, 0, tag, MPI_COMM_SELF, &request);
    MPI_Send(&value, 1, MPI_INT, 0, tag, MPI_COMM_SELF);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_EQUAL(got, value);
}

/* Thread 0 has the engine to itself for long enough to be favoured, again and again. */
static void work_or_intrude(int thread) {
    for (int i = 0; thread == 0 && intruders_left > 0; i++)
        echo(thread, i);
    for (int i = 0; thread > 0 && i < 100; i++) {
        nanosleep(&(struct timespec){.tv_nsec = 500000}, NULL);
        echo(thread, i);
    }
    intruders_left -= thread > 0;
}

TEST(busy_thread_is_interrupted_safely) {
    intruders_left = THREADS - 1;
    in_threads(work_or_intrude);
}
