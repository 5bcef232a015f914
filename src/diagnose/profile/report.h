/* The profile of a whole job, and its report. */
#pragma once

#include "diagnose/profile/trace.h"

#include <stdio.h>

struct profile_job {
    struct profile_rank *ranks;
    struct profile_tallies calls, comms;
    int64_t sizes[PROFILE_KINDS][PROFILE_SIZE_CLASSES];
    struct profile_pair heaviest[PROFILE_HEAVIEST];
    int64_t with_other_jobs;
    struct trace_outcome trace;
};

/* Prints it on standard error, and leaves the job's arrays in another order. */
void profile_report(struct profile_job *job);

/* The report's part on who sent how much to whom. */
void profile_draw_matrix(FILE *out, const struct profile_job *job, bool utf8);

/* A quantity in three digits or so, with its unit. */
struct figure {
    char text[24];
};

struct figure figure_of_bytes(int64_t bytes);
