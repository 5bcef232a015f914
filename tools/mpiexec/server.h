/* The launcher's side of boot/job.h. */
#pragma once

#include "boot/job.h"

/* The first call starts listening. */
const struct job_socket_name *server_name(void);

/* Gets ready for the first join, while the ranks are still loading. */
void server_prepare(void);

/* A descriptor that is readable when server_serve has work. */
int server_events(void);
void server_serve(void);

/* Takes in all that the rank at `index` has said so far. */
void server_hear_out(int index);

bool server_has_links(void);

/* The segment of a rank that is in MPI or OpenSHMEM. */
int server_segment_of(int rank);
