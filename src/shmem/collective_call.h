/* What the rules of collectives share: finding the group, checking the data, and running the call. */
#pragma once

#include "base/alloc.h"
#include "base/lock.h"
#include "coll/coll.h"
#include "shmem/active_set.h"
#include "shmem/address.h"

#include <stdlib.h>

struct collective {
    const char *name;
    struct coll_call call;
    void *source_copy; /* or NULL */
};

/* Each field is one store, which compilers do not promise of an initializer. */
ALWAYS_INLINE void collective_begin(struct collective *collective, const char *name, struct group *group) {
    collective->name = name;
    collective->call.in_place = false;
    collective->call.operation = COLL_NO_OPERATION;
    collective->call.root = 0;
    collective->call.group = group;
    collective->call.send = (struct coll_buffer){0};
    collective->call.receive = (struct coll_buffer){0};
    collective->call.reducer = NULL;
    collective->call.neighbors = NULL;
    collective->source_copy = NULL;
}

/* These two take the engine's lock, and collective_end lets go of it. */
ALWAYS_INLINE void collective_begin_on_team(struct collective *collective, const char *name,
                                            const struct shmem_team *team) {
    shmem_check_team(name, "team", team);
    engine_lock();
    collective_begin(collective, name, group_hold(team->group));
}

ALWAYS_INLINE void collective_begin_on_set(struct collective *collective, const char *name,
                                           struct shmem_active_set set) {
    engine_lock();
    collective_begin(collective, name, active_set_group(name, set));
}

/* Returns OpenSHMEM's code for success. */
ALWAYS_INLINE int collective_end(struct collective *collective) {
    if (unlikely(collective->source_copy))
        free(collective->source_copy);
    group_release(collective->call.group);
    engine_unlock();
    return 0;
}

_Noreturn void collective_fail(const struct collective *collective, enum status status) COLD;

ALWAYS_INLINE void collective_run(struct collective *collective, enum coll_kind kind) {
    collective->call.kind = kind;
    enum status status = coll_run(&collective->call);
    if (unlikely(status != STATUS_OK))
        collective_fail(collective, status);
}

/* A product that is too large comes out as a size that no symmetric object has. */
ALWAYS_INLINE size_t size_times(size_t a, size_t b) {
    return unlikely(__builtin_mul_overflow(a, b, &a)) ? SIZE_MAX : a;
}

ALWAYS_INLINE void collective_check_dest(const struct collective *collective, const void *dest,
                                         size_t bytes) {
    struct rma_target target;
    if (unlikely(!symmetric_reach(dest, bytes, tutti_shmem.pe, &target)) && bytes)
        shmem_locate(collective->name, SHMEM_CTX_DEFAULT, "dest", dest, bytes, tutti_shmem.pe, SHMEM_WRITE);
}

ALWAYS_INLINE void collective_check_source(const struct collective *collective, const void *source,
                                           size_t bytes) {
    shmem_check_symmetric(collective->name, "source", source, bytes);
}

/* The source, or a copy if writing to `dest` would spoil it. */
ALWAYS_INLINE void *collective_set_apart(struct collective *collective, const void *dest, size_t dest_bytes,
                                         const void *source, size_t bytes) {
    uintptr_t to = (uintptr_t)dest, from = (uintptr_t)source;
    if (likely(from >= to + dest_bytes || to >= from + bytes || !bytes))
        return (void *)source;
    return collective->source_copy = must_copy(source, bytes);
}
