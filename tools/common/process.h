/* What /proc says of a process. A text lasts until the next call, and is empty if it cannot be read. */
#pragma once

#include <sys/types.h>

/* A file in the process's folder, less its last newline. */
char *process_file(pid_t process, const char *name);

/* The fields of proc(5)'s stat that follow the name: first the state and the parent, and last the wait
 * status. */
char *process_facts(pid_t process);
