/* The shared pointer is mapped by the ranks that can, and served to the rest. */
#include "io/pointer.h"

#include "base/alloc.h"
#include "base/lock.h"
#include "coll/agree.h"
#include "memory/heap.h"
#include "message/peer.h"
#include "rma/served.h"

#include <stdlib.h>

void pointer_open(struct shared_pointer *pointer, struct group *group, int64_t position) {
    struct {
        void *address;
        heap_place place;
    } word = {0};
    *pointer = (struct shared_pointer){.group = group};
    if (group->rank == 0) {
        pointer->own = group->size > 1 ? heap_allocate(sizeof position) : NULL;
        word.address = pointer->own = pointer->own ?: must_malloc(sizeof position);
        word.place = heap_place_of(word.address, sizeof position);
        *pointer->own = position;
    }
    agree_with_root(group, 0, &word, sizeof word);

    struct peer *owner = group->members->peers[0];
    void *mapped = pointer->own;
    if (!mapped && word.place && peer_is_local(owner))
        mapped = link_reach(&owner->link, word.place);
    pointer->target =
        mapped ? (struct rma_target){mapped, {shm.mailbox}, .mapped = true} : rma_served(owner, word.address);
    if (agree_on_least(group, mapped != NULL))
        return;
    if (pointer->own)
        served_expose(pointer->own, sizeof position);
    group_synchronize(group);
}

void pointer_close(struct shared_pointer *pointer) {
    if (!pointer->own)
        return;
    served_withdraw(pointer->own);
    if (!heap_free(pointer->own))
        free(pointer->own);
}

/* An answer from another host takes a while, and needs no lock. */
static int64_t apply(const struct shared_pointer *pointer, enum rma_operation operation, int64_t operand,
                     int64_t expected) {
    engine_unlock();
    int64_t old = (int64_t)rma_atomic(pointer->target, operation, sizeof old, operand, expected);
    engine_lock();
    return old;
}

int64_t pointer_get(const struct shared_pointer *pointer) {
    return apply(pointer, RMA_FETCH, 0, 0);
}

void pointer_set(const struct shared_pointer *pointer, int64_t position) {
    if (pointer->own)
        apply(pointer, RMA_SET, position, 0);
    group_synchronize(pointer->group);
}

int64_t pointer_advance(const struct shared_pointer *pointer, int64_t bytes, int64_t limit) {
    if (limit == INT64_MAX)
        return apply(pointer, RMA_ADD, bytes, 0);
    int64_t expected, found = pointer_get(pointer);
    do {
        expected = found;
        if (expected >= limit)
            break;
        found = apply(pointer, RMA_COMPARE_SWAP, expected + min64(bytes, limit - expected), expected);
    } while (found != expected);
    return found;
}

/* The last rank has the whole sum only when all have come, and so are done with their earlier accesses. */
int64_t pointer_advance_in_order(const struct shared_pointer *pointer, int64_t bytes, int64_t limit) {
    struct group *group = pointer->group;
    int64_t through_own = agree_on_running_sum(group, bytes), start = 0;
    if (group->rank == group->size - 1)
        start = pointer_advance(pointer, through_own, limit);
    agree_with_root(group, group->size - 1, &start, sizeof start);
    return start + through_own - bytes;
}
