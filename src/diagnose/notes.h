/* Turns the engine's own state into what a record holds. All of this needs the engine's lock. */
#pragma once

#include "diagnose/diagnose.h"
#include "diagnose/record.h"
#include "message/wait.h"

void notes_set_identifier(group_identifier *identify);

/* Adds a wait to `state`. */
void note_wait(struct noted_state *state, const struct wait_reason *reason);

/* Fills in the queues, and looks for a near match. `probe` is a pattern that is not posted, or NULL. */
void note_queues(struct noted_state *state, const struct envelope *probe);
