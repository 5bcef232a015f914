/* Sizes and maps the fixed part of the segment. */
#include "transport/shm/arena.h"

#include "base/copy.h"
#include "base/hash.h"
#include "base/lock.h"
#include "base/log.h"
#include "base/settings.h"
#include "boot/boot.h"
#include "memory/region.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    KiB = 1 << 10,
    MiB = 1 << 20,
    PAGE = 4096,
    PACKETS_IN_RING = 8,
    CHUNKS_IN_SHUTTLE = 4,
    LIMIT_SHARE = 16, /* side lanes take at most this part of a limit on addresses or file sizes */
};

struct job_header {
    _Alignas(CACHE_PAIR) _Atomic uint64_t settings_digest;
    _Atomic int lanes; /* as the first rank to come has decided */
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

static int64_t lane_bytes(const struct shm_segment *segment) {
    return segment->regions.size * (segment->pool_bytes + segment->arena_bytes);
}

static void place_lane(struct shm_segment *segment, int lane, char *start) {
    segment->pools[lane] = start + COPY_SKEW_BYTES;
    segment->arenas[lane] = start + segment->regions.size * segment->pool_bytes;
}

static int64_t limited(int64_t bytes, int resource) {
    struct rlimit limit = {.rlim_cur = RLIM_INFINITY};
    getrlimit(resource, &limit);
    return min64(bytes, (int64_t)(limit.rlim_cur / LIMIT_SHARE));
}

static int lanes_wanted(const struct shm_segment *segment) {
    if (!engine_is_threaded() || settings.check) /* whose findings need the engine's lock */
        return 1;
    int64_t room = limited(limited(INT64_C(2048) * MiB, RLIMIT_AS), RLIMIT_FSIZE);
    return 1 << log2_floor((uint64_t)min64(SHM_LANES, 1 + room / lane_bytes(segment)));
}

/* Ranks need not ask for threads alike, but they must deal their groups out alike. */
static void map_side_lanes(struct shm_segment *segment) {
    int wanted = lanes_wanted(segment), decided = 0;
    /* Relaxed: the word is all that is shared. */
    atomic_compare_exchange_strong_explicit(&segment->header->lanes, &decided, wanted, memory_order_relaxed,
                                            memory_order_relaxed);
    segment->lanes = decided ?: wanted;
    if (segment->lanes == 1)
        return;
    char *start = region_map_more(&segment->regions, (segment->lanes - 1) * lane_bytes(segment));
    for (int lane = 1; lane < segment->lanes; lane++, start += lane_bytes(segment))
        place_lane(segment, lane, start);
}

void shm_map_segment(struct shm_segment *segment, uint64_t id, int file, int ranks) {
    segment->id = id;
    segment->chunk_bytes = share_of(ranks, 2 * MiB, 8 * KiB, 64 * KiB);
    segment->ring_bytes = share_of(ranks, MiB, 4 * KiB, 64 * KiB);
    segment->longest_body = min64(segment->ring_bytes / PACKETS_IN_RING, PAGE) + CACHE_LINE;
    segment->shuttle_bytes = CHUNKS_IN_SHUTTLE * segment->chunk_bytes;
    segment->small_shuttle_bytes = round_up(segment->longest_body, CACHE_PAIR);
    segment->pool_bytes = round_up(COPY_SKEW_BYTES + SHM_CHUNKS * segment->chunk_bytes +
                                       SHM_LARGE_SHUTTLES * segment->shuttle_bytes +
                                       SHM_SMALL_SHUTTLES * segment->small_shuttle_bytes,
                                   PAGE);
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
    place_lane(segment, 0, start + pools_at);
    map_side_lanes(segment);
}

void shm_unmap_segment(struct shm_segment *segment) {
    munmap(segment->wait_record, (size_t)(segment->regions.notes + REGION_NOTES_BYTES));
    if (segment->lanes > 1)
        munmap(segment->pools[1] - COPY_SKEW_BYTES, (size_t)((segment->lanes - 1) * lane_bytes(segment)));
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
