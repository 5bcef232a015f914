/* The mistakes that --check finds in a program that can go on. Any thread may report one, with no lock. */
#pragma once

#include "base/compiler.h"

/* Counts a mistake, and prints it unless one with this `sort` and context has been printed. */
void finding(uint64_t context, uint64_t sort, const char *format, ...) PRINTF(3);

int64_t findings_count(void);

/* If set, gives the program's name for the group that has this context, or NULL. */
extern const char *(*findings_group_name)(uint64_t context);
