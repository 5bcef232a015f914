/* Arguments at the edges: bad ones, short buffers, empty work, and unusual datatypes. A refused call is made
 * by all ranks or by one alone, and either way must leave the communicator fit for use. */
#include "forms.h"

enum { MOST = 16 };

static MPI_Comm world = MPI_COMM_WORLD;
static int rank, size;
static int from[4 * MOST], to[4 * MOST], zeros[MOST], ones[MOST], steps[MOST];
static enum form form;

#define RUN_GIVES(class, ...) CHECK_EQUAL(RUN(form, __VA_ARGS__), class)

/* The message must name the argument and its value. */
#define REFUSED(class, words, ...)                                                                           \
    do {                                                                                                     \
        MPI_Request request;                                                                                 \
        CHECK_REFUSAL(CALL(form, &request, __VA_ARGS__), class, words);                                      \
        CHECK(request == MPI_REQUEST_NULL);                                                                  \
    } while (0)

static void test_bad_roots(void) {
    REFUSED(MPI_ERR_ROOT, "root = 99", Bcast, bcast, to, 1, MPI_INT, 99, world);
    REFUSED(MPI_ERR_ROOT, "root = -77", Reduce, reduce, from, to, 1, MPI_INT, MPI_SUM, -77, world);
    REFUSED(MPI_ERR_ROOT, "MPI_ROOT", Gather, gather, from, 1, MPI_INT, to, 1, MPI_INT, MPI_ROOT, world);
    REFUSED(MPI_ERR_ROOT, "MPI_PROC_NULL", Bcast, bcast, to, 1, MPI_INT, MPI_PROC_NULL, world);
    REFUSED(MPI_ERR_ROOT, "root = ", Scatterv, scatterv, from, ones, steps, MPI_INT, to, 1, MPI_INT, size,
            world);
}

static void test_bad_counts(void) {
    int bad[MOST] = {0};
    bad[size - 1] = -3;
    REFUSED(MPI_ERR_COUNT, "count = -1", Bcast, bcast, to, -1, MPI_INT, 0, world);
    REFUSED(MPI_ERR_COUNT, "count = -2", Reduce, reduce, from, to, -2, MPI_INT, MPI_SUM, 0, world);
    REFUSED(MPI_ERR_COUNT, "sendcount = -1", Allgather, allgather, from, -1, MPI_INT, to, 1, MPI_INT, world);
    REFUSED(MPI_ERR_COUNT, "recvcount = -1", Gather, gather, from, 1, MPI_INT, to, -1, MPI_INT, rank, world);
    REFUSED(MPI_ERR_COUNT, "] = -3", Gatherv, gatherv, from, 1, MPI_INT, to, bad, steps, MPI_INT, rank,
            world);
    REFUSED(MPI_ERR_COUNT, "sendcounts[", Alltoallv, alltoallv, from, bad, steps, MPI_INT, to, ones, steps,
            MPI_INT, world);
    REFUSED(MPI_ERR_COUNT, "recvcounts[", Reduce_scatter, reduce_scatter, from, to, bad, MPI_INT, MPI_SUM,
            world);
    REFUSED(MPI_ERR_ARG, "recvcounts", Reduce_scatter, reduce_scatter, from, to, NULL, MPI_INT, MPI_SUM,
            world);
    REFUSED(MPI_ERR_ARG, "displs", Allgatherv, allgatherv, from, 1, MPI_INT, to, ones, NULL, MPI_INT, world);
    CHECK(MPI_Bcast_c(to, INT64_MAX / 2, MPI_INT, 0, world) != MPI_SUCCESS);
    CHECK(MPI_Reduce_scatter_block_c(from, to, INT64_MAX, MPI_INT, MPI_SUM, world) != MPI_SUCCESS);
}

