/* A window's info hints. Those that only allow us to do less are kept and reported, and change nothing. */
#include "mpi/memory.h"
#include "mpi/rules.h"
#include "mpi/session.h"
#include "mpi/window.h"

#include <stdio.h>

#define GRANULARITY_KEY "mpi_accumulate_granularity"
#define ORDERING_KEY "accumulate_ordering"
#define APART_KEY "alloc_shared_noncontig"

/* Each has two values, of which the first is the default. */
static const struct {
    const char *key, *values[2];
} switches[] = {
    {"no_locks", {"false", "true"}},
    {"same_size", {"false", "true"}},
    {"same_disp_unit", {"false", "true"}},
    {"accumulate_ops", {"same_op_no_op", "same_op"}},
};

static const char *const orderings[] = {"rar", "raw", "war", "waw"};

static void read_ordering(const struct mpi_info *info, struct mpi_window_hints *hints) {
    const char *text = mpi_info_find(info, ORDERING_KEY);
    unsigned kept = 0;
    for (size_t i = 0; text && i < count_of(orderings); i++)
        kept |= strcasestr(text, orderings[i]) ? 1U << i : 0;
    if (kept || mpi_info_says(info, ORDERING_KEY, "none"))
        hints->unordered = ~kept;
}

static void print_ordering(struct mpi_info *info, const struct mpi_window_hints *hints) {
    char text[sizeof ",rar,raw,war,waw"] = ",none";
    int length = 0;
    for (size_t i = 0; i < count_of(orderings); i++)
        if (!(hints->unordered >> i & 1))
            length += snprintf(text + length, sizeof text - length, ",%s", orderings[i]);
    mpi_info_print(info, ORDERING_KEY, "%s", text + 1);
}

static void read_changeable(const struct mpi_info *info, struct mpi_window_hints *hints) {
    for (size_t i = 0; i < count_of(switches); i++)
        for (unsigned value = 0; value < 2; value++)
            if (mpi_info_says(info, switches[i].key, switches[i].values[value]))
                hints->switches = (hints->switches & ~(1U << i)) | value << i;
    read_ordering(info, hints);
}

int mpi_window_read_hints(const struct mpi_info *info, struct mpi_window_hints *hints) {
    *hints = (struct mpi_window_hints){
        .apart = mpi_info_says(info, APART_KEY, "true"),
        .granularity = max64(0, mpi_info_number(info, GRANULARITY_KEY, 10)),
    };
    read_changeable(info, hints);
    return mpi_read_alignment(info, &hints->alignment);
}

int tutti_mpi_win_set_info(struct mpi_win *win, struct mpi_info *info) {
    read_changeable(info, &win->hints);
    return MPI_SUCCESS;
}

int tutti_mpi_win_get_info(struct mpi_win *win, struct mpi_info **info_used) {
    const struct mpi_window_hints *hints = &win->hints;
    struct mpi_info *info = *info_used = mpi_info_new();
    for (size_t i = 0; i < count_of(switches); i++)
        mpi_info_print(info, switches[i].key, "%s", switches[i].values[hints->switches >> i & 1]);
    print_ordering(info, hints);
    mpi_info_print(info, GRANULARITY_KEY, "%lld", (long long)hints->granularity);
    if (win->head.flavor == MPI_WIN_FLAVOR_SHARED)
        mpi_info_print(info, APART_KEY, hints->apart ? "true" : "false");
    if (win->head.flavor == MPI_WIN_FLAVOR_SHARED || win->head.flavor == MPI_WIN_FLAVOR_ALLOCATE)
        mpi_info_print(info, MPI_ALIGNMENT_KEY, "%lld", (long long)hints->alignment);
    mpi_session_add_memory_kinds(win->session, info);
    return MPI_SUCCESS;
}
