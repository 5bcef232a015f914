/* Decides whether the job is deadlocked, and says so. */
#pragma once

#include "base/compiler.h"

/* For every look of a sleeper, with the engine's lock. It does nothing unless this rank is the judge. */
void judge_if_ours_to(int64_t now);

/* For how long all ranks of this host have been blocked, with nothing moving; 0 if they are not. */
int64_t judge_stillness(void);
