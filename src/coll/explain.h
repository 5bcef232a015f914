/* Calls and mismatches in words. */
#pragma once

#include "coll/coll.h"

/* How a face names things. */
struct coll_dialect {
    const char *member; /* such as "rank" */
    void (*name_call)(enum coll_kind kind, char *text, size_t room);
};

/* The engine's own names. */
extern const struct coll_dialect coll_plain_dialect;

enum { COLL_EXPLANATION_BYTES = 320 };

struct coll_explanation {
    char text[COLL_EXPLANATION_BYTES];
};

/* Names both sides, for a call that has ended with STATUS_TRUNCATED or STATUS_MISMATCHED. NULL stands for
 * this thread's latest blocking call. */
struct coll_explanation coll_explain(const struct coll_parked *parked, const struct coll_dialect *dialect);

/* A call that waits. Two with one context and number must have one signature. */
struct coll_summary {
    int number;
    uint64_t signature;
    bool blocks;
    char arguments[64]; /* as in "root 0, 8 bytes, sum of int32"; perhaps empty */
};

/* The group's oldest call of the kind that has this name. All zeros if there is none. */
struct coll_summary coll_summarize(const struct group *group, const char *kind_name);
