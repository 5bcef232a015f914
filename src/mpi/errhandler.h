/* Error handlers. */
#pragma once

#include "mpi/callback.h"

struct mpi_errhandler {
    struct mpi_object object;
    int references;               /* objects, and handles that the program has not freed */
    int handles;                  /* the latter alone */
    enum handle_kind kind;        /* of the objects that it is for; 0 if it is predefined */
    struct mpi_callback callback; /* a predefined handler has no function */
};

/* Predefined handlers are never destroyed. */
extern struct mpi_errhandler mpi_errors_are_fatal, mpi_errors_abort, mpi_errors_return;

/* It has the handler that new files start with, and that gets the errors of I/O calls without a file. */
extern struct mpi_head mpi_null_file;

/* Takes the initial handler from the settings. A bad name is fatal. */
void mpi_errhandlers_configure(void);

/* What a new object has, if it inherits none. */
struct mpi_errhandler *mpi_errhandler_initial(enum handle_kind kind);

static inline struct mpi_errhandler *mpi_errhandler_hold(struct mpi_errhandler *errhandler) {
    errhandler->references++;
    return errhandler;
}

void mpi_errhandler_release(struct mpi_errhandler *errhandler);

void mpi_errhandler_replace(struct mpi_errhandler **held, struct mpi_errhandler *errhandler);

/* Returns MPI_SUCCESS, or the error if it was made for another kind of object. */
int mpi_check_errhandler(const struct mpi_errhandler *errhandler, enum handle_kind kind);