static void test_bad_buffers(void) {
    REFUSED(MPI_ERR_BUFFER, "buffer", Bcast, bcast, NULL, 1, MPI_INT, 0, world);
    REFUSED(MPI_ERR_BUFFER, "sendbuf", Scan, scan, NULL, to, 1, MPI_INT, MPI_SUM, world);
    REFUSED(MPI_ERR_BUFFER, "recvbuf", Allreduce, allreduce, MPI_IN_PLACE, NULL, 1, MPI_INT, MPI_SUM, world);
    REFUSED(MPI_ERR_BUFFER, "recvbuf", Allgatherv, allgatherv, from, 1, MPI_INT, NULL, ones, ones, MPI_INT,
            world);
    REFUSED(MPI_ERR_BUFFER, "MPI_IN_PLACE", Bcast, bcast, MPI_IN_PLACE, 1, MPI_INT, 0, world);
    REFUSED(MPI_ERR_BUFFER, "recvbuf = MPI_IN_PLACE", Allreduce, allreduce, from, MPI_IN_PLACE, 1, MPI_INT,
            MPI_SUM, world);
    REFUSED(MPI_ERR_BUFFER, "recvbuf = MPI_IN_PLACE", Alltoall, alltoall, from, 1, MPI_INT, MPI_IN_PLACE, 1,
            MPI_INT, world);
    REFUSED(MPI_ERR_BUFFER, "sendbuf = MPI_IN_PLACE", Scatter, scatter, MPI_IN_PLACE, 1, MPI_INT, to, 1,
            MPI_INT, rank, world);
    REFUSED(MPI_ERR_BUFFER, "is also recvbuf", Allreduce, allreduce, to, to, 2, MPI_INT, MPI_SUM, world);
    REFUSED(MPI_ERR_BUFFER, "is also recvbuf", Reduce, reduce, to, to, 1, MPI_INT, MPI_SUM, rank, world);
    if (rank > 0) {
        REFUSED(MPI_ERR_BUFFER, "MPI_IN_PLACE", Reduce, reduce, MPI_IN_PLACE, to, 1, MPI_INT, MPI_SUM, 0,
                world);
        REFUSED(MPI_ERR_BUFFER, "MPI_IN_PLACE", Gather, gather, MPI_IN_PLACE, 1, MPI_INT, to, 1, MPI_INT, 0,
                world);
    }
}

static void test_bad_handles(void) {
    MPI_Datatype loose, types[MOST];
    MPI_Type_contiguous(2, MPI_INT, &loose);
    for (int i = 0; i < size; i++)
        types[i] = i == size - 1 ? MPI_DATATYPE_NULL : MPI_INT;
    REFUSED(MPI_ERR_TYPE, "datatype", Bcast, bcast, to, 1, MPI_DATATYPE_NULL, 0, world);
    REFUSED(MPI_ERR_TYPE, "commit", Bcast, bcast, to, 1, loose, 0, world);
    REFUSED(MPI_ERR_TYPE, "commit", Allgatherv, allgatherv, from, 2, MPI_INT, to, ones, steps, loose, world);
    REFUSED(MPI_ERR_TYPE, "recvtypes[", Alltoallw, alltoallw, from, zeros, zeros, types, to, ones, zeros,
            types, world);
    REFUSED(MPI_ERR_OP, "op", Reduce, reduce, from, to, 1, MPI_INT, MPI_OP_NULL, 0, world);
    REFUSED(MPI_ERR_OP, "MPI_BAND", Allreduce, allreduce, from, to, 1, MPI_FLOAT, MPI_BAND, world);
    REFUSED(MPI_ERR_OP, "MPI_REPLACE", Exscan, exscan, from, to, 1, MPI_INT, MPI_REPLACE, world);
    REFUSED(MPI_ERR_TOPOLOGY, "no topology", Neighbor_alltoall, neighbor_alltoall, from, 1, MPI_INT, to, 1,
            MPI_INT, world);
    MPI_Type_free(&loose);
}

static void test_intercommunicator_restrictions(void) {
    MPI_Comm both = parts_of_world_facing(1);
    REFUSED(MPI_ERR_COMM, "intercommunicator", Scan, scan, from, to, 1, MPI_INT, MPI_SUM, both);
    REFUSED(MPI_ERR_COMM, "intercommunicator", Exscan, exscan, from, to, 1, MPI_INT, MPI_SUM, both);
    REFUSED(MPI_ERR_BUFFER, "intercommunicator", Allreduce, allreduce, MPI_IN_PLACE, to, 1, MPI_INT, MPI_SUM,
            both);
    REFUSED(MPI_ERR_BUFFER, "intercommunicator", Allgather, allgather, MPI_IN_PLACE, 1, MPI_INT, to, 1,
            MPI_INT, both);
    REFUSED(MPI_ERR_ROOT, "remote group", Bcast, bcast, to, 1, MPI_INT, rank ? 1 : size - 1, both);
    MPI_Comm_free(&both);
}

