/* Each wrong call gets its class of error, touches nothing, and leaves the window as usable as before. */
#include "flavors.h"

enum { CELLS = 16, BYTES = CELLS * sizeof(int) };

static int data[CELLS + 1] = {1, 1, 1, 1}, results[CELLS + 1], next;

#define REFUSED(class, call) CHECK_EQUAL(call, MPI_ERR_##class)
#define ACCEPTED(call) CHECK_EQUAL(call, MPI_SUCCESS)

static void check_untouched(struct window *window) {
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < BYTES; i++)
        CHECK_EQUAL(window->memory[i], 0);
}

static void check_ranges(struct window *window, MPI_Win win, MPI_Aint start) {
    MPI_Datatype backwards, wide;
    MPI_Request request;
    MPI_Type_vector(2, 1, -1, MPI_INT, &backwards);
    MPI_Type_create_resized(MPI_INT, 0, (MPI_Aint)1 << 62, &wide);
    MPI_Type_commit(&backwards), MPI_Type_commit(&wide);
    MPI_Win_lock_all(0, win);
    REFUSED(RMA_RANGE, MPI_Put(data, CELLS + 1, MPI_INT, next, start, CELLS + 1, MPI_INT, win));
    REFUSED(RMA_RANGE, MPI_Put(data, 1, MPI_INT, next, start + BYTES - 3, 1, MPI_INT, win));
    REFUSED(RMA_RANGE, MPI_Put(data, 2, MPI_INT, next, start, 1, backwards, win));
    REFUSED(RMA_RANGE, MPI_Put(data, 5, MPI_INT, next, start, 5, wide, win));
    REFUSED(RMA_RANGE, MPI_Get(results, 1, MPI_INT, next, INTPTR_MAX, 1, MPI_INT, win));
    REFUSED(RMA_RANGE, MPI_Rget(results, 1, MPI_INT, next, start + BYTES, 1, MPI_INT, win, &request));
    REFUSED(RMA_RANGE, MPI_Accumulate(data, 2, MPI_INT, next, start + BYTES - 4, 2, MPI_INT, MPI_SUM, win));
    REFUSED(RMA_RANGE, MPI_Fetch_and_op(data, results, MPI_INT, next, start + BYTES, MPI_SUM, win));
    REFUSED(RMA_RANGE, MPI_Compare_and_swap(data, results, results, MPI_INT, next, start + BYTES, win));
    CHECK_EQUAL(MPI_Put(data, 1, MPI_INT, next, start - 4, 1, MPI_INT, win),
                start ? MPI_ERR_RMA_RANGE : MPI_ERR_DISP);
    ACCEPTED(MPI_Get(results, 2, MPI_INT, next, start + 4, 1, backwards, win));
    ACCEPTED(MPI_Put(NULL, 0, MPI_INT, next, start + BYTES, 0, MPI_INT, win));
    ACCEPTED(MPI_Win_unlock_all(win));
    MPI_Type_free(&backwards), MPI_Type_free(&wide);
    check_untouched(window);
}

static void never_called(void *in, void *inout, int *count, MPI_Datatype *type) {
    (void)in, (void)inout, (void)count, (void)type;
    CHECK(false);
}

