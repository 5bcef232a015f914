/* The same for OpenSHMEM. */
#include "check.h"

#include <pthread.h>
#include <shmem.h>
#include <string.h>
#include <unistd.h>

static long flag, sum;

static void *store_later(void *unused) {
    while (access("go", F_OK) != 0)
        usleep(10000);
    __atomic_store_n(&flag, 1, __ATOMIC_RELEASE); /* pairs with the acquire in the wait */
    return unused;
}

/* A thread that never calls OpenSHMEM ends the wait. */
static void memory(void) {
    pthread_t thread;
    CHECK_EQUAL(pthread_create(&thread, NULL, store_later, NULL), 0);
    shmem_long_wait_until(&flag, SHMEM_CMP_EQ, 1); /* wait */
    pthread_join(thread, NULL);
}

static void two_teams(void) {
    shmem_team_t team;
    shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 1, shmem_n_pes(), NULL, 0, &team);
    if (shmem_my_pe() == 0)
        shmem_long_sum_reduce(team, &sum, &flag, 1); /* reduce */
    shmem_barrier_all();                             /* barrier */
}

int main(int count, char **words) {
    CHECK(count > 1);
    shmem_init();
    if (strcmp(words[1], "memory") == 0 && shmem_my_pe() == 0)
        memory();
    if (strcmp(words[1], "two_teams") == 0)
        two_teams();
    shmem_finalize();
}
