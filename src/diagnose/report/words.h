/* One rank's state in words. */
#pragma once

#include "diagnose/report/graph.h"

/* What follows the time for which it has waited, if it waits. Ranks in the same state get the same text. If
 * `is_relative`, peers are named by their distance from the rank. The caller frees it. */
char *words_for_rank(struct graph *graph, int rank, bool is_relative);
