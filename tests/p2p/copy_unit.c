/* The engine's own copies, at every alignment and in every class of length. A timing probe chooses among
 * them, so no test with messages is sure to reach them all. */
#include "base/copy.h"
#include "check.h"
#include "layout/construct.h"
#include "transport/shm/distance.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_BYTES = 2 << 20, GUARD = 2 * CACHE_LINE, BLANK = 0 };

static char *source, *source_end; /* the bytes around it cannot be read */
static _Alignas(CACHE_LINE) char target[MOST_BYTES], expected[MOST_BYTES];

static int make_source(void **state) {
    size_t page = (size_t)getpagesize();
    uint64_t seed = 1;
    char *mapping = mmap(NULL, MOST_BYTES + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    (void)state;
    if (mapping == MAP_FAILED || mprotect(mapping + page, MOST_BYTES, PROT_READ | PROT_WRITE) != 0)
        return -1;
    source = mapping + page;
    source_end = source + MOST_BYTES;
    for (char *byte = source; byte < source_end; byte++)
        *byte = (char)(1 + random_below(&seed, 255));
    return 0;
}

static char *blank_target(int alignment, int64_t bytes) {
    memset(target, BLANK, (size_t)(GUARD + alignment + bytes + GUARD));
    return target + GUARD + alignment;
}

static void check_target(const char *to, const char *right, int64_t bytes) {
    static const char blanks[GUARD] = {BLANK};
    CHECK_THAT(!memcmp(to, right, (size_t)bytes) && !memcmp(to - GUARD, blanks, GUARD) &&
                   !memcmp(to + bytes, blanks, GUARD),
               "%lld bytes to alignment %d", (long long)bytes, (int)((uintptr_t)to % CACHE_LINE));
}

static void check_copies(int alignment, const char *from, int64_t bytes) {
    char *to = blank_target(alignment, bytes);
    copy_bytes(to, from, bytes);
    check_target(to, from, bytes);
    copy_far(blank_target(alignment, bytes), from, bytes);
    copy_far_end();
    check_target(to, from, bytes);
}

/* From the source's two ends, where reading too much would fault. */
static void check_lengths(int64_t shortest, int64_t longest) {
    for (int64_t bytes = shortest; bytes <= longest; bytes++)
        for (int alignment = 0; alignment < CACHE_LINE; alignment++) {
            check_copies(alignment, source, bytes);
            check_copies(alignment, source_end - bytes, bytes);
        }
}

static void test_every_length_near_a_change_of_method(void **state) {
    (void)state;
    check_lengths(0, 4 * CACHE_LINE);
    check_lengths(COPY_LONG_BYTES - CACHE_LINE, COPY_LONG_BYTES + 2 * CACHE_LINE);
    check_lengths(COPY_STRANDED_BYTES - 1, COPY_STRANDED_BYTES + 3 * CACHE_LINE);
}

static void test_a_long_copy_may_overlap(void **state) {
    enum { BYTES = 50000, SHIFT = 256 };
    (void)state;
    memcpy(target + SHIFT, source, BYTES);
    copy_long(target, target + SHIFT, BYTES);
    assert_memory_equal(target, source, BYTES);
}

static void test_every_pair_of_alignments(void **state) {
    (void)state;
    for (int64_t bytes = 1; bytes < 30000; bytes = 3 * bytes + 1)
        for (int to = 0; to < CACHE_LINE; to++)
            for (int from = 0; from < CACHE_LINE; from++)
                check_copies(to, source + from, bytes);
}

/* The span's data is runs of `run` bytes, `stride` apart. */
static void check_packing(const struct span *span, int64_t run, int64_t stride) {
    static const int64_t lengths[] = {
        0, 1, DISTANCE_LEAST_BYTES - 1, DISTANCE_LEAST_BYTES, 4097, 6143, 6144, 6145, 6207, 65536};
    for (int64_t i = 0; i < span_bytes(span); i++)
        expected[i] = source[i / run * stride + i % run];
    for (int i = 0; i < COUNT_OF(lengths); i++)
        for (int alignment = 0; alignment < CACHE_LINE; alignment++)
            for (int far = 0; far < 2; far++) {
                int64_t offset = alignment * 37 + i;
                char *to = blank_target(alignment, lengths[i]);
                distance_pack(far, span, offset, to, lengths[i]);
                check_target(to, expected + offset, lengths[i]);
            }
}

static void test_packing_for_near_and_far(void **state) {
    enum { BYTES = 80000 };
    struct span dense = span_of_bytes(source, BYTES);
    (void)state;
    check_packing(&dense, 1, 1);
    for (int64_t run = 1; run < BYTES / 2; run = 7 * run + 1) {
        struct span strided = {source, 1, NULL};
        assert_int_equal(layout_vector(divide_up(BYTES, run), run, run + 5, &layout_byte, &strided.layout),
                         STATUS_OK);
        check_packing(&strided, run, run + 5);
        layout_release(strided.layout);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_length_near_a_change_of_method),
        cmocka_unit_test(test_a_long_copy_may_overlap),
        cmocka_unit_test(test_every_pair_of_alignments),
        cmocka_unit_test(test_packing_for_near_and_far),
    };
    return cmocka_run_group_tests(tests, make_source, NULL);
}
