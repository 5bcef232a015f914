/* Global and static variables as symmetric data. With an argument, a thread of every odd PE is writing to
 * them during shmem_init, so that they cannot be moved and have to be served. */
#include "cases.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { LONGS = 40000, ADDITIONS = 300 };

long initialized = 42;
long common_block[LONGS] __attribute__((common));
static long set_early, expected[LONGS], scratch[LONGS];
static char sparse[64 * MiB];
static const long constants[] = {1, 2, 3};
static int served;

static atomic_bool stop;
static volatile long laps;

static void *run_laps(void *unused) {
    for (long own = 0; !stop; own++)
        CHECK_EQUAL(laps++, own);
    return unused;
}

static void start(void) {
    const char *rank = getenv("TUTTI_JOB_RANK") ?: getenv("PMI_RANK") ?: getenv("PMIX_RANK");
    if (!served || !rank || atoi(rank) % 2 == 0) {
        shmem_init();
        return;
    }
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, run_laps, NULL) == 0);
    shmem_init();
    stop = 1;
    pthread_join(thread, NULL);
}

static void test_first_values(void) {
    CHECK_EQUAL(shmem_long_g(&initialized, next_pe()), 42);
    CHECK_EQUAL(shmem_long_g(&set_early, next_pe()), 7);
    CHECK_EQUAL(shmem_long_g(&constants[2], next_pe()), 3);
    CHECK_EQUAL(shmem_char_g(&sparse[sizeof sparse / 2], next_pe()), 9);
    CHECK((size_t)proc_bytes("/proc/self/status", "RssShmem:") < sizeof sparse / 4);
}

static void test_inquiries(void) {
    long on_stack = 0, *private = calloc(1, sizeof *private);
    CHECK(!shmem_addr_accessible(&on_stack, 0) && !shmem_addr_accessible(private, 0));
    CHECK(!shmem_ptr(&on_stack, 0) && !shmem_ptr(NULL, 0));
    CHECK(!shmem_addr_accessible(&initialized, -1) && !shmem_ptr(&initialized, shmem_n_pes()));
    free(private);
    CHECK(shmem_ptr(&initialized, shmem_my_pe()) == &initialized);
    CHECK(shmem_addr_accessible(&initialized, next_pe()));
    long *theirs = shmem_ptr(common_block, next_pe());
    CHECK_EQUAL(!theirs, (served && next_pe() % 2) || !is_on_this_host(next_pe()));
    if (theirs)
        *theirs = shmem_my_pe();
    else
        shmem_long_p(common_block, shmem_my_pe(), next_pe());
    shmem_barrier_all();
    CHECK_EQUAL(common_block[0], previous_pe());
    shmem_barrier_all();
}

/* `expected` models the next PE's block. The lengths reach past what one message to a served PE holds. */
static void test_transfers(uint64_t seed) {
    shmem_long_get(expected, common_block, LONGS, next_pe());
    for (int round = 0; round < 20; round++) {
        static long source[LONGS];
        int length = 1 + random_below(&seed, 1 << random_below(&seed, 15));
        int near = length + random_below(&seed, 3), far = length + random_below(&seed, 3);
        int count = 1 + random_below(&seed, LONGS / (length + 2));
        for (int i = 0; i < count * near; i++)
            source[i] = (long)random_next(&seed);
        shmem_long_ibput(common_block, source, far, near, length, count, next_pe());
        shmem_quiet();
        shmem_long_ibget(scratch, common_block, near, far, length, count, next_pe());
        for (int i = 0; i < count; i++) {
            CHECK(memcmp(scratch + i * near, source + i * near, length * sizeof(long)) == 0);
            memcpy(expected + i * far, source + i * near, length * sizeof(long));
        }
        shmem_long_get(scratch, common_block, LONGS, next_pe());
        CHECK(memcmp(scratch, expected, sizeof expected) == 0);
    }
    shmem_barrier_all();
}

#define CHECK_ATOMICS(type, top)                                                                             \
    do {                                                                                                     \
        static type words[3];                                                                                \
        shmem_atomic_set(&words[1], (top) | 12, next_pe());                                                  \
        CHECK(shmem_atomic_fetch_and(&words[1], (top) | 6, next_pe()) == ((top) | 12));                      \
        CHECK(shmem_atomic_fetch_or(&words[1], 5, next_pe()) == ((top) | 4));                                \
        CHECK(shmem_atomic_fetch_xor(&words[1], 3, next_pe()) == ((top) | 5));                               \
        CHECK(shmem_atomic_fetch_add(&words[1], top, next_pe()) == ((top) | 6));                             \
        CHECK(shmem_atomic_compare_swap(&words[1], 7, 8, next_pe()) == 6);                                   \
        CHECK(shmem_atomic_compare_swap(&words[1], 6, 9, next_pe()) == 6);                                   \
        CHECK(shmem_atomic_swap(&words[1], top, next_pe()) == 9);                                            \
        CHECK(shmem_atomic_fetch(&words[1], next_pe()) == (top));                                            \
        shmem_barrier_all();                                                                                 \
        CHECK(words[0] == 0 && words[1] == (top) && words[2] == 0);                                          \
        shmem_barrier_all();                                                                                 \
    } while (0)

/* The owner makes no call meanwhile, and adds with its own CPU. */
static void test_atomics_on_a_busy_owner(void) {
    static long counter, finished;
    int owner = 1 % shmem_n_pes(), others = shmem_n_pes() - 1;
    if (shmem_my_pe() == owner) {
        long own = 0;
        for (; __atomic_load_n(&finished, __ATOMIC_ACQUIRE) < others; own++)
            __atomic_fetch_add(&counter, 1, __ATOMIC_RELAXED);
        CHECK_EQUAL(counter, own + others * ADDITIONS);
        counter = finished = 0;
    } else {
        for (int i = 0; i < ADDITIONS; i++)
            shmem_long_atomic_inc(&counter, owner);
        shmem_fence();
        shmem_long_atomic_inc(&finished, owner);
    }
    shmem_barrier_all();
}

static void test_put_to_a_sleeper(void) {
    static int flag;
    if (shmem_my_pe() == 0) {
        usleep(20000);
        for (int pe = 0; pe < shmem_n_pes(); pe++)
            shmem_int_p(&flag, 1, pe);
    }
    shmem_int_wait_until(&flag, SHMEM_CMP_EQ, 1);
}

int main(int argc, char **argv) {
    (void)argv;
    served = argc > 1;
    set_early = 7;
    sparse[sizeof sparse / 2] = 9;
    for (int life = 0; life < 2; life++) {
        if (life)
            shmem_init();
        else
            start();
        test_first_values();
        test_inquiries();
        test_transfers(life + 2 * shmem_my_pe());
        CHECK_ATOMICS(unsigned, 1U << 31);
        CHECK_ATOMICS(unsigned long, 1UL << 63);
        test_atomics_on_a_busy_owner();
        test_put_to_a_sleeper();
        shmem_finalize();
    }
}
