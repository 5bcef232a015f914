#pragma once

#include <sys/types.h>

/* Prints the user's jobs on this host; unless `ancestor` is 0, only those of it and its descendants. Returns
 * the exit status. */
int status_print(pid_t ancestor);
