/* The same window in every kind of memory. Each kind is reached in another way. */
#pragma once

#include "answers.h"

#include <stdbool.h>

enum flavor {
    ON_MALLOC,
    ON_ALLOC_MEM,
    ON_EITHER, /* of those two, by the rank */
    ALLOCATED,
    ALLOCATED_COARSE, /* with mpi_accumulate_granularity */
    SHARED,           /* or just allocated, across hosts */
    ATTACHED_MALLOC,
    ATTACHED_ALLOC_MEM,
    FLAVORS
};

/* Displacements count bytes, from starts[rank] on. */
struct window {
    MPI_Win win;
    char *memory, *to_free;
    MPI_Aint *starts;
    bool from_alloc_mem;
};

static int rank, size;

static inline void start_mpi(int thread_level) {
    int provided;
    MPI_Init_thread(NULL, NULL, thread_level, &provided);
    CHECK(provided >= thread_level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
}

static inline MPI_Comm split_by_host(MPI_Comm comm) {
    MPI_Comm host;
    MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    return host;
}

static inline bool is_on_one_host(MPI_Comm comm) {
    int host_size, members;
    MPI_Comm host = split_by_host(comm);
    MPI_Comm_size(comm, &members);
    MPI_Comm_size(host, &host_size);
    MPI_Comm_free(&host);
    return host_size == members;
}

/* It starts as all zeros. */
static inline struct window open_window_on(MPI_Comm comm, enum flavor flavor, MPI_Aint bytes) {
    int member, members;
    MPI_Comm_rank(comm, &member);
    MPI_Comm_size(comm, &members);
    char *memory = NULL;
    MPI_Win win;
    bool from_malloc =
        flavor == ON_MALLOC || flavor == ATTACHED_MALLOC || (flavor == ON_EITHER && member % 2);
    struct window window = {.starts = calloc(members, sizeof(MPI_Aint)),
                            .from_alloc_mem = !from_malloc && (flavor < ALLOCATED || flavor > SHARED)};
    if (from_malloc)
        memory = window.to_free = malloc(bytes);
    if (window.from_alloc_mem)
        MPI_Alloc_mem(bytes, MPI_INFO_NULL, &memory);
    MPI_Info info = info_with("mpi_accumulate_granularity", flavor == ALLOCATED_COARSE ? "4096" : "0");
    if (flavor < ALLOCATED) {
        MPI_Win_create(memory, bytes, 1, info, comm, &win);
    } else if (flavor == SHARED && is_on_one_host(comm)) {
        MPI_Win_allocate_shared(bytes, 1, info, comm, &memory, &win);
    } else if (flavor <= SHARED) {
        MPI_Win_allocate(bytes, 1, info, comm, &memory, &win);
    } else {
        MPI_Win_create_dynamic(info, comm, &win);
        MPI_Win_attach(win, memory, bytes);
        MPI_Get_address(memory, &window.starts[member]);
    }
    MPI_Info_free(&info);
    memset(memory, 0, bytes);
    window.win = win;
    window.memory = memory;
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, window.starts, 1, MPI_AINT, comm);
    return window;
}

static inline struct window open_window(enum flavor flavor, MPI_Aint bytes) {
    return open_window_on(MPI_COMM_WORLD, flavor, bytes);
}

static inline void close_window(struct window *window) {
    MPI_Win_free(&window->win);
    CHECK(window->win == MPI_WIN_NULL);
    free(window->to_free);
    if (window->from_alloc_mem)
        MPI_Free_mem(window->memory);
    free(window->starts);
}

static inline MPI_Group group_of(int count, const int *ranks) {
    MPI_Group world, group;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, count, ranks, &group);
    MPI_Group_free(&world);
    return group;
}
