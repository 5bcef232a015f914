/* The first ranks of the two jobs meet in a mapped file. Its atomics are sequentially consistent. */
#include "harness/company.h"

#include "harness/measure.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

/* A batch is short, since a step that takes 100 ns now may take a time slice a moment later. */
enum { JOBS = 2, BATCH_STEPS = 16, STRETCH = 8, PATIENCE_SECONDS = 30 };

static struct {
    atomic_int arrivals, finishes; /* over all cases */
    double figures[JOBS];          /* written before `finishes` grows */
} * meeting;

static int cases_begun, seat;

void company_join(const char *path) {
    int file = open(path, O_RDWR);
    if (file < 0 || ftruncate(file, sizeof *meeting))
        fail("cannot use %s: %m", path);
    meeting = mmap(NULL, sizeof *meeting, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (meeting == MAP_FAILED)
        fail("cannot map %s: %m", path);
    close(file);
}

bool company_is_joined(void) {
    return meeting;
}

bool company_is_my_turn_to_report(void) {
    return seat == 0;
}

static void await_other_job(void) {
    seat = atomic_fetch_add(&meeting->arrivals, 1) % JOBS;
    for (double start = seconds_now(); atomic_load(&meeting->arrivals) < JOBS * cases_begun; usleep(200))
        if (seconds_now() - start > PATIENCE_SECONDS)
            fail("the other job has not come");
}

/* Keeps the load up until the other job has its figure too. */
static void run_on(struct trial *trial) {
    double start = seconds_now();
    while (team_max(atomic_load(&meeting->finishes) < JOBS * cases_begun)) {
        trial->kernel->run(trial, BATCH_STEPS);
        if (seconds_now() - start > PATIENCE_SECONDS)
            fail("the other job has not finished");
    }
}

double company_time(struct trial *trial, double seconds) {
    trial->kernel->run(trial, 1);
    trial_write_all(trial); /* with a later stamp, so that what the warm-up delivered will not pass */
    cases_begun++;
    if (team_rank == 0)
        await_other_job();
    team_max(0);

    double start = seconds_now(), spent = 0;
    long steps = 0;
    for (; spent < STRETCH * seconds; steps += BATCH_STEPS) { /* to span many time slices */
        trial->kernel->run(trial, BATCH_STEPS);
        spent = team_max(seconds_now() - start);
    }
    if (team_rank == 0) {
        meeting->figures[seat] = spent / (double)steps / trial->operations;
        atomic_fetch_add(&meeting->finishes, 1);
    }
    run_on(trial);
    if (team_rank != 0)
        return 0;
    return meeting->figures[meeting->figures[1] > meeting->figures[0]];
}
