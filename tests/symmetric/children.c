/* A PE's children have their own variables, as they were at the fork. Only the heap stays shared. */
#include "cases.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile long value = 1, prepared, in_child;
static volatile char sparse[32 * MiB];

static void prepare(void) {
    prepared++;
}

static void mark_child(void) {
    in_child++;
}

static void check_succeeds(pid_t child) {
    int status;
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    CHECK_EQUAL(status, 0);
}

static _Noreturn void be_child(int go, long forks) {
    char byte;
    CHECK(read(go, &byte, 1) == 1);
    CHECK(value == 1 && prepared == forks && in_child == 1 && sparse[sizeof sparse / 2] == 5);
    value = 3;
    pid_t grandchild = fork();
    if (grandchild == 0) {
        CHECK(value++ == 3 && in_child == 2);
        _exit(0);
    }
    check_succeeds(grandchild);
    CHECK_EQUAL(value, 3);
    _exit(0);
}

static void test_fork(void) {
    int go[2];
    CHECK(pipe(go) == 0);
    long forks = prepared + 1;
    value = 1;
    pid_t child = fork();
    if (child == 0)
        be_child(go[0], forks);
    value = 2;
    CHECK(write(go[1], "", 1) == 1);
    check_succeeds(child);
    CHECK(value == 2 && prepared == forks && in_child == 0);
    CHECK((size_t)proc_bytes("/proc/self/status", "RssShmem:") < sizeof sparse / 2);
    close(go[0]);
    close(go[1]);
}

static void test_heap_stays_shared(void) {
    int *word = shmem_calloc(1, sizeof *word);
    pid_t child = fork();
    if (child == 0) {
        *word = 1;
        _exit(0);
    }
    check_succeeds(child);
    CHECK_EQUAL(*word, 1);
    shmem_free(word);
}

static void test_commands(void) {
    CHECK_EQUAL(WEXITSTATUS(system("exit 3")), 3);
    FILE *output = popen("echo x", "r");
    CHECK(output && fgetc(output) == 'x' && pclose(output) == 0);
}

static void test_variables_stay_symmetric(void) {
    static int from;
    shmem_int_p(&from, shmem_my_pe() + 1, next_pe());
    shmem_barrier_all();
    CHECK_EQUAL(from, previous_pe() + 1);
}

int main(void) {
    pthread_atfork(prepare, NULL, mark_child);
    sparse[sizeof sparse / 2] = 5;
    test_fork();
    shmem_init();
    test_fork();
    test_heap_stays_shared();
    test_commands();
    test_variables_stay_symmetric();
    shmem_finalize();
    test_fork();
}
