/* The input is a request to a window's owner, whose first word picks the window. It is served as if it had
 * come from another host. No order may touch a byte outside the window's areas, or past the request or the
 * answer. */
#include "fuzz.h"

#include "base/alloc.h"
#include "rma/window/areas.h"
#include "rma/window/orders.h"

#include <sys/mman.h>

/* Orders hold addresses, so the memory has a fixed one. The areas are the first, second and last quarters. */
#define MEMORY ((char *)0x10000000)
enum { QUARTER = 1024, MEMORY_BYTES = 4 * QUARTER, RANKS = 3, UNTOUCHED = 0xa5 };

/* A window's context is its place here. */
enum { PRIVATE, MAPPED, DYNAMIC, WINDOWS };

static struct window_area area_of(int quarter, heap_place place) {
    return (struct window_area){(uintptr_t)MEMORY + quarter * QUARTER, QUARTER, .place = place};
}

static void open_windows(void) {
    static struct window windows[WINDOWS];
    static struct window_member members[WINDOWS];
    static struct group groups[WINDOWS];
    static struct shm_mailbox mailbox;
    shm.mailbox = &mailbox;
    CHECK(mmap(MEMORY, MEMORY_BYTES, PROT_READ | PROT_WRITE,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == MEMORY);
    members[PRIVATE].area = area_of(1, HEAP_NOWHERE);
    members[MAPPED].area = area_of(3, 1);
    for (int i = 0; i < 3; i++)
        areas_add(&members[DYNAMIC].attached, (struct window_area[]){area_of(i + i / 2, i % 2)});
    for (int i = 0; i < WINDOWS; i++) {
        members[i].control = memset(must_align(CACHE_PAIR, sizeof(struct window_control) + CACHE_PAIR), 0,
                                    control_bytes(RANKS));
        groups[i].context = i;
        windows[i] = (struct window){&members[i], RANKS, .is_dynamic = i == DYNAMIC, .group = &groups[i]};
        orders_accept(&windows[i]);
    }
}

static service_handler *serve;

/* The linker puts this in the place of service_offer, so that no thread starts and nothing listens. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*)
void __wrap_service_offer(enum service_kind kind, service_handler *handler);
void __wrap_service_offer(enum service_kind kind, service_handler *handler) {
    CHECK_EQUAL(kind, SERVICE_WINDOW);
    serve = handler;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl*)

static bool is_untouched(int quarter) {
    const char *start = MEMORY + quarter * QUARTER;
    return *start == (char)UNTOUCHED && !memcmp(start, start + 1, QUARTER - 1);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static char *answer;
    if (!answer) {
        answer = must_malloc(SERVICE_MOST_BYTES);
        open_windows();
    }
    uint64_t window;
    TAKE((&(struct input){data, size}), window);
    memset(MEMORY, UNTOUCHED, MEMORY_BYTES);
    void *request = must_copy(data, size);
    int64_t answer_bytes = serve(request, (int64_t)size, answer, NULL);
    CHECK(answer_bytes >= 0 && answer_bytes <= SERVICE_MOST_BYTES);
    CHECK(is_untouched(0) || window == DYNAMIC);
    CHECK(is_untouched(1) || window == DYNAMIC || window == PRIVATE);
    CHECK(is_untouched(2));
    CHECK(is_untouched(3) || window == DYNAMIC || window == MAPPED);
    free(request);
    return 0;
}
