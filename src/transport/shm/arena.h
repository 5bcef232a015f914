/* The fixed part of the job's segment, which every rank maps whole:
 *
 *     wait records | job header | mailboxes | pools | arenas | the same two for each side lane
 *
 * Each rank has a mailbox. In each lane it has a pool that it sends long messages through, and an arena,
 * which holds its tickets and the rings that it reads. All zeros is the starting state, so nobody waits for
 * anybody to set it up. */
#pragma once

#include "boot/job.h"
#include "memory/region.h"

#include <sched.h>
#include <sys/types.h>

enum {
    SHM_CPUS = 1024,
    SHM_LANES = 8,
    SHM_TICKETS = 128,
    SHM_GUESTS = 1000,
    SHM_CHUNKS = 64, /* in a pool, and after them: */
    SHM_LARGE_SHUTTLES = 8,
    SHM_SMALL_SHUTTLES = 16,
    SHM_BELL_WORDS = JOB_MOST_RANKS / 64,
};

struct shm_mailbox {
    /* A futex: see alarm.h. Every send reads it, so the pair holds nothing busy. */
    _Alignas(CACHE_PAIR) _Atomic uint32_t alarm;
    pid_t pid;
    const uint64_t *witness;  /* an address in the owner that holds shm_witness_value */
    _Atomic uint64_t domains; /* where the owner runs, written once: see coll/hier/domains.h */

    /* For guests, and fixed before the first can come: where the owner may run, and its cgroup's quota. */
    cpu_set_t affinity;
    int most_cpus;
    atomic_bool is_in_job; /* also for guests: it has started MPI or OpenSHMEM, and not finished */

    /* The CPU that the owner last got back, plus 1; or 0 while it gives way. */
    _Alignas(CACHE_PAIR) _Atomic int works_on;
};

enum {
    RING_POLLED = 1,
    RING_CONGESTED = 2, /* the reader wants no more data that it has not asked for */
    RING_PUNCTUAL = 4,  /* it has lately had a receive ready for each long message */
};

/* The cells are followed by room for one more packet, so that no packet is split at the ring's end. */
struct shm_ring {
    _Alignas(CACHE_PAIR) _Atomic uint64_t consumed; /* the reader's position */
    _Alignas(CACHE_PAIR) _Atomic uint32_t flags;    /* by the reader, and seldom */
    int writer;
    _Alignas(CACHE_PAIR) _Atomic uint64_t beacon; /* for the writer to measure its distance by */
    _Alignas(CACHE_PAIR) char cells[];
};

/* An entry of a guest book: see guest.h. */
struct shm_guest {
    uint64_t segment;
    int rank;
    _Atomic enum { ENTRY_NEVER_USED, ENTRY_TAKEN, ENTRY_FREED } state; /* the lowest that can be is taken */
    _Atomic heap_place ring;
};

struct shm_arena {
    struct {
        _Alignas(CACHE_PAIR) _Atomic int64_t claimed;
    } tickets[SHM_TICKETS];
    struct shm_guest guests[SHM_GUESTS]; /* of the main lane */

    _Alignas(CACHE_PAIR) _Atomic uint64_t rung; /* a bit for each word of `bells` */
    _Atomic int rings_taken;
    _Atomic uint64_t bells[SHM_BELL_WORDS]; /* a bit for each ring that has news and is not being polled */

    _Alignas(CACHE_PAIR) char rings[];
};

/* The marks that ranks leave when they give way on a CPU, by its number modulo SHM_CPUS. */
struct shm_cpu {
    _Alignas(CACHE_LINE) _Atomic int last_waiter;
    _Atomic int64_t given_up_at; /* 0 once a rank has it back */
    _Atomic int64_t hogged_since, hogged_until;
};

struct shm_segment {
    uint64_t id;
    struct regions regions;
    struct job_header *header;
    struct shm_cpu *cpus;
    struct job_wait_record *wait_record; /* ours */
    struct shm_mailbox *mailbox;         /* ours */
    struct shm_mailbox *mailboxes;
    int lanes;
    char *pools[SHM_LANES], *arenas[SHM_LANES];
    int64_t pool_bytes, chunk_bytes, shuttle_bytes, small_shuttle_bytes;
    int64_t arena_bytes, ring_stride;
    int64_t ring_bytes;   /* a power of two */
    int64_t longest_body; /* of a packet */
};

extern struct shm_segment shm;

/* Maps the segment. It is fatal if another rank came with different job settings. */
void shm_open_segment(void);

/* Fills `segment` for any job's file. Failure is fatal. */
void shm_map_segment(struct shm_segment *segment, uint64_t id, int file, int ranks);
void shm_unmap_segment(struct shm_segment *segment);

uint64_t shm_witness_value(const struct shm_segment *segment, int rank);

static inline struct shm_arena *shm_arena(const struct shm_segment *segment, int lane, int rank) {
    return (struct shm_arena *)(segment->arenas[lane] + rank * segment->arena_bytes);
}

static inline struct shm_ring *shm_ring(struct shm_arena *arena, int number) {
    return (struct shm_ring *)(arena->rings + number * shm.ring_stride);
}
