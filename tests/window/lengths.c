/* Runs whose lengths lie around each size at which an access is cut up or goes another way, to a target that
 * waits in a barrier; then all ranks put at once. Usage: window_lengths [BYTES] */
#include "flavors.h"

static struct window window;

/* Every other byte at the origin, if `spread` is 2. */
static void check_length(MPI_Count length, int spread) {
    unsigned char *sent = malloc(length * spread), *got = calloc(length + 1, spread);
    MPI_Datatype type;
    MPI_Type_create_resized(MPI_UINT8_T, 0, spread, &type);
    MPI_Type_commit(&type);
    for (MPI_Count i = 0; i < length; i++)
        sent[i * spread] = (unsigned char)(length + i % 251);
    MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, window.win);
    for (int times = 1; times <= 2; times++) {
        if (times == 1)
            MPI_Put_c(sent, length, type, 1, 1, length, MPI_UINT8_T, window.win);
        else
            MPI_Accumulate_c(sent, length, type, 1, 1, length, MPI_UINT8_T, MPI_SUM, window.win);
        MPI_Win_flush(1, window.win);
        MPI_Get_c(got, length, type, 1, 1, length, MPI_UINT8_T, window.win);
        MPI_Win_flush(1, window.win);
        for (MPI_Count i = 0; i < length; i++)
            CHECK_EQUAL(got[i * spread], (unsigned char)(times * sent[i * spread]));
        CHECK_EQUAL(got[length * spread], 0);
    }
    MPI_Win_unlock(1, window.win);
    MPI_Type_free(&type);
    free(sent);
    free(got);
}

/* Each waits for its neighbour's help while the other neighbour waits for its own. */
static void check_circle(int length, int direction) {
    int target = (rank + size + direction) % size, origin = (rank + size - direction) % size;
    unsigned char *sent = malloc(length);
    for (int lap = 0; lap < 20; lap++) {
        memset(sent, 1 + rank + lap, length);
        MPI_Win_fence(0, window.win);
        MPI_Put(sent, length, MPI_UINT8_T, target, 1, length, MPI_UINT8_T, window.win);
        MPI_Win_fence(0, window.win);
        for (int i = 1; i <= length; i++)
            CHECK_EQUAL(((unsigned char *)window.memory)[i], 1 + origin + lap);
    }
    free(sent);
}

int main(int argc, char **argv) {
    static const int edges[] = {2,        16,        64,        8 << 10, 20 << 10, 32 << 10, (64 << 10) - 256,
                                64 << 10, 128 << 10, 192 << 10, 1 << 20};
    static const enum flavor flavors[] = {ON_MALLOC, ALLOCATED};
    MPI_Count longest = argc > 1 ? strtoll(argv[1], NULL, 10) : 4500000;
    start_mpi(MPI_THREAD_SINGLE);
    for (int i = 0; i < COUNT_OF(flavors); i++) {
        window = open_window(flavors[i], 1 + longest);
        for (int j = 0; rank == 0 && j < COUNT_OF(edges); j++)
            for (int step = 0; step < 6; step++)
                check_length(edges[j] - 1 + step / 2, 1 + step % 2);
        if (rank == 0)
            check_length(longest, 1);
        MPI_Barrier(MPI_COMM_WORLD);
        check_circle(200000, 1);
        check_circle(30000, -1);
        CHECK_EQUAL(window.memory[0], 0);
        close_window(&window);
    }
    MPI_Finalize();
}
