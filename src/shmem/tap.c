/* Tells the profile what OpenSHMEM's calls move, and between whom. */
#include "shmem/tap.h"

#include "shmem/context.h"

static const struct peer *peer_of(int pe) {
    return tutti_shmem.world->members->peers[pe];
}

static struct profile_load load_of_access(const struct shmem_visit *visit) {
    struct profile_load load = {0};
    int64_t bytes = (int64_t)visit->bytes;
    int pe = shmem_context_world_pe(visit->ctx, visit->pe);
    if (pe >= 0 && pe < tutti_shmem.pes) { /* an empty access is not checked */
        load = profile_load_of(PROFILE_ONE_SIDED, 0);
        profile_load_add(&load, 1, peer_of(pe), visit->deed == DEED_GET ? 0 : bytes,
                         visit->deed == DEED_PUT ? 0 : bytes);
    }
    return load;
}

static struct profile_load load_of_collective(const struct shmem_visit *visit) {
    const struct shmem_team *team = shmem_team_of(visit->team);
    struct shmem_pes pes = team ? team->pes : (struct shmem_pes){visit->set.start, 1, visit->set.size, false};
    if (!team && pes.size > 1)
        pes.stride <<= visit->set.log_stride;
    if (!pes.size || (visit->deed == DEED_BROADCAST && shmem_pes_at(pes, visit->pe) != tutti_shmem.pe))
        return (struct profile_load){0};
    if (visit->deed != DEED_ALLTOALL)
        return profile_load_of(PROFILE_COLLECTIVE, (int64_t)visit->bytes);
    struct profile_load load = profile_load_of(PROFILE_COLLECTIVE, 0);
    for (int i = 0; i < pes.size; i++)
        profile_load_add(&load, pes.size, peer_of(shmem_pes_at(pes, i)), (int64_t)visit->bytes, 0);
    return load;
}

void tutti_shmem_tap_before(struct shmem_visit *visit) {
    if (visit->deed == DEED_CONTROL)
        profile_control(visit->level);
    else
        profile_begin(&visit->profile);
}

void tutti_shmem_tap_after(struct shmem_visit *visit) {
    if (visit->deed == DEED_CONTROL)
        return;
    if (visit->deed != DEED_OTHER) {
        struct profile_load load =
            visit->deed <= DEED_UPDATE ? load_of_access(visit) : load_of_collective(visit);
        profile_count(&visit->profile, &load);
        profile_load_free(&load);
    }
    profile_end(&visit->profile, true);
}
