/* Starting threads, and upsetting their timing. */
#include "storm.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

struct thread {
    pthread_t id;
    void (*run)(void *shared, int thread);
    void *shared;
    int number;
};

static void *start(void *argument) {
    struct thread *thread = argument;
    thread->run(thread->shared, thread->number);
    return NULL;
}

void in_threads(int count, void (*run)(void *shared, int thread), void *shared) {
    struct thread threads[2 * MOST_THREADS];
    CHECK(count <= COUNT_OF(threads));
    int first_new = count % 2;
    for (int i = first_new; i < count; i++) {
        threads[i] = (struct thread){.run = run, .shared = shared, .number = i};
        CHECK_EQUAL(pthread_create(&threads[i].id, NULL, start, &threads[i]), 0);
    }
    if (first_new > 0)
        run(shared, 0);
    for (int i = first_new; i < count; i++)
        CHECK_EQUAL(pthread_join(threads[i].id, NULL), 0);
}

void dawdle(uint64_t *own_seed) {
    int odds = random_below(own_seed, 2000);
    if (odds == 0)
        usleep(3000 + random_below(own_seed, 3000)); /* about when a waiter falls asleep */
    else if (odds < 8)
        usleep(random_below(own_seed, 200));
    else if (odds < 20)
        sched_yield();
}
