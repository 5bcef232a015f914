/* Starts members where there is no launcher, and gives them memory in common. */
#include "harness/team.h"

#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

int team_rank, team_size;

void fail(const char *format, ...) {
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "benchmark: rank %d: %s\n", team_rank, text);
    _Exit(1);
}

/* The other ranks open rank 0's descriptor through /proc, so that a job that is killed leaves no file. */
void *team_share(size_t bytes) {
    int file = -1;
    if (team_rank == 0) {
        file = memfd_create("benchmark", 0);
        if (ftruncate(file, (off_t)bytes))
            fail("cannot make shared memory: %m");
    }
    int owner = (int)team_max(team_rank == 0 ? getpid() : 0);
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", owner, (int)team_max(file));
    if (team_rank != 0)
        file = open(path, O_RDWR);
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (memory == MAP_FAILED)
        fail("cannot map %s: all ranks must be on one host", path);
    team_max(0);
    close(file);
    return memory;
}

void *team_share_before_fork(size_t bytes) {
    void *memory =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        fail("cannot map %zu bytes: %m", bytes);
    return memory;
}

void gate_init(pthread_barrier_t *gate) {
    pthread_barrierattr_t attributes;
    pthread_barrierattr_init(&attributes);
    pthread_barrierattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_barrier_init(gate, &attributes, team_size);
}

void cpus_keep_one(cpu_set_t *cpus, int turn) {
    int wanted = turn % CPU_COUNT(cpus);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, cpus) && wanted-- != 0)
            CPU_CLR(cpu, cpus);
}

static void bind_to_cpu(void) {
    cpu_set_t cpus;
    sched_getaffinity(0, sizeof cpus, &cpus);
    cpus_keep_one(&cpus, team_rank);
    sched_setaffinity(0, sizeof cpus, &cpus);
}

int team_fork(void (*member)(void)) {
    for (int rank = 0; rank < team_size; rank++) {
        pid_t child = fork();
        if (child < 0)
            fail("cannot fork: %m");
        if (child == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            team_rank = rank;
            bind_to_cpu();
            member();
            exit(0);
        }
    }
    for (int status; wait(&status) > 0;)
        if (status != 0)
            return 1;
    return 0;
}
