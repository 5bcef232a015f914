/* Copying bytes, where memcpy is not the quickest way. */
#pragma once

#include "base/compiler.h"

#include <string.h>

enum { COPY_AHEAD_BYTES = 512, COPY_LONG_BYTES = 2048, COPY_STRANDED_BYTES = 8000 };

/* On AMD's CPUs, a string move is slow to a target that lies a few bytes further into its page than the
 * source, as a large block from malloc does. So our own buffers start this far into a page. */
enum { COPY_SKEW_BYTES = 2048 };

/* For COPY_LONG_BYTES or more, which may overlap. */
void copy_long(void *to, const void *from, int64_t bytes);

/* Says that a copy to these bytes comes next. A long one asks for its own lines, COPY_AHEAD_BYTES ahead. */
void copy_expect(const char *to, int64_t bytes);

/* For a far reader: it writes without fetching the lines from that one's cache. Such stores are not ordered
 * before later ones until copy_far_end. */
void copy_far(void *to, const void *from, int64_t bytes);
void copy_far_end(void);

/* Covers any length from `width` to twice that with two moves, which may overlap. */
ALWAYS_INLINE void copy_both_ends(char *to, const char *from, int64_t bytes, int width) {
    memcpy(to, from, width);
    memcpy(to + bytes - width, from + bytes - width, width);
}

/* For up to a cache line, where a call would cost more than the copy. Null pointers go with a length of 0. */
ALWAYS_INLINE void copy_short(void *to, const void *from, int64_t bytes) {
    if (likely((uint64_t)bytes - 8 <= 8))
        copy_both_ends(to, from, bytes, 8);
    else if (bytes > 32)
        copy_both_ends(to, from, bytes, 32);
    else if (bytes > 16)
        copy_both_ends(to, from, bytes, 16);
    else if (bytes >= 4)
        copy_both_ends(to, from, bytes, 4);
    else if (bytes >= 2)
        copy_both_ends(to, from, bytes, 2);
    else if (bytes == 1)
        memcpy(to, from, 1);
}

enum { COPY_FEW_BYTES = 16 };

/* Up to that many bytes, which may overlap. */
ALWAYS_INLINE void copy_few(char *to, const char *from, int64_t bytes) {
    if (likely(bytes >= 8)) {
        uint64_t first, last;
        memcpy(&first, from, 8);
        memcpy(&last, from + bytes - 8, 8);
        memcpy(to, &first, 8);
        memcpy(to + bytes - 8, &last, 8);
    } else if (bytes > 0) {
        memmove(to, from, (size_t)bytes);
    }
}

ALWAYS_INLINE void copy_bytes(void *to, const void *from, int64_t bytes) {
    if (likely(bytes <= CACHE_LINE))
        copy_short(to, from, bytes);
    else if (bytes < COPY_LONG_BYTES)
        memcpy(to, from, bytes);
    else
        copy_long(to, from, bytes);
}
