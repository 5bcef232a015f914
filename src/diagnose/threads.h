/* The program's threads that are not asleep in the engine, and so may yet call it. */
#pragma once

#include "base/compiler.h"

#include <sys/types.h>

enum other_threads { THREADS_NONE, THREADS_IDLE, THREADS_AT_WORK };

/* If they cannot be seen, there may be some. */
enum other_threads threads_other_than(bool (*is_sleeper)(pid_t thread));
