/* Text that is built up by printing. */
#pragma once

#include "base/log.h"

#include <stdio.h>

/* A stream into memory. `*text` is complete once it is closed, and is the caller's to free. */
static inline FILE *must_open_memstream(char **text, size_t *length) {
    FILE *out = open_memstream(text, length);
    if (!out)
        log_fatal("out of memory");
    return out;
}
