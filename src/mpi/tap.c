/* Tells the profile what MPI's calls move, and between whom. That is worked out before the call, while its
 * objects surely exist, and counted afterwards if it has succeeded. */
#include "mpi/tap.h"

#include "base/alloc.h"
#include "base/lock.h"
#include "base/table.h"
#include "mpi/datatype.h"
#include "mpi/topology.h"
#include "mpi/window.h"

#include <stdlib.h>

/* What a persistent request moves each time that it is started. */
struct standing_load {
    struct table_entry entry; /* by the request's handle */
    struct profile_load load;
};

static struct table standing_loads; /* under the engine's lock */

/* No real block is as long, and sums of these do not overflow. */
static const int64_t absurd_bytes = INT64_C(1) << 46;

static int64_t product(int64_t count, int64_t bytes) {
    return __builtin_mul_overflow(count, bytes, &bytes) || bytes < 0 || bytes >= absurd_bytes ? 0 : bytes;
}

static int64_t block_bytes(const struct mpi_amount *amount, int index) {
    int64_t count = amount->counts.items ? mpi_counts_at(amount->counts, index) : amount->count;
    mpi_handle handle = amount->types.items ? mpi_handles_at(amount->types, index) : amount->type;
    const struct mpi_datatype *type = handle_find(HANDLE_DATATYPE, handle);
    return type ? product(count, type->layout->size) : 0;
}

static bool has_rank(const struct group *group, int rank) {
    return rank >= 0 && rank < group->targets->size;
}

static struct profile_load load_with(enum profile_kind kind, const struct group *group, int rank,
                                     int64_t sent, int64_t fetched) {
    if (!has_rank(group, rank))
        return (struct profile_load){0};
    struct profile_load load = profile_load_of(kind, 0);
    profile_load_add(&load, 1, group->targets->peers[rank], sent, fetched);
    return load;
}

/* Block i goes to ranks[i], or without those to rank i. */
static struct profile_load load_for_each(const struct group *group, const struct mpi_amount *amount,
                                         const int *ranks, int count) {
    struct profile_load load = profile_load_of(PROFILE_COLLECTIVE, 0);
    for (int i = 0; i < count; i++) {
        int rank = ranks ? ranks[i] : i;
        if (has_rank(group, rank))
            profile_load_add(&load, count, group->targets->peers[rank], block_bytes(amount, i), 0);
    }
    return load;
}

static struct profile_load load_of_access(const struct mpi_visit *visit, const struct group *group) {
    int64_t bytes = block_bytes(&visit->data, 0);
    bool puts = visit->deed != DEED_GET && visit->op != HANDLE_OF(MPI_NO_OP), gets = visit->deed != DEED_PUT;
    return load_with(PROFILE_ONE_SIDED, group, visit->rank, puts ? bytes : 0, gets ? bytes : 0);
}

/* Each rank counts what it contributes. Data that is for all, or is combined, goes whichever way the
 * algorithm takes it, and so has no flows. */
static struct profile_load load_in_comm(const struct mpi_visit *visit, const struct mpi_comm *comm) {
    const struct group *group = comm->group;
    const struct mpi_amount *data = visit->in_place ? &visit->received : &visit->data;
    const struct coll_neighbors *neighbors = mpi_comm_neighbors(comm);
    bool is_root = visit->rank == (mpi_comm_is_inter(comm) ? MPI_ROOT : group->rank);
    struct profile_load none = {0}, load = profile_load_of(PROFILE_COLLECTIVE, 0);
    switch (visit->deed) {
    case DEED_SEND:
        return load_with(PROFILE_MESSAGE, group, visit->rank,
                         product(visit->partitions, block_bytes(data, 0)), 0);
    case DEED_BCAST:
        load.bytes = block_bytes(data, 0);
        return is_root ? load : none;
    case DEED_GATHER:
        if (!has_rank(group, visit->rank) || (visit->in_place && !is_root))
            return none;
        return load_with(PROFILE_COLLECTIVE, group, visit->rank, block_bytes(data, group->rank), 0);
    case DEED_SCATTER:
        return is_root ? load_for_each(group, data, NULL, group->targets->size) : none;
    case DEED_ALLTOALL:
        return load_for_each(group, data, NULL, group->targets->size);
    case DEED_NEIGHBOR:
        return neighbors ? load_for_each(group, data, neighbors->destinations, neighbors->destination_count)
                         : none;
    case DEED_ALLGATHER:
    case DEED_REDUCE:
        load.bytes = block_bytes(data, group->rank);
        return visit->rank >= 0 ? load : none;
    case DEED_REDUCE_SCATTER:
        for (int i = 0; i < group->size; i++)
            load.bytes += block_bytes(data, i);
        return load;
    default:
        return none;
    }
}

static void describe(struct mpi_visit *visit) {
    const struct mpi_comm *comm = handle_find(HANDLE_COMM, visit->comm);
    const struct mpi_win *win = handle_find(HANDLE_WIN, visit->win);
    if (comm) {
        visit->profile.comm = profile_comm(comm->name, comm->group->size);
        if (!visit->in_place || !mpi_comm_is_inter(comm))
            visit->load = load_in_comm(visit, comm);
    } else if (win) {
        visit->load = load_of_access(visit, win->window.group);
    } else if (visit->deed == DEED_ACCESS_FILE) {
        visit->load = profile_load_of(PROFILE_FILE, block_bytes(&visit->data, 0));
    }
}

void tutti_mpi_tap_before(struct mpi_visit *visit) {
    if (visit->deed == DEED_CONTROL) {
        profile_control(visit->level);
        return;
    }
    if (visit->deed == DEED_FREE_REQUEST && visit->requests.items)
        visit->freed = mpi_handles_at(visit->requests, 0);
    if (visit->comm || visit->data.type) {
        engine_lock();
        describe(visit);
        engine_unlock();
    }
    profile_begin(&visit->profile);
}

static struct standing_load *find_standing(mpi_handle request) {
    return (struct standing_load *)table_find(&standing_loads, (struct table_key){0, request});
}

static void keep_standing(struct mpi_visit *visit) {
    struct standing_load *standing = must_malloc(sizeof *standing);
    *standing = (struct standing_load){{.key.low = mpi_handles_at(visit->requests, 0)}, visit->load};
    table_insert(&standing_loads, &standing->entry);
    visit->load = (struct profile_load){0};
}

static void count_started(struct mpi_visit *visit) {
    for (int i = 0; i < visit->request_count; i++) {
        const struct standing_load *standing = find_standing(mpi_handles_at(visit->requests, i));
        if (standing)
            profile_count(&visit->profile, &standing->load);
    }
}

static void forget_standing(struct mpi_visit *visit) {
    struct standing_load *standing = find_standing(visit->freed);
    if (standing) {
        table_remove(&standing_loads, &standing->entry);
        profile_load_free(&standing->load);
        free(standing);
    }
}

int tutti_mpi_tap_after(struct mpi_visit *visit, int outcome) {
    if (visit->deed == DEED_CONTROL)
        return outcome;
    bool succeeded = outcome == MPI_SUCCESS;
    void (*with_requests)(struct mpi_visit *) = visit->persistent           ? keep_standing
                                                : visit->deed == DEED_START ? count_started
                                                : visit->freed              ? forget_standing
                                                                            : NULL;
    if (succeeded && with_requests) {
        engine_lock();
        with_requests(visit);
        engine_unlock();
    } else if (succeeded) {
        profile_count(&visit->profile, &visit->load);
    }
    profile_load_free(&visit->load);
    profile_end(&visit->profile, succeeded);
    return outcome;
}
