/* A correct program that takes each kind of resource that Tutti has: tour STOP... It says when it has started
 * and when it is about to finalize, and ends with "ok". Its own buffers are static, so that under a limit it
 * is Tutti that runs short. */
#include "check.h"

#include <mpi.h>
#include <shmem.h>
#include <stdbool.h>
#include <string.h>

enum { COUNT = 1 << 16, QUEUED = 4000 };

static int out[COUNT], in[COUNT];
static int rank, ranks, left, right;
static char *program;

static void messages(void) {
    for (int count = 1; count <= COUNT; count *= 16) {
        MPI_Sendrecv(out, count, MPI_INT, right, 0, in, count, MPI_INT, left, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
        CHECK_EQUAL(in[count - 1], left);
    }
    static MPI_Request requests[QUEUED];
    for (int tag = 0; tag < QUEUED; tag++)
        MPI_Isend(out, 64, MPI_INT, right, tag, MPI_COMM_WORLD, &requests[tag]);
    for (int tag = QUEUED - 1; tag >= 0; tag--)
        MPI_Recv(in, 64, MPI_INT, left, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Waitall(QUEUED, requests, MPI_STATUSES_IGNORE);
}

static void collectives(void) {
    MPI_Comm reversed;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    for (int count = 1; count <= COUNT; count *= 256) {
        MPI_Allreduce(out, in, count, MPI_INT, MPI_MAX, reversed);
        CHECK_EQUAL(in[count - 1], ranks - 1);
    }
    MPI_Alltoall(out, COUNT / ranks, MPI_INT, in, COUNT / ranks, MPI_INT, MPI_COMM_WORLD);
    CHECK_EQUAL(in[COUNT / ranks * left], left);
    MPI_Comm_free(&reversed);
}

static void use_window(MPI_Win window, const int *base) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, right, 0, window);
    MPI_Accumulate(out, COUNT, MPI_INT, right, 0, COUNT, MPI_INT, MPI_REPLACE, window);
    MPI_Win_unlock(right, window);
    MPI_Win_fence(0, window);
    CHECK_EQUAL(base[COUNT - 1], left);
    MPI_Win_free(&window);
}

static void windows(void) {
    MPI_Win window;
    int *base;
    MPI_Win_allocate(16 * sizeof in, sizeof *in, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &window);
    use_window(window, base);
    MPI_Win_create(in, sizeof in, sizeof *in, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    use_window(window, in);
    MPI_Alloc_mem(sizeof in, MPI_INFO_NULL, &base);
    MPI_Win_create(base, sizeof in, sizeof *in, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    use_window(window, base);
    MPI_Free_mem(base);
}

/* The file "data" is the test's to make and to remove. */
static void file(void) {
    MPI_Datatype comb;
    MPI_File data;
    MPI_Type_vector(COUNT / 16, 1, ranks, MPI_INT, &comb);
    MPI_Type_commit(&comb);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_RDWR, MPI_INFO_NULL, &data);
    MPI_File_set_view(data, rank * (MPI_Offset)sizeof *out, MPI_INT, comb, "native", MPI_INFO_NULL);
    MPI_File_write_all(data, out, COUNT / 16, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_read_at_all(data, 0, in, COUNT / 16, MPI_INT, MPI_STATUS_IGNORE);
    CHECK_EQUAL(in[COUNT / 16 - 1], rank);
    MPI_File_close(&data);
    MPI_Type_free(&comb);
}

static void symmetric(void) {
    shmem_init();
    int *block = shmem_malloc(sizeof in);
    CHECK_THAT(block, "shmem_malloc found no memory");
    shmem_int_put(block, out, COUNT, right);
    shmem_int_put(in, out, COUNT, right);
    shmem_barrier_all();
    CHECK(block[COUNT - 1] == left && in[COUNT - 1] == left);
    shmem_free(block);
    shmem_finalize();
}

static void meet(MPI_Comm others) {
    MPI_Allreduce(out, in, COUNT, MPI_INT, MPI_MIN, others);
    CHECK_EQUAL(in[COUNT - 1], 0);
    MPI_Comm_disconnect(&others);
}

static void spawn(void) {
    MPI_Comm children;
    MPI_Comm_spawn(program, MPI_ARGV_NULL, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &children,
                   MPI_ERRCODES_IGNORE);
    meet(children);
}

static void visit(const char *name) {
    static const struct {
        const char *name;
        void (*visit)(void);
    } stops[] = {{"messages", messages}, {"collectives", collectives}, {"windows", windows},
                 {"file", file},         {"symmetric", symmetric},     {"spawn", spawn}};
    int i = 0;
    while (strcmp(stops[i].name, name) != 0)
        CHECK(++i < COUNT_OF(stops));
    stops[i].visit();
}

int main(int count, char **arguments) {
    setvbuf(stdout, NULL, _IONBF, 0);
    program = arguments[0];
    MPI_Comm parent;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Comm_get_parent(&parent);
    left = (rank + ranks - 1) % ranks;
    right = (rank + 1) % ranks;
    for (int i = 0; i < COUNT; i++)
        out[i] = rank;
    bool speaks = rank == 0 && parent == MPI_COMM_NULL;
    if (speaks)
        printf("started\n");
    if (parent != MPI_COMM_NULL)
        meet(parent);
    for (int i = 1; i < count; i++)
        visit(arguments[i]);
    if (speaks)
        printf("finalizing\n");
    MPI_Finalize();
    if (speaks)
        printf("ok\n");
    return 0;
}
