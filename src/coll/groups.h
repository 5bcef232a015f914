/* Making new groups. Each function returns a new reference, or NULL if this process is not in the result.
 *
 * Those that take a parent are called by all of its processes, in the order of its other collectives. */
#pragma once

#include "base/hash.h"
#include "coll/coll.h"

/* The child whose members this process knows already: some of a one-sided parent's, perhaps none. Processes
 * may name different sets if those are disjoint. It sends nothing. */
struct group *group_subset(struct group *parent, struct roster *members);

enum { GROUP_NO_COLOR = -1 };

/* A child for each color from 0 up, ordered by key and then by rank. Those of a two-sided parent are
 * two-sided, so a color that only one side has gives none. */
struct group *group_split(struct group *parent, int64_t color, int key);

/* Both sides of a two-sided parent in one. A side that is `high` comes last, unless both or neither are. */
struct group *group_merge(struct group *parent, bool high);

/* A group with no parent. Its members call this with the same key, and nobody else need call anything.
 * Calls with the same members and key may follow each other, but not overlap within a process. */
struct group *group_meet(struct roster *members, uint64_t key);

/* A key for some of the parent's processes to meet under, without the rest. */
static inline uint64_t group_key(const struct group *parent, int tag) {
    return hash_add(~parent->context, (uint64_t)tag);
}

/* One side's view of a join. */
struct group_join {
    struct roster *members;
    int leader;   /* a position in `members` */
    uint64_t key; /* shared by this side, as for group_meet */
    /* These two count only at the leader. It gives NULL for `other_leader` to make its side fail. */
    struct peer *other_leader;
    uint64_t leaders_key; /* shared by the two leaders */
    bool is_out_of_reach; /* a result: some member cannot reach one of the other side */
};

/* A two-sided group, of sides that know each other only through their leaders. They may be of any
 * jobs. NULL, on both sides, if they overlap or are out of reach. */
struct group *group_join(struct group_join *join);

/* coll_run, for a call that makes or ends a group. Nothing could go on without it, so failure is fatal. */
void group_run_essential(const struct coll_call *call);

/* The last barrier of a group's members. It works whatever they have made of the group's own calls. */
void group_finish(struct group *group);

/* The context that it runs on. */
uint64_t group_last_context(const struct group *group);

static inline void group_synchronize(struct group *group) {
    group_run_essential(&(struct coll_call){.kind = COLL_BARRIER, .group = group});
}
