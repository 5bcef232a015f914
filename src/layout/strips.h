/* Where the packed form of an array lies, for those who need the places themselves and not just a copy. */
#pragma once

#include "layout/layout.h"

struct run {
    int64_t offset, size;
};

/* The byte at `position`, with those that are known to follow it without a gap. The layout has data. */
struct run layout_run_at(const struct layout *layout, int64_t position);

/* Of one element. */
struct survey {
    bool ascends; /* each byte lies past the one before it */
    int64_t runs;
    int64_t reach; /* if it ascends: from its first byte to past its last */
};

struct survey layout_survey(const struct layout *layout);

/* `count` runs of `size` bytes, evenly spaced both where they lie and in the packed form. */
struct strip {
    int32_t count, size;
    int32_t offset, stride;
    int32_t packed, packed_stride;
};

/* Past its last byte, if its stride is not negative. */
static inline int64_t strip_end(const struct strip *strip) {
    return strip->offset + (int64_t)(strip->count - 1) * strip->stride + strip->size;
}

/* A part of a plan with no pointers in it, so that another process can follow it. Each strip is the longest
 * of the loops around its runs, so a regular layout needs few. They are in no order. */
struct strips {
    struct strip *items;
    int count, room;
};

/* Describes `bytes` of the packed form from `position` on, or fewer if room runs out, and returns how many.
 * They ascend, and lie within 2 GiB after `origin`, from which the strips' offsets count. */
int64_t layout_cut(const struct layout *layout, int64_t position, int64_t bytes, int64_t origin,
                   struct strips *strips);

/* For strips from another process: whether they ascend, and stay within that much memory and packed data. */
bool strips_lie_within(const struct strips *strips, int64_t memory_bytes, int64_t packed_bytes);

void strips_pack(const struct strips *strips, const void *origin, void *packed);
void strips_unpack(const struct strips *strips, void *origin, const void *packed);
