/* Threads in collectives at the same time: each on its own communicator, and then all on one. */
#include "trial.h"

#include <pthread.h>
#include <unistd.h>

enum { THREADS = 4, CALLS = 150, LONGER_THAN_SPINNING_MICROSECONDS = 10000 };

static MPI_Comm comms[THREADS];

/* Now and then a rank is so late that the others fall asleep in the midst of a call. */
static void *call_on_own(void *argument) {
    MPI_Comm comm = *(MPI_Comm *)argument;
    uint64_t seed = (uint64_t)((MPI_Comm *)argument - comms);
    static const enum operation common[] = {BARRIER, BCAST, REDUCE, ALLREDUCE, ALLGATHER, ALLTOALL};
    for (int i = 0; i < CALLS; i++) {
        enum operation operation = i % 4 ? common[random_below(&seed, COUNT_OF(common))]
                                         : (enum operation)random_below(&seed, OPERATION_COUNT);
        int bytes = random_below(&seed, 2 << random_below(&seed, i % 25 ? 10 : 18));
        struct plan plan = plan_draw(operation, bytes / 8 * 8, &seed);
        plan.form = i % 8 ? BLOCKING : plan.form;
        if (random_below(&seed, 40 * size_of(comm)) == rank_in(comm))
            usleep(LONGER_THAN_SPINNING_MICROSECONDS);
        trial_run(comm, plan);
    }
    return NULL;
}

/* The standard forbids this, but it works where all the calls are alike. */
static void *call_on_first(void *unused) {
    for (int i = 0; i < CALLS; i++) {
        int one = 1, sum = 0;
        MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, comms[0]);
        CHECK_EQUAL(sum, size_of(comms[0]));
    }
    return unused;
}

static void in_threads(void *(*body)(void *)) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        CHECK_EQUAL(pthread_create(&threads[i], NULL, body, &comms[i]), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

int main(void) {
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &(int){0});
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
    in_threads(call_on_own);
    in_threads(call_on_first);
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_free(&comms[i]);
    MPI_Finalize();
}
