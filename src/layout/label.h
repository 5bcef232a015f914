/* Telling basic types apart, for --check. Otherwise an integer and a real of one width share their layout. */
#pragma once

#include "layout/layout.h"

/* A copy of a basic layout, with a label. Labels of one `meaning` match. All processes make the same ones, in
 * the same order. */
struct layout *layout_with_label(const struct layout *basic, const char *name, unsigned meaning);

/* The types of some data, in a word. Data that has a type with no label gives TYPES_ANY. */
typedef uint32_t types_digest;

enum { TYPES_ANY = 0 };

/* For the first `bytes` of an array's packed form. */
types_digest layout_types(const struct layout *layout, int64_t bytes);

bool types_match(types_digest a, types_digest b);

/* Equal for pairs that read the same in words. */
uint64_t types_sort(types_digest a, types_digest b);

struct types_words {
    char text[64];
};

/* Such as "MPI_INT". Two mixes that differ may read the same. */
struct types_words types_in_words(types_digest types);
