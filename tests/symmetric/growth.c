/* The heap grows as it is asked, until the machine or a limit says no, and gives pages back. */
#include "cases.h"

static void check_ends_reachable(char *block, size_t bytes) {
    CHECK(block);
    shmem_char_p(block, (char)shmem_my_pe(), next_pe());
    *(char *)shmem_ptr(block + bytes - 1, next_pe()) = (char)shmem_my_pe();
    shmem_barrier_all();
    CHECK_EQUAL(block[0], previous_pe());
    CHECK_EQUAL(block[bytes - 1], previous_pe());
    shmem_barrier_all();
}

static void test_growing_in_place(size_t most) {
    char *block = shmem_malloc(KiB);
    for (size_t bytes = KiB; bytes <= most; bytes *= 3) {
        CHECK(shmem_realloc(block, bytes) == block);
        check_ends_reachable(block, bytes);
    }
    shmem_free(block);
}

static void test_absurd_requests(void) {
    char *block = shmem_malloc(KiB);
    CHECK(!shmem_malloc(SIZE_MAX) && !shmem_malloc(SIZE_MAX / 2) && !shmem_calloc(SIZE_MAX / 2 + 2, 2));
    CHECK(!shmem_align(SIZE_MAX / 2 + 1, 1) && !shmem_realloc(block, SIZE_MAX));
    check_ends_reachable(block, KiB);
    shmem_free(block);
}

/* Blocks that nobody touches cost nothing yet, but must be counted. */
static void test_exhaustion(size_t bytes, size_t limit) {
    char *blocks[64];
    int count = 0;
    while ((blocks[count] = shmem_malloc(bytes))) {
        check_ends_reachable(blocks[count], bytes);
        CHECK(++count * bytes * shmem_n_pes() <= limit && count < COUNT_OF(blocks));
    }
    CHECK(count > 0);
    while (count)
        shmem_free(blocks[--count]);
    char *again = shmem_malloc(bytes);
    check_ends_reachable(again, bytes);
    shmem_free(again);
}

static size_t resident(void) {
    return proc_bytes("/proc/self/status", "RssShmem:");
}

static void test_pages_go_back(void) {
    size_t bytes = 16 * MiB;
    char *block = shmem_calloc(bytes, 1);
    size_t untouched = resident();
    memset(block, 1, bytes);
    size_t touched = resident();
    shmem_free(block);
    CHECK(touched > untouched + bytes / 2 && touched > resident() + bytes / 2);
}

static void test_restart(void) {
    char *first = shmem_malloc(KiB);
    shmem_finalize();
    shmem_init();
    CHECK(shmem_malloc(KiB) == first);
    check_ends_reachable(first, KiB);
}

/* With an argument, it runs under a limit of 1 GiB on addresses or on the size of files. */
int main(int argc, char **argv) {
    (void)argv;
    size_t memory = argc > 1 ? GiB : (size_t)proc_bytes("/proc/meminfo", "MemTotal:");
    shmem_init();
    size_t share = memory / shmem_n_pes();
    test_growing_in_place(share / 16);
    test_absurd_requests();
    CHECK(!shmem_malloc(share + MiB));
    test_exhaustion(share / 32, memory);
    test_pages_go_back();
    test_restart();
    shmem_finalize();
}
