/* Each rank points at no more than one that it cannot do without, so one walk finds all cycles. */
#include "diagnose/report/graph.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

enum { NOBODY = -1, SHOWN_AT_EACH_END = 4 };

static bool is_absent(const struct sighting *member, const struct noted_wait *wait) {
    for (int i = 0; member && i < min64(member->state.wait_count, RECORD_WAITS); i++) {
        const struct noted_wait *other = &member->state.waits[i];
        if (other->meeting == wait->meeting && other->signature == wait->signature)
            return false;
    }
    return member;
}

static int list_absentees(const struct graph *graph, const struct noted_wait *wait, int *ranks) {
    int count = 0;
    for (const struct rank_run *run = wait->members; run < wait->members + RECORD_RUNS; run++) {
        for (int64_t i = 0; i < min64(run->count, graph->size) && count < graph->size; i++) {
            int64_t rank = run->first + i * run->stride;
            if (rank >= 0 && rank < graph->size && is_absent(graph->by_rank[rank], wait))
                ranks[count++] = (int)rank;
        }
    }
    return count;
}

const struct absentees *graph_absentees(struct graph *graph, const struct noted_wait *wait) {
    /* Groups with no member in common may share a context. */
    struct table_key key = {wait->meeting ^ wait->signature, (uint32_t)wait->members[0].first};
    struct table_entry *entry = table_find(&graph->meetings, key);
    if (entry)
        return container_of(entry, struct absentees, entry);
    struct absentees *found = must_malloc(sizeof *found + (size_t)graph->size * sizeof(int));
    found->count = list_absentees(graph, wait, found->ranks);
    found = must_realloc(found, 1, sizeof *found + (size_t)found->count * sizeof(int));
    found->entry.key = key;
    table_insert(&graph->meetings, &found->entry);
    return found;
}

/* From a collective with a root, a member may be absent because it is done. */
static bool needs_all_members(const struct noted_wait *wait) {
    return strcmp(wait->what, "barrier") == 0 || strncmp(wait->what, "all", 3) == 0;
}

static int awaited_by(struct graph *graph, int rank) {
    const struct sighting *sighting = graph->by_rank[rank];
    if (!sighting || sighting->state.wait_count != 1)
        return NOBODY;
    const struct noted_wait *wait = sighting->state.waits;
    if (wait->kind == NOTED_RECEIVE || wait->kind == NOTED_SEND)
        return wait->message.peer >= 0 && wait->message.peer < graph->size ? wait->message.peer : NOBODY;
    if (wait->kind != NOTED_COLLECTIVE || !needs_all_members(wait))
        return NOBODY;
    const struct absentees *absentees = graph_absentees(graph, wait);
    return absentees->count ? absentees->ranks[0] : NOBODY;
}

static void write_circle(struct graph *graph, int start, FILE *out) {
    int length = 1;
    for (int rank = awaited_by(graph, start); rank != start; rank = awaited_by(graph, rank))
        length++;
    fprintf(out, "\n  cycle: rank %d waits for ", start);
    for (int i = 1, rank = awaited_by(graph, start); i < length; i++, rank = awaited_by(graph, rank)) {
        if (i < SHOWN_AT_EACH_END || i >= length - 1 || length <= 2 * SHOWN_AT_EACH_END)
            fprintf(out, "%d, which waits for ", rank);
        else if (i == SHOWN_AT_EACH_END)
            fputs("... ", out);
    }
    if (length == 1)
        fputs("itself", out);
    else
        fprintf(out, "%d", start);
    if (length > 2 * SHOWN_AT_EACH_END)
        fprintf(out, " (%d ranks)", length);
}

void graph_write_cycle(struct graph *graph, FILE *out) {
    int *walk_of = must_calloc((size_t)graph->size, sizeof *walk_of), cycles = 0;
    for (int start = 0; start < graph->size; start++) {
        int rank = start;
        for (; rank != NOBODY && !walk_of[rank]; rank = awaited_by(graph, rank))
            walk_of[rank] = start + 1;
        if (rank != NOBODY && walk_of[rank] == start + 1 && cycles++ == 0)
            write_circle(graph, rank, out);
    }
    if (cycles > 1)
        fprintf(out, "; and %d more cycle%s", cycles - 1, cycles > 2 ? "s" : "");
    free(walk_of);
}

static const struct noted_wait *only_collective_of(const struct sighting *sighting) {
    bool has_one =
        sighting && sighting->state.wait_count == 1 && sighting->state.waits->kind == NOTED_COLLECTIVE;
    return has_one ? sighting->state.waits : NULL;
}

void graph_write_mismatch(struct graph *graph, FILE *out) {
    for (int rank = 0; rank < graph->size; rank++) {
        const struct noted_wait *wait = only_collective_of(graph->by_rank[rank]);
        const struct absentees *absentees = wait ? graph_absentees(graph, wait) : NULL;
        if (!absentees || !absentees->count)
            continue;
        const struct noted_wait *other = only_collective_of(graph->by_rank[absentees->ranks[0]]);
        if (other && other->meeting == wait->meeting) {
            fprintf(out, "\n  mismatch: ranks %d and %d make different calls at the same point", rank,
                    absentees->ranks[0]);
            return;
        }
    }
}

void graph_close(struct graph *graph) {
    table_free(&graph->meetings);
}
