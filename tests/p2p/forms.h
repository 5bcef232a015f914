/* Every way to spell a send or a receive, behind one call each, so that a case can loop over them. */
#pragma once

#include "buffer.h"

enum mode { STANDARD, BUFFERED, SYNCHRONOUS, READY, MODES };

/* Those from MATCHED on are forms of receive only. */
enum form { BLOCKING, NONBLOCKING, PERSISTENT, MATCHED, MATCHED_NONBLOCKING, FORMS };

/* Starts a send, through the large-count call if `large`. A blocking one returns MPI_REQUEST_NULL. */
MPI_Request start_send_on(MPI_Comm comm, enum mode mode, enum form form, bool large, const struct buffer *out,
                          int destination, int tag);

/* Starts a nonblocking or persistent receive. */
MPI_Request start_receive_on(MPI_Comm comm, enum form form, bool large, const struct buffer *in, int source,
                             int tag);

/* Receives, and returns the error of the call that completed the receive. */
int receive_on(MPI_Comm comm, enum form form, bool large, const struct buffer *in, int source, int tag,
               MPI_Status *status);

#define start_send(...) start_send_on(WORLD, __VA_ARGS__)
#define receive_by(...) receive_on(WORLD, __VA_ARGS__)

/* Waits for a request, frees it if it is persistent, and returns the wait's error. */
int finish(MPI_Request request, MPI_Status *status);

void attach_automatic_buffer(void);
void detach_buffer(void);
