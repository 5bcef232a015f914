/* What a failing rank hands to the reporter, a program that it runs to print its backtrace.
 *
 * The rank's heap may be corrupt, its locks held and its stack full, so it does no more than start that
 * program and wait for it. The reporter's one argument is the address of a crash_record, in hexadecimal. */
#pragma once

#include "base/compiler.h"
#include "diagnose/registers.h"

#define CRASH_REPORTER "tutti/backtrace" /* beside the engine */

/* The reporter's descriptors: the rank's /proc/self/mem, which needs no right to trace it, and the segment.
 */
enum { CRASH_MEMORY_FILE = 0, CRASH_SEGMENT_FILE = 1 };

/* The longest that a report may delay the end of a rank. */
enum { CRASH_MOST_SECONDS = 30 };

struct crash_record {
    int rank, host_size;
    int64_t ledger_place; /* in the segment, or 0 if the program has closed that */
    int signal;           /* or 0 for an error, which the rank has printed itself */
    bool was_interrupted; /* `registers` are those at the signal, not those of a call that handles it */
    bool is_overflow;
    char cause[160];
    struct registers registers;
};
