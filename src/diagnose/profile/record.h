/* What a rank has recorded, and what it tells rank 0 of that. Times are in nanoseconds. */
#pragma once

#include "diagnose/profile/profile.h"

enum {
    PROFILE_NAME_BYTES = 128,
    PROFILE_MOST_COMMS = 64,
    PROFILE_SIZE_CLASSES = 65,
    PROFILE_MOST_CELLS = 32, /* on a side of the matrix */
    PROFILE_HEAVIEST = 5,
    PROFILE_REST = -1, /* the size of the tally that stands for all past a limit */
};

/* Of one call, or of the communicators of one name and size. */
struct profile_tally {
    char name[PROFILE_NAME_BYTES];
    int size;
    int64_t calls, bytes, time;
    /* Over the job: how many ranks had it, the times of the extreme ones, and who had the most. */
    int ranks, slowest;
    int64_t least, most;
};

struct profile_tallies {
    int count;
    struct profile_tally *items;
};

/* A slice of the timeline. Its tallies are numbered from 1. */
struct profile_event {
    int64_t start, end, bytes, calls;
    int call, comm, peer, thread;
};

struct profile_pair {
    int from, to;
    int64_t bytes;
};

/* A rank's line of the report. */
struct profile_rank {
    int rank;
    int64_t elapsed, in_calls; /* of the thread that was in them longest */
    int64_t sent, received;
    int64_t cells[PROFILE_MOST_CELLS]; /* what it sent to each run of ranks */
    char program[PROFILE_NAME_BYTES], host[PROFILE_NAME_BYTES];
};

/* Bytes that this rank's own calls moved to and from another. */
struct profile_traffic {
    int64_t sent, fetched;
};

/* The pointers in it mean nothing to another rank, which is sent their targets too. */
struct profile_record {
    struct profile_rank rank;
    int64_t start;
    int threads;
    int64_t sizes[PROFILE_KINDS][PROFILE_SIZE_CLASSES]; /* class 0 is empty; class n is up to 2^(n-1) bytes */
    int64_t with_other_jobs;
    struct profile_pair heaviest[PROFILE_HEAVIEST];
    struct profile_tallies calls, comms;
    struct profile_traffic *traffic;

    struct profile_event *events;
    int64_t event_count, event_room;
    int64_t lost_calls, first_loss; /* for want of room */
};

/* Finds or adds a tally, and gives its number, from 1. Past `most` of them, all others share one. */
int profile_tally_number(struct profile_tallies *tallies, const char *name, int size, int most);

/* How many ranks share a row or a column of the matrix. */
static inline int profile_cell_ranks(int ranks) {
    return 1 << log2_ceil((uint64_t)divide_up(ranks, PROFILE_MOST_CELLS));
}
