/* How a host's ranks have failed, so that each thing is said once whichever launcher runs them. It lies in
 * the segment, and is mapped only by those who fail. All of this works in a signal handler. */
#pragma once

#include "boot/job.h"

struct ledger {
    _Atomic uint64_t claims[256];
    _Atomic int count;
    struct ledger_entry {
        _Atomic uint64_t digest; /* 0 until a release store, which publishes `rank` */
        int rank;
    } entries[JOB_MOST_RANKS];
};

/* Returns NULL if it cannot be mapped. */
struct ledger *ledger_open(int segment, int64_t place);

/* The kernel keeps these locks, so a holder that is killed holds up nobody, and one that is stuck only
 * for CRASH_MOST_SECONDS. `kind` is as for fcntl. */
enum { LEDGER_LOCK_OF_REPORTERS };

static inline int ledger_lock_for(uint64_t digest) {
    return 1 + (int)(digest % (sizeof(struct ledger) - 1));
}

void ledger_lock(int segment, int64_t place, int number, short kind);

/* Whether the caller is the first to ask about `digest`, and so should tell of it. In doubt, it is. */
bool ledger_claim(struct ledger *ledger, uint64_t digest);

void ledger_enter(struct ledger *ledger, int rank, uint64_t digest);

/* How many ranks have been entered. */
int ledger_count(const struct ledger *ledger);

/* The rank of the entry at `index` if it has `digest`, or -1. */
int ledger_rank_with(const struct ledger *ledger, int index, uint64_t digest);
