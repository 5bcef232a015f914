/* The running job: its ranks, and how it ends. */
#pragma once

#include "common/text.h"

#include <sys/types.h>

struct rank {
    int program;
    pid_t process; /* the one that we started, or 0 once it has ended */

    /* A script may run MPI programs one after another. A rank's n-th meets the other ranks' n-th. */
    int joins;
    int attended;   /* which of them last started MPI or OpenSHMEM, or 0; DAT alone needs no other rank */
    pid_t member;   /* the process that joined last: `process`, or a descendant */
    int link;       /* its connection, or -1 */
    bool is_in_mpi; /* it has started, and not yet finished */
};

struct job {
    struct rank *ranks;
    int size;
    const char *label; /* after a rank in a message: " of spawned job 2", or empty in the first job */
    int ties;          /* above 0 while a rank depends on another job, which then depends on this one */
    bool was_tied;     /* ever */
    int status;        /* of the first thing that went wrong, */
    char *verdict;     /* and the line that tells of it, if any */
    bool is_ending;    /* what ranks do from now on is a consequence, and is not judged */
    int64_t deadline;  /* when all that is left gets killed, by clock_nanoseconds */
};

extern struct job job;

/* Starts the ranks, and returns mpiexec's exit status once they and their descendants are gone. */
int job_run(int size, int signals);

/* What the server learns from the ranks' connections. */
void job_on_start(int index);
void job_on_tie(int change);
void job_on_abort(int rank, int code);
void job_on_deadlock(void);
void job_on_loss(int rank, int member_fd); /* it hung up inside MPI; the pidfd may be -1 */

/* A spawned job has ended, badly or by an abort. Unless `is_needed`, the rest goes on. */
void job_on_branch_end(int status, char *verdict, bool is_needed);

/* Ends the job for a reason of the launcher's own. */
void job_fail(int status, char *verdict);
