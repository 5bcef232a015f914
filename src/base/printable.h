/* Names that a program gave, made safe to show. */
#pragma once

#include "base/compiler.h"

/* How many times longer a name can get. */
enum { PRINTABLE_GROWTH = 4 };

/* Copies `name` to `shown` and returns that. A byte that could steer a terminal, or is no part of a UTF-8
 * character, becomes \xNN; without `utf8` so does every byte above ASCII. */
char *printable(char *shown, const char *name, bool utf8);

/* Whether the user's locale, which the program need not have adopted, is a UTF-8 one. */
bool printable_locale_is_utf8(void);
