/* One seeded random program of everything at once, checked against the models of the other suites.
 *
 *     mpiexec -n 3 storm SEED SECONDS [THREADS]
 *
 * It runs the rounds SEED, SEED + 1 and so on until the time is up, and at least one. In a round, several
 * crews work side by side, each in a thread of its own and on communicators of its own. A crew performs a few
 * acts, and an act may start further threads, which share its communicators. The seed fixes every call that
 * matters, but not the timing. THREADS bounds both the crews and an act's threads; with 1, MPI has no threads
 * at all. */
#include "storm.h"

#include "p2p/forms.h"

#include <inttypes.h>

enum { MOST_ACTS = 6, REPORT_SECONDS = 60 };

static const struct {
    const char *name;
    act *perform;
    int weight;
} acts[] = {
    {"letters", act_letters, 5},         {"streams", act_streams, 4},   {"unattended", act_unattended, 4},
    {"collectives", act_collectives, 4}, {"ordering", act_ordering, 2}, {"datatypes", act_datatypes, 2},
    {"counters", act_counters, 2},       {"epochs", act_epochs, 1},
};

static int most_threads = MOST_THREADS;

/* They outlive the rounds, and so pass from thread to thread. */
static MPI_Comm homes[MOST_THREADS] = {MPI_COMM_WORLD};

struct round {
    uint64_t seeds[MOST_THREADS];
    int first_home;
};

static int draw_act(uint64_t *seed) {
    int total = 0, chosen = 0;
    for (int i = 0; i < COUNT_OF(acts); i++)
        if (random_below(seed, total += acts[i].weight) < acts[i].weight)
            chosen = i;
    return chosen;
}

static void perform_act(int crew, MPI_Comm home, uint64_t *seed) {
    int chosen = draw_act(seed);
    failure_note_act(crew, acts[chosen].name);
    struct stage stage = {.comm = random_below(seed, 3) ? relative_of(home, seed) : home};
    MPI_Comm_rank(stage.comm, &stage.rank);
    MPI_Comm_size(stage.comm, &stage.ranks);
    stage.threads = 1 + random_below(seed, most_threads);
    stage.seed = random_next(seed);
    stage.own_seed = random_next(seed) + (uint64_t)rank;
    acts[chosen].perform(&stage);
    if (stage.comm == home)
        MPI_Barrier(home); /* or this act's wildcards could take the next one's messages */
    else
        MPI_Comm_free(&stage.comm);
}

static void run_crew(void *shared, int crew) {
    const struct round *round = shared;
    uint64_t seed = round->seeds[crew];
    MPI_Comm home = homes[(round->first_home + crew) % MOST_THREADS];
    for (int remaining = 1 + random_below(&seed, MOST_ACTS); remaining > 0; remaining--)
        perform_act(crew, home, &seed);
    failure_note_act(crew, NULL);
}

static void run_round(uint64_t seed) {
    failure_note_round(seed);
    struct round round = {.first_home = random_below(&seed, MOST_THREADS)};
    for (int crew = 0; crew < MOST_THREADS; crew++)
        round.seeds[crew] = random_next(&seed);
    in_threads(1 + random_below(&seed, most_threads), run_crew, &round);
}

static void run_rounds(uint64_t first, double seconds) {
    double start = MPI_Wtime(), reported = 0;
    bool goes_on = true;
    if (rank == 0)
        printf("storm: %d ranks start from seed %" PRIu64 "\n", ranks, first);
    for (uint64_t seed = first; goes_on; seed++) {
        fflush(stdout);
        run_round(seed);
        double elapsed = MPI_Wtime() - start;
        goes_on = elapsed < seconds;
        MPI_Bcast(&goes_on, 1, MPI_C_BOOL, 0, WORLD);
        if (rank == 0 && (!goes_on || elapsed > reported + REPORT_SECONDS)) {
            printf("storm: %" PRIu64 " rounds passed in %.0f s\n", seed - first + 1, elapsed);
            reported = elapsed;
        }
    }
}

int main(int argc, char **argv) {
    CHECK_THAT(argc == 3 || argc == 4, "usage: storm SEED SECONDS [THREADS]");
    if (argc == 4)
        most_threads = (int)strtol(argv[3], NULL, 10);
    CHECK_THAT(most_threads >= 1 && most_threads <= MOST_THREADS, "THREADS is from 1 to %d", MOST_THREADS);
    int level = most_threads > 1 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, provided;
    MPI_Init_thread(&argc, &argv, level, &provided);
    CHECK(provided >= level);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
    failure_watch();
    attach_automatic_buffer();
    for (int i = 1; i < MOST_THREADS; i++)
        MPI_Comm_dup(WORLD, &homes[i]);

    run_rounds(strtoull(argv[1], NULL, 10), strtod(argv[2], NULL));

    for (int i = 1; i < MOST_THREADS; i++)
        MPI_Comm_free(&homes[i]);
    detach_buffer();
    MPI_Finalize();
}
