/* The command line that all the programs share. */
#pragma once

#include "harness/trial.h"

struct options {
    double seconds; /* for each case */
    char **cases;   /* ends with NULL */
};

/* Takes `words` that end with NULL. If they are wrong, it prints how `command` is used, and exits. */
struct options options_parse(const char *command, char **words, const struct kernel *const lists[]);

/* Likewise, for a program with no launcher: the first word gives `team_size`. */
struct options options_parse_with_ranks(const char *command, char **words,
                                        const struct kernel *const lists[]);
