/* A group's two views, and the phases that run on them. */
#include "base/alloc.h"
#include "base/log.h"
#include "base/settings.h"
#include "coll/hier/hier.h"

#include <stdlib.h>

static void open_view(struct group *view, const struct coll_view *map, struct roster *members, int rank) {
    *view = (struct group){.context = map->whole->context,
                           .rank = rank,
                           .size = members->size,
                           .members = members,
                           .targets = members,
                           .references = 1,
                           .crowded = roster_crowding(members),
                           .brief = map->whole->brief};
    coll_open_state(view, map);
}

static void announce(const struct group *group, const struct partition *partition) {
    static const char *const names[] = {"hosts", "NUMA nodes", "L3 caches"};
    log_line("%d ranks lie in %d %s", group->size, partition->parts, names[partition->level]);
}

struct hierarchy *hierarchy_new(struct group *group) {
    struct partition *partition = partition_of(group->members, !group->coll->spans_hosts);
    if (!partition)
        return NULL;
    if (settings.verbose && group->rank == 0)
        announce(group, partition);
    struct place own = partition->places[group->rank];
    struct hierarchy *hierarchy = must_malloc(sizeof *hierarchy);
    *hierarchy = (struct hierarchy){
        .partition = partition,
        .within_view = {group, &partition->order[partition->starts[own.part]], .replaced = -1},
        .across_view = {group, partition->leaders, .replaced = -1, .is_flat = true},
    };
    open_view(&hierarchy->within, &hierarchy->within_view, partition->own_part, own.index);
    open_view(&hierarchy->across, &hierarchy->across_view, partition->leaders_peers, own.part);
    return hierarchy;
}

void hierarchy_free(struct hierarchy *hierarchy) {
    hierarchy->within.release_coll(hierarchy->within.coll);
    hierarchy->across.release_coll(hierarchy->across.coll);
    partition_release(hierarchy->partition);
    free(hierarchy);
}

void hierarchy_choose_leaders(const struct coll_call *call) {
    struct hierarchy *hierarchy = hierarchy_of(call);
    struct place root =
        hierarchy->partition->places[coll_kind_in(call->kind, COLL_ROOTED_KINDS) ? call->root : 0];
    hierarchy->root_part = root.part;
    hierarchy->leader = root.part == hierarchy->across.rank ? root.index : 0;
    hierarchy->across_view.replaced = root.index > 0 ? root.part : -1;
    hierarchy->across_view.replacement = call->root;
}

void hier_start_within(struct coll_task *task, struct coll_call phase) {
    struct hierarchy *hierarchy = hierarchy_of(task->call);
    phase.group = &hierarchy->within;
    phase.root = hierarchy->leader;
    task->child = coll_new_child(task, &phase, phase.group->coll->menu);
}

/* A board has seats only for the usual leaders. */
void hier_start_across(struct coll_task *task, struct coll_call phase) {
    struct hierarchy *hierarchy = hierarchy_of(task->call);
    phase.group = &hierarchy->across;
    phase.root = hierarchy->root_part;
    bool may_use_board = !phase.group->coll->spans_hosts && hierarchy->across_view.replaced < 0;
    task->aside =
        coll_new_child(task, &phase, may_use_board ? phase.group->coll->menu : coll_child_menu(phase.group));
    coll_aside_has_ended(task);
}

struct coll_buffer hier_by_part(struct coll_task *task, const struct row *row) {
    const struct partition *partition = hierarchy_of(task->call)->partition;
    if (partition->even && !row->offsets)
        return (struct coll_buffer){.span = row_run(row, 0, partition->largest)};
    struct span *blocks = coll_scratch(task, partition->parts * (int64_t)sizeof *blocks);
    for (int part = 0; part < partition->parts; part++)
        blocks[part] = row_run(row, partition->starts[part], partition_size(partition, part));
    return (struct coll_buffer){.blocks = blocks, .block_count = partition->parts};
}
