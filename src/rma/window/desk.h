/* The desk: where a rank that is waiting anyway takes its host's orders for its private memory.
 *
 * That costs two hand-overs between caches, a tenth of what the kernel takes to do the same. But the owner
 * may be computing, so a visitor who is not served soon takes the request back, and goes another way. */
#pragma once

#include "layout/layout.h"
#include "memory/region.h"
#include "message/roster.h"
#include "rma/window/effect.h"

struct desk;

/* Attends this process's desk until as many closes as opens. It returns HEAP_NOWHERE if there can be none,
 * and that needs no close. */
heap_place desk_open(void);
void desk_close(void);

/* Serves a visitor, if there is one. Every pass of the engine calls it. */
void desk_attend(void);

/* Has orders carried out, and returns the answer, which lasts until desk_leave. NULL if they are not taken up
 * within `nanoseconds`. */
const char *desk_ask(struct desk *desk, struct peer *owner, const void *request, int64_t bytes,
                     int64_t nanoseconds);
void desk_leave(struct desk *desk);

/* Says that a visit comes soon. Taking its cache line now overlaps half a hand-over with writing the request.
 */
void desk_expect(const struct desk *desk);

/* A long put or get, or an update that fetches nothing, between the owner's `address` and `local`'s packed
 * form from `offset` on. */
struct long_copy {
    struct effect effect;
    uint64_t context; /* of the window */
    uintptr_t address;
    int64_t bytes;
    const struct span *local;
    int64_t offset;
};

/* Both sides copy at once. Returns false, having done nothing, if the owner is away. */
bool desk_copy(struct desk *desk, struct peer *owner, const struct long_copy *copy);
