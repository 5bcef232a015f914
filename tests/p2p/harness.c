/* Runs the cases that the command line names, each by its own name or its file's:
 *
 *     mpiexec -n 2 p2p [--threads] [--duplicate] cancel ready_marks_in_payload_are_only_data
 */
#include "harness.h"

#include <signal.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

enum { MOST_CASES = 256, MOST_RANKS = 64 };

static struct test_case {
    const char *file, *name;
    int fewest_ranks;
    void (*run)(void);
} cases[MOST_CASES];
static int case_count;

static int process_ids[MOST_RANKS];
static sigset_t call_back_signal;

void test_register(const char *file, const char *name, int fewest_ranks, void (*run)(void)) {
    CHECK(case_count < MOST_CASES);
    cases[case_count++] = (struct test_case){basename(file), name, fewest_ranks, run};
}

static void set_error_handlers(MPI_Errhandler handler) {
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
}

void return_errors(void) {
    set_error_handlers(MPI_ERRORS_RETURN);
}

void stay_away(void) {
    int signal;
    CHECK_EQUAL(sigwait(&call_back_signal, &signal), 0);
}

void call_back(int absent_rank) {
    CHECK_EQUAL(kill(process_ids[absent_rank], SIGRTMIN), 0);
}

void outlast_spinning(void) {
    usleep(8000);
}

bool cross_memory_is_allowed(void) {
    char byte = 0;
    struct iovec here = {&byte, 1}, there;
    MPI_Sendrecv(&here, sizeof here, MPI_BYTE, right, 0, &there, sizeof there, MPI_BYTE, left, 0, WORLD,
                 MPI_STATUS_IGNORE);
    const char *setting = getenv("TUTTI_CROSS_MEMORY");
    bool allowed = process_vm_readv(process_ids[left], &here, 1, &there, 1, 0) == 1 &&
                   !(setting && !strcmp(setting, "off"));
    MPI_Allreduce(MPI_IN_PLACE, &allowed, 1, MPI_C_BOOL, MPI_LAND, WORLD);
    return allowed;
}

static void start(bool threaded, bool duplicates) {
    sigemptyset(&call_back_signal);
    sigaddset(&call_back_signal, SIGRTMIN);
    sigprocmask(SIG_BLOCK, &call_back_signal, NULL);

    int level = threaded ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, provided;
    MPI_Init_thread(NULL, NULL, level, &provided);
    CHECK(provided >= level);
    if (duplicates)
        MPI_Comm_dup(MPI_COMM_WORLD, &test_world);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
    CHECK(ranks <= MOST_RANKS);
    left = (rank + ranks - 1) % ranks;
    right = (rank + 1) % ranks;
    receiver = ranks - 1;

    int process_id = getpid();
    MPI_Allgather(&process_id, 1, MPI_INT, process_ids, 1, MPI_INT, WORLD);
}

static void run_case(const struct test_case *test) {
    if (rank == 0)
        dprintf(STDOUT_FILENO, "%s\n", test->name);
    test->run();
    set_error_handlers(MPI_ERRORS_ARE_FATAL);
    MPI_Barrier(WORLD);
    CHECK_THAT(stays_absent(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD), "%s left a message behind", test->name);
    MPI_Barrier(WORLD);
}

static bool is_named(const struct test_case *test, const char *name) {
    size_t length = strlen(name);
    return !strcmp(test->name, name) || (!strncmp(test->file, name, length) && test->file[length] == '.');
}

static void run_named(const char *name) {
    int ran = 0;
    for (int i = 0; i < case_count; i++)
        if (is_named(&cases[i], name) && ranks >= cases[i].fewest_ranks) {
            run_case(&cases[i]);
            ran++;
        }
    CHECK_THAT(ran > 0, "no case named %s runs on %d ranks", name, ranks);
}

int main(int argc, char **argv) {
    CHECK_THAT(argc > 1, "name the cases to run");
    bool threaded = !strcmp(argv[1], "--threads");
    bool duplicates = argc > 1 + threaded && !strcmp(argv[1 + threaded], "--duplicate");
    start(threaded, duplicates);
    for (int i = 1 + threaded + duplicates; i < argc; i++)
        run_named(argv[i]);
    MPI_Finalize();
    return 0;
}
