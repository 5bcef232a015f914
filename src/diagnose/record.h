/* What a rank says of itself, in its page of the job's segment. It writes only when it starts, when it leaves
 * and in long waits; the other ranks of its host, mpiexec and `tutti status` read. */
#pragma once

#include "boot/job.h"
#include "diagnose/stack.h"

#define MILLISECONDS(count) ((count)*INT64_C(1000000))

/* Change it with the layout, since `tutti` may be of another version than the job. */
#define RECORD_MAGIC UINT64_C(0x7475747469770001)

enum { RECORD_WAITS = 3, RECORD_QUEUED = 4, RECORD_RUNS = 8, RECORD_MOST_COUNTED = 1000 };

/* A sleeper shows a sign of life ten times as often. */
#define RECORD_SILENCE MILLISECONDS(1000)

enum { NOTED_ANY = -1, NOTED_OTHER_JOB = -2, NOTED_UNKNOWN = -3 };

/* A message, or the pattern of a receive. */
struct noted_message {
    int32_t peer;      /* its rank in the job, or a NOTED_ value */
    int32_t rank, tag; /* as the program gave them; or NOTED_ANY, or NOTED_UNKNOWN */
    int64_t bytes;
    char group[72];
};

/* Evenly spaced ranks of the job. */
struct rank_run {
    int32_t first, stride, count;
};

/* Returns false if `rank` does not continue the run, which starts as zeros. */
static inline bool rank_run_extend(struct rank_run *run, int rank) {
    if (run->count == 0)
        run->first = rank;
    else if (run->count == 1)
        run->stride = rank - run->first;
    else if (rank != run->first + run->count * run->stride)
        return false;
    run->count++;
    return true;
}

enum difference { DIFFERS_NOT, DIFFERS_IN_TAG, DIFFERS_IN_GROUP, DIFFERS_IN_SOURCE };

/* What one thread waits for. */
struct noted_wait {
    enum { NOTED_OTHER, NOTED_MEMORY, NOTED_POLLING, NOTED_RECEIVE, NOTED_SEND, NOTED_COLLECTIVE } kind;
    char what[64];
    struct noted_message message; /* of a collective, only the group's name */
    uint64_t meeting;             /* equal among the ranks that have come to one place in a group's calls, */
    uint64_t signature;           /* and this, if they make the same call there */
    char arguments[64];
    struct rank_run members[RECORD_RUNS]; /* zeros past the last; all zeros if they do not fit */
};

struct noted_queue {
    int32_t length; /* it stops at RECORD_MOST_COUNTED */
    struct noted_message first[RECORD_QUEUED];
};

struct noted_state {
    int32_t wait_count; /* may be more than there is room for */
    int64_t since;      /* by clock_nanoseconds, as all times here */
    struct noted_wait waits[RECORD_WAITS];
    struct noted_queue posted, unexpected;
    enum difference difference; /* between a receive that waits, and a message that nearly matches it */
    struct noted_message near_receive, near_message;
};

struct noted_stack {
    uint64_t digest; /* equal in processes that stand at the same place, wherever their code is mapped */
    struct stack stack;
    uintptr_t entry; /* the entry point, if the calling instruction tells it; or 0 */
};

/* Why a rank that waits may yet go on, though all others wait too. */
enum doubt { DOUBT_NONE, DOUBT_MEMORY, DOUBT_THREADS, DOUBT_OTHER_JOBS, DOUBT_BACKLOG };

enum phase { PHASE_BEFORE, PHASE_INSIDE, PHASE_AFTER, PHASE_ENDED };

struct wait_record {
    _Atomic uint64_t magic; /* a release store, after the next line's fields, which then stay */
    int32_t rank, size, host_size, process;

    /* Stored with release, so that a reader that acquires one sees all that the rank did before. */
    _Atomic enum phase phase;
    _Atomic enum doubt doubt;
    _Atomic int64_t still_since; /* from when nothing has moved in this rank, or 0 if it is not blocked */
    _Atomic int64_t seen_at;     /* its last sign of life in a wait */
    _Atomic uint64_t roll;       /* in the host's first record: the judge's latest roll call */
    _Atomic uint64_t answer;     /* the latest that this rank has answered */

    _Atomic uint64_t version; /* of the rest: odd while that is being written */
    struct noted_state state;
    struct noted_stack stacks[RECORD_WAITS];
};

_Static_assert(sizeof(struct wait_record) <= sizeof(struct job_wait_record), "it fits its room");

static inline struct wait_record *record_at(const struct job_wait_record *records, int host_rank) {
    return (struct wait_record *)&records[host_rank];
}

/* Each acquire pairs with the owner's release. */
#define record_load(record, field) atomic_load_explicit(&(record)->field, memory_order_acquire)
#define record_store(record, field, value)                                                                   \
    atomic_store_explicit(&(record)->field, value, memory_order_release)
