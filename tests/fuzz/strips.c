/* The input is the strips that a rank sends an aggregator. If they pass its check, then copying by them and
 * noting what they cover must agree with doing so byte by byte. */
#include "fuzz.h"

#include "base/alloc.h"
#include "io/coverage.h"

enum { WINDOW_BYTES = 8200, PACKED_BYTES = 6000, MOST_STRIPS = 2 * COVERAGE_MOST_STRIPS };

struct model {
    unsigned char window[WINDOW_BYTES], packed[PACKED_BYTES];
    bool is_covered[WINDOW_BYTES];
    int64_t low, high;
};

static unsigned char window[WINDOW_BYTES], packed[PACKED_BYTES];

static void follow(struct model *model, const struct strip *strip, bool packs) {
    for (int64_t run = 0; run < strip->count; run++) {
        int64_t place = strip->offset + run * strip->stride,
                index = strip->packed + run * strip->packed_stride;
        if (packs)
            memcpy(model->packed + index, model->window + place, strip->size);
        else
            memcpy(model->window + place, model->packed + index, strip->size);
        memset(model->is_covered + place, true, strip->size);
        model->low = min64(model->low, place);
        model->high = max64(model->high, place + strip->size);
    }
}

static void check_coverage(const struct model *model, const struct strips *strips) {
    struct coverage coverage = {WINDOW_BYTES, .bits = must_malloc(coverage_bitmap_bytes(WINDOW_BYTES))};
    for (int i = 0; i < strips->count; i++)
        coverage_add(&coverage, &strips->items[i]);
    bool is_whole = !memchr(model->is_covered + model->low, false, model->high - model->low);
    CHECK_EQUAL(coverage_is_whole(&coverage, model->low, model->high), is_whole);
    for (int64_t at = model->low, next; !is_whole && at < model->high; at = next) {
        const bool *turn = memchr(model->is_covered + at, !model->is_covered[at], model->high - at);
        next = turn ? turn - model->is_covered : model->high;
        CHECK_EQUAL(coverage_find(&coverage, !model->is_covered[at], at, model->high), next);
    }
    free(coverage.bits);
}

static void check_strips(const struct strips *strips) {
    struct model model = {.low = WINDOW_BYTES};
    for (int i = 0; i < PACKED_BYTES; i++)
        model.packed[i] = packed[i] = (unsigned char)(1 + i % 251);
    memset(window, 0, sizeof window);
    for (int packs = 0; packs < 2; packs++) {
        for (int i = 0; i < strips->count; i++)
            follow(&model, &strips->items[i], packs);
        if (packs)
            strips_pack(strips, window, packed);
        else
            strips_unpack(strips, window, packed);
        CHECK(!memcmp(window, model.window, sizeof window) && !memcmp(packed, model.packed, sizeof packed));
        memset(packed, 0, sizeof packed);
        memset(model.packed, 0, sizeof packed);
    }
    check_coverage(&model, strips);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct strip items[MOST_STRIPS];
    struct strips strips = {items, .count = (int)min64(MOST_STRIPS, (int64_t)(size / sizeof *items))};
    TAKE((&(struct input){data, size}), items);
    if (strips.count > 0 && strips_lie_within(&strips, WINDOW_BYTES, PACKED_BYTES))
        check_strips(&strips);
    return 0;
}
