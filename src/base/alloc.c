#include "base/alloc.h"

#include "base/log.h"
#include "base/machine.h"

#include <stdlib.h>
#include <string.h>

static void *checked(void *memory, size_t count, size_t size) {
    if (!memory)
        log_fatal("out of memory: cannot allocate %.0f bytes; %s", (double)count * (double)size,
                  machine_bounds().text);
    return memory;
}

void *must_malloc(size_t bytes) {
    return checked(malloc(bytes ? bytes : 1), 1, bytes);
}

void *must_align(size_t alignment, size_t bytes) {
    return checked(aligned_alloc(alignment, bytes), 1, bytes);
}

void *must_isolate(size_t bytes) {
    return memset(must_malloc(bytes + CACHE_PAIR), 0,
                  bytes); /* aligning it would take several times as long */
}

void *must_calloc(size_t count, size_t size) {
    return checked(calloc(count ? count : 1, size), count, size);
}

void *must_realloc(void *old, size_t count, size_t size) {
    return checked(reallocarray(old, count ? count : 1, size), count, size);
}

void *must_copy(const void *source, size_t bytes) {
    void *copy = must_malloc(bytes);
    return bytes ? memcpy(copy, source, bytes) : copy;
}

char *must_strdup(const char *text) {
    return must_copy(text, strlen(text) + 1);
}
