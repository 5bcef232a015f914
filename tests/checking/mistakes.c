/* A program for two ranks that makes the mistakes that its argument names. */
#include "check.h"

#include <mpi.h>
#include <string.h>

static int rank;
static double from[8192], to[8192];

static void pass(int tag, int count, MPI_Datatype sent, int room, MPI_Datatype received) {
    if (rank == 0)
        MPI_Send(from, count, sent, 1, tag, MPI_COMM_WORLD);
    else
        MPI_Recv(to, room, received, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void types(void) {
    for (int again = 0; again < 3; again++)
        pass(1, 2, MPI_INT, 2, MPI_FLOAT);
    pass(2, 8192, MPI_DOUBLE, 8192, MPI_LONG);

    /* The same types, in another order after the first. */
    MPI_Datatype parts[] = {MPI_INT, rank ? MPI_INT : MPI_FLOAT, rank ? MPI_FLOAT : MPI_INT}, mixed;
    MPI_Type_create_struct(3, (int[]){1, 1, 1}, (MPI_Aint[]){0, 4, 8}, parts, &mixed);
    MPI_Type_commit(&mixed);
    pass(3, 5, mixed, 9, mixed);
    MPI_Type_free(&mixed);

    MPI_Message message;
    MPI_Request request;
    if (rank == 0) {
        MPI_Send_init(from, 4, MPI_CHAR, 1, 4, MPI_COMM_WORLD, &request);
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Request_free(&request);
    } else {
        MPI_Mprobe(0, 4, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
        MPI_Mrecv(to, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
    }
}

static void collectives(void) {
    MPI_Comm comm, extra;
    MPI_Request request;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_name(comm, "solver %s");
    MPI_Ibcast(to, 2, rank ? MPI_FLOAT : MPI_INT, 0, comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Gatherv(from, 1, MPI_INT, to, (int[]){3, 1}, (int[]){0, 3}, MPI_INT, 1, comm);
    if (rank == 0)
        MPI_Comm_dup(comm, &extra);
    MPI_Barrier(comm);
}

static void leftovers(void) {
    MPI_Request requests[3];
    if (rank == 0) {
        MPI_Isend(from, 3, MPI_INT, 1, 5, MPI_COMM_WORLD, &requests[0]);
    } else {
        MPI_Irecv(to, 1, MPI_INT, MPI_ANY_SOURCE, 6, MPI_COMM_WORLD, &requests[1]);
        MPI_Ibarrier(MPI_COMM_SELF, &requests[2]);
    }
}

static void buffering(void) {
    MPI_Send(from, 0, MPI_INT, 1 - rank, 7, MPI_COMM_WORLD);
    MPI_Recv(to, 0, MPI_INT, 1 - rank, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void skipped(void) {
    if (rank == 1)
        MPI_Gather(from, 1, MPI_INT, to, 1, MPI_INT, 0, MPI_COMM_WORLD);
}

static void roots(void) {
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Bcast(to, 1, MPI_DOUBLE, 1 - rank, MPI_COMM_WORLD);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*make)(void);
    } mistakes[] = {{"types", types},         {"collectives", collectives}, {"leftovers", leftovers},
                    {"buffering", buffering}, {"skipped", skipped},         {"roots", roots}};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < COUNT_OF(mistakes); i++)
        if (argc > 1 && strcmp(argv[1], mistakes[i].name) == 0)
            mistakes[i].make();
    MPI_Finalize();
}
