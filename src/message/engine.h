/* Starting and stopping the engine. Faces share one. */
#pragma once

#include "message/group.h"

/* Joins the job, unless another face has. It does not wait for the other ranks. */
void engine_start(void);

/* For a face that needs no job: it runs under any launcher, has no engine_stop, and may exit at any time. */
void engine_start_anywhere(void);

/* The last to stop leaves the job, once all that it sent has arrived. The caller has first made sure that no
 * peer still needs this rank. */
void engine_stop(void);

/* Whether the next engine_stop leaves the job. */
bool engine_has_one_user(void);

/* New references to the group of all ranks that were started together, and to the group of this one. */
struct group *engine_world(void);
struct group *engine_self(void);
