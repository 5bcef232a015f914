#include "rma/window/effect.h"

/* block = block op operands, for elements as they lie in memory. */
static void combine(struct effect effect, char *block, const char *operands, int64_t count) {
    reduce_kernels.of[effect.type][effect.operation](block, operands, block, count);
}

/* One pair whose value is shorter than its index, and so is followed by a gap that is not ours to touch. */
static NOINLINE void apply_around_gap(struct effect effect, char *pair, const char *operand, char *result) {
    int index_bytes = (effect.size + effect.gap) / 2, value_bytes = effect.size - index_bytes;
    if (effect.fetches) {
        memcpy(result, pair, value_bytes);
        memcpy(result + value_bytes, pair + index_bytes, index_bytes);
    }
    if (effect.operation == EFFECT_KEEP)
        return;
    char spread[EFFECT_WIDEST_ELEMENT], *to = effect.operation == EFFECT_REPLACE ? pair : spread;
    memcpy(to, operand, value_bytes);
    memcpy(to + index_bytes, operand + value_bytes, index_bytes);
    if (to == spread)
        combine(effect, pair, spread, 1);
}

void effect_apply_guarded(struct effect effect, char *block, int64_t bytes, const char *operands,
                          char *results) {
    if (unlikely(effect.gap)) {
        apply_around_gap(effect, block, operands, results);
        return;
    }
    if (effect.fetches)
        effect_copy(results, block, bytes);
    if (effect.operation < REDUCE_OPERATION_COUNT)
        combine(effect, block, operands, (uint32_t)bytes / effect.size);
    else if (effect.operation == EFFECT_REPLACE ||
             (effect.operation == EFFECT_COMPARE_SWAP && memcmp(block, operands + bytes, bytes) == 0))
        effect_copy(block, operands, bytes);
}

#define DEFINE_UPDATE_WORDS(name, type, try_instruction, apply)                                              \
    static void name(struct effect effect, type *word, int64_t bytes, const char *operands, char *results) { \
        for (int64_t at = 0; at < bytes; at += sizeof *word, word++) {                                       \
            if (try_instruction(effect.operation, word, operands + at,                                       \
                                effect.fetches ? results + at : NULL))                                       \
                continue;                                                                                    \
            type found = apply(word, RMA_FETCH, 0, 0), old, combined;                                        \
            do {                                                                                             \
                combined = old = found;                                                                      \
                combine(effect, (char *)&combined, operands + at, 1);                                        \
            } while (combined != old && (found = apply(word, RMA_COMPARE_SWAP, combined, old)) != old);      \
            if (effect.fetches)                                                                              \
                memcpy(results + at, &old, sizeof old);                                                      \
        }                                                                                                    \
    }
DEFINE_UPDATE_WORDS(update_words_32, uint32_t, effect_try_instruction_32, rma_apply_32)
DEFINE_UPDATE_WORDS(update_words_64, uint64_t, effect_try_instruction_64, rma_apply_64)

void tutti_effect_apply(struct effect effect, const struct strided *blocks, const char *operands,
                        char *results, struct window_control *control, bool maps_words) {
    /* The side that is not used may be NULL, so it points at the other. */
    if (effect.operation == EFFECT_KEEP)
        operands = results;
    if (!effect.fetches)
        results = (char *)operands;
    if (!results) /* no data at all */
        return;
    bool guarded = false;
    uintptr_t address = blocks->address;
    for (int64_t bytes = blocks->bytes, left = blocks->count; left > 0;
         left--, address += blocks->stride, operands += bytes, results += bytes) {
        if (maps_words && effect.atomic && effect_is_on_word(effect.type, effect.size, address)) {
            if (effect.size == 8)
                update_words_64(effect, (uint64_t *)address, bytes, operands, results);
            else
                update_words_32(effect, (uint32_t *)address, bytes, operands, results);
            continue;
        }
        if (effect.atomic && !guarded) {
            control_guard(control);
            guarded = true;
        }
        effect_apply_guarded(effect, (char *)address, bytes, operands, results);
    }
    if (guarded)
        control_unguard(control);
}

void tutti_effect_combine(struct window_control *control, int type, int operation, char *block,
                          const char *operands, int64_t count) {
    control_guard(control);
    reduce_kernels.of[type][operation](block, operands, block, count);
    control_unguard(control);
}

static bool is_bool(const bool *field) {
    return *(const unsigned char *)field <= 1;
}

/* A kernel goes by the type, so the element's size and gap must be that type's. */
static bool fits_type(const struct effect *effect, int64_t block_bytes) {
    enum { LONG_DOUBLE = sizeof(long double) };
    // clang-format off
    static const uint8_t sizes[REDUCE_TYPE_COUNT] = {
        [REDUCE_INT8] = 1, 2, 4, 8, 16, [REDUCE_UINT8] = 1, 2, 4, 8, 16,
        [REDUCE_HALF] = 2, 4, 8, LONG_DOUBLE, 16, [REDUCE_HALF_COMPLEX] = 4, 8, 16, 2 * LONG_DOUBLE, 32,
        [REDUCE_INT16_INT32] = 6, 8, 12, 8, 12, LONG_DOUBLE + 4, 8, 16};
    // clang-format on
    bool is_padded = effect->size & (effect->size - 1);
    return effect->size == sizes[effect->type] &&
           effect->gap == (effect->type == REDUCE_INT16_INT32 ? 2 : 0) &&
           (!is_padded || block_bytes == effect->size);
}

bool effect_is_sound(const struct effect *effect, int64_t block_bytes) {
    int operation = effect->operation, size = effect->size, gap = effect->gap;
    if (!is_bool(&effect->fetches) || !is_bool(&effect->atomic) || effect->type >= REDUCE_TYPE_COUNT)
        return false;
    bool only_moves = operation == EFFECT_REPLACE || operation == EFFECT_KEEP;
    if (!effect->atomic)
        return only_moves && !gap;
    if (size == 0 || block_bytes % size || (effect->type ? !fits_type(effect, block_bytes) : gap))
        return false;
    if (operation < REDUCE_OPERATION_COUNT)
        return reduce_kernels.of[effect->type][operation];
    return only_moves || (operation == EFFECT_COMPARE_SWAP && block_bytes == size && !gap);
}
