/* The way into every call, for the profile.
 *
 * No entry point asks whether that is on. Instead each library of entry points has a module of taps, which
 * wrap them. If a profile is wanted, the library loads that module and has the taps bound in its own place,
 * under every name: so a program's own PMPI tool stays on top, and the taps see what it passes on. */
#pragma once

#include "base/compiler.h"

#include <stdbool.h>

struct tap {
    const char *entry; /* one of the entry point's names */
    void *wrapper;
    void **original; /* where the wrapper looks for the entry point */
};

/* A wrapper bears its call's name, for the reports that read stacks. Nothing is bound to it by that, since
 * the module is loaded locally. */
#define TAP __attribute__((visibility("default")))

/* A module's taps, and then one of zeros. */
extern TAP const struct tap tutti_taps[];

/* For the constructor of the library that has the address `inside`. Its module is lib/tutti/tap/NAME.so. */
void tutti_tap_install(const void *inside, const char *name);

/* Taps functions of the C library, or whatever stands in for them, as a sanitizer's do. */
void tap_c_library(const struct tap *taps);

bool tap_is_in_engine(const void *code);
