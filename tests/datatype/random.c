/* Random nested datatypes against their type maps. Usage: datatype_random [ROUNDS] */
#include "uses.h"

#include <stdlib.h>

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    int size, rounds = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1000;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    uint64_t seed = size;
    for (int round = 0; round < rounds; round++)
        use_random_type(MPI_COMM_WORLD, round, &seed);
    MPI_Finalize();
    return 0;
}
