/* The owner's side: its service handler does to its own memory what the caller would have done to a mapping.
 */
#include "base/log.h"
#include "memory/extents.h"
#include "rma/served.h"
#include "rma/served_order.h"

#include <pthread.h>

static pthread_mutex_t exposed_lock = PTHREAD_MUTEX_INITIALIZER;
static struct extents exposed;
static char *bases[SERVED_BASES];

static char *address_of(const struct order *order) {
    uintptr_t base = (uintptr_t)order->address >> SERVED_OFFSET_BITS;
    if (base == 0 || base >= SERVED_BASES)
        return order->address;
    return bases[base] + (order->address - (char *)served_offset(base, 0));
}

/* Whether its data, or its answer, fits where it travels. */
static bool is_well_formed(const struct order *order, int64_t request_bytes) {
    int64_t data_bytes = request_bytes - (int64_t)sizeof *order, bytes, reach;
    if (data_bytes < 0)
        return false;
    const struct rma_strides *strides = &order->strides;
    bool is_word = order->action == UPDATE || order->action == FETCH;
    return strides->count > 0 && strides->bytes > 0 &&
           (strides->count == 1 || strides->local == strides->bytes) &&
           !__builtin_mul_overflow(strides->count - 1, strides->remote, &reach) &&
           !__builtin_mul_overflow(strides->count, strides->bytes, &bytes) &&
           bytes <= (is_word                ? (int64_t)sizeof order->operand
                     : order->action == PUT ? data_bytes
                                            : MOST_DATA);
}

static bool is_exposed(const struct order *order) {
    int64_t first = (intptr_t)address_of(order),
            last = first + (order->strides.count - 1) * order->strides.remote;
    struct extent range = extents_from(&exposed, first);
    return range.start <= min64(first, last) && max64(first, last) + order->strides.bytes <= range.end;
}

static int64_t carry_out(const struct order *order, void *answer) {
    struct rma_target target = {address_of(order), {shm.mailbox}, .mapped = true};
    const struct rma_strides *strides = &order->strides;
    switch (order->action) {
    case PUT:
        tutti_rma_put_strided(target, order->data, strides);
        break;
    case UPDATE:
        rma_update(target, order->operation, (int)strides->bytes, order->operand);
        break;
    case GET:
        tutti_rma_get_strided(answer, target, strides);
        return strides->count * strides->bytes;
    case FETCH:
        rma_store_word(
            answer, (int)strides->bytes,
            rma_atomic(target, order->operation, (int)strides->bytes, order->operand, order->expected));
        return strides->bytes;
    }
    return 0;
}

static int64_t serve(const void *request, int64_t bytes, void *reply, int *descriptor) {
    (void)descriptor;
    const struct order *order = request;
    if (!is_well_formed(order, bytes))
        return 0;
    pthread_mutex_lock(&exposed_lock);
    if (!is_exposed(order))
        log_fatal("a peer asks for the memory at %p, which this process does not share",
                  (void *)order->address);
    int64_t length = carry_out(order, reply);
    pthread_mutex_unlock(&exposed_lock);
    return length;
}

void served_expose(void *start, int64_t bytes) {
    pthread_mutex_lock(&exposed_lock);
    extents_add(&exposed, (struct extent){(intptr_t)start, (intptr_t)start + bytes});
    pthread_mutex_unlock(&exposed_lock);
    service_offer(SERVICE_MEMORY, serve);
}

void served_set_base(enum served_base base, char *start) {
    pthread_mutex_lock(&exposed_lock);
    bases[base] = start;
    pthread_mutex_unlock(&exposed_lock);
}

void served_withdraw(const void *start) {
    pthread_mutex_lock(&exposed_lock);
    extents_remove(&exposed, (intptr_t)start);
    pthread_mutex_unlock(&exposed_lock);
}
