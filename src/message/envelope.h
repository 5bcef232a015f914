/* What a message is matched by. */
#pragma once

#include "base/table.h"

enum { ENVELOPE_ANY = -1 };

/* A receive's pattern may have ENVELOPE_ANY as its source or tag. */
struct envelope {
    uint64_t context;
    int32_t source; /* the sender's rank in its group */
    int32_t tag;
};

/* A context's low bits say what sort of traffic it carries. */
enum {
    CONTEXT_COLLECTIVE = 1,
    CONTEXT_SEALED = 2, /* neither side may reach into the other's buffer */
    CONTEXT_FLAG_BITS = 2,
};

static inline uint64_t context_from_hash(uint64_t hash) {
    return hash >> CONTEXT_FLAG_BITS << CONTEXT_FLAG_BITS;
}

/* Its high bits are a turn, which a group's children take in order. So siblings get different lanes. */
enum { CONTEXT_TURN_SHIFT = 61 };

static inline int context_turn(uint64_t context) {
    return (int)(context >> CONTEXT_TURN_SHIFT);
}

static inline uint64_t context_with_turn(uint64_t hash, uint64_t turn) {
    return turn << CONTEXT_TURN_SHIFT | hash % (UINT64_C(1) << CONTEXT_TURN_SHIFT);
}

static inline bool envelope_is_sealed(struct envelope envelope) {
    return envelope.context & CONTEXT_SEALED;
}

/* Apart from the group's own messages, so that no wildcard of the program's matches it; and apart for each
 * receiver, since one process may have several ranks. */
static inline uint64_t context_for_collectives(uint64_t context, int receiver) {
    return context ^ ((uint64_t)receiver << CONTEXT_FLAG_BITS | CONTEXT_COLLECTIVE);
}

/* A pattern's shape says which parts it leaves open. */
enum { SHAPE_ANY_SOURCE = 1, SHAPE_ANY_TAG = 2, SHAPES = 4 };

static inline int envelope_shape(struct envelope pattern) {
    return (pattern.source == ENVELOPE_ANY ? SHAPE_ANY_SOURCE : 0) |
           (pattern.tag == ENVELOPE_ANY ? SHAPE_ANY_TAG : 0);
}

static inline bool envelope_matches(struct envelope pattern, struct envelope message) {
    return pattern.context == message.context &&
           (pattern.source == message.source || pattern.source == ENVELOPE_ANY) &&
           (pattern.tag == message.tag || pattern.tag == ENVELOPE_ANY);
}

/* The key of the one pattern of this shape that matches the envelope. */
static inline struct table_key envelope_key(struct envelope envelope, int shape) {
    uint32_t source = (uint32_t)(shape & SHAPE_ANY_SOURCE ? ENVELOPE_ANY : envelope.source);
    uint32_t tag = (uint32_t)(shape & SHAPE_ANY_TAG ? ENVELOPE_ANY : envelope.tag);
    return (struct table_key){envelope.context, (uint64_t)source << 32 | tag};
}
