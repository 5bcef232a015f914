/* SIZE threads in each rank, each with a communicator of its own or, if `shared`, a tag of its own on one. A
 * step is one operation in every thread. On one rank, the messages go to that rank itself. */
#include "mpi/kernels.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

enum { MOST_THREADS = 64 };

static struct worker {
    pthread_t thread;
    pthread_attr_t placement;
    MPI_Comm comm;
    int tag, next, previous;
    const struct trial *trial;
    void (*step)(const struct worker *worker, long word);
    long steps;
} workers[MOST_THREADS];

static int worker_count;
static pthread_barrier_t start;

/* Some launchers bind a rank to one core. Its threads may use all that the launcher itself may. Those of a
 * lone rank are bound to these in turn, since a batch is over before the kernel would spread them. */
static void place(struct worker *worker) {
    cpu_set_t cpus;
    sched_getaffinity(getppid(), sizeof cpus, &cpus);
    if (team_size == 1)
        cpus_keep_one(&cpus, worker->tag);
    pthread_attr_init(&worker->placement);
    pthread_attr_setaffinity_np(&worker->placement, sizeof cpus, &cpus);
}

static void threads_prepare(struct trial *trial, void (*step)(const struct worker *, long)) {
    if (!trial->multiple || trial->size < 1 || trial->size > MOST_THREADS)
        fail("%s needs /multiple, and 1 to %d threads", trial->name, MOST_THREADS);
    trial_prepare_empty(trial);
    trial->starts_threads = true;
    worker_count = trial->size;
    pthread_barrier_init(&start, NULL, worker_count);
    for (int i = 0; i < worker_count; i++) {
        workers[i] = (struct worker){
            .comm = MPI_COMM_WORLD,
            .tag = i,
            .next = (team_rank + 1) % team_size,
            .previous = (team_rank + team_size - 1) % team_size,
            .trial = trial,
            .step = step,
        };
        if (!trial->shared)
            MPI_Comm_dup(MPI_COMM_WORLD, &workers[i].comm);
        place(&workers[i]);
    }
}

static void *work(void *argument) {
    const struct worker *worker = argument;
    pthread_barrier_wait(&start);
    for (long step = 0; step < worker->steps; step++)
        worker->step(worker, step * MOST_THREADS + worker->tag);
    return NULL;
}

static void threads_run(struct trial *trial, long steps) {
    for (struct worker *worker = workers; worker < workers + worker_count; worker++) {
        worker->steps = steps;
        if (pthread_create(&worker->thread, &worker->placement, work, worker) != 0)
            fail("%s: cannot start a thread", trial->name);
    }
    for (int i = 0; i < worker_count; i++)
        pthread_join(workers[i].thread, NULL);
}

static void threads_finish(void) {
    for (int i = 0; i < worker_count; i++) {
        if (workers[i].comm != MPI_COMM_WORLD)
            MPI_Comm_free(&workers[i].comm);
        pthread_attr_destroy(&workers[i].placement);
    }
    pthread_barrier_destroy(&start);
}

static void expect(const struct worker *worker, long received, long word) {
    if (received != word)
        trial_reject(worker->trial, worker->tag);
}

static void pass_on(const struct worker *worker, long word) {
    long received = -1;
    MPI_Request request;
    MPI_Irecv(&received, 1, MPI_LONG, worker->previous, worker->tag, worker->comm, &request);
    MPI_Send(&word, 1, MPI_LONG, worker->next, worker->tag, worker->comm);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect(worker, received, word);
}

static void pass_prepare(struct trial *trial) {
    threads_prepare(trial, pass_on);
}

static void go_round(const struct worker *worker, long word) {
    long received = -1;
    if (team_size == 1) { /* MPI_Send to oneself may wait for the receive */
        MPI_Sendrecv(&word, 1, MPI_LONG, 0, worker->tag, &received, 1, MPI_LONG, 0, worker->tag, worker->comm,
                     MPI_STATUS_IGNORE);
    } else {
        if (team_rank == 0)
            MPI_Send(&word, 1, MPI_LONG, worker->next, worker->tag, worker->comm);
        MPI_Recv(&received, 1, MPI_LONG, worker->previous, worker->tag, worker->comm, MPI_STATUS_IGNORE);
        if (team_rank != 0)
            MPI_Send(&word, 1, MPI_LONG, worker->next, worker->tag, worker->comm);
    }
    expect(worker, received, word);
}

static void pingpong_prepare(struct trial *trial) {
    trial->operations = team_size;
    threads_prepare(trial, go_round);
}

static void stream(const struct worker *worker, long word) {
    long sent[STREAM_WINDOW], received[STREAM_WINDOW];
    MPI_Request requests[2 * STREAM_WINDOW];
    MPI_Status *no_statuses = MPI_STATUSES_IGNORE;
    for (int i = 0; i < STREAM_WINDOW; i++) {
        received[i] = -1;
        MPI_Irecv(&received[i], 1, MPI_LONG, worker->previous, worker->tag, worker->comm, &requests[i]);
    }
    for (int i = 0; i < STREAM_WINDOW; i++) {
        sent[i] = word * STREAM_WINDOW + i;
        MPI_Isend(&sent[i], 1, MPI_LONG, worker->next, worker->tag, worker->comm,
                  &requests[STREAM_WINDOW + i]);
    }
    MPI_Waitall(2 * STREAM_WINDOW, requests, no_statuses);
    for (int i = 0; i < STREAM_WINDOW; i++)
        expect(worker, received[i], sent[i]);
}

static void stream_prepare(struct trial *trial) {
    trial->operations = STREAM_WINDOW;
    threads_prepare(trial, stream);
}

static void add_up(const struct worker *worker, long word) {
    long sum = -1;
    MPI_Allreduce(&word, &sum, 1, MPI_LONG, MPI_SUM, worker->comm);
    expect(worker, sum, word * team_size);
}

static void allreduce_prepare(struct trial *trial) {
    if (trial->shared)
        fail("%s: threads cannot share a communicator in a collective", trial->name);
    threads_prepare(trial, add_up);
}

const struct kernel thread_kernels[] = {
    {"threads", "SIZE threads each pass a word to the next rank: MPI_Irecv, MPI_Send and MPI_Wait",
     pass_prepare, threads_run, threads_finish},
    {"threads-pingpong", "one way by MPI_Send and MPI_Recv, in each of them; on one rank, MPI_Sendrecv",
     pingpong_prepare, threads_run, threads_finish},
    {"threads-stream", "one of 64 MPI_Irecv and MPI_Isend before MPI_Waitall, in each of them",
     stream_prepare, threads_run, threads_finish},
    {"threads-allreduce", "MPI_Allreduce of a word, in each of them", allreduce_prepare, threads_run,
     threads_finish},
    {0},
};
