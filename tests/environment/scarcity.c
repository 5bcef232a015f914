/* A preloaded library that makes one allocation fail: the FAIL_AT-th call of malloc, mmap or their kin,
 * counted from the start of a process whose name is FAIL_IN. It then creates the file "failed". */
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

// NOLINTBEGIN(*reserved-identifier, *dcl37*, *dcl51*): glibc's own names for its allocator
void *__libc_malloc(size_t bytes);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t bytes);
void *__libc_memalign(size_t alignment, size_t bytes);
// NOLINTEND(*reserved-identifier, *dcl37*, *dcl51*)

static atomic_long left;

static __attribute__((constructor)) void start_counting(void) {
    const char *name = getenv("FAIL_IN"), *call = getenv("FAIL_AT");
    if (name && call && strcmp(name, program_invocation_short_name) == 0)
        left = strtol(call, NULL, 10);
}

static bool fails(void) {
    if (--left != 0)
        return false;
    close(creat("failed", 0600));
    errno = ENOMEM;
    return true;
}

// NOLINTBEGIN(*inconsistent-declaration*): the headers use reserved names
void *malloc(size_t bytes) {
    return fails() ? NULL : __libc_malloc(bytes);
}

void *calloc(size_t count, size_t size) {
    return fails() ? NULL : __libc_calloc(count, size);
}

void *realloc(void *old, size_t bytes) {
    return fails() ? NULL : __libc_realloc(old, bytes);
}

void *aligned_alloc(size_t alignment, size_t bytes) {
    return fails() ? NULL : __libc_memalign(alignment, bytes);
}

void *mmap(void *address, size_t bytes, int protection, int flags, int file, off_t offset) {
    return fails() ? MAP_FAILED : (void *)syscall(SYS_mmap, address, bytes, protection, flags, file, offset);
}
// NOLINTEND(*inconsistent-declaration*)
