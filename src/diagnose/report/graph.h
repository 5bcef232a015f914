/* Who waits for whom. */
#pragma once

#include "diagnose/report.h"

#include <stdio.h>

struct graph {
    const struct sighting *const *by_rank;
    int size;
    struct table meetings;
};

/* The members of a collective that are known not to be in it, in the order of their ranks in its group. */
struct absentees {
    struct table_entry entry;
    int count;
    int ranks[];
};

/* They are worked out once for each collective, and belong to the graph. */
const struct absentees *graph_absentees(struct graph *graph, const struct noted_wait *wait);

/* Writes a line on the ranks that wait for each other in a circle, if any do. */
void graph_write_cycle(struct graph *graph, FILE *out);

/* Writes a line on two ranks whose collectives should be one, if there are any. */
void graph_write_mismatch(struct graph *graph, FILE *out);

void graph_close(struct graph *graph);
