/* Lines for the user, on standard error, each written at once so that ranks do not tear them. */
#pragma once

#include "base/compiler.h"

/* Later lines name this rank. */
void log_set_rank(int rank);

/* Prints "tutti: rank R: " and the text. */
void log_line(const char *format, ...) PRINTF(1);

/* Prints like log_line why the process is about to end. */
void log_failure(const char *format, ...) PRINTF(1);

/* If set, it gets what log_failure and log_fatal would print. */
extern void (*log_failure_instead)(const char *text);

/* Prints like log_failure and ends the process with status 1, which ends its job. */
_Noreturn void log_fatal(const char *format, ...) PRINTF(1);

/* Waits a moment for our output to be read: a launcher that is told to abort drops the rest. */
void log_wait_until_read(void);

/* Writes a text as it is. dprintf would allocate, which a crashing process cannot; and if another thread
 * exits meanwhile, that flushes its buffer a second time. */
void log_write(const char *text);
