/* Completes an array of requests, which may be of any kinds and communicators, in any of the ways to. */
#include "storm.h"

enum way { WAITALL, TESTALL, WAITANY, TESTANY, WAITSOME, TESTSOME, WAIT_EACH, TEST_EACH, WATCH_ALL, WAYS };

static void complete_all(enum way way, int count, MPI_Request *requests, MPI_Status *statuses) {
    for (int done = way == WAITALL; !done;)
        if (way == TESTALL)
            MPI_Testall(count, requests, &done, statuses);
        else
            MPI_Request_get_status_all(count, requests, &done, MPI_STATUSES_IGNORE);
    if (way != TESTALL)
        MPI_Waitall(count, requests, statuses);
}

static void complete_each(enum way way, int count, MPI_Request *requests, MPI_Status *statuses) {
    for (int i = count; i-- > 0;)
        if (way == WAIT_EACH)
            MPI_Wait(&requests[i], &statuses[i]);
        else
            for (int done = false; !done;)
                MPI_Test(&requests[i], &done, &statuses[i]);
}

/* Returns how many ended, or MPI_UNDEFINED if none was active. */
static int complete_few(enum way way, int count, MPI_Request *requests, int *indices, MPI_Status *statuses) {
    int ended = 1;
    if (way == WAITSOME || way == TESTSOME) {
        (way == WAITSOME ? MPI_Waitsome : MPI_Testsome)(count, requests, &ended, indices, statuses);
        return ended;
    }
    if (way == WAITANY)
        MPI_Waitany(count, requests, indices, statuses);
    else
        MPI_Testany(count, requests, indices, &ended, statuses);
    return ended && indices[0] == MPI_UNDEFINED ? MPI_UNDEFINED : ended;
}

static void complete_by_few(enum way way, int count, MPI_Request *requests, MPI_Status *statuses) {
    int indices[count + 1], active = 0, ended;
    MPI_Status found[count + 1];
    for (int i = 0; i < count; i++)
        active += requests[i] != MPI_REQUEST_NULL;
    while ((ended = complete_few(way, count, requests, indices, found)) != MPI_UNDEFINED)
        for (int i = 0; i < ended; i++, active--)
            statuses[indices[i]] = found[i];
    CHECK_EQUAL(active, 0);
}

void complete_somehow(int count, MPI_Request *requests, MPI_Status *statuses, uint64_t *own_seed) {
    enum way way = random_below(own_seed, WAYS);
    if (way >= WAITANY && way <= TESTSOME)
        complete_by_few(way, count, requests, statuses);
    else if (way == WAIT_EACH || way == TEST_EACH)
        complete_each(way, count, requests, statuses);
    else
        complete_all(way, count, requests, statuses);
}
