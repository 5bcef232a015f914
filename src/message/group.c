/* Making and freeing groups. */
#include "message/group.h"

#include "base/alloc.h"
#include "base/hash.h"
#include "boot/boot.h"
#include "message/lane.h"

#include <stdlib.h>

static struct group *group_at(uint64_t context, struct roster *members, int rank, struct roster *others) {
    struct group *group = must_isolate(sizeof *group);
    *group = (struct group){.context = context_from_hash(context),
                            .rank = rank,
                            .size = members->size,
                            .members = roster_hold(members),
                            .targets = roster_hold(others ? others : members),
                            .references = 1,
                            .crowded = roster_crowding(members)};
    roster_count_need(group->targets, 1);
    if (others)
        group->side = group_at(group_next_context(group), members, rank, NULL);
    return group;
}

struct group *group_new(uint64_t context, struct roster *members, struct roster *others) {
    return group_at(context, members, roster_find(members, peer_self()), others);
}

struct group *group_new_sealed(uint64_t context, struct roster *members, int rank) {
    struct group *group = group_at(context, members, rank, NULL);
    group->context |= CONTEXT_SEALED;
    arrivals_expect(context_for_collectives(group->context, rank));
    return group;
}

uint64_t group_next_context(struct group *parent) {
    uint64_t hash = hash_add(parent->context, parent->children++);
    return context_with_turn(hash, (uint64_t)context_turn(parent->context) + parent->children);
}

uint64_t group_fresh_context(void) {
    static uint64_t count;
    return hash_add(hash_add(~boot.id, (uint64_t)boot.rank), count++);
}

struct group *group_duplicate(struct group *parent) {
    struct roster *others = group_is_two_sided(parent) ? parent->targets : NULL;
    return group_at(group_next_context(parent), parent->members, parent->rank, others);
}

void group_destroy(struct group *group) {
    if (group->coll)
        group->release_coll(group->coll);
    if (group->side)
        group_release(group->side);
    arrivals_discard(&main_lane->arrivals, group->context);
    if (group->context & CONTEXT_SEALED) /* it may have abandoned some collectives */
        arrivals_discard(&main_lane->arrivals, context_for_collectives(group->context, group->rank));
    roster_count_need(group->targets, -1);
    roster_release(group->members);
    roster_release(group->targets);
    free(group);
}
