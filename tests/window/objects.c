/* Making windows, and what they tell about themselves. */
#include "flavors.h"

static void *attribute(MPI_Win win, int key) {
    void *value;
    int found;
    MPI_Win_get_attr(win, key, &value, &found);
    CHECK(found);
    return value;
}

static void check_attributes(MPI_Win win, void *base, MPI_Aint bytes, int unit, int flavor) {
    CHECK(attribute(win, MPI_WIN_BASE) == base);
    CHECK_EQUAL(*(MPI_Aint *)attribute(win, MPI_WIN_SIZE), bytes);
    CHECK_EQUAL(*(int *)attribute(win, MPI_WIN_DISP_UNIT), unit);
    CHECK_EQUAL(*(int *)attribute(win, MPI_WIN_CREATE_FLAVOR), flavor);
    CHECK_EQUAL(*(int *)attribute(win, MPI_WIN_MODEL), MPI_WIN_UNIFIED);
}

static void check_hint(MPI_Win win, const char *key, const char *expected) {
    char value[64] = "";
    int length = sizeof value, found;
    MPI_Info info;
    MPI_Win_get_info(win, &info);
    MPI_Info_get_string(info, key, &length, value, &found);
    CHECK_THAT(strcmp(value, expected) == 0, "%s is \"%s\", not \"%s\"", key, value, expected);
    MPI_Info_free(&info);
}

static int count_deletion(MPI_Win win, int key, void *count, void *state) {
    (void)win, (void)key, (void)state;
    ++*(int *)count;
    return MPI_SUCCESS;
}

/* Ranks in reverse, each with its own unit, in a window that outlives its communicator. */
static void check_created(void) {
    int cells[64] = {0}, ours = size - 1 - rank, next = (ours + 1) % size, key, deletions = 0, comparison;
    MPI_Comm reversed;
    MPI_Group group, expected, to;
    MPI_Win win;
    MPI_Comm_split(MPI_COMM_WORLD, 0, ours, &reversed);
    MPI_Comm_group(reversed, &expected);
    MPI_Win_create_c(cells, sizeof cells, (ours + 1) * sizeof(int), MPI_INFO_NULL, reversed, &win);
    MPI_Comm_free(&reversed);
    check_attributes(win, cells, sizeof cells, (ours + 1) * sizeof(int), MPI_WIN_FLAVOR_CREATE);
    MPI_Win_get_group(win, &group);
    MPI_Group_compare(group, expected, &comparison);
    CHECK_EQUAL(comparison, MPI_IDENT);

    MPI_Group from = group_of(1, (int[]){(rank + 1) % size});
    MPI_Group_incl(group, 1, &next, &to);
    MPI_Win_post(from, 0, win);
    MPI_Win_start(to, 0, win);
    MPI_Put(&size, 1, MPI_INT, next, 2, 1, MPI_INT, win);
    MPI_Win_complete(win);
    MPI_Win_wait(win);
    CHECK_EQUAL(cells[2 * (ours + 1)], size);

    MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, count_deletion, &key, NULL);
    MPI_Win_set_attr(win, key, &deletions);
    MPI_Win_free_keyval(&key);
    MPI_Win_free(&win);
    CHECK_EQUAL(deletions, 1);
    MPI_Group_free(&group), MPI_Group_free(&expected), MPI_Group_free(&to), MPI_Group_free(&from);
}

static void check_hints(void) {
    MPI_Info info = info_with("mpi_minimum_memory_alignment", "65536");
    MPI_Info_set(info, "accumulate_ordering", "waw, rar");
    MPI_Info_set(info, "same_size", "true");
    void *base;
    MPI_Win win;
    MPI_Win_allocate(100, 4, info, MPI_COMM_WORLD, &base, &win);
    CHECK((uintptr_t)base % 65536 == 0);
    check_attributes(win, base, 100, 4, MPI_WIN_FLAVOR_ALLOCATE);
    check_hint(win, "accumulate_ordering", "rar,waw");
    check_hint(win, "no_locks", "false");
    MPI_Info_free(&info);
    info = info_with("accumulate_ordering", "none");
    MPI_Info_set(info, "no_locks", "true");
    MPI_Info_set(info, "unknown", "true");
    MPI_Win_set_info(win, info);
    check_hint(win, "accumulate_ordering", "none");
    check_hint(win, "no_locks", "true");
    check_hint(win, "same_size", "true");
    check_hint(win, "unknown", "");
    MPI_Info_free(&info);
    MPI_Win_free(&win);
}

