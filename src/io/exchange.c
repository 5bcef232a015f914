/* The messages and the memory of couriers and aggregators. */
#include "io/exchange.h"

#include "base/alloc.h"
#include "memory/heap.h"

#include <stdlib.h>

static void errand_ended(struct request *request) {
    chore_schedule(container_of(request, struct errand, transfer.request)->chore);
}

static struct transfer *begin_errand(struct errand *errand, const struct merge *merge) {
    errand->chore = merge->chore;
    errand->transfer.request.on_end = errand_ended;
    return &errand->transfer;
}

void errand_send(struct errand *errand, const struct merge *merge, int rank, int tag, const void *data,
                 int64_t bytes) {
    struct route route = route_to(merge->access->file->group, rank, tag);
    message_start_send(begin_errand(errand, merge), route, span_of_bytes(data, bytes), MANNER_PLAIN);
}

void errand_receive(struct errand *errand, const struct merge *merge, int rank, int tag, void *data,
                    int64_t bytes) {
    struct envelope pattern = pattern_from(merge->access->file->group, rank, tag);
    message_start_receive(main_lane, begin_errand(errand, merge), pattern, span_of_bytes(data, bytes));
}

void *merge_allocate(int64_t bytes) {
    return heap_allocate(bytes) ?: must_align(CACHE_LINE, round_up(bytes, CACHE_LINE));
}

void merge_free(void *block) {
    if (!heap_free(block))
        free(block);
}
