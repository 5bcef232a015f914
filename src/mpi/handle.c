/* The table of handles. */
#include "mpi/handle.h"

#include "base/lock.h"
#include "base/log.h"

#include <pthread.h>

/* A slot rests until this many more have been freed, so a stale handle is caught for 16 times as long. */
enum { RESTING_SLOTS = 1024 };

atomic_bool tutti_mpi_is_running;
_Alignas(CACHE_PAIR) struct handle_slot tutti_handle_slots[HANDLE_SLOTS];

/* The engine's lock is not enough: any thread may make an info object, at any thread level. */
static pthread_mutex_t slots_mutex = PTHREAD_MUTEX_INITIALIZER;

static uint32_t slots_used = HANDLE_PREDEFINED_SLOTS;

static struct {
    uint32_t first, last; /* as in a slot's `next` */
    int count;
} vacant;

static uint32_t take_slot(void) {
    bool is_full = slots_used == HANDLE_SLOTS;
    if (vacant.count > (is_full ? 0 : RESTING_SLOTS)) {
        vacant.count--;
        uint32_t first = vacant.first;
        vacant.first = handle_slot(first)->next;
        return first;
    }
    if (is_full)
        log_fatal("all %d MPI handles are in use: the program does not free its requests, datatypes or other "
                  "objects",
                  HANDLE_SLOTS - HANDLE_PREDEFINED_SLOTS);
    return slots_used++;
}

static void vacate(uint32_t slot) {
    if (vacant.count++)
        handle_slot(vacant.last)->next = slot;
    else
        vacant.first = slot;
    vacant.last = slot;
}

void handle_add_run(enum handle_kind kind, struct mpi_object *const *objects) {
    pthread_mutex_lock(&slots_mutex);
    while (slots_used % HANDLE_RUN)
        vacate(slots_used++);
    bool has_room = slots_used < HANDLE_SLOTS;
    for (int i = 0; i < HANDLE_RUN; i++)
        handle_define(kind, kind << HANDLE_KIND_SHIFT | (has_room ? slots_used++ : take_slot()), objects[i]);
    pthread_mutex_unlock(&slots_mutex);
}

void handle_add(enum handle_kind kind, struct mpi_object *object) {
    pthread_mutex_lock(&slots_mutex);
    handle_define(kind, kind << HANDLE_KIND_SHIFT | take_slot(), object);
    pthread_mutex_unlock(&slots_mutex);
}

void handle_remove(struct mpi_object *object) {
    pthread_mutex_lock(&slots_mutex);
    handle_suspend(object);
    handle_slot(object->handle)->object = NULL;
    vacate(handle_next_generation(object->handle) % (1U << HANDLE_KIND_SHIFT));
    pthread_mutex_unlock(&slots_mutex);
}

void *handle_search(enum handle_kind kind, bool (*matches)(const void *object, const void *wanted),
                    const void *wanted) {
    void *found = NULL;
    pthread_mutex_lock(&slots_mutex);
    for (uint32_t index = 0; index < slots_used && !found; index++) {
        const struct handle_slot *slot = &tutti_handle_slots[index];
        uint32_t key = atomic_load_explicit(&slot->key, memory_order_acquire); /* as in handle_find */
        if (key && (key ^ index) % HANDLE_SLOTS == kind && matches(slot->object, wanted))
            found = slot->object;
    }
    pthread_mutex_unlock(&slots_mutex);
    return found;
}

/* Handles stop resolving while MPI does not run, and come back with a later session. Slots keep their objects
 * meanwhile, so a leak checker does not report what MPI lets a program leave unfreed. */
void handle_set_running(bool is_running) {
    const uint32_t dormant = 1U << 31; /* in no handle */
    pthread_mutex_lock(&slots_mutex);
    for (uint32_t index = 0; index < slots_used; index++) {
        _Atomic uint32_t *place = &tutti_handle_slots[index].key;
        uint32_t key = atomic_load_explicit(place, memory_order_relaxed); /* it publishes nothing new */
        if (key && !handle_kind_is_timeless((key ^ index) % HANDLE_SLOTS))
            atomic_store_explicit(place, is_running ? key & ~dormant : key | dormant, memory_order_relaxed);
    }
    pthread_mutex_unlock(&slots_mutex);
    /* Release pairs with the acquire in mpi_is_running. */
    atomic_store_explicit(&tutti_mpi_is_running, is_running, memory_order_release);
}

static pthread_mutex_t anytime_mutex = PTHREAD_MUTEX_INITIALIZER;

void tutti_mpi_anytime_lock(void) {
    pthread_mutex_lock(&anytime_mutex);
    engine_lock();
}

void tutti_mpi_anytime_unlock(void) {
    engine_unlock();
    pthread_mutex_unlock(&anytime_mutex);
}
