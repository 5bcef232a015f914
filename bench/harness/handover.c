/* Times a cache line passed to and fro between two members, while the others sleep. */
#include "harness/handover.h"

#include "harness/flag.h"
#include "harness/measure.h"

#include <sched.h>

/* A line's place in the shared cache changes its latency, so every burst takes other lines. */
enum { BURSTS = 15, TRIPS = 200 };

static struct {
    struct flag flags[BURSTS][2];
    pthread_barrier_t gate;
    int cpus[];
} * shared;

static void handover_open(void) {
    shared = team_share(sizeof *shared + team_size * sizeof *shared->cpus);
    if (team_rank == 0)
        gate_init(&shared->gate);
    team_max(0);
}

/* The lowest rank that is not on rank 0's CPU, or 0. */
static int find_partner(void) {
    for (int rank = 1; rank < team_size; rank++)
        if (shared->cpus[rank] != shared->cpus[0])
            return rank;
    return 0;
}

static double time_burst(struct flag *mine, struct flag *theirs) {
    long first = atomic_load_explicit(&mine->value, memory_order_relaxed) + 1;
    double start = seconds_now();
    for (long trip = first; trip < first + TRIPS; trip++) {
        if (team_rank == 0)
            flag_raise(mine, trip);
        flag_await(theirs, trip);
        if (team_rank != 0)
            flag_raise(mine, trip);
    }
    return (seconds_now() - start) / (2 * TRIPS);
}

/* Each member stays on the CPU where it is, so the probe leaves the placement as it found it. */
double handover_measure(void) {
    if (!shared)
        handover_open();
    cpu_set_t allowed, here;
    int cpu = sched_getcpu();
    CPU_ZERO(&here);
    CPU_SET(cpu, &here);
    if (sched_getaffinity(0, sizeof allowed, &allowed) || sched_setaffinity(0, sizeof here, &here))
        fail("cannot stay on CPU %d: %m", cpu);
    shared->cpus[team_rank] = cpu;
    pthread_barrier_wait(&shared->gate);

    double times[BURSTS] = {0};
    int partner = find_partner(), side = team_rank != 0;
    if (partner != 0 && (team_rank == 0 || team_rank == partner))
        for (int burst = 0; burst < BURSTS; burst++)
            times[burst] = time_burst(&shared->flags[burst][side], &shared->flags[burst][1 - side]);

    pthread_barrier_wait(&shared->gate);
    sched_setaffinity(0, sizeof allowed, &allowed);
    return 1e9 * median(times, BURSTS);
}
