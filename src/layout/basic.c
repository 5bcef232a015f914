/* The basic layouts, complete at compile time. */
#include "layout/basic.h"

#include "layout/signature.h"

#define X(name, width, numbers, ENCODING, portable_width)                                                    \
    static struct signature signature_##name = {                                                             \
        .references = 1,                                                                                     \
        .size = (numbers) * (width),                                                                         \
        .elements = 1,                                                                                       \
        .portable_size = (numbers) * (portable_width),                                                       \
        .number = {ENCODING_##ENCODING, width, portable_width},                                              \
    };                                                                                                       \
    struct layout layout_##name = {                                                                          \
        .size = (numbers) * (width),                                                                         \
        .extent = (numbers) * (width),                                                                       \
        .true_extent = (numbers) * (width),                                                                  \
        .dense = true,                                                                                       \
        .plan = {.count = 1, .size = (numbers) * (width)},                                                   \
        .array_plan = {.count = 1, .stride = (numbers) * (width), .size = (numbers) * (width)},              \
        .signature = &signature_##name,                                                                      \
        .outline = {.data = {true, 0, (numbers) * (width)}, .alignment = (width)},                           \
    };
LAYOUT_BASICS(X)
#undef X

struct layout layout_lower_marker = {.dense = true, .outline.lower_markers.exists = true};
struct layout layout_upper_marker = {.dense = true, .outline.upper_markers.exists = true};
