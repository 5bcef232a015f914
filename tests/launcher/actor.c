/* An MPI program that does as it is told: actor DEED [RANK [VALUE]]. The given rank, or with "all" each one,
 * does the deed after MPI_Init. The others wait for it in a barrier. */
#include "check.h"

#include <mpi.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int rank, size;

static void report(void) {
    int sum, *program, has_program;
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    CHECK_EQUAL(sum, size * (size - 1) / 2);
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, &program, &has_program);
    printf("%d of %d in %d\n", rank, size, has_program ? *program : 0);
}

static void fork_and_exit(void) {
    static int global = 1;
    pid_t child = fork();
    if (child == 0)
        _exit(global = 5);
    int status;
    CHECK_EQUAL(waitpid(child, &status, 0), child);
    CHECK_EQUAL(WEXITSTATUS(status), 5);
    CHECK_EQUAL(global, 1);
}

static void act(const char *deed, const char *text) {
    int value = (int)strtol(text, NULL, 10);
    if (strcmp(deed, "report") == 0) {
        report();
    } else if (strcmp(deed, "exit") == 0) {
        _exit(value);
    } else if (strcmp(deed, "abort") == 0) {
        puts("last words");
        MPI_Abort(MPI_COMM_WORLD, value);
    } else if (strcmp(deed, "raise") == 0) {
        signal(value, SIG_DFL);
        raise(value);
    } else if (strcmp(deed, "receive") == 0) {
        MPI_Recv(&value, 1, MPI_INT, value, 77, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else if (strcmp(deed, "pause") == 0) {
        printf("ready %d\n", getpid());
        fflush(stdout);
        pause();
    } else if (strcmp(deed, "system") == 0) {
        CHECK_EQUAL(system(text), 0);
    } else if (strcmp(deed, "allocate") == 0) {
        void *block;
        MPI_Alloc_mem(value, MPI_INFO_NULL, &block);
        MPI_Free_mem(block);
    } else if (strcmp(deed, "fork") == 0) {
        fork_and_exit();
    } else {
        CHECK(strcmp(deed, "exit-late") == 0);
    }
}

int main(int count, char **arguments) {
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const char *deed = arguments[1], *who = count > 2 ? arguments[2] : "all",
               *value = count > 3 ? arguments[3] : "0";
    bool is_chosen = strcmp(who, "all") == 0 || strtol(who, NULL, 10) == rank;
    if (is_chosen)
        act(deed, value);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return is_chosen && strcmp(deed, "exit-late") == 0 ? (int)strtol(value, NULL, 10) : 0;
}
