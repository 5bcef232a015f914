/* Recycles objects of one size, so that steady traffic never reaches malloc. */
#pragma once

#include "base/alloc.h"
#include "base/compiler.h"

#include <stdlib.h>

/* A burst's objects beyond this many go back to malloc. */
enum { POOL_MOST_SPARES = 16384 };

struct pool {
    void *spare; /* each spare's first word points to the next */
    int spares;
};

static inline void *pool_take(struct pool *pool, size_t size) {
    void **object = pool->spare;
    if (unlikely(!object))
        return must_malloc(size);
    pool->spare = *object;
    pool->spares--;
    return object;
}

static inline void pool_give(struct pool *pool, void *object) {
    if (unlikely(pool->spares == POOL_MOST_SPARES)) {
        free(object);
        return;
    }
    *(void **)object = pool->spare;
    pool->spare = object;
    pool->spares++;
}
