/* The judge is the lowest rank that has not ended. It is asleep whenever all are, and it alone reads the
 * others' records, up to the first that is awake.
 *
 * Sleepers may each have something coming, so seeing all asleep proves nothing. The judge takes a snapshot,
 * and calls the roll. Each thread of each rank then moves traffic and tests its condition once more, and the
 * rank answers. Whatever a rank does for a sleeper sounds that one's alarm, which is part of the snapshot. So
 * if a snapshot after the last answer equals the first, every rank has seen all that the others did, and has
 * found nothing to do. Unless a rank has a doubt, that is for ever. */
#include "diagnose/judge.h"

#include "base/hash.h"
#include "base/settings.h"
#include "boot/boot.h"
#include "diagnose/record.h"
#include "diagnose/survey.h"
#include "transport/shm/arena.h"

#include <stdlib.h>

#define CERTAIN_STILLNESS MILLISECONDS(500)

struct snapshot {
    int64_t stillness;
    uint64_t digest;
    bool has_doubt, all_answered;
};

static struct wait_record *record_of(int host_rank) {
    return record_at(shm.wait_record, host_rank - boot.host_rank);
}

/* Zeros if a rank is not blocked. Time counts only while all show signs of life, which a stopped one does
 * not. */
static struct snapshot take_snapshot(void) {
    uint64_t roll = record_load(record_of(0), roll);
    struct snapshot snapshot = {.all_answered = true};
    int64_t last_move = 0, all_seen_at = INT64_MAX;
    for (int rank = 0; rank < boot.host_size; rank++) {
        const struct wait_record *record = record_of(rank);
        if (record_load(record, phase) == PHASE_ENDED)
            continue;
        snapshot.all_answered &= record_load(record, answer) == roll;
        all_seen_at = min64(all_seen_at, record_load(record, seen_at)); /* first, as it is written last */
        int64_t since = record_load(record, still_since);
        if (!since)
            return (struct snapshot){0};
        last_move = max64(last_move, since);
        snapshot.has_doubt |= record_load(record, doubt) != DOUBT_NONE;
        /* Relaxed: a waker's change comes before its answer, which the snapshot before this has acquired. */
        uint32_t alarm = atomic_load_explicit(&shm.mailboxes[rank].alarm, memory_order_relaxed);
        snapshot.digest = hash_add(hash_add(snapshot.digest, (uint64_t)since), alarm);
    }
    snapshot.stillness = max64(0, all_seen_at - last_move);
    return snapshot;
}

int64_t judge_stillness(void) {
    return take_snapshot().stillness;
}

static bool is_judge(void) {
    for (int rank = boot.host_rank; rank-- > 0;)
        if (record_load(record_of(rank), phase) != PHASE_ENDED)
            return false;
    return boot.hosts == 1 || boot.rank == 0;
}

static bool is_certain(struct snapshot snapshot) {
    static uint64_t digest_at_roll_call;
    if (boot.hosts > 1 || snapshot.has_doubt || snapshot.stillness < CERTAIN_STILLNESS)
        return false;
    if (snapshot.digest != digest_at_roll_call) {
        digest_at_roll_call = snapshot.digest;
        record_store(record_of(0), roll, record_load(record_of(0), roll) + 1);
        return false;
    }
    return snapshot.all_answered && take_snapshot().digest == snapshot.digest;
}

void judge_if_ours_to(int64_t now) {
    if (!is_judge())
        return;
    struct snapshot snapshot = take_snapshot();
    if (is_certain(snapshot)) {
        survey_report_deadlock();
        boot_notify(JOB_DEADLOCKED, 0);
        boot_abort(EXIT_FAILURE);
    }
    /* In less than a second, a rank may not have noticed that another thread or job is at work. */
    int64_t patience = MILLISECONDS(1000) * min64(max64(settings.deadlock_patience, 1), INT32_MAX);
    if (snapshot.stillness >= patience && (snapshot.has_doubt || boot.hosts > 1))
        survey_suspect_deadlock(patience, now);
}
