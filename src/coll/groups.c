/* Groups that are made from a parent: subsets, splits and merges. */
#include "coll/groups.h"

#include "base/alloc.h"
#include "base/findings.h"
#include "base/log.h"
#include "base/settings.h"
#include "coll/choose.h"
#include "coll/explain.h"
#include "coll/roster_sets.h"

#include <stdlib.h>

void group_run_essential(const struct coll_call *call) {
    struct coll_call marked = *call;
    if (call->kind != COLL_BARRIER) /* where one is as good as another */
        marked.operation = COLL_TO_MAKE_OBJECT;
    enum status status = coll_run(&marked);
    if (status == STATUS_DECLINED)
        log_fatal("Tutti itself needs %s, which no enabled provider serves", coll_kind_name(call->kind));
    if (status != STATUS_OK)
        log_fatal("%s", coll_explain(NULL, &coll_plain_dialect).text);
}

/* A rank that is in another call fails there, and may then come here too. */
static void check_all_are_finishing(struct group *group) {
    struct coll_call call = {COLL_BARRIER, .operation = COLL_TO_FINALIZE, .group = group};
    while (coll_run(&call) == STATUS_MISMATCHED && !group->coll->breakage)
        finding(group->context, COLL_TO_FINALIZE, "%s", coll_explain(NULL, &coll_plain_dialect).text);
}

uint64_t group_last_context(const struct group *group) {
    return context_from_hash(group_key(group, INT32_MIN));
}

void group_finish(struct group *group) {
    if (settings.check)
        check_all_are_finishing(group);
    struct group *last = group_new(group_last_context(group), group->members, NULL);
    last->brief = true;
    group_synchronize(last);
    group_release(last);
}

/* Both sides agree on which is the first. */
static bool is_first_side(const struct group *group) {
    return peer_precedes(group->members->peers[0], group->targets->peers[0]);
}

/* Each side of a two-sided group gets what the other side's rank 0 has. */
static void swap_sides(struct group *group, struct span ours, struct span theirs) {
    struct coll_call give = {.kind = COLL_BCAST, .group = group, .root = COLL_ROOT_BESIDE};
    struct coll_call take = {.kind = COLL_BCAST, .group = group, .root = 0, .receive.span = theirs};
    if (group->rank == 0) {
        give.root = COLL_ROOT_HERE;
        give.receive.span = ours;
    }
    bool first = is_first_side(group);
    group_run_essential(first ? &give : &take);
    group_run_essential(first ? &take : &give);
}

struct group *group_subset(struct group *parent, struct roster *members) {
    uint64_t context = group_next_context(parent);
    return roster_find(members, peer_self()) < 0 ? NULL : group_new(context, members, NULL);
}

/* What one process asks of a split. */
struct wish {
    int64_t color;
    int32_t key, rank;
};

static int compare_wishes(const void *left, const void *right) {
    const struct wish *a = left, *b = right;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key) : a->rank - b->rank;
}

/* The peers that wished for `color`, in their new order. It scrambles the wishes. */
static struct roster *grant(struct roster *peers, struct wish *wishes, int64_t color) {
    int count = 0;
    for (int i = 0; i < peers->size; i++)
        if (wishes[i].color == color)
            wishes[count++] = wishes[i];
    qsort(wishes, count, sizeof *wishes, compare_wishes);
    struct roster *granted = roster_new(count);
    for (int i = 0; i < count; i++)
        granted->peers[i] = peers->peers[wishes[i].rank];
    return roster_share(granted, peers);
}

static struct span span_of_wishes(const struct wish *wishes, int count) {
    return span_of_bytes(wishes, count * sizeof *wishes);
}

/* An allgather brings only the other side's wishes, so each side hands them back. */
static struct group *split_two_sided(struct group *parent, uint64_t context, struct wish *theirs,
                                     int64_t color) {
    struct wish *ours = must_calloc(parent->size, sizeof *ours);
    swap_sides(parent, span_of_wishes(theirs, parent->targets->size), span_of_wishes(ours, parent->size));
    struct roster *members = grant(parent->members, ours, color);
    struct roster *others = grant(parent->targets, theirs, color);
    struct group *child = color >= 0 && others->size > 0 ? group_new(context, members, others) : NULL;
    roster_release(members);
    roster_release(others);
    free(ours);
    return child;
}

static struct group *split_one_sided(struct group *parent, uint64_t context, struct wish *wishes,
                                     int64_t color) {
    if (color < 0)
        return NULL;
    struct roster *members = grant(parent->members, wishes, color);
    struct group *child = group_new(context, members, NULL);
    roster_release(members);
    return child;
}

struct group *group_split(struct group *parent, int64_t color, int key) {
    uint64_t context = group_next_context(parent);
    struct wish wish = {color, key, parent->rank};
    struct wish *wishes = must_calloc(parent->targets->size, sizeof *wishes);
    group_run_essential(&(struct coll_call){.kind = COLL_ALLGATHER,
                                            .group = parent,
                                            .send.span = span_of_wishes(&wish, 1),
                                            .receive.span = span_of_wishes(wishes, 1)});
    struct group *child = group_is_two_sided(parent) ? split_two_sided(parent, context, wishes, color)
                                                     : split_one_sided(parent, context, wishes, color);
    free(wishes);
    return child;
}

struct group *group_merge(struct group *parent, bool high) {
    uint64_t context = group_next_context(parent);
    bool others_high = false;
    swap_sides(parent, span_of_bytes(&high, sizeof high), span_of_bytes(&others_high, sizeof others_high));
    bool first = high == others_high ? is_first_side(parent) : others_high;
    struct roster *members = first ? roster_union(parent->members, parent->targets)
                                   : roster_union(parent->targets, parent->members);
    struct group *merged = group_new(context, members, NULL);
    roster_release(members);
    return merged;
}
