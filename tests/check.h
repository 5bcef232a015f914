/* Assertions and seeded random numbers for test programs. A failed check ends the process, and so the job. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

/* A program may define this, to say more of a failed check. */
__attribute__((weak)) void check_failed(void);

#define CHECK_THAT(condition, ...)                                                                           \
    do {                                                                                                     \
        if (!(condition)) {                                                                                  \
            fprintf(stderr, "%s:%d: %s: ", __FILE__, __LINE__, __func__);                                    \
            fprintf(stderr, __VA_ARGS__);                                                                    \
            fputc('\n', stderr);                                                                             \
            if (check_failed)                                                                                \
                check_failed();                                                                              \
            _Exit(1);                                                                                        \
        }                                                                                                    \
    } while (0)

#define CHECK(condition) CHECK_THAT(condition, "%s is false", #condition)

#define CHECK_EQUAL(actual, expected)                                                                        \
    do {                                                                                                     \
        long long actual_ = (long long)(actual), expected_ = (long long)(expected);                          \
        CHECK_THAT(actual_ == expected_, "%s is %lld, not %lld", #actual, actual_, expected_);               \
    } while (0)

/* The same sequence for the same seed, on every rank and machine. */
static inline uint64_t random_next(uint64_t *seed) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (*seed ^ *seed >> 32) * 0xd6e8feb86659fd93U;
}

static inline int random_below(uint64_t *seed, int limit) {
    return (int)((random_next(seed) >> 33) % (uint64_t)limit);
}
