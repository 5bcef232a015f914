/* Receives that wait for their message.
 *
 * Most messages come in the order of their receives, so a receive starts in a plain queue, and a message
 * tries the queue's head. One that it passes over moves to an index, once. So matching takes constant time at
 * any depth, and no hashing at all while the order holds. */
#pragma once

#include "message/bins.h"
#include "message/transfer.h"

struct posted {
    struct list queue; /* all younger than those in the index */
    int64_t indexed, indexed_by_shape[SHAPES];
    struct bins by_pattern;
    uint64_t next_age;
};

static inline bool posted_is_empty(const struct posted *posted) {
    return list_is_empty(&posted->queue) && !posted->indexed;
}

static inline void posted_add(struct posted *posted, struct transfer *receive, struct envelope pattern) {
    receive->request.status = STATUS_PENDING;
    receive->envelope = pattern;
    receive->stage = RECEIVE_POSTED;
    list_append(&posted->queue, &receive->link);
}

void posted_remove(struct posted *posted, struct transfer *receive);
struct transfer *posted_search(struct posted *posted, struct envelope message);

/* Removes and returns the oldest receive that matches, or NULL. */
static inline struct transfer *posted_take(struct posted *posted, struct envelope message) {
    struct transfer *first = container_of(posted->queue.next, struct transfer, link);
    if (posted_is_empty(posted))
        return NULL;
    if (unlikely(posted->indexed || !envelope_matches(first->envelope, message)))
        return posted_search(posted, message);
    list_remove(&first->link);
    return first;
}
