/* Making a window: one round in which ranks tell of their parts, and one to agree that they reach them. */
#include "rma/window/window.h"

#include "base/alloc.h"
#include "base/machine.h"
#include "base/settings.h"
#include "coll/agree.h"
#include "memory/heap.h"
#include "message/peer.h"
#include "rma/window/desk.h"
#include "rma/window/dynamic.h"
#include "rma/window/orders.h"
#include "transport/net/net.h"

#include <stdlib.h>

/* What a rank tells the others. */
struct card {
    uintptr_t start;
    int64_t bytes, unit, alignment;
    heap_place place, control, desk;
    int32_t allows_kernel, guards_all;
};

enum outcome { LACKS_MEMORY, PARTLY_MAPPED, ALL_MAPPED };

/* A card with no control says that memory has run out. */
static struct card prepare(struct window *window, const struct window_plan *plan) {
    struct card card = {.bytes = plan->bytes,
                        .unit = plan->unit,
                        .alignment = plan->alignment,
                        .guards_all = plan->guards_all};
    char *base = plan->base;
    bool allocates =
        plan->memory == WINDOW_ALLOCATED || (plan->memory == WINDOW_SHARED && !window->is_contiguous);
    if (allocates && plan->bytes &&
        !(base = heap_allocate_aligned(plan->bytes, plan->alignment, &window->block)))
        return card;
    void *block; /* the same address, since it is aligned to less than a page */
    struct window_control *control = window_self(window)->control =
        heap_allocate_aligned(control_bytes(window->size), CACHE_PAIR, &block);
    if (!control)
        return card;
    memset(control, 0, control_bytes(window->size));
    card.control = heap_place_of(control, sizeof *control);
    card.start = (uintptr_t)base;
    card.place = heap_place_of(base, plan->bytes);
    bool is_private = window->is_dynamic || (plan->memory == WINDOW_GIVEN && plan->bytes && !card.place);
    if (is_private && window->size > 1) {
        window->keeps_desk = (card.desk = desk_open());
        card.allows_kernel = settings.cross_memory && !machine_runs_valgrind();
        orders_accept(window);
    }
    return card;
}

/* Rank 0 allocates for all. This puts their places into the cards, and returns false if it cannot. */
static bool allocate_together(struct window *window, struct group *parent, struct card *cards) {
    int64_t total = 0, alignment = 1;
    for (int rank = 0; rank < window->size; rank++) {
        if (__builtin_add_overflow(total, cards[rank].bytes, &total))
            return false;
        alignment = max64(alignment, cards[rank].alignment);
    }
    char *base = window->rank == 0 ? heap_allocate_aligned(total, alignment, &window->block) : NULL;
    heap_place place = base ? heap_place_of(base, total) : HEAP_NOWHERE;
    agree_on(parent, REDUCE_MAXIMUM, &place, 1);
    base = place ? link_reach(&window_peer(window, 0)->link, place) : NULL;
    if (!base)
        return false;
    for (int rank = 0; rank < window->size; rank++) {
        cards[rank].start = (uintptr_t)base; /* no order ever needs another rank's own address of it */
        cards[rank].place = place;
        base += cards[rank].bytes;
        place += cards[rank].bytes;
    }
    return true;
}

static enum outcome meet(struct window *window, int rank, const struct card *card) {
    struct window_member *member = &window->members[rank];
    const struct peer *peer = window_peer(window, rank);
    member->area = (struct window_area){card->start, card->bytes, card->place, NULL};
    member->unit = card->unit;
    member->kernel = KERNEL_DENIED;
    window->guards_all |= card->guards_all;
    if (!peer_is_local(peer))
        return ALL_MAPPED; /* as far as can be */
    if (!(member->control = link_reach(&peer->link, card->control)))
        return LACKS_MEMORY;
    if (window->is_contiguous || rank == window->rank) {
        member->area.mapped = (char *)card->start;
        return ALL_MAPPED;
    }
    if (card->allows_kernel && settings.cross_memory)
        member->kernel = KERNEL_UNTRIED;
    member->desk = card->desk ? link_reach(&peer->link, card->desk) : NULL;
    member->area.mapped = card->place ? link_reach(&peer->link, card->place) : NULL;
    return card->place && !member->area.mapped ? PARTLY_MAPPED : ALL_MAPPED;
}

static enum outcome meet_all(struct window *window, struct group *parent, struct card *cards) {
    for (int rank = 0; rank < window->size; rank++)
        if (!cards[rank].control)
            return LACKS_MEMORY;
    if (window->is_contiguous && !allocate_together(window, parent, cards))
        return LACKS_MEMORY;
    enum outcome outcome = ALL_MAPPED;
    for (int rank = 0; rank < window->size && outcome != LACKS_MEMORY; rank++)
        outcome = min64(outcome, meet(window, rank, &cards[rank]));
    return outcome;
}

/* The program may have sent from the others' parts, whose pages they are about to give back. */
static void unpin_others(const struct window *window) {
    for (int rank = 0; net_is_open() && rank < window->size; rank++) {
        const struct window_area *area = &window->members[rank].area;
        if (rank != window->rank && area->mapped && area->bytes)
            region_unpin(area->mapped, area->bytes);
    }
}

static void dismantle(struct window *window) {
    unpin_others(window);
    orders_decline(window);
    if (window->keeps_desk)
        desk_close();
    if (window->is_dynamic)
        dynamic_clear(window);
    heap_free(window_self(window)->control);
    heap_free(window->block);
    group_release(window->group);
    free(window->members);
    free(window->targets);
    free(window->ranks);
}

bool window_open(struct window *window, struct group *parent, const struct window_plan *plan) {
    *window = (struct window){
        .members = must_calloc((size_t)parent->size, sizeof *window->members),
        .size = parent->size,
        .rank = parent->rank,
        .watchful = parent->crowded,
        .is_dynamic = plan->memory == WINDOW_DYNAMIC,
        .is_local = roster_is_local(parent->members),
        .refused_by = -1,
        .group = group_duplicate(parent),
    };
    window->group->brief = window->is_local; /* its fences use the controls */
    window->is_contiguous = plan->memory == WINDOW_SHARED && !agree_on_least(parent, plan->may_lie_apart);
    struct card ours = prepare(window, plan), *cards = agree_to_share(parent, &ours, sizeof ours);
    enum outcome outcome = meet_all(window, parent, cards);
    free(cards);
    if (!window->is_local)
        orders_accept(window);
    outcome = agree_on_least(parent, outcome);
    if (outcome == LACKS_MEMORY || (outcome == PARTLY_MAPPED && plan->memory == WINDOW_SHARED)) {
        dismantle(window);
        return false;
    }
    if (outcome == PARTLY_MAPPED) {
        orders_accept(window);
        group_synchronize(parent);
    }
    return true;
}

void window_close(struct window *window) {
    window_flush(window, WINDOW_ALL);
    group_synchronize(window->group);
    dismantle(window);
}

int window_rank_of(struct window *window, const struct peer *peer) {
    int number = peer_number(peer);
    if (number < window->size && window_peer(window, number) == peer)
        return number;
    if (!window->ranks) {
        window->ranks_length = peer_count();
        window->ranks = must_calloc((size_t)window->ranks_length, sizeof *window->ranks);
        for (int rank = 0; rank < window->size; rank++)
            window->ranks[peer_number(window_peer(window, rank))] = rank;
    }
    int rank = number < window->ranks_length ? window->ranks[number] : 0;
    return window_peer(window, rank) == peer ? rank : -1;
}
