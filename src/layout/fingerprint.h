/* A sequence of basic types as a polynomial hash, so that joining or repeating sequences takes no walk
 * through them, and gives the same whichever way a program has nested its types. */
#pragma once

#include "base/compiler.h"

/* All zeros, and whatever is joined to it, has a type with no label. */
struct fingerprint {
    uint64_t hash, scale; /* the scale is the radix to the power of the length */
    uint8_t first;        /* the first type's label; 0 in the empty sequence */
    bool is_mixed;
};

#define FINGERPRINT_OF_NOTHING ((struct fingerprint){.scale = 1})

static inline struct fingerprint fingerprint_join(struct fingerprint a, struct fingerprint b) {
    return (struct fingerprint){a.hash * b.scale + b.hash, a.scale * b.scale, a.first ?: b.first,
                                a.is_mixed || b.is_mixed || (a.first && b.first && a.first != b.first)};
}

static inline struct fingerprint fingerprint_repeat(struct fingerprint period, int64_t count) {
    struct fingerprint whole = FINGERPRINT_OF_NOTHING;
    for (; count > 0 && whole.scale; count /= 2, period = fingerprint_join(period, period))
        if (count % 2 || !period.scale)
            whole = fingerprint_join(whole, period);
    return whole;
}