/* Rank r of a host has r integers, so rank 0 has none. */
static void check_shared(const char *apart) {
    MPI_Comm host = split_by_host(MPI_COMM_WORLD);
    MPI_Info info = info_with("alloc_shared_noncontig", apart);
    MPI_Win win;
    MPI_Aint bytes;
    int ours, ranks, unit, *base, *theirs, *first;
    MPI_Comm_rank(host, &ours);
    MPI_Comm_size(host, &ranks);
    MPI_Win_allocate_shared(ours * sizeof(int), sizeof(int), info, host, &base, &win);
    check_attributes(win, base, ours * sizeof(int), sizeof(int), MPI_WIN_FLAVOR_SHARED);
    check_hint(win, "alloc_shared_noncontig", apart);
    for (int i = 0; i < ours; i++)
        base[i] = ours;
    MPI_Win_fence(0, win);
    MPI_Win_shared_query(win, MPI_PROC_NULL, &bytes, &unit, &first);
    CHECK_EQUAL(bytes, ranks > 1 ? sizeof(int) : 0);
    for (int other = 1; other < ranks; other++) {
        MPI_Win_shared_query(win, other, &bytes, &unit, &theirs);
        CHECK(bytes == other * unit && theirs[0] == other && theirs[other - 1] == other);
        CHECK(strcmp(apart, "true") == 0 || theirs == first + other * (other - 1) / 2);
    }
    MPI_Win_free(&win);
    MPI_Info_free(&info);
    MPI_Comm_free(&host);
}

/* Other flavours give what is mapped, and nothing for the rest. */
static void check_query(enum flavor flavor) {
    struct window window = open_window(flavor, 8);
    bool is_local = is_on_one_host(MPI_COMM_WORLD);
    window.memory[0] = (char)rank;
    MPI_Win_fence(0, window.win);
    for (int other = 0; other < size; other++) {
        MPI_Aint bytes, unit;
        char *theirs;
        MPI_Win_shared_query_c(window.win, other, &bytes, &unit, &theirs);
        CHECK(bytes == 0 || (bytes == 8 && theirs[0] == other));
        if (is_local)
            CHECK_EQUAL(bytes, flavor != ON_MALLOC || other == rank ? 8 : 0);
    }
    MPI_Aint bytes, unit;
    char *first;
    MPI_Win_shared_query_c(window.win, MPI_PROC_NULL, &bytes, &unit, &first);
    CHECK(!is_local || (flavor != ON_MALLOC || rank == 0 ? bytes == 8 && first[0] == 0 : bytes == 0));
    close_window(&window);
}

