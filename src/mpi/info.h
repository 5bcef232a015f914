/* Info objects. */
#pragma once

#include "base/table.h"
#include "mpi/handle.h"

struct mpi_info {
    struct mpi_object object;
    int count, capacity;
    struct mpi_info_entry **entries; /* oldest first */
    struct table table;              /* the same entries, by key */
};

struct mpi_info *mpi_info_new(void);

/* Adds the key or replaces its value. It keeps the first MPI_MAX_INFO_VAL bytes of the text. */
void mpi_info_print(struct mpi_info *info, const char *key, const char *format, ...) PRINTF(3);

/* The key's value until the object changes, or NULL. `info` may be NULL. */
const char *mpi_info_find(const struct mpi_info *info, const char *key);

/* They may stand around any value, which a program may have read from a file. */
#define MPI_INFO_BLANKS " \t\r\n"

/* Whether the key's value is `word`, in either case. */
bool mpi_info_says(const struct mpi_info *info, const char *key, const char *word);

/* The key's value, or -1 if it is missing, negative or no number. */
int64_t mpi_info_number(const struct mpi_info *info, const char *key, int base);
double mpi_info_real(const struct mpi_info *info, const char *key);

/* Fills MPI_INFO_ENV, once the engine runs. `argv` may be NULL. */
void mpi_info_env_fill(int argc, char **argv);
