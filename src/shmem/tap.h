/* A call as its tap (diagnose/tap.h) describes it. */
#pragma once

#include "diagnose/profile/profile.h"
#include "shmem/collective.h"

/* What the call does not have is zero. */
struct shmem_visit {
    enum {
        DEED_OTHER,
        DEED_PUT,
        DEED_GET,
        DEED_UPDATE, /* it does both */
        DEED_BROADCAST,
        DEED_CONTRIBUTE,
        DEED_ALLTOALL,
        DEED_CONTROL,
    } deed;
    shmem_ctx_t ctx;
    shmem_team_t team;
    struct shmem_active_set set;
    int pe; /* its target or root */
    int level;
    size_t bytes;

    struct profile_visit profile;
};

/* Around the entry point, which would have ended the job if the arguments were wrong. */
void tutti_shmem_tap_before(struct shmem_visit *visit);
void tutti_shmem_tap_after(struct shmem_visit *visit);
