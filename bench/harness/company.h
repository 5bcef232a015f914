/* Two jobs that know nothing of each other run the same case on the same CPUs at the same time. */
#pragma once

#include "harness/trial.h"

/* Both jobs name one file, which starts empty. */
void company_join(const char *path);
bool company_is_joined(void);

/* All members of both jobs call this together. On rank 0 it returns the seconds that an operation takes in
 * the slower job. That is a mean: a median would leave out the time in which the other job has the CPUs. */
double company_time(struct trial *trial, double seconds);

/* True in one of the two jobs, and in a job that is alone. */
bool company_is_my_turn_to_report(void);
