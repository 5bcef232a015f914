/* Says what the ranks of a job are doing: for a deadlock, a time-out and `tutti status` alike. It needs only
 * the records, so the commands link it too. */
#pragma once

#include "base/table.h"
#include "diagnose/record.h"

/* A call, and where the program made it. Either may be empty. */
struct place {
    char call[48], caller[256];
};

/* A copy of a record that makes sense on any host, and whose texts and counts are safe to use. */
struct sighting {
    int32_t rank; /* -1 before it has started */
    enum phase phase;
    enum doubt doubt;
    int64_t waited, silent; /* nanoseconds; `silent` is 0 unless it has stopped showing signs of life */
    struct noted_state state;
    struct place places[RECORD_WAITS];
};

/* The stacks that have been named, since that is slow and most ranks have the same. It starts as zeros. */
struct places {
    struct table by_digest;
};

void places_forget(struct places *places);

/* The record's rank is of this host. */
void sighting_take(struct sighting *sighting, const struct wait_record *record, struct places *places);

enum { REPORT_USUAL_GROUPS = 32 };

struct report_style {
    const char *label;  /* after the numbers of ranks, as " of spawned job 2" */
    const char *unseen; /* for a rank with no sighting; NULL leaves it out */
    int most_groups;
};

/* Indented lines, each after a newline, for the caller to free. A rank's sighting may be NULL. */
char *report_text(const struct sighting *const *by_rank, int size, struct report_style style);

/* For a text that the program has chosen, and that goes to a terminal. It need not be terminated. */
void report_make_printable(char *text, size_t size);
