/* The part of the harness that other suites use too: what became of a call, a request or a message. */
#include "harness.h"

#include <string.h>

enum { POLLS = 20 };

const int protocol_sizes[] = {TINY, SMALL, MEDIUM, LONG};
int rank, ranks, left, right, sender, receiver;
MPI_Comm test_world = MPI_COMM_WORLD;

int bytes_in(const MPI_Status *status) {
    int bytes = -1;
    MPI_Get_count(status, MPI_BYTE, &bytes);
    return bytes;
}

bool was_cancelled(const MPI_Status *status) {
    int cancelled = -1;
    MPI_Test_cancelled(status, &cancelled);
    return cancelled;
}

MPI_Status stale_status(void) {
    MPI_Status status;
    memset(&status, 0x55, sizeof status);
    return status;
}

bool stays_pending(MPI_Request request) {
    int done = 0;
    for (int i = 0; i < POLLS && !done; i++)
        MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
    return !done;
}

bool stays_absent(int source, int tag, MPI_Comm comm) {
    int found = 0;
    for (int i = 0; i < POLLS && !found; i++)
        MPI_Iprobe(source, tag, comm, &found, MPI_STATUS_IGNORE);
    return !found;
}
