/* However a rank fails, it names the round's seed and the act that each crew is in. */
#include "storm.h"

#include "p2p/harness.h"

#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

enum { ROUND_SECONDS = 120 };

/* Relaxed, or they would order the crews, and hide races from ThreadSanitizer. */
static _Atomic uint64_t round_seed;
static _Atomic(const char *) acts_under_way[MOST_THREADS];

static struct sigaction former_actions[NSIG];

void failure_note_round(uint64_t seed) {
    atomic_store_explicit(&round_seed, seed, memory_order_relaxed);
    alarm(ROUND_SECONDS);
}

void failure_note_act(int crew, const char *name) {
    atomic_store_explicit(&acts_under_way[crew], name, memory_order_relaxed);
}

static void report(const char *outcome) {
    char line[256];
    int length = sprintf(line, "storm: rank %d %s in the round of seed %" PRIu64 "; crews:", rank, outcome,
                         atomic_load_explicit(&round_seed, memory_order_relaxed));
    for (int crew = 0; crew < MOST_THREADS; crew++)
        length += sprintf(line + length, " %s",
                          atomic_load_explicit(&acts_under_way[crew], memory_order_relaxed) ?: "-");
    line[length++] = '\n';
    if (write(STDERR_FILENO, line, length) < 0)
        _Exit(1);
}

/* ASan and TSan call this before they end the process. */
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl*)
__attribute__((weak)) void __sanitizer_set_death_callback(void (*callback)(void));

static void on_error(MPI_Comm *comm, int *code, ...) {
    (void)comm;
    char text[MPI_MAX_ERROR_STRING];
    int length;
    MPI_Error_string(*code, text, &length);
    CHECK_THAT(false, "%s", text);
}

void check_failed(void) {
    report("failed");
}

static void on_signal(int number) {
    report(number == SIGALRM ? "hangs" : "got a signal");
    sigaction(number, &former_actions[number], NULL);
    if (number == SIGALRM) {
        sleep(1); /* while the other ranks report */
        abort();
    }
    raise(number);
}

void failure_watch(void) {
    static const int numbers[] = {SIGALRM, SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTERM};
    for (int i = 0; i < COUNT_OF(numbers); i++)
        sigaction(numbers[i], &(struct sigaction){.sa_handler = on_signal}, &former_actions[numbers[i]]);
    if (__sanitizer_set_death_callback)
        __sanitizer_set_death_callback(check_failed);
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(on_error, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    MPI_Errhandler_free(&handler);
}
