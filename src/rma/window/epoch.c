/* Fences, locks, and the four calls of neighbours. Each works on the controls of this host's ranks directly,
 * and by orders on the others. */
#include "rma/window/epoch.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "coll/groups.h"
#include "message/progress.h"
#include "message/wait.h"
#include "rma/repeats.h"
#include "rma/window/parcel.h"

#include <stdio.h>

enum {
    FLUSHES_BETWEEN_POLLS = 64,
    FEWEST_PAUSES = 16,
    MOST_PAUSES = 512,
    COURTESY_NANOSECONDS = 200000, /* for which a lock that is wanted is left alone */
    LONGEST_PAUSE_NANOSECONDS = 1000000,
};

/* Polling. */

void window_notice_read(struct window *window, int rank, const void *place, uint64_t value) {
    window->spinning |= rma_read_repeats(place, rank, value);
}

void tutti_window_poll(struct window *window) {
    window->watchful = !main_lane->patience;
    window->until_poll = window->watchful ? 0 : FLUSHES_BETWEEN_POLLS;
    if (window->watchful && !window->accessed) /* the program reads the memory by itself */
        window_notice_read(window, window->rank, window, 0);
    bool may_yield = !window->watchful || window->spinning;
    window->spinning = false;
    if (may_yield)
        tutti_wait_poll();
    else
        progress_poll();
}

/* WAIT_UNTIL, for a word of a control. It is noticed sooner with nothing else to look at. */
#define AWAIT_CONTROL(window, condition, what)                                                               \
    do {                                                                                                     \
        if ((window)->keeps_desk || !progress_allows_shortcut())                                             \
            progress_poll();                                                                                 \
        else                                                                                                 \
            for (int looks_ = main_lane->patience; looks_ > 0 && !(condition); looks_--)                     \
                cpu_relax();                                                                                 \
        WAIT_UNTIL(condition, wait_for(what));                                                               \
    } while (0)

/* Flushes. */

static void advance_orders(struct window *window, int rank, enum parcel_stage stage) {
    if (window_has_orders(window))
        parcel_advance(window, rank, stage);
}

void window_flush_here(struct window *window, int rank) {
    advance_orders(window, rank, PARCEL_ANSWERED);
    window_fence_loads();
    window_attend(window);
}

void window_flush(struct window *window, int rank) {
    advance_orders(window, rank, PARCEL_CARRIED_OUT);
    window_fence_stores();
    window_attend(window);
}

void window_sync(struct window *window) {
    advance_orders(window, WINDOW_ALL, PARCEL_SENT);
    window_fence_stores();
    window_attend(window);
}

/* Fences. On one host, each rank writes one cache line and reads the others'. */

static bool have_fenced(const struct window *window, int *rank) {
    for (; *rank < window->size; ++*rank) {
        /* Acquire pairs with the release in window_fence. */
        uint32_t fences = atomic_load_explicit(&window->members[*rank].control->fences, memory_order_acquire);
        if ((int32_t)(fences - window->fences) < 0)
            return false;
    }
    return true;
}

void window_fence(struct window *window) {
    advance_orders(window, WINDOW_ALL, PARCEL_CARRIED_OUT);
    window->accessed = false;
    if (!window->is_local) {
        group_synchronize(window->group);
        return;
    }
    atomic_store_explicit(&window_self(window)->control->fences, ++window->fences, memory_order_release);
    distance_signal(&window_self(window)->control->beacon, window->fences);
    for (int rank = 0; rank < window->size; rank++)
        if (rank != window->rank)
            peer_wake(window_peer(window, rank));
    int rank = 0;
    AWAIT_CONTROL(window, have_fenced(window, &rank), "the other ranks, in a window's fence");
}

void tutti_window_hand_over(struct window *window, int rank, void *to, const void *from, int64_t bytes) {
    bool far =
        rank != window->rank && distance_is_far(&window->distance, &window->members[rank].control->beacon);
    struct span data = span_of_bytes(from, bytes);
    distance_pack(far, &data, 0, to, bytes);
}

/* Locks. */

struct attempt {
    bool exclusive, insists;
    int64_t since, next; /* when it first failed, and when to ask another host again */
};

static bool try_lock(struct window *window, int rank, struct attempt *attempt) {
    struct window_member *member = &window->members[rank];
    bool exclusive = attempt->exclusive, insists = attempt->insists;
    if (member->right != RIGHT_AFTER_LOCK)
        return true; /* another thread has got it for us */
    uint64_t verdict;
    if (member->control)
        verdict = control_try_lock(member->control, exclusive, insists);
    else if (clock_nanoseconds() >= attempt->next)
        parcel_ask(window, rank, &(struct order){ORDER_LOCK, .lock = {exclusive, insists}}, &verdict);
    else
        return false;
    if (verdict == LOCK_TAKEN) {
        member->right = exclusive ? RIGHT_EXCLUSIVE : RIGHT_SHARED;
        return true;
    }
    int64_t now = clock_nanoseconds();
    attempt->since = attempt->since ? attempt->since : now;
    attempt->insists |= verdict == LOCK_BUSY || now - attempt->since > COURTESY_NANOSECONDS;
    attempt->next = now + min64((now - attempt->since) / 4, LONGEST_PAUSE_NANOSECONDS);
    return false;
}

static NOINLINE void await_lock(struct window *window, int rank, bool exclusive) {
    struct attempt attempt = {.exclusive = exclusive};
    char what[64];
    WAIT_UNTIL(try_lock(window, rank, &attempt),
               (snprintf(what, sizeof what, "%s lock on a window of rank %d",
                         exclusive ? "an exclusive" : "a shared", rank),
                wait_for_memory(what)));
}

