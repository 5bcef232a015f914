/* A program that fails as it is told: victim HANDLER DEED..., with one deed for each rank; the last is for
 * the rest too. A comment marks each line that a backtrace must name. */
#include "check.h"

#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define DEED static __attribute__((noinline)) void

enum { PAGE = 1 << 16 };

static int *volatile nowhere;
static void (*volatile no_function)(void);
static volatile int *guarded;
static struct sigaction earlier;
static int rank;

static inline __attribute__((always_inline)) void store(int *place) {
    *place = 1; // at:store
}

DEED null(void) {
    store(nowhere); // at:null
}

DEED call_null(void) {
    no_function(); // at:call_null
    puts("returned");
}

DEED quit(void) {
    abort(); // at:quit
}

DEED divide(void) {
    raise(SIGFPE); // at:divide
    puts("returned");
}

DEED truncated(void) {
    volatile char *bytes = mmap(NULL, 1, PROT_READ, MAP_SHARED, memfd_create("empty", 0), 0);
    printf("%d\n", *bytes); // at:truncated
}

DEED overflow(void) {
    volatile char room[512] = {0};
    if (!nowhere)
        overflow(); // at:overflow
    room[1] = room[0];
}

static void *idle(void *unused) {
    pause();
    return unused;
}

/* With a second thread alive, malloc holds its lock when it meets the damage. */
DEED corrupt_heap(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, idle, NULL);
    char *volatile block = malloc(5000), *volatile fence = malloc(5000); // NOLINT(*DeadStores)
    free(block);
    for (int i = 0; i < 16; i++)
        ((volatile char *)block)[i] = 8; // NOLINT(*Malloc)
    fence = malloc(6000);                // at:corrupt_heap
    printf("%p\n", (void *)fence);       // NOLINT(*Malloc)
}

static void *null_in_thread(void *unused) {
    null(); // at:thread
    return unused;
}

DEED threads(void) {
    pthread_t threads[4];
    for (int i = 0; i < COUNT_OF(threads); i++)
        pthread_create(&threads[i], NULL, null_in_thread, NULL);
    pthread_join(threads[0], NULL);
}

/* The main thread exits as soon as the other has started its report. */
DEED exit_meanwhile(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, null_in_thread, NULL);
    for (siginfo_t child; waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) != 0;)
        usleep(100);
    exit(0);
}

DEED no_files(void) {
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64});
    while (open("/dev/null", O_RDONLY) >= 0)
        continue;
    null();
}

/* Whichever number the segment had is now the file `own`. */
DEED reuse_files(void) {
    int file = open("own", O_RDWR), segment = -1;
    for (int number = 3; number < 64; number++)
        if (fcntl(number, F_GET_SEALS) >= 0 && number != file)
            segment = dup2(file, number);
    CHECK(file >= 0 && segment >= 0);
    null();
}

DEED forked(void) {
    pid_t child = fork();
    if (child == 0)
        null();
    int status;
    CHECK_EQUAL(waitpid(child, &status, 0), child);
    CHECK(WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV);
}

DEED bad_rank(void) {
    MPI_Send(&rank, 1, MPI_INT, 99, 0, MPI_COMM_WORLD); // at:bad_rank
    puts("returned");
}

static bool writes_late;

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
__attribute__((visibility("default"))) ssize_t write(int file, const void *bytes, size_t count) {
    if (writes_late)
        usleep(300000);
    return syscall(SYS_write, file, bytes, count);
}

DEED bad_rank_told_late(void) {
    writes_late = true;
    bad_rank();
}

DEED bad_rank_returned(void) {
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    bad_rank();
}

DEED bad_buffer(void) {
    int sum;
    MPI_Allreduce(nowhere + 2, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_SELF); // at:bad_buffer
}

/* As a garbage collector's write barrier does. */
DEED guarded_store(void) {
    guarded = mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *guarded = 1;
}

DEED nothing(void) {}

static void on_fault(int number, siginfo_t *info, void *context) {
    (void)info, (void)context;
    if (guarded && mprotect((void *)guarded, PAGE, PROT_READ | PROT_WRITE) == 0)
        return;
    if (earlier.sa_handler != SIG_DFL)
        earlier.sa_handler(number); /* carelessly, with one argument */
    _exit(42);
}

static void handle_if(const char *when, const char *wanted) {
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO};
    if (strcmp(when, wanted) == 0)
        sigaction(SIGSEGV, &action, strcmp(when, "chained") == 0 ? &earlier : NULL);
}

static void (*find_deed(const char *name))(void) {
#define ENTRY(deed)                                                                                          \
    { #deed, deed }
    static const struct {
        const char *name;
        void (*act)(void);
    } deeds[] = {ENTRY(null),           ENTRY(call_null),         ENTRY(quit),         ENTRY(divide),
                 ENTRY(truncated),      ENTRY(overflow),          ENTRY(corrupt_heap), ENTRY(threads),
                 ENTRY(exit_meanwhile), ENTRY(no_files),          ENTRY(reuse_files),  ENTRY(forked),
                 ENTRY(bad_rank),       ENTRY(bad_rank_returned), ENTRY(bad_buffer),   ENTRY(guarded_store),
                 ENTRY(nothing),        ENTRY(bad_rank_told_late)};
    int i = 0;
    while (strcmp(deeds[i].name, name) != 0)
        CHECK(++i < COUNT_OF(deeds));
    return deeds[i].act;
}

int main(int count, char **arguments) {
    handle_if("before", arguments[1]);
    MPI_Init(NULL, NULL);
    handle_if("after", arguments[1]);
    handle_if("chained", arguments[1]);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    void (*deed)(void) = find_deed(arguments[2 + rank < count ? 2 + rank : count - 1]);
    MPI_Barrier(MPI_COMM_WORLD);
    deed(); // at:main
    MPI_Finalize();
    return 0;
}
