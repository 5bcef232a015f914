/* An OpenSHMEM program for 3 PEs, whose calls and traffic are known. Its argument says how it ends. */
#include "check.h"

#include <mpi.h>
#include <shmem.h>
#include <string.h>

static long source[64], dest[64], counter, work[SHMEM_ALLTOALL_SYNC_SIZE];

static void from_first(shmem_team_t even) {
    shmem_ctx_t context;
    CHECK_EQUAL(shmem_team_create_ctx(even, 0, &context), 0);
    shmem_long_put(dest, source, 10, 1);
    shmem_ctx_putmem(context, dest, source, 5, 1); /* to PE 2 */
    shmem_iget32(dest, source, 2, 2, 3, 2);
    shmem_long_atomic_fetch_add(&counter, 1, 1);
    shmem_long_atomic_inc(&counter, 2);
    shmem_long_atomic_fetch(&counter, 2);
    shmem_ctx_destroy(context);
}

int main(int count, char **arguments) {
    CHECK_EQUAL(count, 2);
    int with_mpi = strcmp(arguments[1], "with-mpi") == 0;
    if (with_mpi)
        MPI_Init(NULL, NULL);
    shmem_init();
    shmem_team_t even;
    shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 2, 2, NULL, 0, &even);
    if (shmem_my_pe() == 0)
        from_first(even);
    shmem_barrier_all();
    shmem_long_broadcast(SHMEM_TEAM_WORLD, dest, source, 4, 2);
    shmem_long_sum_reduce(SHMEM_TEAM_WORLD, dest + 8, source, 2);
    if (even != SHMEM_TEAM_INVALID)
        shmem_alltoall64(dest + 16, source, 16, 0, 1, 2, work);
    if (strcmp(arguments[1], "implicitly") != 0)
        shmem_finalize();
    if (with_mpi) {
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Finalize();
    }
    return 0;
}
