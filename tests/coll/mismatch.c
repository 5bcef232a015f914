/* Ranks that disagree about a call. The program is wrong, but must learn so, keep its memory, and not hang.
 *
 * The last rank makes one call, and the others another. With TUTTI_CHECK, every such pair fails on every
 * rank. Without it, the pairs are those in which some rank is given something to see.
 *
 *     coll_mismatch [threads] */
#include "answers.h"

#include <stdbool.h>

enum { MOST = 1 << 16, MOST_RANKS = 5, UNTOUCHED = -1, LAST = -1 };

static int rank, size, from[MOST_RANKS * MOST], to[MOST_RANKS * MOST];
static bool is_checked;

struct call {
    enum kind {
        BARRIER,
        BCAST,
        GATHER,
        SCATTER,
        ALLGATHER,
        ALLTOALL,
        REDUCE,
        ALLREDUCE,
        REDUCE_SCATTER,
        SCAN
    } kind;
    int count, root;
    enum { SUM, MAX, SUM_OF_FLOATS, OWN } operation;
};

static const char *const names[] = {"arrier",  "cast",  "ather",    "catter",        "llgather",
                                    "lltoall", "educe", "llreduce", "educe_scatter", "can"};
static MPI_Op own_operation;

static void do_nothing(void *in, void *inout, int *count, MPI_Datatype *type) {
    (void)in, (void)inout, (void)count, (void)type;
}

static int finish(int error, MPI_Request *request) {
    return error ? error : MPI_Wait(request, MPI_STATUS_IGNORE);
}