static void check_arguments(struct window *window, MPI_Win win, MPI_Aint start) {
    MPI_Datatype mixed, loose;
    MPI_Op own;
    MPI_Op_create(never_called, 1, &own);
    MPI_Type_contiguous(1, MPI_INT, &loose);
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 4}, (MPI_Datatype[]){MPI_INT, MPI_FLOAT},
                           &mixed);
    MPI_Type_commit(&mixed);
    MPI_Win_fence(0, win);
    REFUSED(RANK, MPI_Put(data, 1, MPI_INT, size, start, 1, MPI_INT, win));
    REFUSED(COUNT, MPI_Put(data, -1, MPI_INT, next, start, -1, MPI_INT, win));
    REFUSED(BUFFER, MPI_Put(NULL, 1, MPI_INT, next, start, 1, MPI_INT, win));
    REFUSED(BUFFER, MPI_Fetch_and_op(NULL, results, MPI_INT, next, start, MPI_SUM, win));
    REFUSED(TYPE, MPI_Put(data, 1, loose, next, start, 1, loose, win));
    REFUSED(TRUNCATE, MPI_Put(data, 2, MPI_INT, next, start, 1, MPI_INT, win));
    REFUSED(TRUNCATE, MPI_Get(results, 1, MPI_INT, next, start, 2, MPI_INT, win));
    REFUSED(OP, MPI_Accumulate(data, 1, MPI_INT, next, start, 1, MPI_INT, own, win));
    REFUSED(OP, MPI_Accumulate(data, 1, MPI_INT, next, start, 1, MPI_INT, MPI_NO_OP, win));
    REFUSED(OP, MPI_Accumulate(data, 1, MPI_FLOAT, next, start, 1, MPI_FLOAT, MPI_BOR, win));
    REFUSED(TYPE, MPI_Accumulate(data, 1, MPI_INT, next, start, 1, MPI_FLOAT, MPI_SUM, win));
    REFUSED(TYPE, MPI_Accumulate(data, 1, mixed, next, start, 1, mixed, MPI_SUM, win));
    REFUSED(TYPE, MPI_Fetch_and_op(data, results, mixed, next, start, MPI_SUM, win));
    REFUSED(TYPE, MPI_Compare_and_swap(data, results, results, MPI_FLOAT, next, start, win));
    REFUSED(TYPE, MPI_Get_accumulate(data, 1, MPI_DATATYPE_NULL, results, 1, MPI_INT, next, start, 1, MPI_INT,
                                     MPI_SUM, win));
    ACCEPTED(MPI_Get_accumulate(NULL, -1, MPI_DATATYPE_NULL, results, 1, MPI_INT, next, start, 1, MPI_INT,
                                MPI_NO_OP, win));
    ACCEPTED(MPI_Put(data, 1, MPI_INT, MPI_PROC_NULL, start, 1, MPI_INT, win));
    REFUSED(ASSERT, MPI_Win_fence(1 << 20, win));
    ACCEPTED(MPI_Win_fence(MPI_MODE_NOSUCCEED, win));
    REFUSED(ASSERT, MPI_Win_lock(MPI_LOCK_SHARED, next, MPI_MODE_NOPUT, win));
    REFUSED(LOCKTYPE, MPI_Win_lock(0, next, 0, win));
    REFUSED(RANK, MPI_Win_lock(MPI_LOCK_SHARED, size, 0, win));
    MPI_Op_free(&own), MPI_Type_free(&mixed), MPI_Type_free(&loose);
    check_untouched(window);
}

static void check_epochs(struct window *window, MPI_Win win, MPI_Aint start) {
    int flag;
    REFUSED(RMA_SYNC, MPI_Put(data, 1, MPI_INT, next, start, 1, MPI_INT, win));
    REFUSED(RMA_SYNC, MPI_Win_unlock(next, win));
    REFUSED(RMA_SYNC, MPI_Win_unlock_all(win));
    REFUSED(RMA_SYNC, MPI_Win_flush(next, win));
    REFUSED(RMA_SYNC, MPI_Win_flush_local_all(win));
    REFUSED(RMA_SYNC, MPI_Win_complete(win));
    REFUSED(RMA_SYNC, MPI_Win_wait(win));
    REFUSED(RMA_SYNC, MPI_Win_test(win, &flag));

    ACCEPTED(MPI_Win_fence(0, win));
    ACCEPTED(MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, win));
    REFUSED(RMA_SYNC, MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, win));
    REFUSED(RMA_SYNC, MPI_Win_lock_all(0, win));
    REFUSED(RMA_SYNC, MPI_Win_fence(0, win));
    REFUSED(RMA_SYNC, MPI_Win_start(MPI_GROUP_EMPTY, 0, win));
    REFUSED(RMA_SYNC, MPI_Win_free(&win));
    if (next != rank)
        REFUSED(RMA_SYNC, MPI_Put(data, 1, MPI_INT, next, start, 1, MPI_INT, win));
    ACCEPTED(MPI_Win_unlock(rank, win));

    ACCEPTED(MPI_Win_lock_all(0, win));
    REFUSED(RMA_SYNC, MPI_Win_unlock(next, win));
    ACCEPTED(MPI_Win_unlock_all(win));

    ACCEPTED(MPI_Win_post(MPI_GROUP_EMPTY, 0, win));
    ACCEPTED(MPI_Win_start(MPI_GROUP_EMPTY, 0, win));
    REFUSED(RMA_SYNC, MPI_Win_post(MPI_GROUP_EMPTY, 0, win));
    REFUSED(RMA_SYNC, MPI_Put(data, 1, MPI_INT, next, start, 1, MPI_INT, win));
    ACCEPTED(MPI_Win_complete(win));
    ACCEPTED(MPI_Win_wait(win));

    ACCEPTED(MPI_Win_fence(0, win));
    ACCEPTED(MPI_Get(results, 1, MPI_INT, next, start, 1, MPI_INT, win));
    REFUSED(RMA_SYNC, MPI_Win_lock(MPI_LOCK_SHARED, next, 0, win));
    ACCEPTED(MPI_Win_fence(MPI_MODE_NOSUCCEED, win));
    check_untouched(window);
}

