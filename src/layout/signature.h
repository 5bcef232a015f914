/* Signatures: the basic types in a layout's packed form, with their places in memory forgotten.
 *
 * A signature repeats for as long as there are bytes, so an array shares its element's. */
#pragma once

#include "layout/fingerprint.h"
#include "layout/layout.h"

enum encoding { ENCODING_UNSIGNED, ENCODING_SIGNED, ENCODING_LOGICAL, ENCODING_LONG_DOUBLE };

/* A basic type is one number, or two if it is complex. */
struct number_format {
    enum encoding encoding;
    int width, portable_width;
};

struct signature {
    _Atomic int references; /* a layout may be destroyed in any lane */
    int depth;
    int64_t size, elements, portable_size; /* of one period */
    struct number_format number;           /* of a basic type, which has no parts */
    struct fingerprint fingerprint;        /* of one period, if its types have labels */
    int64_t part_count;
    struct signature **parts;
    int64_t *starts, *elements_before; /* of each part, and of the end */
};

/* `bytes` that a whole number of a signature's periods fill. */
struct stretch {
    struct signature *signature;
    int64_t bytes;
};

/* A reference to a signature for `count` stretches, none of them empty, in order. */
struct signature *signature_sequence(const struct stretch *stretches, int64_t count);

/* Both take NULL. */
struct signature *signature_hold(struct signature *signature);
void signature_release(struct signature *signature);

/* How many basic elements the first `bytes` of an array's packed form hold, or -1 if they end inside one. */
int64_t layout_elements_in(const struct layout *layout, int64_t bytes);

/* The inverse, or -1 if no count of bytes holds that many. */
int64_t layout_bytes_of(const struct layout *layout, int64_t elements);
