/* mpiexec: runs a job on this host, or hands one on several hosts to another launcher. */
#include "hydra/hydra.h"
#include "mpiexec/branch.h"
#include "mpiexec/environment.h"
#include "mpiexec/family.h"
#include "mpiexec/handoff.h"
#include "mpiexec/job.h"
#include "mpiexec/options.h"
#include "mpiexec/output.h"
#include "mpiexec/patron.h"
#include "mpiexec/placement.h"
#include "mpiexec/spawn.h"
#include "mpiexec/usher.h"
#include "mpiexec/warden.h"

#include <stdlib.h>
#include <string.h>

int main(int count, char **arguments) {
    if (count > 1 && strcmp(arguments[1], USHER_FLAG) == 0)
        usher_run(arguments + 2);
    if (count > 2 && strcmp(arguments[1], HYDRA_WARDEN_FLAG) == 0)
        return warden_run(arguments + 2);
    if (count == 4 && strcmp(arguments[1], BRANCH_FLAG) == 0)
        return branch_run(arguments + 2);
    if (count == 2 && strcmp(arguments[1], JOB_KEEPER_FLAG) == 0)
        return patron_keep_jobs();
    environment_keep();
    options_parse(arguments + (count > 0));
    const struct seating *seating = seating_plan();
    if (seating)
        return handoff_run(seating, family_start);
    int size = placement_plan();
    output_prepare(size);
    spawn_prepare(size);
    return options.dry_run ? EXIT_SUCCESS : job_run(size, family_start());
}
