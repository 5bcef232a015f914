/* A writer commits and then reads RING_POLLED with no fence between, just as it reads the alarm, and the same
 * two measures make that safe. One sweep clears a silent ring's flag and only the next stops polling it; and
 * each sweep looks at a few unlisted rings in turn, so that even a missed bell is only a delay. */
#include "transport/shm/poll.h"

#include "base/alloc.h"
#include "boot/boot.h"
#include "transport/shm/guest.h"

enum {
    LOOKS_BETWEEN_SWEEPS = 1 << 15,
    ALWAYS_POLLED = 4, /* so few rings cost less to poll than their bells would */
    UNLISTED_LOOKS = 8,
};

static struct shm_link *guests[SHM_GUESTS]; /* of the main lane, by their entry in our book */
static struct packet never_marked;

static void start_polling(struct poll_set *set, struct shm_link *link) {
    ring_set_flag(link, RING_POLLED, true);
    if (!link->in.listed)
        set->links[set->count++] = link;
    link->in.listed = true;
}

static void start_reading(struct poll_set *set, struct shm_link *link, struct shm_ring *ring) {
    link->in.ring = ring;
    link->in.cells = ring->cells;
    link->in.mask = (uint64_t)link->segment->ring_bytes - 1; /* the writer's size */
    start_polling(set, link);
}

static void meet_guest(struct poll_set *set, struct shm_link *link, int entry) {
    struct shm_ring *ring = guest_ring(link, entry);
    if (!ring)
        return;
    guests[entry] = link;
    start_reading(set, link, ring);
}

/* A guest that we have not visited yet is heard when we do. */
static void answer_bell(struct poll_set *set, int number) {
    int entry = number - boot.host_size;
    if (entry < 0)
        start_reading(set, set->all[shm_ring(set->arena, number)->writer], shm_ring(set->arena, number));
    else if (guests[entry])
        start_polling(set, guests[entry]);
    for (int i = boot.host_size; entry >= 0 && !guests[entry] && i < set->all_count; i++)
        meet_guest(set, set->all[i], entry);
}

void poll_open(struct poll_set *set, int lane) {
    set->lane = lane;
    set->arena = shm_arena(&shm, lane, boot.host_rank);
}

void poll_attach(struct poll_set *set, struct shm_link *link, struct shm_segment *segment, int rank) {
    *link = (struct shm_link){.out.mailbox = &segment->mailboxes[rank],
                              .out.lane_bit = 1U << set->lane,
                              .in.cells = (char *)&never_marked,
                              .longest_body = shm.longest_body,
                              .segment = segment,
                              .rank = rank,
                              .lane = set->lane};
    if (set->all_count == 0 || set->all_count >= boot.host_size) {
        size_t room = (size_t)max64(boot.host_size, set->all_count + 1);
        set->all = must_realloc(set->all, room, sizeof(void *));
        set->links = must_realloc(set->links, room, sizeof(void *));
    }
    set->all[set->all_count++] = link;
    for (int entry = segment == &shm ? 0 : guest_book_length(); entry-- > 0;)
        meet_guest(set, link, entry);
}

static void drop(struct shm_link **list, int *count, const struct shm_link *link) {
    for (int i = 0; i < *count; i++)
        if (list[i] == link)
            list[i] = list[--*count];
}

void poll_detach(struct poll_set *set, struct shm_link *link) {
    drop(set->all, &set->all_count, link);
    drop(set->links, &set->count, link);
    for (int entry = guest_book_length(); entry-- > 0;)
        if (guests[entry] == link)
            guests[entry] = NULL;
}

void poll_answer_bells(struct poll_set *set) {
    /* Both acquires pair with the releases in ring_bell. */
    for (uint64_t words = atomic_exchange_explicit(&set->arena->rung, 0, memory_order_acquire); words;
         words &= words - 1) {
        int word = __builtin_ctzll(words);
        for (uint64_t bits = atomic_exchange_explicit(&set->arena->bells[word], 0, memory_order_acquire);
             bits; bits &= bits - 1)
            answer_bell(set, word * 64 + __builtin_ctzll(bits));
    }
}

static bool keep_polling(struct shm_link *link) {
    bool silent = link->in.head == link->in.swept && !ring_peek(link);
    bool flagged = ring_flags(link->in.ring) & RING_POLLED;
    link->in.swept = link->in.head;
    ring_set_flag(link, RING_POLLED, !silent);
    return !silent || flagged;
}

void poll_sweep(struct poll_set *set) {
    set->until_sweep = LOOKS_BETWEEN_SWEEPS;
    if (set->on_sweep)
        set->on_sweep();
    if (set->count > ALWAYS_POLLED) {
        int kept = 0;
        for (int i = 0; i < set->count; i++) {
            struct shm_link *link = set->links[i];
            link->in.listed = keep_polling(link);
            if (link->in.listed)
                set->links[kept++] = link;
        }
        set->count = kept;
    }
    for (int i = 0; i < UNLISTED_LOOKS; i++) {
        set->turn = (set->turn + 1) % set->all_count;
        if (!set->all[set->turn]->in.listed && ring_peek(set->all[set->turn]))
            start_polling(set, set->all[set->turn]);
    }
}
