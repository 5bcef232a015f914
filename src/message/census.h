/* A look at the engine's queues, for reports. It changes nothing, and needs the engine's lock. */
#pragma once

#include "message/transfer.h"

struct job_wait_record;

struct census_entry {
    struct envelope envelope;
    const struct peer *peer; /* NULL for a receive that has not been matched */
    int64_t bytes;           /* of the message; for such a receive, of its buffer */
    bool is_send;
};

/* All but census_guests are called between these two, which hold every lane still. */
void census_begin(void);
void census_end(void);

/* Returns whether to go on. */
typedef bool census_visitor(const struct census_entry *entry, void *state);

/* Receives that wait for their message, and messages that wait for their receive, roughly oldest first. */
void census_posted(census_visitor *visit, void *state);
void census_unexpected(census_visitor *visit, void *state);

struct census_entry census_transfer(const struct transfer *transfer);

/* It changes whenever something moves. */
uint64_t census_events(void);

/* In a job on one host that has no guests: whether nothing waits to be read from a ring, or written to one.
 */
bool census_is_quiet(void);

/* The wait records of the processes of other jobs on this host that some group has. */
void census_guests(void (*visit)(const struct job_wait_record *record, void *state), void *state);
