/* What all ranks of a call must agree on, made small enough to ride in words that they compare anyway.
 *
 * A call's shape is its kind, operation and root. On a board, it shares a word with the length of a post. In
 * a message, it and the call's size are part of the context, so different calls never take each other's data.
 */
#pragma once

#include "coll/coll.h"
#include "message/envelope.h"

enum {
    SHAPE_KIND_BITS = 4,
    SHAPE_OPERATION_BITS = 9,
    SHAPE_ROOT_SHIFT = SHAPE_KIND_BITS + SHAPE_OPERATION_BITS,
    SHAPE_BITS = SHAPE_ROOT_SHIFT + 15, /* a larger root wraps */

    SIZE_DIGIT_BITS = 17,
    SIZE_CODE_BITS = SIZE_DIGIT_BITS + 5,
    /* Up to here, size does not choose the algorithm. Ranks that disagree on it then see so by the lengths of
     * their messages, and can still finish together. */
    SIZE_UNCODED_BYTES = 256,

    KEY_SHIFT = 64 - SHAPE_BITS - SIZE_CODE_BITS,
};

_Static_assert(COLL_KIND_COUNT <= 1 << SHAPE_KIND_BITS && COLL_OPERATIONS <= 1 << SHAPE_OPERATION_BITS,
               "a shape's fields are too narrow");

static inline bool group_is_sealed(const struct group *group) {
    return group->context & CONTEXT_SEALED;
}

static inline uint32_t shape_of(const struct coll_call *call) {
    return call->kind | (uint32_t)call->operation << SHAPE_KIND_BITS |
           (uint32_t)call->root << SHAPE_ROOT_SHIFT;
}

static inline enum coll_kind shape_kind(uint32_t shape) {
    return shape % (1U << SHAPE_KIND_BITS);
}

static inline unsigned shape_operation(uint32_t shape) {
    return (shape >> SHAPE_KIND_BITS) % (1U << SHAPE_OPERATION_BITS);
}

static inline int shape_root(uint32_t shape) {
    return (int32_t)shape >> SHAPE_ROOT_SHIFT;
}

/* The bits of a shape that all of a group's ranks know. Two sides name a root differently, and those beside
 * it know no operation. A sealed group's context must stay as it is. */
static inline uint32_t shape_bits_known_to(const struct group *group) {
    if (group_is_sealed(group))
        return 0;
    return (1U << (group_is_two_sided(group) ? SHAPE_KIND_BITS : SHAPE_BITS)) - 1;
}

enum { SIZE_UNKNOWN = -1 };

/* The bytes of a block or vector, where all ranks must have the same. */
static inline int64_t size_of(const struct coll_call *call) {
    if (coll_kind_in(call->kind, COLL_VARIED_KINDS | COLL_SERVES(BARRIER)) ||
        group_is_two_sided(call->group) || group_is_sealed(call->group))
        return SIZE_UNKNOWN;
    bool only_receives = coll_kind_in(call->kind, COLL_SERVES(BCAST) | COLL_SERVES(SCATTER));
    return span_bytes(only_receives ? &call->receive.span : &call->send.span);
}

/* A floating-point number. It rounds up, so sizes on either side of a power of two get different codes. */
static inline uint32_t size_encode(int64_t bytes) {
    if (likely(bytes <= SIZE_UNCODED_BYTES))
        return 0;
    int exponent = (int)max64(log2_ceil((uint64_t)bytes) - SIZE_DIGIT_BITS, 0);
    return ((uint32_t)exponent << SIZE_DIGIT_BITS | (uint32_t)((bytes - 1) >> exponent)) %
           (1U << SIZE_CODE_BITS);
}

/* The most bytes that have this code. */
static inline int64_t size_decode(uint32_t code) {
    return (int64_t)(code % (1U << SIZE_DIGIT_BITS) + 1) << (code >> SIZE_DIGIT_BITS);
}

/* What a call's messages have in their context, by exclusive or. */
static inline uint64_t key_of(uint32_t shape, int64_t bytes) {
    return ((uint64_t)shape << SIZE_CODE_BITS | size_encode(bytes)) << KEY_SHIFT;
}

static inline uint32_t key_shape(uint64_t key) {
    return (uint32_t)(key >> (KEY_SHIFT + SIZE_CODE_BITS));
}

static inline uint32_t key_size_code(uint64_t key) {
    return (key >> KEY_SHIFT) % (1U << SIZE_CODE_BITS);
}

/* One rank's call, as far as another knows it. */
struct coll_terms {
    int rank;
    uint32_t shape;
    int64_t bytes; /* or SIZE_UNKNOWN */
    enum { SIZE_EXACT, SIZE_ROUNDED, SIZE_AT_MOST } precision;
};

struct coll_mismatch {
    int number;                     /* of the call */
    bool is_of_other_call;          /* than the one that now fails for it */
    bool is_two_sided;              /* the ranks are of different sides, */
    bool shapes_are_whole;          /* and unless this is set, the shapes are then mere kinds */
    struct coll_terms ours, theirs; /* of the rank that found it, and of the other */
    int64_t brought, expected; /* the lengths of a block or a message; equal if they are not the matter */
};
