/* A correct program that comes close to each of the mistakes that --check reports. */
#include "check.h"

#include <mpi.h>
#include <stddef.h>

enum { MOST = 8 };

static int rank, size, next, previous;
static double from[64], to[64 * MOST];

struct pair {
    int number;
    double value;
};

static MPI_Datatype committed(MPI_Datatype type) {
    MPI_Type_commit(&type);
    return type;
}

static MPI_Datatype alternating(int pairs) {
    int lengths[2 * MOST];
    MPI_Aint places[2 * MOST];
    MPI_Datatype types[2 * MOST], type;
    for (int i = 0; i < 2 * pairs; i++) {
        lengths[i] = 1;
        places[i] = i * (MPI_Aint)offsetof(struct pair, value);
        types[i] = i % 2 ? MPI_DOUBLE : MPI_INT;
    }
    MPI_Type_create_struct(2 * pairs, lengths, places, types, &type);
    return committed(type);
}

static void pass(int count, MPI_Datatype sent, int room, MPI_Datatype received) {
    MPI_Sendrecv(from, count, sent, next, 0, to, room, received, previous, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
}

static void same_types_in_other_layouts(void) {
    MPI_Datatype pair = alternating(1), five_pairs = alternating(5), strided;
    MPI_Type_vector(3, 2, 4, MPI_INT, &strided);
    MPI_Type_commit(&strided);
    pass(6, MPI_INT, 1, strided);
    pass(1, strided, 3, MPI_2INT);
    pass(5, MPI_INT, 2, strided); /* it ends inside an element */
    pass(10, pair, 2, five_pairs);
    pass(7, pair, 3, five_pairs);
    pass(1, MPI_INT, 1, pair);
    pass(0, MPI_INT, 1, MPI_DOUBLE);
    pass(2, MPI_LONG, 2, MPI_INT64_T);
    MPI_Bcast(to, rank ? 5 : 1, rank ? pair : five_pairs, 0, MPI_COMM_WORLD);
    MPI_Alltoall(from, 6, MPI_INT, to, 1, strided, MPI_COMM_WORLD);
    MPI_Type_free(&pair);
    MPI_Type_free(&five_pairs);
    MPI_Type_free(&strided);
}

static void untyped_data(void) {
    pass(2, MPI_DOUBLE, 16, MPI_PACKED);
    pass(16, MPI_PACKED, 4, MPI_INT);
    pass(16, MPI_BYTE, 2, MPI_DOUBLE);
    MPI_Bcast(to, rank ? 8 : 2, rank ? MPI_BYTE : MPI_INT, 0, MPI_COMM_WORLD);
}

/* What does not count is left wrong. */
static void in_place_and_varied(void) {
    int counts[MOST], places[MOST], own[MOST];
    for (int i = 0; i < size; i++) {
        counts[i] = i % 3;
        places[i] = 4 * i;
        own[i] = rank % 3;
    }
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Gather(rank ? (void *)from : MPI_IN_PLACE, rank ? 1 : 7, rank ? MPI_INT : MPI_CHAR, to, rank ? 5 : 1,
               rank ? MPI_FLOAT : MPI_INT, 0, world);
    MPI_Allgatherv(MPI_IN_PLACE, rank, MPI_CHAR, to, counts, places, MPI_INT, world);
    MPI_Scatterv(from, counts, places, MPI_INT, to, own[0], own[0] ? MPI_INT : MPI_DOUBLE, size - 1, world);
    MPI_Alltoallv(from, counts, places, MPI_INT, to, own, places, MPI_INT, world);
    MPI_Reduce_scatter(MPI_IN_PLACE, to, counts, MPI_INT, MPI_MAX, world);
}

static void keep_first(void *in, void *inout, int *count, MPI_Datatype *type) {
    (void)type;
    for (int i = 0; i < *count; i++)
        ((int *)inout)[i] = ((int *)in)[i];
}

static void keep_first_too(void *in, void *inout, int *count, MPI_Datatype *type) {
    keep_first(in, inout, count, type);
}

static void one_operation_at_two_addresses(void) {
    MPI_Op op;
    int first = -1;
    MPI_Op_create(rank % 2 ? keep_first : keep_first_too, 0, &op);
    MPI_Allreduce(&rank, &first, 1, MPI_INT, op, MPI_COMM_WORLD);
    CHECK_EQUAL(first, 0);
    MPI_Op_free(&op);
}

static void two_sides(void) {
    MPI_Comm half, both;
    int side = rank == 0, root = side ? 0 : rank == 1 ? MPI_ROOT : MPI_PROC_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, side, 0, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, side, 0, &both);
    MPI_Bcast(to, root == MPI_PROC_NULL ? 9 : 2, MPI_INT, root, both);
    MPI_Reduce(from, to, 3, MPI_INT, MPI_SUM, root, both);
    MPI_Allgather(from, side ? 1 : 3, side ? MPI_INT : MPI_FLOAT, to, side ? 3 : 1,
                  side ? MPI_FLOAT : MPI_INT, both);
    MPI_Comm_free(&both);
    MPI_Comm_free(&half);
}

/* A rank that waits for its neighbour's message does so with its own barrier under way. */
static void interleaved(void) {
    MPI_Request requests[3];
    MPI_Ibarrier(MPI_COMM_WORLD, &requests[0]);
    pass(1, MPI_INT, 1, MPI_INT);
    MPI_Ibcast(to + 8, 2, MPI_DOUBLE, size - 1, MPI_COMM_WORLD, &requests[1]);
    MPI_Allreduce(from, to + 16, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Iscan(from, to + 24, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD, &requests[2]);
    for (int i = 0; i < 3; i++)
        MPI_Wait(&requests[(rank + i) % 3], MPI_STATUS_IGNORE);
}

static void sends_that_need_no_buffering(void) {
    static char buffer[1024];
    MPI_Request request;
    MPI_Irecv(to, 1, MPI_INT, previous, 1, MPI_COMM_WORLD, &request);
    MPI_Send(from, 1, MPI_INT, next, 1, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Buffer_attach(buffer, sizeof buffer);
    MPI_Bsend(from, 1, MPI_INT, next, 2, MPI_COMM_WORLD);
    MPI_Recv(to, 1, MPI_INT, previous, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* Freed, cancelled, and never started. */
static void requests_that_need_no_wait(void) {
    MPI_Request request;
    MPI_Isend(from, 1, MPI_INT, next, 3, MPI_COMM_WORLD, &request);
    MPI_Request_free(&request);
    MPI_Recv(to, 1, MPI_INT, previous, 3, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Irecv(to, 1, MPI_INT, previous, 4, MPI_COMM_WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Isend(from, 1, MPI_INT, next, 5, MPI_COMM_WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Recv_init(to, 1, MPI_INT, previous, 6, MPI_COMM_WORLD, &request);
}

int main(void) {
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    CHECK(size > 1 && size <= MOST);
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;
    same_types_in_other_layouts();
    untyped_data();
    in_place_and_varied();
    one_operation_at_two_addresses();
    two_sides();
    interleaved();
    sends_that_need_no_buffering();
    requests_that_need_no_wait();
    MPI_Finalize();
}
