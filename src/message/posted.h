/* Receives that wait for their message.
 *
 * Most messages come in the order of their receives, so a receive starts in a plain queue, and a message
 * tries the queue's head. One that it passes over moves to an index, once. So matching takes constant time at
 * any depth, and no hashing at all while the order holds. */
#pragma once

#include "message/transfer.h"

struct posted {
    struct list queue; /* all younger than those in the index */
    int64_t indexed;
};

extern struct posted tutti_posted;

static inline bool posted_is_empty(void) {
    return list_is_empty(&tutti_posted.queue) && !tutti_posted.indexed;
}

static inline void posted_add(struct transfer *receive, struct envelope pattern) {
    receive->request.status = STATUS_PENDING;
    receive->envelope = pattern;
    receive->stage = RECEIVE_POSTED;
    list_append(&tutti_posted.queue, &receive->link);
}

/* For the census. */
const struct bins *posted_index(void);

void posted_remove(struct transfer *receive);
struct transfer *posted_search(struct envelope message);

/* Removes and returns the oldest receive that matches, or NULL. */
static inline struct transfer *posted_take(struct envelope message) {
    struct transfer *first = container_of(tutti_posted.queue.next, struct transfer, link);
    if (posted_is_empty())
        return NULL;
    if (unlikely(tutti_posted.indexed || !envelope_matches(first->envelope, message)))
        return posted_search(message);
    list_remove(&first->link);
    return first;
}
