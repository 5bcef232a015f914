/* The cache of active sets.
 *
 * A program never says that it is done with a set, and each member has seen other sets, so no PE could drop
 * one by itself. Instead a set is cached by all of its members or by none, and then for good. A call on any
 * other set opens with a vote on caching it. If that fails, the call runs on a brief group, which takes no
 * shared memory and leaves nothing behind.
 *
 * A set's brief groups all have one context, and number their calls alike. Still no call takes another's
 * message: it receives all that it is sent, from named ranks, whose messages keep their order. And the vote
 * keeps a rank from running ahead, so that its next call's message could pass for a mismatch. */
#include "shmem/active_set.h"

#include "base/alloc.h"
#include "base/table.h"
#include "coll/agree.h"

#include <stdlib.h>

enum {
    MOST_CACHED = 64, /* half the boards that a rank can hold */
    BRIEF_CALLS = 8,  /* a set that is used no more often is not worth a board */
    TALLIES = 4096,
};

struct cached_set {
    struct table_entry entry;
    struct group *group;
    struct cached_set *older;
};

static struct {
    uint64_t context;
    struct table table;
    struct cached_set *newest;
    int places_taken;         /* by cached sets, and by votes under way in other threads */
    uint8_t tallies[TALLIES]; /* of calls, by a set's context; sets that share one are only cached sooner */
} sets;

void active_sets_start(uint64_t context) {
    sets.context = context;
}

void active_sets_stop(void) {
    for (struct cached_set *cached; (cached = sets.newest);) {
        sets.newest = cached->older;
        group_release(cached->group);
        free(cached);
    }
    free(sets.table.buckets);
    memset(&sets, 0, sizeof sets);
}

static struct shmem_pes checked_pes(const char *call, struct shmem_active_set set) {
    shmem_check_started(call);
    int last_pe = tutti_shmem.pes - 1;
    if (set.start < 0 || set.start > last_pe)
        tutti_shmem_fail(call, "PE_start", "%d, but the PEs are 0 to %d", set.start, last_pe);
    if (set.log_stride < 0)
        tutti_shmem_fail(call, "logPE_stride", "%d, which is negative", set.log_stride);
    if (set.size < 1)
        tutti_shmem_fail(call, "PE_size", "%d, but an active set has at least one PE", set.size);
    int64_t most = 1 + ((int64_t)(last_pe - set.start) >> min64(set.log_stride, 32));
    if (set.size > most)
        tutti_shmem_fail(call, "PE_size",
                         "%d, but the PEs are 0 to %d, so PE_start %d and logPE_stride %d leave room for %d",
                         set.size, last_pe, set.start, set.log_stride, (int)most);
    struct shmem_pes pes = {set.start, set.size > 1 ? 1 << set.log_stride : 1, .size = set.size};
    if (shmem_pes_find(pes, tutti_shmem.pe) < 0)
        tutti_shmem_fail(call, "the active set",
                         "PE_start %d, logPE_stride %d, PE_size %d, which leaves out the calling PE, %d",
                         set.start, set.log_stride, set.size, tutti_shmem.pe);
    return pes;
}

static bool wants_to_cache(const struct group *group) {
    uint8_t *tally = &sets.tallies[group->context % TALLIES];
    if (*tally < BRIEF_CALLS) {
        ++*tally;
        return false;
    }
    return sets.places_taken < MOST_CACHED;
}

/* Whether all members want to cache the set. If so, each has taken a place for it. */
static bool vote(struct group *group) {
    bool ours = wants_to_cache(group);
    sets.places_taken += ours;
    bool outcome = agree_on_least(group, ours);
    sets.places_taken -= ours - outcome;
    return outcome;
}

static NOINLINE struct group *meet(struct shmem_pes pes, struct table_key key) {
    uint64_t context = hash_add(hash_add(sets.context, key.high), key.low);
    struct group *brief = shmem_pes_group(pes, context);
    brief->brief = true;
    if (!vote(brief))
        return brief;
    struct cached_set *cached = must_malloc(sizeof *cached);
    *cached = (struct cached_set){
        .entry.key = key, .group = shmem_pes_group(pes, group_next_context(brief)), .older = sets.newest};
    sets.newest = cached;
    table_insert(&sets.table, &cached->entry);
    group_release(brief);
    return group_hold(cached->group);
}

struct group *active_set_find(const char *call, struct shmem_active_set set) {
    /* A set of one PE is the same with any stride. */
    uint64_t log_stride = (uint32_t)(set.size == 1 ? min64(set.log_stride, 0) : set.log_stride);
    struct table_key key = {log_stride << 32 | (uint32_t)set.start, (uint64_t)(uint32_t)set.size << 16};
    struct table_entry *entry = table_find(&sets.table, key);
    if (likely(entry))
        return group_hold(container_of(entry, struct cached_set, entry)->group);
    return meet(checked_pes(call, set), key);
}
