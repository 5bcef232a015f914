/* A job that another launcher started: Slurm's, PRRTE or Hydra. */
#pragma once

#include "boot/boot.h"

#include <signal.h>
#include <stdlib.h>

/* When mpiexec hands a job on, it knows better than the launcher which program a rank runs (the launcher sees
 * one), and which ranks share a host (Hydra takes each mention of a host for another). */
#define FOREIGN_PROGRAM_VARIABLE JOB_VARIABLE_PREFIX "PROGRAM"
#define FOREIGN_MAPPING_VARIABLE JOB_VARIABLE_PREFIX "MAPPING"

/* That mpiexec listens on this abstract socket. Its host's first rank connects, and sends a bool whenever it
 * enters or leaves the job. So mpiexec learns of a failure even if the launcher hangs on a lost host. */
#define FOREIGN_KEEPER_VARIABLE JOB_VARIABLE_PREFIX "KEEPER"

/* The process that all ranks of this host descend from, if that is not their parent. */
#define FOREIGN_ANCESTOR_VARIABLE JOB_VARIABLE_PREFIX "ANCESTOR"

/* The process above Hydra's proxy (mpiexec/warden.h). It is reassured by a rank that has passed the first
 * fence, or has ended by itself. The signal does nothing to a stranger, as in another PID namespace. */
#define FOREIGN_WARDEN_VARIABLE JOB_VARIABLE_PREFIX "WARDEN"
#define FOREIGN_WARDEN_SIGNAL SIGURG

static inline void foreign_reassure_warden(void) {
    pid_t warden = (pid_t)strtol(getenv(FOREIGN_WARDEN_VARIABLE) ?: "", NULL, 10);
    if (warden > 0)
        kill(warden, FOREIGN_WARDEN_SIGNAL);
}

/* Fills `boot`, as boot_join does. It returns false if this process is to run alone. */
bool foreign_join(struct boot_address (*open_network)(void));

/* As boot_need_job. */
void foreign_need_job(void);

/* Whether this rank needs all others, and may not exit. These do nothing outside such a job. */
void foreign_set_entered(bool has_entered);

/* Asks the launcher to end the job. If that takes too long, the process exits. */
void foreign_abort(int exit_status);
