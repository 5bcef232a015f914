/* An OpenSHMEM program that fails as it is told: pe null|bad_pe. */
#include <shmem.h>
#include <string.h>

static long *volatile nowhere;
static long symmetric;

int main(int count, char **arguments) {
    shmem_init();
    if (strcmp(arguments[count - 1], "null") == 0)
        *nowhere = 1; // at:null
    else
        shmem_long_p(&symmetric, 1, 99); // at:bad_pe
    shmem_finalize();
    return 0;
}