/* Most locks are held for a moment. Looking seldom lets the holder keep the line, and its data, in cache. */
static bool take_lock_soon(struct window_control *control, bool exclusive) {
    for (int pauses = FEWEST_PAUSES; !control_take_free_lock(control, exclusive); pauses *= 2) {
        if (!main_lane->patience || pauses > MOST_PAUSES)
            return false;
        for (int i = 0; i < pauses; i++)
            cpu_relax();
    }
    return true;
}

static void lock_one(struct window *window, int rank, enum window_right right) {
    struct window_member *member = &window->members[rank];
    bool exclusive = right == RIGHT_EXCLUSIVE;
    if (right == RIGHT_UNCHECKED || (member->control && take_lock_soon(member->control, exclusive))) {
        member->right = right;
    } else {
        member->right = RIGHT_AFTER_LOCK;
        await_lock(window, rank, exclusive);
    }
}

/* Of all ranks, those of other hosts are locked only if they are used. */
void window_lock(struct window *window, int rank, enum window_right right) {
    if (rank != WINDOW_ALL) {
        lock_one(window, rank, right);
        return;
    }
    for (rank = 0; rank < window->size; rank++) {
        if (window->members[rank].control || right == RIGHT_UNCHECKED)
            lock_one(window, rank, right);
        else
            window->members[rank].right = RIGHT_AFTER_LOCK;
    }
}

/* For another host, this only adds the order. Returns whether it has also fenced this CPU's stores. */
static bool unlock_one(struct window *window, int rank) {
    struct window_member *member = &window->members[rank];
    bool is_held = member->right >= RIGHT_SHARED, exclusive = member->right == RIGHT_EXCLUSIVE;
    member->right = RIGHT_NONE;
    if (!is_held)
        return false;
    if (!member->control) {
        parcel_add(window, rank, &(struct order){ORDER_UNLOCK, .lock.exclusive = exclusive}, NULL, NULL, 0);
        return false;
    }
    advance_orders(window, rank, PARCEL_CARRIED_OUT);
    control_unlock(member->control, exclusive);
    return true;
}

void window_unlock(struct window *window, int rank) {
    if (rank == WINDOW_ALL) {
        for (int each = 0; each < window->size; each++)
            unlock_one(window, each);
    } else if (unlock_one(window, rank)) {
        window_attend(window);
        return;
    }
    window_flush(window, rank);
}

/* Neighbours. */

void window_post(struct window *window, const struct roster *origins, bool unchecked) {
    window->completions += (uint32_t)origins->size;
    for (int i = 0; i < origins->size && !unchecked; i++) {
        int rank = window_rank_of(window, origins->peers[i]);
        if (window->members[rank].control) {
            control_post(window->members[rank].control, window->rank);
            peer_wake(origins->peers[i]);
        } else {
            parcel_add(window, rank, &(struct order){ORDER_POST, .poster = window->rank}, NULL, NULL, 0);
            parcel_advance(window, rank, PARCEL_SENT);
        }
    }
}

void window_start(struct window *window, const struct roster *targets, bool unchecked) {
    if (targets->size > window->target_count)
        window->targets = must_realloc(window->targets, (size_t)targets->size, sizeof *window->targets);
    window->target_count = targets->size;
    for (int i = 0; i < targets->size; i++) {
        window->targets[i] = window_rank_of(window, targets->peers[i]);
        window->members[window->targets[i]].right = unchecked ? RIGHT_POSTED : RIGHT_AFTER_POST;
    }
}

static bool take_post(struct window *window, int rank) {
    struct window_member *member = &window->members[rank];
    if (member->right == RIGHT_AFTER_POST &&
        control_post_bit(window_self(window)->control, rank) != member->post_bit) {
        member->post_bit = !member->post_bit;
        member->right = RIGHT_POSTED;
    }
    return member->right != RIGHT_AFTER_POST;
}

void epoch_await(struct window *window, int rank) {
    if (window->members[rank].right == RIGHT_AFTER_LOCK)
        await_lock(window, rank, false);
    else
        AWAIT_CONTROL(window, take_post(window, rank), "a target to post its window");
}

/* Completes the access to each target that has posted, so that a late one holds up no other. */
static bool complete_posted(struct window *window, int *left) {
    for (int i = *left - 1; i >= 0; i--) {
        int rank = window->targets[i];
        struct window_member *member = &window->members[rank];
        if (!take_post(window, rank))
            continue;
        if (!member->control)
            parcel_add(window, rank, &(struct order){.kind = ORDER_COMPLETE}, NULL, NULL, 0);
        advance_orders(window, rank, PARCEL_SENT);
        if (member->control) {
            control_complete(member->control);
            peer_wake(window_peer(window, rank));
        }
        member->right = RIGHT_NONE;
        window->targets[i] = window->targets[--*left];
    }
    return *left == 0;
}

void window_complete(struct window *window) {
    int left = window->target_count;
    if (!complete_posted(window, &left))
        AWAIT_CONTROL(window, complete_posted(window, &left), "a target to post its window");
    advance_orders(window, WINDOW_ALL, PARCEL_ANSWERED);
    window->accessed = false;
}

static bool exposure_is_over(const struct window *window) {
    return (int32_t)(control_completions(window_self(window)->control) - window->completions) >= 0;
}

bool window_test(struct window *window) {
    if (!exposure_is_over(window))
        tutti_wait_poll();
    return exposure_is_over(window);
}

void window_wait(struct window *window) {
    AWAIT_CONTROL(window, exposure_is_over(window), "the origins to complete their access to a window");
}
