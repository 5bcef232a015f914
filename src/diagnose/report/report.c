/* Groups the ranks that are in the same state, by sorting their texts. Those left alone get a second chance,
 * with their peers named by distance, so that a ring or a stencil takes one entry too. */
#include "diagnose/report.h"

#include "base/alloc.h"
#include "base/stream.h"
#include "diagnose/report/ranks.h"
#include "diagnose/report/words.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_RELATIVE_GROUP = 4 }; /* fewer are clearer one by one */

struct entry {
    int rank;
    bool is_relative;
    char *text;
    int group_size; /* in the first of each group, once sorted; otherwise 0 */
};

static int by_text(const struct entry *one, const struct entry *other) {
    return one->is_relative - other->is_relative ?: strcmp(one->text, other->text);
}

static int by_text_and_rank(const void *one, const void *other) {
    return by_text(one, other) ?: ((const struct entry *)one)->rank - ((const struct entry *)other)->rank;
}

static void find_groups(struct entry *entries, int count) {
    qsort(entries, (size_t)count, sizeof *entries, by_text_and_rank);
    for (int i = 0, first = 0; i < count; i++) {
        first = by_text(&entries[first], &entries[i]) == 0 ? first : i;
        entries[i].group_size = 0;
        entries[first].group_size++;
    }
}

/* Rewrites each small group whose way of naming peers is not this one. */
static void regroup(struct graph *graph, struct entry *entries, int count, bool is_relative) {
    for (struct entry *first = entries; first < entries + count; first += first->group_size) {
        bool is_small = first->group_size < (is_relative ? 2 : LEAST_RELATIVE_GROUP);
        if (!is_small || first->is_relative == is_relative || !graph->by_rank[first->rank])
            continue;
        for (struct entry *entry = first; entry < first + first->group_size; entry++) {
            free(entry->text);
            entry->text = words_for_rank(graph, entry->rank, is_relative);
            entry->is_relative = is_relative;
        }
    }
    find_groups(entries, count);
}

static void write_group(FILE *out, const struct graph *graph, const struct entry *first, const char *label) {
    int *ranks = must_calloc((size_t)first->group_size, sizeof *ranks);
    const struct sighting *sighting = graph->by_rank[first->rank];
    int64_t waited = INT64_MAX;
    for (int i = 0; i < first->group_size; i++) {
        ranks[i] = first[i].rank;
        waited = sighting ? min64(waited, graph->by_rank[ranks[i]]->waited) : 0;
    }
    fprintf(out, "\n  %s ", first->is_relative ? "each rank r of" : first->group_size > 1 ? "ranks" : "rank");
    ranks_write(out, ranks, first->group_size);
    fprintf(out, "%s: ", label);
    /* Whole numbers, since the program may have chosen a locale. */
    if (sighting && sighting->state.wait_count > 0)
        fprintf(out, "%s %lld.%lld s", sighting->state.waits[0].kind == NOTED_POLLING ? "polling" : "waiting",
                (long long)(waited / MILLISECONDS(1000)), (long long)(waited / MILLISECONDS(100) % 10));
    fputs(first->text, out);
    free(ranks);
}

static void write_groups(FILE *out, const struct graph *graph, const struct entry *entries, int count,
                         struct report_style style) {
    const struct entry **by_first_rank = must_calloc((size_t)graph->size, sizeof(void *));
    for (const struct entry *first = entries; first < entries + count; first += first->group_size)
        by_first_rank[first->rank] = first;
    int groups = 0, left_out = 0;
    for (int rank = 0; rank < graph->size; rank++) {
        if (by_first_rank[rank] && groups++ < style.most_groups)
            write_group(out, graph, by_first_rank[rank], style.label);
        else if (by_first_rank[rank])
            left_out += by_first_rank[rank]->group_size;
    }
    if (left_out)
        fprintf(out, "\n  and %d more rank%s", left_out, left_out > 1 ? "s" : "");
    free((void *)by_first_rank);
}

char *report_text(const struct sighting *const *by_rank, int size, struct report_style style) {
    struct graph graph = {by_rank, .size = size};
    struct entry *entries = must_calloc((size_t)size + 1, sizeof *entries);
    int count = 0;
    for (int rank = 0; rank < size; rank++)
        if (by_rank[rank] || style.unseen)
            entries[count++] =
                (struct entry){rank, .text = by_rank[rank] ? words_for_rank(&graph, rank, false)
                                                           : must_strdup(style.unseen)};
    find_groups(entries, count);
    regroup(&graph, entries, count, true);
    regroup(&graph, entries, count, false);

    char *text;
    size_t length;
    FILE *out = must_open_memstream(&text, &length);
    write_groups(out, &graph, entries, count, style);
    graph_write_cycle(&graph, out);
    graph_write_mismatch(&graph, out);
    fclose(out);

    for (int i = 0; i < count; i++)
        free(entries[i].text);
    free(entries);
    graph_close(&graph);
    return text;
}
