/* What the fuzz targets share. A target is one function, which libFuzzer or replay.c calls with each input.
 */
#pragma once

#include "check.h"

#include <stdbool.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

struct input {
    const uint8_t *data;
    size_t size;
};

/* Fills a value from the input's front, and with zeros where that has run out. */
void take_bytes(struct input *input, void *value, size_t bytes);
#define TAKE(input, value) take_bytes(input, &(value), sizeof(value))

/* The rest of the input, ended by a NUL, for the caller to free. */
char *text_of(struct input input);

/* Runs a parser whose way to refuse its input is to end the process, and so to free nothing. */
bool is_accepted(void (*parse)(void *state), void *state);
