/* The index of posted receives: a queue for each pattern. */
#include "message/posted.h"

#include "message/bins.h"

struct posted tutti_posted = {.queue = LIST_EMPTY(tutti_posted.queue)};

static struct bins by_pattern;
static int64_t indexed_by_shape[SHAPES];
static uint64_t next_age;

const struct bins *posted_index(void) {
    return &by_pattern;
}

static void move_to_index(struct transfer *receive) {
    int shape = envelope_shape(receive->envelope);
    list_remove(&receive->link);
    bins_append(&by_pattern, envelope_key(receive->envelope, shape), &receive->link);
    receive->stage = RECEIVE_INDEXED;
    receive->age = next_age++;
    indexed_by_shape[shape]++;
    tutti_posted.indexed++;
}

void posted_remove(struct transfer *receive) {
    if (receive->stage == RECEIVE_POSTED) {
        list_remove(&receive->link);
        return;
    }
    bins_remove(&by_pattern, &receive->link);
    indexed_by_shape[envelope_shape(receive->envelope)]--;
    tutti_posted.indexed--;
}

static struct transfer *oldest_indexed(struct envelope message) {
    struct transfer *oldest = NULL;
    for (int shape = 0; shape < SHAPES; shape++) {
        struct list *bin =
            indexed_by_shape[shape] ? bins_find(&by_pattern, envelope_key(message, shape)) : NULL;
        struct transfer *first = bin ? container_of(bin->next, struct transfer, link) : NULL;
        if (first && (!oldest || first->age < oldest->age))
            oldest = first;
    }
    return oldest;
}

struct transfer *posted_search(struct envelope message) {
    struct transfer *receive = oldest_indexed(message);
    while (!receive && !list_is_empty(&tutti_posted.queue)) {
        struct transfer *first = container_of(tutti_posted.queue.next, struct transfer, link);
        if (envelope_matches(first->envelope, message))
            receive = first;
        else
            move_to_index(first);
    }
    if (receive)
        posted_remove(receive);
    return receive;
}
