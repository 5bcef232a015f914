/* Which rings to look at. Those that have been silent for a while are left out, and their writers ring a bell
 * instead, so that a poll costs no more with more peers. */
#pragma once

#include "transport/shm/ring.h"

/* Each lane has one. */
struct poll_set {
    struct shm_link **links;
    int count;
    struct shm_arena *arena; /* ours */
    int until_sweep;         /* counts down by the rings that are looked at */
    void (*on_sweep)(void);  /* or NULL. A sweep comes every so often while polling, and after every sleep. */
    struct shm_link **all;   /* our own ranks in order, then guests */
    int all_count, turn, lane;
};

void poll_open(struct poll_set *set, int lane);

/* Makes `link` the way to and from a rank. The ranks of our own segment come first, in order. */
void poll_attach(struct poll_set *set, struct shm_link *link, struct shm_segment *segment, int rank);

/* For a guest. */
void poll_detach(struct poll_set *set, struct shm_link *link);

void poll_answer_bells(struct poll_set *set);
void poll_sweep(struct poll_set *set);

/* Brings `links` up to date. */
static inline void poll_refresh(struct poll_set *set) {
    /* Relaxed: poll_answer_bells acquires. */
    if (unlikely(atomic_load_explicit(&set->arena->rung, memory_order_relaxed)))
        poll_answer_bells(set);
    set->until_sweep -= set->count + 1;
    if (unlikely(set->until_sweep < 0))
        poll_sweep(set);
}
