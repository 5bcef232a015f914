/* The reports that a rank prints, on all ranks of its job. */
#pragma once

#include "base/compiler.h"

/* Once, at the start: lets rank 0 ask about this host, and has it report at mpiexec's time-out. */
void survey_prepare(void);

/* For a job on one host. */
void survey_report_deadlock(void);

/* This host has been still for `patience`. If the others have too, this says so, once. It does not wait. */
void survey_suspect_deadlock(int64_t patience, int64_t now);
