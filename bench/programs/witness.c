/* Preloaded into someone else's program, this says which MPI its calls reach. It takes no part in them. */
#include "mpi/library.h"

static __attribute__((constructor)) void testify(void) {
    library_print();
}
