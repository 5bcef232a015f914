/* What the programs of this suite share. */
#pragma once

#include "proc.h"

#include <shmem.h>
#include <string.h>

#define KiB ((size_t)1 << 10)
#define MiB ((size_t)1 << 20)
#define GiB ((size_t)1 << 30)

static inline int next_pe(void) {
    return (shmem_my_pe() + 1) % shmem_n_pes();
}

static inline int previous_pe(void) {
    return (shmem_my_pe() + shmem_n_pes() - 1) % shmem_n_pes();
}

static inline int is_on_this_host(int pe) {
    return shmem_team_translate_pe(SHMEM_TEAM_WORLD, pe, SHMEM_TEAM_SHARED) >= 0;
}
