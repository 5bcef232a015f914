/* What the files that use libdw share. */
#pragma once

#include "diagnose/stack.h"
#include "diagnose/stack/libdw.h"

struct stack_reader {
    Dwfl *session;
    pid_t process;
    struct demangled *names; /* that we have allocated */
};
