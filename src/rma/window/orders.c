/* The owner's side. Of a window it reads only what never changes, and what it has attached. */
#include "rma/window/orders.h"

#include "rma/window/areas.h"

#include <pthread.h>

_Static_assert(ORDER_MOST_DATA % EFFECT_WIDEST_ELEMENT == 0, "no element may be split between orders");

#define FARTHEST (INT64_MAX / 2) /* that blocks may reach, so that no sum overflows */

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static struct table served;

void orders_pause(void) {
    pthread_mutex_lock(&turn);
}

void orders_resume(void) {
    pthread_mutex_unlock(&turn);
}

/* For blocks that an origin took to lie in one area, which has since given way to others, or to none. Without
 * `applies` it only checks that they are all attached. */
static bool walk_scattered(const struct window *window, const struct order *order, char *results,
                           bool applies) {
    const struct window_member *self = window_self(window);
    const struct strided *blocks = &order->blocks;
    for (int64_t done = 0, length; done < strided_bytes(blocks); done += length) {
        int64_t skipped = done % blocks->bytes;
        uintptr_t address = blocks->address + done / blocks->bytes * blocks->stride + skipped;
        const struct window_area *area = areas_find(&self->attached, address);
        if (!(length = areas_portion(area, order->effect, address, blocks->bytes - skipped)))
            return false;
        if (applies)
            tutti_effect_apply(
                order->effect, &(struct strided){address, .count = 1, .bytes = (int32_t)length},
                order->operands + done, results + done, self->control, window_maps_words(window, area));
    }
    return true;
}

/* The origin has checked the range too, but its knowledge of a dynamic window may be out of date. */
static bool carry_out_access(const struct window *window, const struct order *order, char *results) {
    const struct window_member *self = window_self(window);
    const struct strided *blocks = &order->blocks;
    int64_t reach = (blocks->count - 1) * blocks->stride;
    uintptr_t lowest = blocks->address + (uintptr_t)min64(reach, 0);
    const struct window_area *area = window->is_dynamic ? areas_find(&self->attached, lowest) : &self->area;
    if (area && area_holds(area, lowest, max64(reach, -reach) + blocks->bytes + order->effect.gap)) {
        tutti_effect_apply(order->effect, blocks, order->operands, results, self->control,
                           window_maps_words(window, area));
        return true;
    }
    memset(results, 0, order_result_bytes(order));
    return walk_scattered(window, order, results, false) && walk_scattered(window, order, results, true);
}

static bool carry_out(const struct window *window, const struct order *order, void *results) {
    const struct window_member *self = window_self(window);
    switch ((enum order_kind)order->kind) {
    case ORDER_ACCESS:
        return carry_out_access(window, order, results);
    case ORDER_LOCK:
        *(uint64_t *)results = control_try_lock(self->control, order->lock.exclusive, order->lock.insists);
        break;
    case ORDER_UNLOCK:
        control_unlock(self->control, order->lock.exclusive);
        break;
    case ORDER_POST:
        if (order->poster < 0 || order->poster >= window->size)
            return false;
        control_post(self->control, order->poster);
        alarm_wake(shm.mailbox);
        break;
    case ORDER_COMPLETE:
        control_complete(self->control);
        alarm_wake(shm.mailbox);
        break;
    case ORDER_LOCATE: {
        const struct window_area *area = areas_find(&self->attached, order->address);
        *(struct window_area *)results = area ? *area : (struct window_area){0};
        break;
    }
    }
    return true;
}

int64_t orders_carry_out(const void *request, int64_t bytes, void *answer) {
    int64_t length = ORDERS_HEAD_BYTES;
    orders_pause();
    struct table_entry *entry = table_find(&served, (struct table_key){.low = *(const uint64_t *)request});
    bool refused = !entry;
    if (entry) {
        orders_for_each (order, request, bytes) {
            refused |= !carry_out(container_of(entry, struct window, entry), order, (char *)answer + length);
            length += orders_padded(order_result_bytes(order));
        }
    }
    orders_resume();
    *(uint64_t *)answer = refused;
    return length;
}

void orders_update(uint64_t context, struct effect effect, uintptr_t address, const char *operands,
                   int64_t bytes) {
    orders_pause();
    struct table_entry *entry = table_find(&served, (struct table_key){.low = context});
    if (entry) {
        const struct window *window = container_of(entry, struct window, entry);
        const struct window_member *self = window_self(window);
        tutti_effect_apply(effect, &(struct strided){address, .count = 1, .bytes = (int32_t)bytes}, operands,
                           NULL, self->control, window_maps_words(window, &self->area));
    }
    orders_resume();
}

static bool is_sound(const struct order *order) {
    const struct strided *blocks = &order->blocks;
    int64_t reach;
    if (order->kind != ORDER_ACCESS)
        return order->kind <= ORDER_LOCATE;
    return blocks->count > 0 && blocks->bytes > 0 && strided_bytes(blocks) <= ORDER_MOST_DATA &&
           !__builtin_mul_overflow(blocks->count - 1, blocks->stride, &reach) && reach > -FARTHEST &&
           reach < FARTHEST && effect_is_sound(&order->effect, blocks->bytes);
}

/* Whether each order is whole and makes sense, and all their results fit in one answer. */
static bool is_well_formed(const void *request, int64_t bytes) {
    int64_t left = bytes - ORDERS_HEAD_BYTES, answer_bytes = ORDERS_HEAD_BYTES;
    orders_for_each (order, request, bytes) {
        if (left < (int64_t)sizeof *order || !is_sound(order) || (left -= order_bytes(order)) < 0)
            return false;
        answer_bytes += orders_padded(order_result_bytes(order));
    }
    return left == 0 && answer_bytes <= ORDERS_MOST_BYTES;
}

/* Only this way do orders come from beyond the job's shared memory. */
static int64_t serve(const void *request, int64_t bytes, void *reply, int *descriptor) {
    (void)descriptor;
    return is_well_formed(request, bytes) ? orders_carry_out(request, bytes, reply) : 0;
}

void orders_accept(struct window *window) {
    if (window->is_served)
        return;
    window->is_served = true;
    window->entry.key = (struct table_key){.low = window->group->context};
    orders_pause();
    table_insert(&served, &window->entry);
    orders_resume();
    service_offer(SERVICE_WINDOW, serve);
}

void orders_decline(struct window *window) {
    if (!window->is_served)
        return;
    orders_pause();
    table_remove(&served, &window->entry);
    orders_resume();
}
