/* Giving way to whatever else wants this CPU, and learning from that how to wait beside it. */
#pragma once

#include "base/compiler.h"

struct lane;

/* What a lane's waits have learnt. */
struct way {
    unsigned spins; /* before a yield, while something else shares this CPU; otherwise 0 */
    int broken_truces;
    unsigned lonely_yields; /* in a row, which let nothing else run */
    int suspicion;          /* that a peer shares this CPU, */
    unsigned meetings;      /* and how often one has been seen here */
    int64_t hogged_until;   /* till then, to yield is to lose a whole time slice */

    /* On a crowded host: */
    unsigned yields;
    int64_t timed_at;
    bool is_brisk; /* its turns come so quickly that there can be no hog */
};

/* Says whether the peers outnumber their CPUs. */
void way_set_crowded(bool is_crowded);

/* Whether a wait should give way early, though there is a hog. */
bool way_is_in_truce(const struct way *way);

/* It lets go of the lane meanwhile. */
void way_give(struct lane *lane);
