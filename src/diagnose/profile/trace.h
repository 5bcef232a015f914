/* The timeline's file, which rank 0 writes. These do nothing elsewhere, or if none is wanted. */
#pragma once

#include "diagnose/profile/record.h"

struct trace_outcome {
    const char *path; /* or NULL */
    int error;        /* an errno, or 0 */
    int64_t events, lost_calls;
};

/* At the job's start, when failure, which is fatal, has cost nothing yet. */
void trace_create(void);

/* `origin` is the timeline's zero on that rank's clock. */
void trace_add(const struct profile_record *record, int64_t origin);

struct trace_outcome trace_finish(void);