static void check_untouched_from(int first) {
    for (int i = first; i < COUNT_OF(to); i++)
        CHECK_EQUAL(to[i], 0);
    memset(to, 0, sizeof to);
}

/* Every block is one element longer than its receive. */
static void test_truncation(void) {
    int twos[MOST];
    for (int i = 0; i < size; i++)
        twos[i] = 2;
    memset(to, 0, sizeof to);
    RUN_GIVES(rank ? MPI_SUCCESS : MPI_ERR_TRUNCATE, Gather, gather, from, 2, MPI_INT, to, 1, MPI_INT, 0,
              world);
    check_untouched_from(size);
    /* Blocks that go through another rank are cut to size there, and go no further. */
    int class = RUN(form, Scatter, scatter, from, 2, MPI_INT, to, 1, MPI_INT, 0, world);
    CHECK(class == MPI_ERR_TRUNCATE || (class == MPI_ERR_NOT_SAME && rank > 0));
    check_untouched_from(1);
    class = RUN(form, Allgather, allgather, from, 2, MPI_INT, to, 1, MPI_INT, world);
    CHECK(class == MPI_ERR_TRUNCATE || (class == MPI_ERR_NOT_SAME && rank > 0));
    check_untouched_from(size);
    RUN_GIVES(MPI_ERR_TRUNCATE, Alltoall, alltoall, from, 2, MPI_INT, to, 1, MPI_INT, world);
    check_untouched_from(size);
    RUN_GIVES(MPI_ERR_TRUNCATE, Alltoallv, alltoallv, from, twos, steps, MPI_INT, to, ones, steps, MPI_INT,
              world);
    check_untouched_from(size);
    bool is_short = rank > 0 && rank == size - 1;
    RUN_GIVES(is_short ? MPI_ERR_TRUNCATE : MPI_SUCCESS, Bcast, bcast, rank ? to : from, 2 - is_short,
              MPI_INT, 0, world);
    check_untouched_from(2 - is_short);
}

static void test_empty_work(void) {
    MPI_Datatype nulls[MOST], empty;
    for (int i = 0; i < size; i++)
        nulls[i] = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(0, MPI_INT, &empty);
    MPI_Type_commit(&empty);
    RUN_GIVES(0, Bcast, bcast, NULL, rank, empty, 0, world);
    RUN_GIVES(0, Gather, gather, NULL, 0, MPI_INT, NULL, 5, empty, 0, world);
    RUN_GIVES(0, Scatterv, scatterv, NULL, zeros, steps, MPI_INT, NULL, 0, MPI_INT, 0, world);
    RUN_GIVES(0, Allgather, allgather, NULL, 0, MPI_INT, NULL, 0, MPI_INT, world);
    RUN_GIVES(0, Allgatherv, allgatherv, NULL, 3, empty, NULL, zeros, zeros, MPI_INT, world);
    RUN_GIVES(0, Alltoall, alltoall, NULL, 0, MPI_INT, NULL, 0, MPI_INT, world);
    RUN_GIVES(0, Alltoallw, alltoallw, NULL, zeros, zeros, nulls, NULL, zeros, zeros, nulls, world);
    RUN_GIVES(0, Reduce, reduce, NULL, NULL, 0, MPI_INT, MPI_SUM, 0, world);
    RUN_GIVES(0, Allreduce, allreduce, NULL, NULL, 0, MPI_INT, MPI_SUM, world);
    RUN_GIVES(0, Reduce_scatter, reduce_scatter, NULL, NULL, zeros, MPI_INT, MPI_SUM, world);
    RUN_GIVES(0, Scan, scan, NULL, NULL, 0, MPI_INT, MPI_SUM, world);
    MPI_Type_free(&empty);
}

/* Rank r's input is 100 r + i + 1. */
static int sum_over(int ranks, int index) {
    return 50 * ranks * (ranks - 1) + ranks * (index + 1);
}

