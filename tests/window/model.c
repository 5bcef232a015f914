/* Random epochs on a window of every flavor. Usage: window_model [SEED [EPOCHS]] */
#include "epochs.h"

int main(int argc, char **argv) {
    start_mpi(MPI_THREAD_SINGLE);
    uint64_t seed = argc > 1 ? strtoull(argv[1], NULL, 10) : 1;
    int epochs = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 4 + 100 / (size * size);
    for (enum flavor flavor = 0; flavor < FLAVORS; flavor++)
        run_random_epochs(MPI_COMM_WORLD, flavor, epochs, &seed);
    MPI_Finalize();
}
