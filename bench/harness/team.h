/* The processes that run a case together. */
#pragma once

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stddef.h>

enum { MOST_RANKS = 256 }; /* where there is no launcher */

extern int team_rank, team_size;

/* Each program supplies these three. */

/* Waits for every member, and returns the largest of their values. */
double team_max(double value);

/* A message buffer: of the program's usual kind or, if `mapped`, of the kind that peers can map. */
void *team_allocate(size_t bytes, bool mapped);
void team_free(void *buffer, bool mapped);

/* Returns zeroed memory that all members share. All call it together. */
void *team_share(size_t bytes);

/* For a program with no launcher: runs `member` in `team_size` children, which are bound to the CPUs in turn.
 * Returns the program's exit status. */
int team_fork(void (*member)(void));

/* Leaves one of `cpus`: each in turn, as `turn` grows. */
void cpus_keep_one(cpu_set_t *cpus, int turn);

/* Zeroed memory that later children share, at the same address in each. */
void *team_share_before_fork(size_t bytes);

/* Makes a barrier in shared memory at which the members sleep. */
void gate_init(pthread_barrier_t *gate);

/* Says what went wrong, and ends this member with status 1. */
_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
