/* Plans: the bytes of a layout as nested loops over runs, with the basic types forgotten.
 *
 * A plan is as large as the description that it came from, whatever the counts in that description. */
#pragma once

#include "base/compiler.h"

/* `count` repetitions, `stride` apart, of `size` bytes: one run, or laid out as `body` says. The first byte
 * of the packed form is at `offset`. */
struct loop {
    int64_t offset, count, stride, size;
    struct pattern *body;
};

/* Entries with no rule to their places. The first is at offset 0. */
struct pattern {
    _Atomic int references; /* a layout may be destroyed in any lane */
    int depth;
    int64_t count;
    int64_t run_size;   /* if the entries are runs of one size; otherwise 0, and: */
    int64_t *starts;    /* where each begins in the packed form, and where the last ends */
    int64_t *offsets;   /* if the entries are runs; otherwise NULL, and: */
    struct loop *loops; /* the entries */
};

static inline int64_t pattern_start(const struct pattern *pattern, int64_t index) {
    return pattern->run_size ? index * pattern->run_size : pattern->starts[index];
}

/* The entry keeps its reference to its body. */
static inline struct loop pattern_entry(const struct pattern *pattern, int64_t index) {
    if (pattern->loops)
        return pattern->loops[index];
    int64_t size = pattern_start(pattern, index + 1) - pattern_start(pattern, index);
    return (struct loop){.offset = pattern->offsets[index], .count = 1, .size = size};
}

static inline int loop_depth(struct loop loop) {
    return loop.body ? loop.body->depth : 0;
}

/* A loop owns a reference to its body. The functions that return a loop take over their arguments'. */
struct loop loop_hold(struct loop loop);
void loop_release(struct loop loop);

/* The same bytes, as a loop whose further repetitions are copies of the whole, `stride` apart. */
struct loop loop_continued(struct loop loop, int64_t stride);

/* With `factor` times as many repetitions. */
struct loop loop_times(struct loop loop, int64_t factor);

/* One loop for the bytes of `count` loops, none of them empty, in order. Overwrites the array. */
struct loop loop_sequence(struct loop *loops, int64_t count);

/* The last index below `count` whose start is at most `position`, among starts that ascend from 0. */
static inline int64_t find_start(const int64_t *starts, int64_t count, int64_t position) {
    int64_t index = 0;
    for (; count > 1; count -= count / 2)
        index += starts[index + count / 2] <= position ? count / 2 : 0;
    return index;
}
