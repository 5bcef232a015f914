/* Labelled layouts, and digests. A digest has the first type's label, whether others follow, and a hash. */
#include "layout/label.h"

#include "base/hash.h"
#include "base/log.h"
#include "layout/signature.h"

#include <stdio.h>

enum { LABELS = 1 << 7, MIXED = LABELS, HASH_SHIFT = 8 };

static struct label {
    struct layout layout;
    struct signature signature;
    const char *name;
} labels[LABELS];

struct layout *layout_with_label(const struct layout *basic, const char *name, unsigned meaning) {
    static const uint64_t radix = 0xd1342543de82ef95U; /* odd, so that no scale becomes 0 */
    static uint8_t last;
    if (++last == LABELS)
        log_fatal("there is no label left for %s", name);
    struct label *label = &labels[last];
    *label = (struct label){*basic, *basic->signature, name};
    label->layout.signature = &label->signature;
    label->signature.fingerprint =
        (struct fingerprint){hash_add(meaning, (uint64_t)basic->size), radix, last, false};
    return &label->layout;
}

/* A basic type in which the bytes end counts whole. */
static struct fingerprint fingerprint_of_start(const struct signature *signature, int64_t bytes) {
    struct fingerprint start = FINGERPRINT_OF_NOTHING;
    while (signature->part_count) {
        start = fingerprint_join(start, fingerprint_repeat(signature->fingerprint, bytes / signature->size));
        bytes %= signature->size;
        int64_t part = 0;
        for (; signature->starts[part + 1] <= bytes; part++) {
            const struct signature *passed = signature->parts[part];
            int64_t periods = (signature->starts[part + 1] - signature->starts[part]) / passed->size;
            start = fingerprint_join(start, fingerprint_repeat(passed->fingerprint, periods));
        }
        bytes -= signature->starts[part];
        signature = signature->parts[part];
    }
    return fingerprint_join(start,
                            fingerprint_repeat(signature->fingerprint, divide_up(bytes, signature->size)));
}

types_digest layout_types(const struct layout *layout, int64_t bytes) {
    if (!bytes || !layout->signature)
        return TYPES_ANY;
    struct fingerprint types = fingerprint_of_start(layout->signature, bytes);
    if (!types.scale)
        return TYPES_ANY;
    return (uint32_t)hash_add(types.hash, types.scale) << HASH_SHIFT | (types.is_mixed ? MIXED : 0) |
           types.first;
}

bool types_match(types_digest a, types_digest b) {
    return a == TYPES_ANY || b == TYPES_ANY || a >> HASH_SHIFT == b >> HASH_SHIFT;
}

uint64_t types_sort(types_digest a, types_digest b) {
    return hash_add(a % (1U << HASH_SHIFT), b % (1U << HASH_SHIFT));
}

struct types_words types_in_words(types_digest types) {
    struct types_words words;
    snprintf(words.text, sizeof words.text, "%s%s", labels[types % LABELS].name,
             types & MIXED ? " and other types" : "");
    return words;
}
