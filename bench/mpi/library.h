/* Says which library runs the job, in the line that the report looks for. */
#pragma once

#include <stdio.h>
#include <string.h>

int MPI_Get_library_version(char *version, int *resultlen); /* the same in every ABI */

/* Under another's ABI, Tutti begins its version text as that vendor does. */
static inline void library_print(void) {
    static char version[8192]; /* the most that any ABI allows */
    int length;
    MPI_Get_library_version(version, &length);
    const char *name = strstr(version, "Tutti") ?: version;
    printf("library: %.*s\n", (int)strcspn(name, ",\n"), name);
    fflush(stdout);
}