#define RUN(Name, name, ...)                                                                                 \
    (blocks ? MPI_##Name(__VA_ARGS__) : finish(MPI_I##name(__VA_ARGS__, &request), &request))

static int run(struct call call, bool blocks, MPI_Comm comm) {
    MPI_Request request;
    MPI_Op op = call.operation == MAX ? MPI_MAX : call.operation == OWN ? own_operation : MPI_SUM;
    MPI_Datatype type = call.operation == SUM_OF_FLOATS ? MPI_FLOAT : MPI_INT;
    int count = call.count, root = call.root == LAST ? size - 1 : call.root;
    switch (call.kind) {
    case BARRIER:
        return RUN(Barrier, barrier, comm);
    case BCAST:
        return RUN(Bcast, bcast, rank == root ? from : to, count, type, root, comm);
    case GATHER:
        return RUN(Gather, gather, from, count, type, to, count, type, root, comm);
    case SCATTER:
        return RUN(Scatter, scatter, from, count, type, to, count, type, root, comm);
    case ALLGATHER:
        return RUN(Allgather, allgather, from, count, type, to, count, type, comm);
    case ALLTOALL:
        return RUN(Alltoall, alltoall, from, count, type, to, count, type, comm);
    case REDUCE:
        return RUN(Reduce, reduce, from, to, count, type, op, root, comm);
    case ALLREDUCE:
        return RUN(Allreduce, allreduce, from, to, count, type, op, comm);
    case REDUCE_SCATTER:
        return RUN(Reduce_scatter_block, reduce_scatter_block, from, to, count, type, op, comm);
    default:
        return RUN(Scan, scan, from, to, count, type, op, comm);
    }
}

static MPI_Comm new_comm(void) {
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    return comm;
}

static void check_error(int error, struct call most, struct call last) {
    int class = class_of(error);
    const char *text = text_of(error), *second = strstr(text, ", but ");
    CHECK_THAT(second && strstr(text, names[most.kind]) && strstr(text, names[last.kind]), "%s", text);
    CHECK_THAT(class == MPI_ERR_NOT_SAME || (class == MPI_ERR_TRUNCATE && most.count != last.count), "%s",
               text);
}

/* A communicator's first call also sets up its board, so both a first and a later call are tried. */
static void test_pair(struct call most, struct call last) {
    static int variant;
    bool blocks = ++variant % 2, is_first = variant % 3 == 0;
    struct call own = rank == size - 1 ? last : most;
    int room =
        own.kind == GATHER || own.kind == ALLGATHER || own.kind == ALLTOALL ? size * own.count : own.count;
    int guarded = room + 4096 < COUNT_OF(to) ? room + 4096 : COUNT_OF(to);
    MPI_Comm comm = new_comm();
    if (!is_first) {
        CHECK_EQUAL(run((struct call){.kind = BARRIER}, blocks, comm), MPI_SUCCESS);
        MPI_Barrier(MPI_COMM_WORLD); /* or news of the mismatch may fail a rank that is still in that call */
    }
    memset(to + room, UNTOUCHED, (size_t)(guarded - room) * sizeof *to);
    int error = run(own, blocks, comm), failures = error != MPI_SUCCESS;
    if (error)
        check_error(error, most, last);
    for (int i = room; i < guarded; i++)
        CHECK_EQUAL(to[i], UNTOUCHED);
    MPI_Allreduce(MPI_IN_PLACE, &failures, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    CHECK_THAT(is_checked ? failures == size : failures > 0,
               "%d ranks failed in calls %d and %d, of counts %d and %d", failures, most.kind, last.kind,
               most.count, last.count);
    if (is_checked) /* nothing has moved, so the ranks are still in step */
        CHECK_EQUAL(run(most, blocks, comm), MPI_SUCCESS);
    MPI_Comm_free(&comm);
}

/* Some pairs lead to one algorithm, and some to two, or to different numbers of rounds. */
static void test_counts(void) {
    static const int pairs[][2] = {{1, 2}, {13, 12}, {100, 400}, {3000, 2}, {MOST / 2, MOST}};
    for (enum kind kind = BCAST; kind <= SCAN; kind++)
        for (int i = 0; i < COUNT_OF(pairs); i++)
            test_pair((struct call){kind, .count = pairs[i][0]}, (struct call){kind, .count = pairs[i][1]});
}

static void test_operations(void) {
    for (enum kind kind = REDUCE; kind <= SCAN; kind++) {
        test_pair((struct call){kind, .count = 1}, (struct call){kind, 1, 0, MAX});
        test_pair((struct call){kind, .count = 5000}, (struct call){kind, 5000, 0, SUM_OF_FLOATS});
    }
    test_pair((struct call){SCAN, .count = 1}, (struct call){SCAN, 1, 0, OWN});
}

static void test_kinds(void) {
    test_pair((struct call){.kind = BARRIER}, (struct call){ALLREDUCE, .count = 1});
    test_pair((struct call){ALLGATHER, .count = 2}, (struct call){ALLTOALL, .count = 2});
    test_pair((struct call){ALLREDUCE, .count = 9000}, (struct call){ALLTOALL, .count = 9000});
}

/* Whatever the algorithm, the one's data comes to the other. */
static void test_roots_of_two_ranks(void) {
    test_pair((struct call){BCAST, .count = 2}, (struct call){ALLREDUCE, .count = 2});
    test_pair((struct call){SCATTER, .count = 2}, (struct call){SCAN, .count = 2});
    test_pair((struct call){BCAST, 1, 0, SUM}, (struct call){REDUCE, 1, LAST, SUM});
}

/* Among these are calls in which no rank waits, and calls in which none sends. */
static void test_every_pair(void) {
    static const struct call calls[] = {
        {.kind = BARRIER},      {BCAST, 1, 0, SUM},     {BCAST, 1, LAST, SUM},   {BCAST, 0, 0, SUM},
        {GATHER, 1, 0, SUM},    {GATHER, 1, LAST, SUM}, {SCATTER, 1, LAST, SUM}, {REDUCE, 1, LAST, SUM},
        {ALLREDUCE, 0, 0, SUM}, {ALLREDUCE, 1, 0, SUM}, {ALLREDUCE, 1, 0, OWN}};
    for (int i = 0; i < COUNT_OF(calls); i++)
        for (int j = 0; j < COUNT_OF(calls); j++)
            if (i != j)
                test_pair(calls[i], calls[j]);
}

static void test_words(void) {
    MPI_Comm comm = new_comm();
    int error = MPI_Allreduce(from, to, 1000, MPI_INT, rank == 0 ? MPI_SUM : MPI_MAX, comm);
    CHECK_REFUSAL(error, MPI_ERR_NOT_SAME, "rank 0 calls MPI_Allreduce (4000 bytes, sum of int32)");
    CHECK_REFUSAL(error, MPI_ERR_NOT_SAME, "calls MPI_Allreduce (4000 bytes, max of int32)");
    if (!is_checked)
        CHECK_REFUSAL(MPI_Barrier(comm), MPI_ERR_NOT_SAME, "in another call, rank");
    MPI_Comm_free(&comm);
}

/* Two roots, of which the last rank hears the wrong one. */
static void test_two_roots(void) {
    MPI_Comm comm = new_comm();
    int error = MPI_Scatter(from, 1, MPI_INT, to, 1, MPI_INT, rank == size - 1, comm);
    if (rank == size - 1)
        CHECK_REFUSAL(error, MPI_ERR_NOT_SAME,
                      "calls MPI_Scatter (root 1, 4 bytes), but rank 0 calls MPI_Scatter (root 0");
    MPI_Comm_free(&comm);
}

/* Every rank fails, also one whose block comes by way of another; and they stay in step. */
static void test_long_blocks_of_scatter(void) {
    MPI_Comm comm = new_comm();
    CHECK(MPI_Scatter(from, 2, MPI_INT, to, 1, MPI_INT, 0, comm) != MPI_SUCCESS);
    CHECK_EQUAL(MPI_Barrier(comm), MPI_SUCCESS);
    MPI_Comm_free(&comm);
}

/* The last rank brings more than the others have room for, and so takes more rounds than they expect. */
static void test_long_block_of_allgatherv(int room) {
    int counts[MOST_RANKS], places[MOST_RANKS];
    for (int i = 0; i < size; i++) {
        counts[i] = i < size - 1 ? i : rank == i ? MOST : room;
        places[i] = i * MOST;
    }
    int *beyond = &to[places[size - 1] + room];
    *beyond = UNTOUCHED;
    MPI_Comm comm = new_comm();
    int error = MPI_Allgatherv(from, counts[rank], MPI_INT, to, counts, places, MPI_INT, comm);
    if (rank == 0)
        CHECK_REFUSAL(error, MPI_ERR_TRUNCATE, "MPI_Allgatherv");
    CHECK(rank == size - 1 || *beyond == UNTOUCHED);
    CHECK_EQUAL(MPI_Barrier(comm), MPI_SUCCESS);
    MPI_Comm_free(&comm);
}

/* While rank 0 sleeps in one call, messages of other calls, with other roots and sizes, lie about. */
static void test_calls_that_only_overlap(void) {
    enum { CALLS = 12 };
    MPI_Comm comms[2] = {new_comm(), new_comm()};
    MPI_Request requests[CALLS];
    if (rank == 0)
        CHECK_EQUAL(MPI_Gather(from, 1, MPI_INT, to, 1, MPI_INT, 0, comms[0]), MPI_SUCCESS);
    for (int i = 0; i < CALLS; i++)
        MPI_Igather(from, 40 * i, MPI_INT, to + i * 4096, 40 * i, MPI_INT, i % size, comms[i % 2],
                    &requests[i]);
    if (rank > 0) {
        for (double start = MPI_Wtime(); MPI_Wtime() < start + 0.08;)
            MPI_Request_get_status(requests[0], &(int){0}, MPI_STATUS_IGNORE);
        CHECK_EQUAL(MPI_Gather(from, 1, MPI_INT, NULL, 0, MPI_INT, 0, comms[0]), MPI_SUCCESS);
    }
    CHECK_EQUAL(MPI_Waitall(CALLS, requests, MPI_STATUSES_IGNORE), MPI_SUCCESS);
    MPI_Comm_free(&comms[0]);
    MPI_Comm_free(&comms[1]);
}

int main(int argc, char **argv) {
    MPI_Init_thread(&argc, &argv, argc > 1 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    CHECK(size > 1 && size <= MOST_RANKS);
    is_checked = getenv("TUTTI_CHECK");
    MPI_Op_create(do_nothing, 1, &own_operation);
    test_calls_that_only_overlap();
    test_counts();
    test_operations();
    test_kinds();
    if (size == 2)
        test_roots_of_two_ranks();
    test_words();
    if (size > 2)
        test_two_roots();
    if (is_checked)
        test_every_pair();
    else
        test_long_blocks_of_scatter();
    if (!is_checked && size == 2) {
        test_long_block_of_allgatherv(3);
        test_long_block_of_allgatherv(MOST / 2 + 3);
    }
    MPI_Op_free(&own_operation);
    MPI_Finalize();
}
