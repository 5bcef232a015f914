/* Writes evenly spaced ranks as one run. */
#include "diagnose/report/ranks.h"

#include "diagnose/record.h"

enum { MOST_RUNS = 16, SHORTEST_STRIDED = 4 };

void ranks_write(FILE *out, const int *ranks, int count) {
    for (int at = 0, runs = 0; at < count; runs++) {
        struct rank_run run = {0};
        while (at + run.count < count && rank_run_extend(&run, ranks[at + run.count]))
            continue;
        if (runs == MOST_RUNS) {
            fprintf(out, " and %d more", count - at);
            return;
        }
        fprintf(out, "%s%d", at ? "," : "", run.first);
        if (run.stride == 1)
            fprintf(out, "-%d", ranks[at + run.count - 1]);
        else if (run.count >= SHORTEST_STRIDED)
            fprintf(out, ",%d,...,%d", ranks[at + 1], ranks[at + run.count - 1]);
        else
            run.count = 1;
        at += run.count;
    }
}
