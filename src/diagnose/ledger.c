#include "diagnose/ledger.h"

#include "diagnose/crash_record.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

static uint64_t never_zero(uint64_t digest) {
    return digest | 1;
}

struct ledger *ledger_open(int segment, int64_t place) {
    void *ledger = place
                       ? mmap(NULL, sizeof(struct ledger), PROT_READ | PROT_WRITE, MAP_SHARED, segment, place)
                       : MAP_FAILED;
    return ledger == MAP_FAILED ? NULL : ledger;
}

void ledger_lock(int segment, int64_t place, int number, short kind) {
    struct flock lock = {.l_type = kind, .l_whence = SEEK_SET, .l_start = place + number, .l_len = 1};
    for (int left = place ? CRASH_MOST_SECONDS * 1000 : 0; left > 0; left--, usleep(1000))
        if (fcntl(segment, F_SETLK, &lock) == 0 || (errno != EAGAIN && errno != EACCES))
            return;
}

bool ledger_claim(struct ledger *ledger, uint64_t digest) {
    for (size_t i = 0; i < count_of(ledger->claims); i++) {
        uint64_t found = 0;
        /* Relaxed: the word is all that is shared. */
        if (atomic_compare_exchange_strong_explicit(&ledger->claims[i], &found, never_zero(digest),
                                                    memory_order_relaxed, memory_order_relaxed))
            return true;
        if (found == never_zero(digest))
            return false;
    }
    return true;
}

void ledger_enter(struct ledger *ledger, int rank, uint64_t digest) {
    int index = atomic_fetch_add_explicit(&ledger->count, 1, memory_order_relaxed);
    if (index < 0 || index >= JOB_MOST_RANKS)
        return;
    ledger->entries[index].rank = rank;
    atomic_store_explicit(&ledger->entries[index].digest, never_zero(digest), memory_order_release);
}

int ledger_count(const struct ledger *ledger) {
    return (int)min64(atomic_load_explicit(&ledger->count, memory_order_relaxed), JOB_MOST_RANKS);
}

int ledger_rank_with(const struct ledger *ledger, int index, uint64_t digest) {
    const struct ledger_entry *entry = &ledger->entries[index];
    /* Pairs with the release in ledger_enter. */
    return atomic_load_explicit(&entry->digest, memory_order_acquire) == never_zero(digest) ? entry->rank
                                                                                            : -1;
}
