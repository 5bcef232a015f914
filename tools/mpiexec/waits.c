/* What the ranks are doing, by their wait records and by what we know of those outside MPI. */
#include "mpiexec/waits.h"

#include "base/alloc.h"
#include "diagnose/report.h"
#include "mpiexec/job.h"
#include "mpiexec/server.h"

#include <stdlib.h>
#include <sys/mman.h>

static void observe(struct sighting *sighting, int index, struct places *places) {
    const struct rank *rank = &job.ranks[index];
    size_t bytes = (size_t)job.size * sizeof(struct job_wait_record);
    void *records =
        rank->is_in_mpi ? mmap(NULL, bytes, PROT_READ, MAP_SHARED, server_segment_of(index), 0) : MAP_FAILED;
    if (records != MAP_FAILED) {
        sighting_take(sighting, record_at(records, index), places);
        munmap(records, bytes);
    }
    sighting->phase = rank->is_in_mpi  ? PHASE_INSIDE
                      : !rank->process ? PHASE_ENDED
                      : rank->attended ? PHASE_AFTER
                                       : PHASE_BEFORE;
}

char *waits_describe(void) {
    struct sighting *sightings = must_calloc((size_t)job.size + 1, sizeof *sightings);
    const struct sighting **by_rank = must_calloc((size_t)job.size + 1, sizeof(void *));
    struct places places = {0};
    bool uses_mpi = false;
    for (int i = 0; i < job.size; i++) {
        observe(&sightings[i], i, &places);
        by_rank[i] = &sightings[i];
        uses_mpi |= job.ranks[i].attended > 0;
    }
    char *text = report_text(by_rank, uses_mpi ? job.size : 0,
                             (struct report_style){job.label, .most_groups = REPORT_USUAL_GROUPS});
    places_forget(&places);
    free((void *)by_rank);
    free(sightings);
    return text;
}
