/* The small collectives that the engine and the faces run for their own ends. As with group_run_essential,
 * failure is fatal. */
#pragma once

#include "coll/groups.h"
#include "reduce/builtin.h"

/* For int64_t. */
struct reducer agree_reducer(enum reduce_operation operation);

/* Combines each of the values with the other ranks', in place. No rank returns before all have called. */
void agree_on(struct group *group, enum reduce_operation operation, int64_t *values, int count);
int64_t agree_on_least(struct group *group, int64_t value);

/* The sum of this rank's value and the lower ranks'. */
int64_t agree_on_running_sum(struct group *group, int64_t value);

/* Everyone gets the root's bytes. */
void agree_with_root(struct group *group, int root, void *data, int64_t bytes);

/* Returns every rank's record, in an array for the caller to free. */
void *agree_to_share(struct group *group, const void *record, int64_t bytes);
