/* Orders: what a rank asks of a window's owner when it cannot do it by itself, and the owner's side of that.
 *
 * A request is the window's context, then orders, each followed by its operands. Its answer is a word that
 * says whether any was refused, then the orders' results. Everything is padded to whole words. */
#pragma once

#include "boot/service.h"
#include "rma/window/window.h"

enum order_kind {
    ORDER_ACCESS,
    ORDER_LOCK, /* gives an enum lock_verdict, as a word */
    ORDER_UNLOCK,
    ORDER_POST,
    ORDER_COMPLETE,
    ORDER_LOCATE, /* gives the attached struct window_area that holds an address, or an empty one */
};

struct order {
    uint16_t kind; /* so wide that no padding travels, for Valgrind to report */
    struct effect effect;
    union {
        struct strided blocks; /* at the owner's addresses */
        struct {
            uint8_t exclusive, insists; /* not bool, for which only two values may be read */
        } lock;
        int poster;
        uintptr_t address;
    };
    char operands[];
};

enum {
    ORDERS_HEAD_BYTES = sizeof(uint64_t),
    ORDERS_MOST_BYTES = SERVICE_MOST_BYTES - CACHE_PAIR, /* of a request, and of an answer */
    ORDER_MOST_DATA = ORDERS_MOST_BYTES - CACHE_PAIR,    /* a multiple of every unpadded element's size */
};

static inline int64_t orders_padded(int64_t bytes) {
    return (bytes + 7) & ~INT64_C(7);
}

/* With its operands. */
static inline int64_t order_bytes(const struct order *order) {
    int64_t data = order->kind == ORDER_ACCESS ? strided_bytes(&order->blocks) : 0;
    return (int64_t)sizeof *order + orders_padded(effect_operand_bytes(order->effect, data));
}

static inline int64_t order_result_bytes(const struct order *order) {
    switch (order->kind) {
    case ORDER_ACCESS:
        return order->effect.fetches ? strided_bytes(&order->blocks) : 0;
    case ORDER_LOCK:
        return sizeof(uint64_t);
    case ORDER_LOCATE:
        return sizeof(struct window_area);
    default:
        return 0;
    }
}

#define orders_for_each(order, request, bytes)                                                               \
    for (const struct order *order = (const void *)((const char *)(request) + ORDERS_HEAD_BYTES);            \
         (const char *)order < (const char *)(request) + (bytes);                                            \
         order = (const void *)((const char *)order + order_bytes(order)))

/* Orders for the window are carried out from the first call until the second, which needs no first. */
void orders_accept(struct window *window);
void orders_decline(struct window *window);

/* Holds off orders, while this rank changes what it has attached. */
void orders_pause(void);
void orders_resume(void);

/* Carries out a request, on any thread. Returns the answer's length. */
int64_t orders_carry_out(const void *request, int64_t bytes, void *answer);

/* One update that fetches nothing, in a window that is not dynamic, with its operands elsewhere. */
void orders_update(uint64_t context, struct effect effect, uintptr_t address, const char *operands,
                   int64_t bytes);
