/* What a face does so that its long waits are explained: by `tutti status`, at a time-out, and in a deadlock.
 */
#pragma once

#include "message/group.h"

/* Finds the program's group that has this context, or returns NULL. `*name` may be left NULL. */
typedef const struct group *group_identifier(uint64_t context, const char **name);

/* One of each for every engine_start and engine_stop, with the engine's lock. `identify` may be NULL. */
void diagnose_enter(group_identifier *identify);
void diagnose_leave(void);