static void test_liberties(void) {
    RUN_GIVES(0, Exscan, exscan, from, rank ? to : NULL, 1, MPI_INT, MPI_SUM, world);
    CHECK(rank == 0 || to[0] == sum_over(rank, 0));

    to[0] = from[0];
    RUN_GIVES(0, Allreduce, allreduce, to, to, 1, MPI_INT, MPI_SUM, world);
    CHECK_EQUAL(to[0], sum_over(size, 0));

    /* Only the last rank has a part, so only it needs a receive buffer. */
    int parts[MOST] = {0};
    bool is_last = rank == size - 1;
    parts[size - 1] = 2;
    memcpy(to, from, sizeof to);
    RUN_GIVES(0, Reduce_scatter, reduce_scatter, is_last ? MPI_IN_PLACE : from, is_last ? to : NULL, parts,
              MPI_INT, MPI_SUM, world);
    CHECK(!is_last || to[1] == sum_over(size, 1));

    MPI_Datatype triple;
    MPI_Type_contiguous(3, MPI_INT, &triple);
    MPI_Type_commit(&triple);
    RUN_GIVES(0, Reduce_scatter_block, reduce_scatter_block, from, to, 1, triple, MPI_SUM, world);
    CHECK_EQUAL(to[2], sum_over(size, 3 * rank + 2));
    MPI_Type_free(&triple);
}

static void add_backwards(void *low, void *high, int *count, MPI_Datatype *type) {
    (void)type;
    for (int i = 0; i < *count; i++)
        ((int *)high)[-i] += ((int *)low)[-i];
}

static void test_negative_extent(void) {
    MPI_Datatype backwards;
    MPI_Op op;
    MPI_Type_create_resized(MPI_INT, 0, -(MPI_Aint)sizeof(int), &backwards);
    MPI_Type_commit(&backwards);
    MPI_Op_create(add_backwards, true, &op);
    RUN_GIVES(0, Allreduce, allreduce, from + 9, to + 9, 10, backwards, op, world);
    for (int i = 0; i < 10; i++)
        CHECK_EQUAL(to[i], sum_over(size, i));
    RUN_GIVES(0, Allgather, allgather, from, 1, MPI_INT, to + size - 1, 1, backwards, world);
    for (int i = 0; i < size; i++)
        CHECK_EQUAL(to[size - 1 - i], 100 * i + 1);
    MPI_Op_free(&op);
    MPI_Type_free(&backwards);
}

static void test_absolute_addresses(void) {
    MPI_Datatype absolute;
    MPI_Aint address;
    MPI_Get_address(to, &address);
    MPI_Type_create_hindexed_block(1, 1, &address, MPI_INT, &absolute);
    MPI_Type_commit(&absolute);
    to[0] = from[0];
    RUN_GIVES(0, Bcast, bcast, MPI_BOTTOM, 1, absolute, size - 1, world);
    CHECK_EQUAL(to[0], 100 * (size - 1) + 1);
    RUN_GIVES(0, Allgatherv, allgatherv, from + 1, 1, MPI_INT, MPI_BOTTOM, ones, steps, absolute, world);
    for (int i = 0; i < size; i++)
        CHECK_EQUAL(to[i], 100 * i + 2);
    MPI_Type_free(&absolute);
}

static void test_wide_arrays(void) {
    MPI_Count counts[MOST];
    MPI_Aint displacements[MOST];
    for (int i = 0; i < size; i++) {
        counts[i] = 1;
        displacements[i] = size - 1 - i;
    }
    MPI_Alltoallv_c(from, counts, displacements, MPI_INT, to, counts, displacements, MPI_INT, world);
    for (int i = 0; i < size; i++)
        CHECK_EQUAL(to[size - 1 - i], 100 * i + size - rank);
    MPI_Reduce_scatter_c(from, to, counts, MPI_INT, MPI_SUM, world);
    CHECK_EQUAL(to[0], sum_over(size, rank));
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    rank = rank_in(world);
    size = size_of(world);
    CHECK(size <= MOST);
    for (int i = 0; i < COUNT_OF(from); i++)
        from[i] = 100 * rank + i + 1;
    for (int i = 0; i < MOST; i++) {
        ones[i] = 1;
        steps[i] = i;
    }
    MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);
    for (form = 0; form < FORM_COUNT; form++) {
        test_bad_roots();
        test_bad_counts();
        test_bad_buffers();
        test_bad_handles();
        if (size > 1)
            test_intercommunicator_restrictions();
        test_truncation();
        test_empty_work();
        test_liberties();
        test_negative_extent();
        test_absolute_addresses();
    }
    test_wide_arrays();
    MPI_Finalize();
}
