/* Starts MPI, and leaves the rest to the library in its argument. */
#include "check.h"

#include <dlfcn.h>
#include <mpi.h>

int main(int count, char **words) {
    MPI_Init(NULL, NULL);
    CHECK(count == 2 && dlopen(words[1], RTLD_NOW));
}
