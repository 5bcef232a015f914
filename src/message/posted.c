/* The index of posted receives: a queue for each pattern. */
#include "message/posted.h"

static void move_to_index(struct posted *posted, struct transfer *receive) {
    int shape = envelope_shape(receive->envelope);
    list_remove(&receive->link);
    bins_append(&posted->by_pattern, envelope_key(receive->envelope, shape), &receive->link);
    receive->stage = RECEIVE_INDEXED;
    receive->age = posted->next_age++;
    posted->indexed_by_shape[shape]++;
    posted->indexed++;
}

void posted_remove(struct posted *posted, struct transfer *receive) {
    if (receive->stage == RECEIVE_POSTED) {
        list_remove(&receive->link);
        return;
    }
    bins_remove(&posted->by_pattern, &receive->link);
    posted->indexed_by_shape[envelope_shape(receive->envelope)]--;
    posted->indexed--;
}

static struct transfer *oldest_indexed(struct posted *posted, struct envelope message) {
    struct transfer *oldest = NULL;
    for (int shape = 0; shape < SHAPES; shape++) {
        struct list *bin = posted->indexed_by_shape[shape]
                               ? bins_find(&posted->by_pattern, envelope_key(message, shape))
                               : NULL;
        struct transfer *first = bin ? container_of(bin->next, struct transfer, link) : NULL;
        if (first && (!oldest || first->age < oldest->age))
            oldest = first;
    }
    return oldest;
}

struct transfer *posted_search(struct posted *posted, struct envelope message) {
    struct transfer *receive = oldest_indexed(posted, message);
    while (!receive && !list_is_empty(&posted->queue)) {
        struct transfer *first = container_of(posted->queue.next, struct transfer, link);
        if (envelope_matches(first->envelope, message))
            receive = first;
        else
            move_to_index(posted, first);
    }
    if (receive)
        posted_remove(posted, receive);
    return receive;
}
