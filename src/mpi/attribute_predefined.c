/* The values of the predefined attributes. */
#include "mpi/attribute_predefined.h"

#include "boot/boot.h"
#include "boot/spawn.h"
#include "mpi/attribute.h"

bool mpi_key_is_predefined(enum handle_kind owner_kind, int keyval) {
    if (owner_kind == HANDLE_WIN)
        return keyval >= MPI_WIN_BASE && keyval <= MPI_WIN_MODEL;
    return owner_kind == HANDLE_COMM && keyval >= MPI_TAG_UB && keyval < MPI_TAG_UB + MPI_COMM_KEYS;
}

static int predefined_value(int keyval, const struct mpi_abi *abi) {
    switch (keyval) {
    case MPI_TAG_UB:
        return MPI_LARGEST_TAG;
    case MPI_IO:
        return abi->export(FAMILY_RANK, MPI_ANY_SOURCE);
    case MPI_HOST:
        return abi->export(FAMILY_RANK, MPI_PROC_NULL);
    case MPI_WTIME_IS_GLOBAL:
        return boot.hosts <= 1; /* each host has its own clock */
    case MPI_APPNUM:
        return boot.program;
    case MPI_LASTUSEDCODE:
        return abi->export(FAMILY_ERROR, mpi_error_last_class());
    default:
        return spawn_universe(); /* MPI_UNIVERSE_SIZE */
    }
}

/* Fortran gets a predefined attribute's number itself, and C its address. */
static void *number_for(const struct mpi_abi *abi, void *address, intptr_t number) {
    return abi->is_fortran ? (void *)number : address;
}

static void *keep_value(const struct mpi_abi *abi, int place, int value) {
    int *kept = &abi->attribute_values[place];
    if (*kept != value) /* another thread may be reading it */
        *kept = value;
    return number_for(abi, kept, value);
}

void *mpi_comm_predefined_attribute(int keyval, const struct mpi_abi *abi) {
    return keep_value(abi, keyval - MPI_TAG_UB, predefined_value(keyval, abi));
}

void *mpi_win_predefined_attribute(struct mpi_win_head *win, int keyval, const struct mpi_abi *abi) {
    switch (keyval) {
    case MPI_WIN_BASE:
        return win->base;
    case MPI_WIN_SIZE:
        return number_for(abi, &win->size, win->size);
    case MPI_WIN_DISP_UNIT:
        return number_for(abi, &win->disp_unit, win->disp_unit);
    case MPI_WIN_CREATE_FLAVOR:
        return keep_value(abi, MPI_FLAVOR_VALUES + win->flavor - MPI_WIN_FLAVOR_CREATE,
                          abi->export(FAMILY_FLAVOR, win->flavor));
    default:
        return keep_value(abi, MPI_MODEL_VALUES + win->model - MPI_WIN_UNIFIED,
                          abi->export(FAMILY_MODEL, win->model));
    }
}
