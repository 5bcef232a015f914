/* The acts on windows: the window suite's random epochs, and threads that share one window. */
#include "storm.h"

#include "window/epochs.h"

#include <stddef.h>

enum { MOST_VISITS = 60, NOTE_WORDS = 40 };

/* What each rank's window holds. Every thread of every rank has a note there that is its own. */
struct board {
    int64_t counter;
    int64_t notes[][MOST_THREADS][NOTE_WORDS];
};

struct visits {
    const struct stage *stage;
    struct window window;
    int count;
    int64_t tickets[MOST_THREADS]; /* the sum of those that each thread drew */
};

void act_epochs(struct stage *stage) {
    enum flavor flavor = draw(stage, FLAVORS);
    int epochs = 1 + draw(stage, 3);
    run_random_epochs(stage->comm, flavor, epochs, &stage->seed);
}

static void leave_note(const struct visits *visits, int thread, int target, uint64_t *own_seed) {
    MPI_Win win = visits->window.win;
    MPI_Aint place =
        visits->window.starts[target] + offsetof(struct board, notes[visits->stage->rank][thread]);
    uint64_t written[NOTE_WORDS], read[NOTE_WORDS];
    int words = 1 + random_below(own_seed, NOTE_WORDS);
    for (int i = 0; i < words; i++)
        written[i] = random_next(own_seed);
    MPI_Request request;
    MPI_Status status;
    MPI_Put(written, words, MPI_UINT64_T, target, place, words, MPI_UINT64_T, win);
    MPI_Win_flush(target, win);
    MPI_Rget(read, words, MPI_UINT64_T, target, place, words, MPI_UINT64_T, win, &request);
    complete_somehow(1, &request, &status, own_seed);
    CHECK(!memcmp(read, written, words * sizeof *read));
}

static void visit_all(void *shared, int thread) {
    struct visits *visits = shared;
    const struct stage *stage = visits->stage;
    uint64_t own_seed = stage->own_seed + 1000ULL * thread;
    for (int i = 0; i < visits->count * stage->ranks; i++) {
        int target = (stage->rank + thread + i) % stage->ranks;
        int64_t one = 1, ticket = -1;
        MPI_Fetch_and_op(&one, &ticket, MPI_INT64_T, target, visits->window.starts[target], MPI_SUM,
                         visits->window.win);
        if (random_below(&own_seed, 4))
            MPI_Win_flush_local(target, visits->window.win);
        else
            MPI_Win_flush_all(visits->window.win);
        visits->tickets[thread] += ticket;
        if (random_below(&own_seed, 4) == 0)
            leave_note(visits, thread, target, &own_seed);
        dawdle(&own_seed);
    }
}

/* Each counter must hand out each ticket once. */
void act_counters(struct stage *stage) {
    struct visits visits = {stage, .count = 1 + draw(stage, MOST_VISITS >> draw(stage, 4))};
    visits.window =
        open_window_on(stage->comm, draw(stage, FLAVORS), offsetof(struct board, notes[stage->ranks]));
    MPI_Win_lock_all(0, visits.window.win);
    in_threads(stage->threads, visit_all, &visits);
    MPI_Win_unlock_all(visits.window.win);

    int64_t sum = 0, tickets = (int64_t)visits.count * stage->threads * stage->ranks;
    for (int thread = 0; thread < stage->threads; thread++)
        sum += visits.tickets[thread];
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT64_T, MPI_SUM, stage->comm);
    CHECK_EQUAL(sum, stage->ranks * tickets * (tickets - 1) / 2);
    MPI_Win_fence(0, visits.window.win);
    CHECK_EQUAL(((struct board *)visits.window.memory)->counter, tickets);
    close_window(&visits.window);
}
