/* Making and freeing windows, and asking about their memory. */
#include "mpi/window.h"

#include "base/alloc.h"
#include "base/machine.h"
#include "mpi/comm.h"
#include "mpi/group.h"
#include "mpi/rules.h"

#include <stdlib.h>

static int check_size(MPI_Aint size) {
    return size >= 0 ? MPI_SUCCESS : mpi_error(MPI_ERR_SIZE, "size = %lld is negative", (long long)size);
}

static int check_memory(const void *base, MPI_Aint size) {
    if (!base && size > 0)
        return mpi_error(MPI_ERR_BASE, "base is a null pointer, with size = %lld", (long long)size);
    return check_size(size);
}

static int make(int flavor, struct window_plan plan, const struct mpi_info *info, const struct mpi_comm *comm,
                struct mpi_win **made) {
    struct mpi_window_hints hints;
    int code;
    if ((code = mpi_check_intracomm(comm, "comm")) || (code = check_size(plan.bytes)) ||
        (code = mpi_window_read_hints(info, &hints)))
        return code;
    if (plan.unit <= 0)
        return mpi_error(MPI_ERR_DISP, "disp_unit = %lld is not positive", (long long)plan.unit);
    if (plan.memory == WINDOW_SHARED && !roster_is_local(comm->group->members))
        return mpi_error(MPI_ERR_RMA_SHARED, "comm has ranks that share no memory; MPI_Comm_split_type with "
                                             "MPI_COMM_TYPE_SHARED gives those that do");
    plan.alignment = hints.alignment;
    plan.may_lie_apart = hints.apart;
    plan.guards_all = hints.granularity > (int64_t)sizeof(uint64_t);

    struct mpi_win *win = must_calloc(1, sizeof *win);
    win->hints = hints;
    win->session = comm->session;
    if (!window_open(&win->window, comm->group, &plan)) {
        free(win);
        return mpi_error(MPI_ERR_NO_MEM,
                         "some rank cannot allocate or map the window's memory; here size = %lld, and %s",
                         (long long)plan.bytes, machine_bounds().text);
    }
    win->hints.apart &= !win->window.is_contiguous;
    win->head = (struct mpi_win_head){.base = window_self(&win->window)->area.mapped,
                                      .size = plan.bytes,
                                      .disp_unit = plan.unit > INT_MAX ? MPI_UNDEFINED : (int)plan.unit,
                                      .flavor = flavor,
                                      .model = MPI_WIN_UNIFIED};
    mpi_head_open(HANDLE_WIN, &win->head.common);
    *made = win;
    return MPI_SUCCESS;
}

int tutti_mpi_win_create(void *base, MPI_Aint size, int64_t disp_unit, struct mpi_info *info,
                         struct mpi_comm *comm, struct mpi_win **win) {
    struct window_plan plan = {WINDOW_GIVEN, base, size, .unit = disp_unit};
    int code = check_memory(base, size);
    return code ? code : make(MPI_WIN_FLAVOR_CREATE, plan, info, comm, win);
}

static int allocate(int flavor, MPI_Aint size, int64_t disp_unit, const struct mpi_info *info,
                    const struct mpi_comm *comm, void **baseptr, struct mpi_win **win) {
    bool is_shared = flavor == MPI_WIN_FLAVOR_SHARED;
    struct window_plan plan = {is_shared ? WINDOW_SHARED : WINDOW_ALLOCATED, .bytes = size,
                               .unit = disp_unit};
    int code = make(flavor, plan, info, comm, win);
    if (!code)
        *baseptr = (*win)->head.base;
    return code;
}

int tutti_mpi_win_allocate(MPI_Aint size, int64_t disp_unit, struct mpi_info *info, struct mpi_comm *comm,
                           void **baseptr, struct mpi_win **win) {
    return allocate(MPI_WIN_FLAVOR_ALLOCATE, size, disp_unit, info, comm, baseptr, win);
}

int tutti_mpi_win_allocate_shared(MPI_Aint size, int64_t disp_unit, struct mpi_info *info,
                                  struct mpi_comm *comm, void **baseptr, struct mpi_win **win) {
    return allocate(MPI_WIN_FLAVOR_SHARED, size, disp_unit, info, comm, baseptr, win);
}

int tutti_mpi_win_create_dynamic(struct mpi_info *info, struct mpi_comm *comm, struct mpi_win **win) {
    return make(MPI_WIN_FLAVOR_DYNAMIC, (struct window_plan){WINDOW_DYNAMIC, .unit = 1}, info, comm, win);
}

int tutti_mpi_win_free(struct mpi_win **win) {
    const char *opener = (*win)->posted ? "MPI_Win_post" : mpi_window_open_epoch(*win);
    if (opener)
        return mpi_error(MPI_ERR_RMA_SYNC, "win is in an epoch of %s, which has to end first", opener);
    int code = mpi_head_clear_attributes(&(*win)->head.common);
    if (code)
        return code;
    window_close(&(*win)->window);
    mpi_head_close(&(*win)->head.common);
    free(*win);
    *win = NULL;
    return MPI_SUCCESS;
}

static int check_dynamic(const struct mpi_win *win) {
    return win->window.is_dynamic ? MPI_SUCCESS
                                  : mpi_error(MPI_ERR_RMA_FLAVOR, "win is not from MPI_Win_create_dynamic");
}

int tutti_mpi_win_attach(struct mpi_win *win, void *base, MPI_Aint size) {
    int code;
    if ((code = check_dynamic(win)) || (code = check_memory(base, size)) ||
        window_attach(&win->window, base, size))
        return code;
    return mpi_error(MPI_ERR_RMA_ATTACH,
                     "base = %p with size = %lld overlaps memory that is attached already", base,
                     (long long)size);
}

int tutti_mpi_win_detach(struct mpi_win *win, const void *base) {
    int code = check_dynamic(win);
    if (code || window_detach(&win->window, base))
        return code;
    return mpi_error(MPI_ERR_BASE, "base = %p is not the start of attached memory", base);
}

/* Among the ranks of this host. */
static const struct window_member *first_with_memory(const struct window *window) {
    for (const struct window_member *member = window->members; member < window->members + window->size;
         member++)
        if (member->control && member->area.bytes)
            return member;
    return window->members;
}

int tutti_mpi_win_shared_query(struct mpi_win *win, int rank, MPI_Aint *size, int64_t *disp_unit,
                               void **baseptr) {
    int code = mpi_check_window_rank(win, rank, "rank");
    if (code)
        return code;
    if (win->window.is_dynamic)
        return mpi_error(MPI_ERR_RMA_FLAVOR,
                         "win is from MPI_Win_create_dynamic, so a rank has no one segment");
    const struct window_member *member =
        rank == MPI_PROC_NULL ? first_with_memory(&win->window) : &win->window.members[rank];
    *size = member->area.mapped ? member->area.bytes : 0;
    *disp_unit = member->unit;
    *baseptr = member->area.mapped;
    return MPI_SUCCESS;
}

int tutti_mpi_win_get_group(struct mpi_win *win, struct mpi_group **group) {
    *group = mpi_group_in_session(roster_hold(win->window.group->members), win->session);
    return MPI_SUCCESS;
}
