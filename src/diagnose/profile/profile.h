/* The profile: what the faces' taps tell it about each call. When the last face ends, rank 0 reports. */
#pragma once

#include "message/roster.h"

/* One for each entry point. */
struct profile_call {
    const char *name;
    enum {
        PROFILE_PLAIN,
        PROFILE_POLLS,       /* a run of these is one slice of the timeline */
        PROFILE_OPENS,       /* it starts a face, on all ranks */
        PROFILE_OPENS_ALONE, /* it starts one that ranks start and end as they like */
        PROFILE_CLOSES,      /* it ends a face, on all ranks */
    } role;
    int tally; /* the profile's own */
};

enum profile_kind { PROFILE_MESSAGE, PROFILE_ONE_SIDED, PROFILE_COLLECTIVE, PROFILE_FILE, PROFILE_KINDS };

enum { PROFILE_OTHER_JOB = -1 };

/* Bytes between this rank and one of the job's, or PROFILE_OTHER_JOB. */
struct profile_flow {
    int rank;
    int64_t sent, fetched;
};

/* The data that a call moves. All zeros is none, which differs from an empty message. */
struct profile_load {
    bool exists;
    enum profile_kind kind;
    int64_t bytes;
    int flow_count;
    struct profile_flow flow, *flows; /* the only one, or all of them */
};

/* A call in progress. Its tap sets `call`, and the rest to zeros. */
struct profile_visit {
    struct profile_call *call;
    int comm; /* from profile_comm, or 0 */
    int peer; /* the rank of its only flow, plus 1 */
    int64_t start, bytes;
    int64_t spent_before;           /* by this thread, in calls that had ended */
    struct profile_event *previous; /* of this thread, if no call has begun since */
};

static inline struct profile_load profile_load_of(enum profile_kind kind, int64_t bytes) {
    return (struct profile_load){.exists = true, .kind = kind, .bytes = bytes};
}

/* Adds one of at most `most` flows, and its bytes. profile_load_free undoes what that allocates. */
void profile_load_add(struct profile_load *load, int most, const struct peer *peer, int64_t sent,
                      int64_t fetched);
void profile_load_free(struct profile_load *load);

/* Any thread may call the rest, and profile_begin and profile_end without the engine's lock only. */
void profile_begin(struct profile_visit *visit);
void profile_count(struct profile_visit *visit, const struct profile_load *load);
void profile_end(struct profile_visit *visit, bool succeeded);

/* Communicators of one name and size count as one. The name may be NULL. */
int profile_comm(const char *name, int size);

/* As MPI_Pcontrol means it: level 0 pauses, and a higher one resumes. */
void profile_control(int level);