/* One access spans many areas: by absolute addresses, and as a run through adjacent ones. */
static void check_scattered(void) {
    enum { AREAS = 200 };
    long *areas[AREAS], privates[2 * AREAS], row[AREAS] = {0}, values[AREAS], got[AREAS];
    MPI_Aint ours[AREAS + 1], theirs[AREAS + 1];
    int next = (rank + 1) % size;
    MPI_Datatype scattered;
    MPI_Win win;
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    check_attributes(win, MPI_BOTTOM, 0, 1, MPI_WIN_FLAVOR_DYNAMIC);
    for (int i = 0; i < AREAS; i++) {
        areas[i] = &privates[2 * i];
        if (i % 2)
            MPI_Alloc_mem(sizeof(long), MPI_INFO_NULL, &areas[i]);
        *areas[i] = values[i] = i;
        MPI_Win_attach(win, areas[i], sizeof(long));
        MPI_Win_attach(win, &row[i], sizeof(long));
        MPI_Get_address(areas[i], &ours[i]);
    }
    MPI_Get_address(row, &ours[AREAS]);
    MPI_Sendrecv(ours, AREAS + 1, MPI_AINT, (rank + size - 1) % size, 0, theirs, AREAS + 1, MPI_AINT, next, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Type_create_hindexed_block(AREAS, 1, theirs, MPI_LONG, &scattered);
    MPI_Type_commit(&scattered);
    MPI_Win_fence(0, win);
    MPI_Get_accumulate(values, AREAS, MPI_LONG, got, AREAS, MPI_LONG, next, 0, 1, scattered, MPI_SUM, win);
    MPI_Put(values, AREAS, MPI_LONG, next, theirs[AREAS], AREAS, MPI_LONG, win);
    MPI_Win_fence(0, win);
    for (int i = 0; i < AREAS; i++) {
        CHECK(got[i] == i && row[i] == i && *areas[i] == 2 * i);
        MPI_Win_detach(win, areas[i]);
        if (i % 2)
            MPI_Free_mem(areas[i]);
    }
    MPI_Type_free(&scattered);
    MPI_Win_free(&win);
}

/* The same bytes are attached anew in other pieces, of which an origin is not told. */
static void check_reattached(void) {
    enum { BYTES = 32 };
    static const int pieces[] = {BYTES, 8, 16, 8, BYTES};
    struct window window = open_window(ATTACHED_MALLOC, BYTES);
    long *cells = (long *)window.memory, ones[] = {1, 1, 1, 1};
    int next = (rank + 1) % size;
    MPI_Win_detach(window.win, cells);
    for (int round = 0; round < COUNT_OF(pieces); round++) {
        for (int offset = 0; offset < BYTES; offset += pieces[round])
            MPI_Win_attach(window.win, window.memory + offset, pieces[round]);
        MPI_Win_fence(0, window.win);
        MPI_Accumulate(ones, 4, MPI_LONG, next, window.starts[next], 4, MPI_LONG, MPI_SUM, window.win);
        MPI_Win_fence(0, window.win);
        CHECK(cells[0] == round + 1 && cells[1] == round + 1 && cells[3] == round + 1);
        for (int offset = 0; offset < BYTES; offset += pieces[round])
            MPI_Win_detach(window.win, window.memory + offset);
    }
    close_window(&window);
}

/* Empty arrays have any address: a null one, one that they share, or one inside a pool. */
static void check_empty_areas(void) {
    struct window window = open_window(ATTACHED_MALLOC, 2 * sizeof(long));
    long *cells = (long *)window.memory, values[] = {5, 6};
    void *empties[] = {NULL, NULL, cells, cells + 1, cells + 1, cells + 2};
    int next = (rank + 1) % size;
    MPI_Win_set_errhandler(window.win, MPI_ERRORS_RETURN);
    for (int i = 0; i < COUNT_OF(empties); i++)
        CHECK_EQUAL(MPI_Win_attach(window.win, empties[i], 0), MPI_SUCCESS);
    for (int i = 0; i < COUNT_OF(empties); i++)
        CHECK_EQUAL(MPI_Win_detach(window.win, empties[i]), MPI_SUCCESS);
    CHECK(MPI_Win_detach(window.win, NULL) != MPI_SUCCESS);
    CHECK(MPI_Win_detach(window.win, cells + 1) != MPI_SUCCESS);
    CHECK_EQUAL(MPI_Win_attach(window.win, NULL, 0), MPI_SUCCESS); /* and left for MPI_Win_free */
    MPI_Win_fence(0, window.win);
    MPI_Put(values, 2, MPI_LONG, next, window.starts[next], 2, MPI_LONG, window.win);
    MPI_Win_fence(0, window.win);
    CHECK(cells[0] == 5 && cells[1] == 6);
    close_window(&window);
}

/* All of them have accesses under way at once. */
static void check_many(int count) {
    MPI_Win *wins = malloc(count * sizeof(MPI_Win));
    int *cells = malloc(2 * sizeof(int) * count), *got = cells + count, next = (rank + 1) % size;
    for (int i = 0; i < count; i++) {
        cells[i] = rank + i;
        MPI_Win_create(&cells[i], sizeof(int), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &wins[i]);
    }
    for (int i = 0; i < count; i++) {
        MPI_Win_lock_all(MPI_MODE_NOCHECK, wins[i]);
        MPI_Get(&got[i], 1, MPI_INT, next, 0, 1, MPI_INT, wins[i]);
    }
    for (int i = 0; i < count; i++) {
        MPI_Win_unlock_all(wins[i]);
        CHECK_EQUAL(got[i], next + i);
    }
    for (int i = 0; i < count; i++)
        MPI_Win_free(&wins[i]);
    free(wins);
    free(cells);
}

int main(void) {
    start_mpi(MPI_THREAD_SINGLE);
    check_created();
    check_hints();
    check_shared("false");
    check_shared("true");
    check_query(ON_MALLOC);
    check_query(ON_ALLOC_MEM);
    check_query(ALLOCATED);
    check_scattered();
    check_reattached();
    check_empty_areas();
    check_many(size <= 2 && is_on_one_host(MPI_COMM_WORLD) ? 2000 : 100);
    MPI_Finalize();
}
