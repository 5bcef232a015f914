/* A group: peers with ranks, and a context that keeps their messages apart from every other group's.
 *
 * A context is 62 bits that all members know. A child's is a hash of its parent's and of how many children
 * the parent had before, so making a group takes no agreement, and no context is ever handed out again. */
#pragma once

#include "message/roster.h"

struct coll_state;

struct group {
    uint64_t context;
    int rank, size; /* this process among `members` */
    struct roster *members;
    struct roster *targets; /* whom ranks in a send or receive name: `members`, or the other side's */
    int references;         /* under the engine's lock */
    enum crowding crowded;  /* whether its processes outnumber their CPUs, as all of them agree */
    bool brief;      /* set by its maker, on all members alike: it is not worth shared memory of its own */
    bool is_in_call; /* a blocking collective from a side lane; under that lane's lock */
    uint64_t children;
    struct group *side;      /* of a two-sided group: `members` as a group of their own; otherwise NULL */
    struct coll_state *coll; /* made by the first collective, */
    void (*release_coll)(struct coll_state *state); /* which leaves this to free it */
};

/* Takes references to the rosters. This process is in `members`; `others` is NULL or the other side. */
struct group *group_new(uint64_t context, struct roster *members, struct roster *others);

/* A group in which no peer ever reaches into a transfer's buffer, so that its work can be abandoned. Its
 * first collective must be a barrier, and end before the next starts. A process may be in `members` more than
 * once, with a group for each `rank`. */
struct group *group_new_sealed(uint64_t context, struct roster *members, int rank);

/* The context of the parent's next child. All of the parent's processes call this in the same order, also
 * those that join no child; children with no member in common may share one context. */
uint64_t group_next_context(struct group *parent);

/* A context that nobody else has, for one process to pick and tell the others. */
uint64_t group_fresh_context(void);

/* The parent's next child, with the same ranks. It sends nothing. */
struct group *group_duplicate(struct group *parent);

void group_destroy(struct group *group);

static inline struct group *group_hold(struct group *group) {
    group->references++;
    return group;
}

static inline void group_release(struct group *group) {
    if (unlikely(--group->references == 0))
        group_destroy(group);
}

static inline bool group_is_two_sided(const struct group *group) {
    return group->side != NULL;
}