/* Another host learns of a detachment only when the access arrives. */
static void check_detached(struct window *window, MPI_Win win, MPI_Aint start) {
    REFUSED(RMA_ATTACH, MPI_Win_attach(win, window->memory + BYTES - 1, 1));
    REFUSED(BASE, MPI_Win_detach(win, window->memory + 1));
    ACCEPTED(MPI_Win_detach(win, window->memory));
    MPI_Win_fence(0, win);
    int at_once = MPI_Put(data, 1, MPI_INT, next, start, 1, MPI_INT, win), later = MPI_Win_fence(0, win);
    CHECK_EQUAL(at_once + later, MPI_ERR_RMA_RANGE);
    check_untouched(window);
    for (int cells = 1; cells <= 4; cells += 3) {
        ACCEPTED(MPI_Win_attach(win, window->memory, cells * sizeof(int)));
        MPI_Win_fence(0, win);
        ACCEPTED(MPI_Put(data, cells, MPI_INT, next, start, cells, MPI_INT, win));
        ACCEPTED(MPI_Win_fence(0, win));
        CHECK(memcmp(window->memory, data, cells * sizeof(int)) == 0);
        ACCEPTED(MPI_Win_detach(win, window->memory));
    }
}

static void check_creation(void) {
    MPI_Win win;
    void *base;
    MPI_Aint too_much = rank == size - 1 ? (MPI_Aint)1 << 45 : 8;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    REFUSED(SIZE, MPI_Win_create(data, -1, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win));
    REFUSED(BASE, MPI_Win_create(NULL, 8, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win));
    REFUSED(DISP, MPI_Win_allocate(8, 0, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win));
    REFUSED(NO_MEM, MPI_Win_allocate(too_much, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win));
    int expected = is_on_one_host(MPI_COMM_WORLD) ? MPI_ERR_NO_MEM : MPI_ERR_RMA_SHARED;
    CHECK_EQUAL(MPI_Win_allocate_shared(too_much, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win), expected);

    MPI_Group others = group_of(1, &next);
    ACCEPTED(MPI_Win_create(NULL, 0, 1, MPI_INFO_NULL, MPI_COMM_SELF, &win));
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    REFUSED(RMA_FLAVOR, MPI_Win_attach(win, data, 4));
    if (next != rank)
        REFUSED(GROUP, MPI_Win_post(others, 0, win));
    MPI_Win_free(&win);
    MPI_Group_free(&others);
}

int main(void) {
    start_mpi(MPI_THREAD_SINGLE);
    next = (rank + 1) % size;
    for (enum flavor flavor = 0; flavor < FLAVORS; flavor++) {
        struct window window = open_window(flavor, BYTES);
        MPI_Win_set_errhandler(window.win, MPI_ERRORS_RETURN);
        check_ranges(&window, window.win, window.starts[next]);
        check_arguments(&window, window.win, window.starts[next]);
        check_epochs(&window, window.win, window.starts[next]);
        if (flavor >= ATTACHED_MALLOC)
            check_detached(&window, window.win, window.starts[next]);
        close_window(&window);
    }
    check_creation();
    MPI_Finalize();
}
