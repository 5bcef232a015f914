/* Strings, lists of strings and messages, for the commands. They are short-lived, and keep what they make. */
#pragma once

#include "base/compiler.h"

/* The shell's statuses, and timeout(1)'s. */
enum { EXIT_USAGE = 2, EXIT_TIMED_OUT = 124, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, EXIT_SIGNAL = 128 };

/* Unless it is empty, `items` ends with NULL, as exec wants. */
struct words {
    char **items;
    int count;
};

void words_add(struct words *words, const char *word);

/* Adds each non-empty piece of `text` between any of the `separators`. */
void words_split(struct words *words, const char *text, const char *separators);

char *text_format(const char *format, ...) PRINTF(1) __attribute__((returns_nonnull));

/* What follows `prefix` in `text`, or NULL if it does not start so. */
const char *text_after(const char *text, const char *prefix);

/* Whether `word`, in any letter case, is one of the blank-separated `choices`. */
bool text_is_one_of(const char *word, const char *choices);

/* `text` as a number from 1 to `most`; anything else is refused in the name of `what`. */
int text_to_count(const char *text, int most, const char *what);

/* The numbers below `limit` whose flag is set, as in "0-3,8": whole, and as --cpu-list takes them. */
char *text_ranges(const bool *flags, int limit);

/* The lines of a file that the user wrote, with comments cut off. Line n is item n - 1. */
struct words text_read_lines(const char *path);

/* One line on standard error, after the command's name. */
void say(const char *format, ...) PRINTF(1);

/* If set, it gets what would be said. */
extern void (*say_instead)(const char *text);

#define refuse(status, ...) (say(__VA_ARGS__), exit(status))
