/* Runs a case in batches for a fixed time, however slow it is, and reports the median batch. */
#include "harness/measure.h"

#include "harness/company.h"
#include "harness/handover.h"
#include "harness/hosts.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { FEWEST_BATCHES = 5, USUAL_BATCHES = 20, MOST_BATCHES = 100 };
static const double CRAWL_SECONDS = 0.3; /* a case that has taken so long makes do with fewer batches */

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void measure_compute(const struct trial *trial) {
    for (double end = seconds_now() + 1e-9 * trial->words; seconds_now() < end;)
        continue;
}

static int compare_doubles(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return a < b ? -1 : a > b;
}

double median(double *values, int count) {
    qsort(values, count, sizeof *values, compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

/* The slowest member's time. All get the same figure, and so make the same decisions from it. */
static double time_batch(struct trial *trial, long steps) {
    team_max(0);
    double start = seconds_now();
    trial->kernel->run(trial, steps);
    return team_max(seconds_now() - start);
}

/* Warms up, and returns how many steps take about `seconds`. */
static long calibrate(struct trial *trial, double seconds) {
    time_batch(trial, 1);
    for (long steps = 1;; steps *= 2) {
        double took = time_batch(trial, steps);
        if (took > seconds / 2 && (took = time_batch(trial, steps)) > seconds / 2)
            return 1 + (long)((double)steps * seconds / took);
    }
}

static double time_operation(struct trial *trial, long steps, double seconds) {
    double times[MOST_BATCHES], spent = 0;
    int batches = 0;
    double traffic = hosts_traffic();
    while ((batches < FEWEST_BATCHES && spent < CRAWL_SECONDS) ||
           (spent < seconds && batches < MOST_BATCHES)) {
        times[batches] = time_batch(trial, steps);
        spent += times[batches++];
    }
    hosts_check(trial->name, traffic, (double)batches * (double)steps * trial->size);
    return median(times, batches) / (double)steps / trial->operations;
}

/* Gives the hand-over latency before and after too, where that has a bearing. */
static double time_alone(struct trial *trial, double seconds, double handovers[2]) {
    long steps = calibrate(trial, seconds / (trial->starts_threads ? FEWEST_BATCHES : USUAL_BATCHES));
    trial_write_all(trial); /* with a later stamp, so that what the warm-up delivered will not pass */
    handovers[0] = trial->is_solo ? 0 : handover_measure();
    double operation = time_operation(trial, steps, seconds);
    handovers[1] = trial->is_solo ? 0 : handover_measure();
    return operation;
}

void measure_case(struct trial *trial, double seconds) {
    trial->kernel->prepare(trial);
    trial_write_all(trial);
    double handovers[2] = {0};
    double operation =
        company_is_joined() ? company_time(trial, seconds) : time_alone(trial, seconds, handovers);
    if (trial->collect)
        trial->collect(trial);
    trial_check_all(trial);

    team_max(0); /* nothing is reported unless every member's check has passed */
    trial_release(trial);
    if (team_rank == 0 && company_is_my_turn_to_report())
        printf("%-32s %12.5f us   hand-over %.1f %.1f ns\n", trial->name, 1e6 * operation, handovers[0],
               handovers[1]);
    fflush(stdout);
}

void measure_cases(struct options options, const struct kernel *const lists[]) {
    for (char **name = options.cases; *name; name++) {
        struct trial trial = trial_parse(*name, lists);
        measure_case(&trial, options.seconds);
    }
}
