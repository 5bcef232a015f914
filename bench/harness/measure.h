/* Times the cases that a command line names. */
#pragma once

#include "harness/options.h"

/* All members call this together. Rank 0 prints the time of one operation, and the hand-over latency. */
void measure_case(struct trial *trial, double seconds);
void measure_cases(struct options options, const struct kernel *const lists[]);

double seconds_now(void);

/* Stands in for a program's own work: keeps the CPU busy for 1 ns for each word in a block. */
void measure_compute(const struct trial *trial);

/* Sorts `values`. */
double median(double *values, int count);
