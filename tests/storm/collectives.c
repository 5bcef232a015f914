/* Collectives of every form on several communicators. One thread starts them, and others end them. */
#include "collectives.h"

enum { MOST_COMMS = 4, MOST_STARTED = 16 };

struct started {
    const struct stage *stage;
    struct trial *trials[MOST_STARTED];
    int count;
};

struct plan draw_collective(MPI_Comm comm, uint64_t *seed) {
    enum operation operation;
    do
        operation = random_below(seed, OPERATION_COUNT);
    while (!operation_applies(operation, comm));
    int bytes = draw_bytes(seed) / (operations[operation].has_blocks ? 4 : 2);
    return plan_draw(operation, random_below(seed, 2) ? bytes / 8 * 8 : bytes, seed);
}

struct trial *start_collective(MPI_Comm comm, uint64_t *seed) {
    struct plan plan = draw_collective(comm, seed);
    if (plan.form == BLOCKING)
        plan.form = NONBLOCKING;
    struct trial *trial = trial_open(comm, plan);
    if (plan.form == PERSISTENT)
        trial_start(trial);
    return trial;
}

static void end_share(void *shared, int thread) {
    const struct started *started = shared;
    uint64_t own_seed = started->stage->own_seed + 1000ULL * thread;
    struct trial *trials[MOST_STARTED];
    MPI_Request requests[MOST_STARTED];
    MPI_Status statuses[MOST_STARTED];
    int count = 0;
    for (int i = thread; i < started->count; i += started->stage->threads) {
        trials[count] = started->trials[i];
        requests[count++] = *trial_request(started->trials[i]);
    }
    complete_somehow(count, requests, statuses, &own_seed);
    for (int i = 0; i < count; i++) {
        *trial_request(trials[i]) = requests[i];
        trial_finish(trials[i]);
        trial_close(trials[i]);
    }
}

/* The model knows an intercommunicator only as two ends of the world. */
static MPI_Comm draw_comm(struct stage *stage) {
    int likeness, cut = draw(stage, 2 * stage->ranks);
    MPI_Comm_compare(stage->comm, MPI_COMM_WORLD, &likeness);
    if (cut == 0 || cut >= stage->ranks || (likeness != MPI_IDENT && likeness != MPI_CONGRUENT))
        return relative_of(stage->comm, &stage->seed);
    MPI_Comm side, both;
    MPI_Comm_split(stage->comm, stage->rank >= cut, 0, &side);
    MPI_Intercomm_create(side, 0, stage->comm, stage->rank < cut ? cut : 0, 0, &both);
    MPI_Comm_free(&side);
    return both;
}

void act_collectives(struct stage *stage) {
    MPI_Comm comms[MOST_COMMS] = {stage->comm};
    int comm_count = 1 + draw(stage, MOST_COMMS);
    for (int i = 1; i < comm_count; i++)
        comms[i] = draw_comm(stage);
    struct started started = {.stage = stage};
    for (int left = 1 + draw(stage, 40); left > 0 && started.count < MOST_STARTED; left--) {
        MPI_Comm comm = comms[draw(stage, comm_count)];
        dawdle(&stage->own_seed);
        if (draw(stage, 2))
            started.trials[started.count++] = start_collective(comm, &stage->seed);
        else
            trial_run(comm, draw_collective(comm, &stage->seed));
    }
    for (int i = 1; i < comm_count; i++)
        MPI_Comm_free(&comms[i]);
    in_threads(stage->threads, end_share, &started);
}
