/* The caller's side: each operation becomes orders. Only what fetches waits for an answer. */
#include "rma/served.h"

#include "base/alloc.h"
#include "base/log.h"
#include "message/call.h"
#include "rma/served_order.h"

#include <stdlib.h>

enum { SHORT_DATA = 1024 }; /* which is staged on the stack */

atomic_bool tutti_rma_left_host;

void tutti_rma_settle(void) {
    peers_settle();
}

static void give_up_on(const struct peer *owner) {
    log_fatal("cannot reach the memory of rank %d, which does not answer", (int)peer_address(owner).rank);
}

static void note_unsettled(const struct peer *owner) {
    if (!peer_is_local(owner))
        atomic_store_explicit(&tutti_rma_left_host, true, memory_order_relaxed); /* see rma_settle */
}

static void tell(struct peer *owner, const struct order *order, int64_t data_bytes) {
    note_unsettled(owner);
    if (!peer_tell(owner, SERVICE_MEMORY, order, (int64_t)sizeof *order + data_bytes))
        give_up_on(owner);
}

static void ask(struct peer *owner, const struct order *order, void *answer, int64_t bytes) {
    if (peer_call(owner, SERVICE_MEMORY, order, sizeof *order, answer, bytes) != bytes)
        give_up_on(owner);
}

static void start_asking(struct peer *owner, const struct order *order, void *answer) {
    note_unsettled(owner);
    if (!peer_ask(owner, SERVICE_MEMORY, order, sizeof *order, answer, order->strides.bytes))
        give_up_on(owner);
}

/* For blocks that fit one request together. `order` has room for them. */
static void transfer_batch(struct peer *owner, struct order *order, char *local) {
    struct rma_strides strides = order->strides;
    int64_t bytes = strides.count * strides.bytes;
    order->strides.local = strides.bytes;
    if (order->action == PUT) {
        for (int64_t i = 0; i < strides.count; i++)
            copy_bytes(order->data + i * strides.bytes, local + i * strides.local, strides.bytes);
        tell(owner, order, bytes);
    } else if (strides.count == 1) {
        ask(owner, order, local, bytes);
    } else {
        ask(owner, order, order->data, bytes);
        for (int64_t i = 0; i < strides.count; i++)
            copy_bytes(local + i * strides.local, order->data + i * strides.bytes, strides.bytes);
    }
}

static void transfer(enum action action, struct rma_target target, char *local,
                     const struct rma_strides *strides) {
    if (!strides->bytes)
        return;
    _Alignas(struct order) char short_order[sizeof(struct order) + SHORT_DATA];
    bool is_short = strides->count * strides->bytes <= SHORT_DATA;
    struct order *order = is_short ? (void *)short_order : must_malloc(sizeof *order + MOST_DATA);
    int64_t blocks_at_once = max64(1, MOST_DATA / strides->bytes);
    for (int64_t block = 0; block < strides->count; block += blocks_at_once) {
        for (int64_t offset = 0; offset < strides->bytes; offset += MOST_DATA) {
            *order = (struct order){.action = action,
                                    .address = target.address + block * strides->remote + offset,
                                    .strides = *strides};
            order->strides.count = min64(blocks_at_once, strides->count - block);
            order->strides.bytes = min64(MOST_DATA, strides->bytes - offset);
            transfer_batch(target.peer, order, local + block * strides->local + offset);
        }
    }
    if (!is_short)
        free(order);
}

void served_put(struct rma_target to, const void *from, const struct rma_strides *strides) {
    transfer(PUT, to, (char *)from, strides);
}

void served_start_get(void *to, struct rma_target from, int64_t bytes) {
    for (int64_t offset = 0; offset < bytes; offset += MOST_DATA) {
        struct order order = {GET, .address = from.address + offset,
                              .strides = {.count = 1, .bytes = min64(MOST_DATA, bytes - offset)}};
        start_asking(from.peer, &order, (char *)to + offset);
    }
}

/* A long run is asked for all at once, so that it takes one round trip. */
void served_get(void *to, struct rma_target from, const struct rma_strides *strides) {
    if (strides->count == 1 && strides->bytes > MOST_DATA) {
        served_start_get(to, from, strides->bytes);
        peer_settle(from.peer);
    } else {
        transfer(GET, from, to, strides);
    }
}

void served_start_atomic(void *old_value, struct rma_target target, enum rma_operation operation, int bytes,
                         uint64_t operand, uint64_t expected) {
    struct order order = {FETCH, operation, target.address, {.count = 1, .bytes = bytes}, operand, expected};
    start_asking(target.peer, &order, old_value);
}

uint64_t tutti_rma_atomic_served(struct rma_target target, enum rma_operation operation, int bytes,
                                 uint64_t operand, uint64_t expected) {
    struct order order = {FETCH, operation, target.address, {.count = 1, .bytes = bytes}, operand, expected};
    uint64_t old_value;
    ask(target.peer, &order, &old_value, bytes);
    return rma_load_word(&old_value, bytes);
}

void tutti_rma_update_served(struct rma_target target, enum rma_operation operation, int bytes,
                             uint64_t operand) {
    struct order order = {UPDATE, operation, target.address, {.count = 1, .bytes = bytes}, operand, 0};
    tell(target.peer, &order, 0);
}
