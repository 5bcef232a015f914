/* For programs that spawn themselves. A child's first argument is the name of its role. */
#pragma once

#include "answers.h"

#include <stdbool.h>

struct role {
    const char *name;
    void (*play)(MPI_Comm parent, char **arguments);
};

extern char own_path[];

/* Starts MPI. A child plays its role, finalizes and exits. */
void start(char **argv, const struct role *roles, int count);

MPI_Comm spawn(MPI_Comm comm, int count, const char *role, const char *argument);

/* Keys and values in turn, and then NULL. */
MPI_Info info_of(const char *key, ...);

int attribute_of(int key);

/* Sends messages of each protocol between all pairs, and runs collectives. It takes any communicator. */
void exercise(MPI_Comm comm);
