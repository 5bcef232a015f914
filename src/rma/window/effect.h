/* What an access does to a window's elements, and doing that to memory which this process can address.
 *
 * Two atomics exclude each other only if they are done in the same way, so the way depends on the memory and
 * the element's type alone. An aligned integer of 4 or 8 bytes, in memory that peers map, takes a CPU atomic.
 * All else is done under the owner's guard, with the vector kernels. */
#pragma once

#include "reduce/builtin.h"
#include "rma/rma.h"
#include "rma/window/control.h"

/* Beside those of enum reduce_operation. */
enum { EFFECT_REPLACE = REDUCE_OPERATION_COUNT, EFFECT_KEEP, EFFECT_COMPARE_SWAP };

/* It travels as bytes. A put is a REPLACE, and a get a fetching KEEP, that is not atomic. */
struct effect {
    uint8_t operation;
    bool fetches, atomic;
    uint8_t type;      /* enum reduce_type */
    uint8_t size, gap; /* of an element's data, and between a pair's value and its index */
};

enum {
    EFFECT_WIDEST_ELEMENT = 32,
    /* The most that a rank does to mapped memory under one hold of the guard: by way of a buffer, and not. */
    EFFECT_PIECE_BYTES = 8 << 10,
    EFFECT_LONGEST_RUN = 64 << 10,
};

/* `count` blocks of `bytes` of data, `stride` apart. A block of elements with padding holds just one. */
struct strided {
    uintptr_t address;
    int64_t stride;
    int32_t count, bytes;
};

static inline int64_t strided_bytes(const struct strided *blocks) {
    return (int64_t)blocks->count * blocks->bytes;
}

/* For `bytes` of elements. A compare-and-swap has one element: the new value, then the expected one. */
static inline int64_t effect_operand_bytes(struct effect effect, int64_t bytes) {
    return effect.operation == EFFECT_KEEP ? 0 : effect.operation == EFFECT_COMPARE_SWAP ? 2 * bytes : bytes;
}

ALWAYS_INLINE void effect_pair_operands(char *operands, const void *value, const void *expected,
                                        int64_t size) {
    memcpy(operands, value, size);
    memcpy(operands + size, expected, size);
}

/* For what another process has sent: whether it is an effect at all, and one for blocks of that size. */
bool effect_is_sound(const struct effect *effect, int64_t block_bytes);

/* Operands and results are packed. `maps_words` says whether the memory is such as takes CPU atomics. */
void tutti_effect_apply(struct effect effect, const struct strided *blocks, const char *operands,
                        char *results, struct window_control *control, bool maps_words);

/* The commonest case under the guard: one block of elements with no gap, and nothing fetched. */
void tutti_effect_combine(struct window_control *control, int type, int operation, char *block,
                          const char *operands, int64_t count);

/* tutti_effect_apply on one block, for a caller that holds the guard. */
void effect_apply_guarded(struct effect effect, char *block, int64_t bytes, const char *operands,
                          char *results);

ALWAYS_INLINE bool effect_is_on_word(enum reduce_type type, int64_t size, uintptr_t address) {
    enum { WORDS = 1 << REDUCE_INT32 | 1 << REDUCE_INT64 | 1 << REDUCE_UINT32 | 1 << REDUCE_UINT64 };
    return (WORDS >> type & 1) && (address & (uintptr_t)(size - 1)) == 0;
}

/* Updates a word with one instruction, or returns false if there is none for the operation. `result` may be
 * NULL. */
#define EFFECT_DEFINE_INSTRUCTION(name, type, apply)                                                         \
    ALWAYS_INLINE bool name(int operation, type *word, const char *operand, char *result) {                  \
        type value = 0, expected = 0, old;                                                                   \
        if (operation != EFFECT_KEEP)                                                                        \
            memcpy(&value, operand, sizeof value);                                                           \
        if (operation == EFFECT_COMPARE_SWAP)                                                                \
            memcpy(&expected, operand + sizeof value, sizeof value);                                         \
        if (likely(operation == REDUCE_SUM))                                                                 \
            old = apply(word, RMA_ADD, value, 0);                                                            \
        else if (operation == EFFECT_KEEP)                                                                   \
            old = apply(word, RMA_FETCH, 0, 0);                                                              \
        else if (operation == EFFECT_REPLACE)                                                                \
            old = apply(word, result ? RMA_SWAP : RMA_SET, value, 0);                                        \
        else if (operation == EFFECT_COMPARE_SWAP)                                                           \
            old = apply(word, RMA_COMPARE_SWAP, value, expected);                                            \
        else                                                                                                 \
            return false;                                                                                    \
        if (result)                                                                                          \
            memcpy(result, &old, sizeof old);                                                                \
        return true;                                                                                         \
    }
EFFECT_DEFINE_INSTRUCTION(effect_try_instruction_32, uint32_t, rma_apply_32)
EFFECT_DEFINE_INSTRUCTION(effect_try_instruction_64, uint64_t, rma_apply_64)

ALWAYS_INLINE bool effect_try_instruction(int operation, int64_t size, void *word, const char *operand,
                                          char *result) {
    return size == 8 ? effect_try_instruction_64(operation, word, operand, result)
                     : effect_try_instruction_32(operation, word, operand, result);
}

/* Like any put, it stores a single word just once. */
ALWAYS_INLINE void effect_copy(void *to, const void *from, int64_t bytes) {
    if (likely(bytes <= CACHE_LINE))
        rma_copy_short(to, from, bytes);
    else
        tutti_rma_copy_and_wake(to, from, bytes, NULL);
}
