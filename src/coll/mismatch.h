/* Ranks that disagree about a call.
 *
 * If they are still in step, the call runs to its end and fails at the ranks that saw it. Otherwise the group
 * breaks: all members are told, and its calls fail from then on. */
#pragma once

#include "coll/task.h"

/* The calls that wait, blocking or parked. */
extern struct list coll_waiting;

/* What this thread's latest blocking call that failed has found. */
extern _Thread_local struct coll_mismatch coll_latest_mismatch;

/* A mismatch with `rank` of the top call's group, of which nothing is known yet to differ. */
struct coll_mismatch mismatch_with(const struct coll_task *task, int rank);

/* The first that a call notes is its outcome. */
COLD void mismatch_note(struct coll_task *task, const struct coll_mismatch *mismatch);

/* For a block or message from `rank`, of another length than its place. The v forms may leave room. */
COLD void mismatch_note_length(struct coll_task *task, int rank, int64_t brought, int64_t expected);

/* The task must then return STATUS_PENDING, and is not stepped again. */
COLD void mismatch_break_group(struct coll_task *task, const struct coll_mismatch *mismatch);

/* For a rank that is about to sleep: looks among the unexpected messages for the reason. */
void mismatch_look(void);
