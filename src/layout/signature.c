/* Builds signatures, and counts basic elements with them. */
#include "layout/signature.h"

#include "base/alloc.h"

#include <stdlib.h>

/* A single period of up to this many parts is written out, which keeps nested structures shallow. */
enum { MOST_SPLICED = 8 };

struct signature *signature_hold(struct signature *signature) {
    if (signature)
        signature->references++;
    return signature;
}

void signature_release(struct signature *signature) {
    if (!signature || --signature->references > 0)
        return;
    for (int64_t i = 0; i < signature->part_count; i++)
        signature_release(signature->parts[i]);
    free(signature->parts);
    free(signature->starts);
    free(signature->elements_before);
    free(signature);
}

static void append(struct signature *whole, struct signature *part, int64_t bytes) {
    if (whole->part_count == 0 || whole->parts[whole->part_count - 1] != part)
        whole->parts[whole->part_count++] = signature_hold(part);
    int64_t periods = bytes / part->size;
    whole->starts[whole->part_count] = whole->size += bytes;
    whole->elements_before[whole->part_count] = whole->elements += periods * part->elements;
    whole->portable_size += periods * part->portable_size;
    whole->fingerprint = fingerprint_join(whole->fingerprint, fingerprint_repeat(part->fingerprint, periods));
    whole->depth = (int)max64(whole->depth, part->depth + 1);
}

/* How many parts stand for a stretch, or 0 if it stays whole. */
static int64_t spliced_count(const struct stretch *stretch) {
    const struct signature *signature = stretch->signature;
    return stretch->bytes == signature->size && signature->part_count <= MOST_SPLICED ? signature->part_count
                                                                                      : 0;
}

struct signature *signature_sequence(const struct stretch *stretches, int64_t count) {
    int64_t room = 0;
    bool uniform = true;
    for (int64_t i = 0; i < count; i++) {
        room += max64(spliced_count(&stretches[i]), 1);
        uniform &= stretches[i].signature == stretches[0].signature;
    }
    if (uniform)
        return signature_hold(stretches[0].signature);

    struct signature *whole = must_calloc(1, sizeof *whole);
    whole->references = 1;
    whole->fingerprint = FINGERPRINT_OF_NOTHING;
    whole->parts = must_calloc(room, sizeof(struct signature *));
    whole->starts = must_calloc(room + 1, sizeof *whole->starts);
    whole->elements_before = must_calloc(room + 1, sizeof *whole->elements_before);
    for (int64_t i = 0; i < count; i++) {
        struct signature *part = stretches[i].signature;
        int64_t spliced = spliced_count(&stretches[i]);
        for (int64_t j = 0; j < spliced; j++)
            append(whole, part->parts[j], part->starts[j + 1] - part->starts[j]);
        if (!spliced)
            append(whole, part, stretches[i].bytes);
    }
    return whole;
}

int64_t layout_elements_in(const struct layout *layout, int64_t bytes) {
    const struct signature *signature = layout->signature;
    int64_t elements = 0;
    while (signature) {
        elements += bytes / signature->size * signature->elements;
        bytes %= signature->size;
        if (signature->part_count == 0)
            break;
        int64_t part = find_start(signature->starts, signature->part_count, bytes);
        elements += signature->elements_before[part];
        bytes -= signature->starts[part];
        signature = signature->parts[part];
    }
    return bytes == 0 ? elements : -1;
}

int64_t layout_bytes_of(const struct layout *layout, int64_t elements) {
    const struct signature *signature = layout->signature;
    __int128 bytes = 0;
    while (signature) {
        bytes += (__int128)(elements / signature->elements) * signature->size;
        elements %= signature->elements;
        if (elements == 0)
            break;
        int64_t part = find_start(signature->elements_before, signature->part_count, elements);
        bytes += signature->starts[part];
        elements -= signature->elements_before[part];
        signature = signature->parts[part];
    }
    return elements == 0 && bytes <= INT64_MAX ? (int64_t)bytes : -1;
}
