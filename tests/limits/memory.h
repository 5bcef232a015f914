/* Large buffers, and whether the machine has enough memory for a test. */
#pragma once

#include "proc.h"

#include <mpi.h>
#include <string.h>
#include <sys/mman.h>

#define MEBIBYTE (INT64_C(1) << 20)
#define GIBIBYTE (INT64_C(1) << 30)

enum { SKIPPED = 77 };

static inline int64_t available_bytes(void) {
    long long available = proc_bytes("/proc/meminfo", "MemAvailable:"), limit;
    FILE *file = fopen("/sys/fs/cgroup/memory.max", "r");
    if (file && fscanf(file, "%lld", &limit) == 1 && limit < available)
        available = limit;
    if (file)
        fclose(file);
    return available;
}

/* Starts MPI and returns the rank, or ends the job as skipped if the machine has less than `needed`. */
static inline int start_with_memory(int64_t needed) {
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int enough = rank == 0 && available_bytes() >= needed;
    MPI_Bcast(&enough, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (enough)
        return rank;
    MPI_Finalize();
    exit(SKIPPED);
}

/* Zeroed memory that munmap gives back whole. */
static inline void *map_bytes(int64_t bytes) {
    void *data = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(data != MAP_FAILED);
    madvise(data, bytes, MADV_HUGEPAGE);
    return data;
}
