/* Sizes and maps the fixed part of the segment. */
#include "transport/shm/arena.h"

#include "base/hash.h"
#include "base/log.h"
#include "base/settings.h"
#include "boot/boot.h"
#include "memory/region.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    KiB = 1 << 10,
    MiB = 1 << 20,
    PAGE = 4096,
    PACKETS_IN_RING = 8,
};

struct job_header {
    _Alignas(CACHE_PAIR) _Atomic uint64_t settings_digest;
    _Alignas(CACHE_PAIR) struct shm_cpu cpus[SHM_CPUS];
};

struct shm_segment shm;

static uint64_t witness;

uint64_t shm_witness_value(const struct shm_segment *segment, int rank) {
    return hash_add(segment->id, (uint64_t)rank);
}

/* Ranks that chose collectives by different rules would hang. */
static void agree_on_settings(struct job_header *header) {
    uint64_t ours = settings_rank_digest() | 1, theirs = 0;
    /* Relaxed: the word is all that is shared. */
    if (!atomic_compare_exchange_strong_explicit(&header->settings_digest, &theirs, ours,
                                                 memory_order_relaxed, memory_order_relaxed) &&
        theirs != ours)
        log_fatal("TUTTI_PROFILE, TUTTI_ALGORITHMS and the TUTTI_COLL_* settings must be the same on all "
                  "ranks, but differ");
}

/* A rank's buffers shrink as the ranks grow, to keep its memory within a few megabytes. */
static int64_t share_of(int64_t ranks, int64_t whole, int64_t least, int64_t most) {
    return max64(least, min64(most, INT64_C(1) << log2_floor((uint64_t)(whole / ranks))));
}

void shm_map_segment(struct shm_segment *segment, uint64_t id, int file, int ranks) {
    segment->id = id;
    segment->chunk_bytes = share_of(ranks, 2 * MiB, 8 * KiB, 64 * KiB);
    segment->pool_bytes = SHM_CHUNKS * segment->chunk_bytes;
    segment->ring_bytes = share_of(ranks, MiB, 4 * KiB, 64 * KiB);
    segment->longest_body = min64(segment->ring_bytes / PACKETS_IN_RING, PAGE) + CACHE_LINE;
    segment->ring_stride =
        (int64_t)sizeof(struct shm_ring) + segment->ring_bytes + segment->longest_body + CACHE_LINE;
    segment->arena_bytes = round_up((int64_t)sizeof(struct shm_arena) + ranks * segment->ring_stride, PAGE);

    int64_t header_at = ranks * (int64_t)sizeof(struct job_wait_record);
    int64_t mailboxes_at = header_at + (int64_t)sizeof(struct job_header);
    int64_t pools_at = round_up(mailboxes_at + ranks * (int64_t)sizeof(struct shm_mailbox), PAGE);
    int64_t arenas_at = pools_at + ranks * segment->pool_bytes;
    char *start = region_map_fixed(&segment->regions, file, ranks, arenas_at + ranks * segment->arena_bytes);

    segment->wait_record = (struct job_wait_record *)start;
    segment->header = (struct job_header *)(start + header_at);
    segment->mailboxes = (struct shm_mailbox *)(start + mailboxes_at);
    segment->pools = start + pools_at;
    segment->arenas = start + arenas_at;
}

void shm_unmap_segment(struct shm_segment *segment) {
    char *start = (char *)segment->wait_record, *end = (char *)shm_arena(segment, segment->regions.size);
    munmap(start, (size_t)(end - start));
    region_close_all(&segment->regions);
}

void shm_open_segment(void) {
    shm_map_segment(&shm, boot_segment_id(boot.host), boot.segment, boot.host_size);
    own_regions = &shm.regions;
    shm.wait_record += boot.host_rank;
    shm.mailbox = &shm.mailboxes[boot.host_rank];
    shm.cpus = shm.header->cpus;
    agree_on_settings(shm.header);

    /* Peers read these only after a packet of ours, whose mark publishes them. */
    witness = shm_witness_value(&shm, boot.host_rank);
    shm.mailbox->witness = &witness;
    shm.mailbox->pid = getpid();
}
