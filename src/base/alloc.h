/* Allocation for bookkeeping that no caller could do without: failure ends the job with a message. */
#pragma once

#include <stddef.h>

void *must_malloc(size_t bytes) __attribute__((malloc, returns_nonnull));
void *must_align(size_t alignment, size_t bytes) __attribute__((malloc, returns_nonnull));
void *must_calloc(size_t count, size_t size) __attribute__((malloc, returns_nonnull));
void *must_realloc(void *old, size_t count, size_t size) __attribute__((returns_nonnull));
void *must_copy(const void *source, size_t bytes) __attribute__((returns_nonnull));
char *must_strdup(const char *text) __attribute__((malloc, returns_nonnull));

/* Zeros that share no cache line with another such block, which another thread may be using. */
void *must_isolate(size_t bytes);
