/* Where an element's bytes lie in memory, and how to gather and scatter them. */
#pragma once

#include "base/lock.h"
#include "layout/plan.h"

#include <string.h>

/* The least and the greatest of some displacements. All zeros stands for none. */
struct range {
    bool exists;
    int64_t low, high;
};

/* All that a type map contributes to the bounds of the layouts that are made from it. */
struct outline {
    struct range data, lower_markers, upper_markers;
    struct range padding; /* where the elements of vectors with a misaligned stride end */
    int64_t alignment;
};

/* Layouts never change once made, and share their plans and signatures. */
struct layout {
    int64_t size;                          /* bytes of data in one element */
    int64_t lower_bound, extent;           /* element i starts i * extent after element 0 */
    int64_t true_lower_bound, true_extent; /* the bytes that it really touches */
    bool dense;             /* any number of elements is one ascending run of bytes, from true_lower_bound */
    atomic_int references;  /* 0 if it is never destroyed, so that threads do not fight over the line */
    struct loop plan;       /* the bytes of one element */
    struct loop array_plan; /* the same, in a loop that runs on into the elements after it */
    struct signature *signature; /* NULL if it has no data */
    struct outline outline;
};

/* Plain bytes. Like every predefined layout, it is never destroyed. */
extern struct layout layout_byte;

void layout_destroy(struct layout *layout);

static inline bool layout_is_permanent(const struct layout *layout) {
    return atomic_load_explicit(&layout->references, memory_order_relaxed) == 0; /* which never changes */
}

/* Returns whether the last reference has gone. Relaxed where no other thread can be counting; otherwise each
 * release pairs with the acquire of the one that then destroys it. */
static inline bool layout_count(struct layout *layout, int change) {
    int references = atomic_load_explicit(&layout->references, memory_order_relaxed);
    if (likely(!references))
        return false;
    if (engine_is_threaded())
        references = atomic_fetch_add_explicit(&layout->references, change, memory_order_acq_rel);
    else
        atomic_store_explicit(&layout->references, references + change, memory_order_relaxed);
    return references + change == 0;
}

static inline struct layout *layout_hold(struct layout *layout) {
    layout_count(layout, 1);
    return layout;
}

static inline void layout_release(struct layout *layout) {
    if (unlikely(layout_count(layout, -1)))
        layout_destroy(layout);
}

/* `count` elements at `address`, which is NULL for a layout of absolute addresses. Read in order, their data
 * is the span's packed form; offsets below count bytes of that form. */
struct span {
    void *address;
    int64_t count;
    struct layout *layout;
};

/* In integers, since the base may be NULL. */
static inline char *address_plus(const void *base, int64_t offset) {
    return (char *)((uintptr_t)base + (uintptr_t)offset);
}

static inline struct span span_of_bytes(const void *address, int64_t bytes) {
    return (struct span){(void *)address, bytes, &layout_byte};
}

static inline int64_t span_bytes(const struct span *span) {
    return span->count * span->layout->size;
}

/* The first byte of a dense span. */
static inline char *span_start(const struct span *span) {
    return address_plus(span->address, span->layout->true_lower_bound);
}

/* `count` elements from element `first` on. */
static inline struct span span_slice(const struct span *span, int64_t first, int64_t count) {
    return (struct span){address_plus(span->address, first * span->layout->extent), count, span->layout};
}

/* Copy `bytes` of the packed form, from `offset` on. Any offset costs about the same. */
void span_pack(const struct span *from, int64_t offset, void *packed, int64_t bytes);
void span_unpack(const struct span *to, int64_t offset, const void *packed, int64_t bytes);

/* Copies as many bytes as the shorter span has. Copying a span onto itself does nothing. */
void span_copy(const struct span *to, const struct span *from);
