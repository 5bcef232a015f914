/* Cartesian topologies. Ranks run through the grid in row-major order. */
#include "coll/groups.h"
#include "mpi/group.h"
#include "mpi/rules.h"
#include "mpi/topology.h"

/* The coordinate within the dimension, or -1 past an open end. */
static int wrap(const struct mpi_grid *grid, int dimension, int64_t coordinate) {
    int length = grid->dims[dimension];
    if (grid->periods[dimension])
        return (int)((coordinate % length + length) % length);
    return coordinate >= 0 && coordinate < length ? (int)coordinate : -1;
}

/* `stride` is the distance between ranks that follow each other along the dimension. */
static int rank_beside(const struct mpi_grid *grid, int rank, int dimension, int stride, int64_t steps) {
    int here = rank / stride % grid->dims[dimension], there = wrap(grid, dimension, here + steps);
    return there < 0 ? MPI_PROC_NULL : rank + (there - here) * stride;
}

static void find_coords(const struct mpi_grid *grid, int rank, int64_t room, int coords[]) {
    for (int d = grid->ndims - 1; d >= 0; rank /= grid->dims[d--])
        if (d < room)
            coords[d] = rank % grid->dims[d];
}

/* Gives a new communicator the dimensions that `keep` marks, or all if that is NULL. */
static struct mpi_comm *attach_grid(struct mpi_comm *comm, const struct mpi_grid *model, const int keep[]) {
    if (!comm)
        return NULL;
    struct mpi_topology *topology = mpi_topology_attach(comm, MPI_CART, 4 * (int64_t)model->ndims);
    int *dims = topology->numbers, *periods = dims + model->ndims, *neighbors = periods + model->ndims;
    struct mpi_grid *grid = &topology->grid;
    *grid = (struct mpi_grid){0, dims, periods};
    topology->neighbors = (struct coll_neighbors){0, 0, neighbors, neighbors, .is_grid = true};
    int stride = comm->group->size;
    for (int from = 0; from < model->ndims; from++) {
        if (keep && !keep[from])
            continue;
        int d = grid->ndims++;
        dims[d] = model->dims[from];
        periods[d] = model->periods[from] != 0;
        stride /= dims[d];
        *neighbors++ = rank_beside(grid, comm->group->rank, d, stride, -1);
        *neighbors++ = rank_beside(grid, comm->group->rank, d, stride, 1);
    }
    topology->neighbors.source_count = topology->neighbors.destination_count = 2 * grid->ndims;
    return comm;
}

static int check_shape(const struct mpi_comm *comm, int ndims, const int dims[], int *size) {
    if (ndims < 0)
        return mpi_error(MPI_ERR_DIMS, "ndims = %d is negative", ndims);
    *size = 1;
    for (int d = 0; d < ndims; d++) {
        if (dims[d] <= 0)
            return mpi_error(MPI_ERR_DIMS, "dims[%d] = %d is not positive", d, dims[d]);
        if (dims[d] > comm->group->size / *size)
            return mpi_error(MPI_ERR_DIMS, "dims[%d] = %d takes the grid to %lld processes, but there are %d",
                             d, dims[d], (long long)*size * dims[d], comm->group->size);
        *size *= dims[d];
    }
    return mpi_check_intracomm(comm, "the communicator");
}

int tutti_mpi_cart_create(struct mpi_comm *comm_old, int ndims, const int dims[], const int periods[],
                          int reorder, struct mpi_comm **comm_cart) {
    (void)reorder;
    int size, error = check_shape(comm_old, ndims, dims, &size);
    if (!error)
        *comm_cart =
            attach_grid(mpi_topology_place(comm_old, size), &(struct mpi_grid){ndims, dims, periods}, NULL);
    return error;
}

int tutti_mpi_cart_map(struct mpi_comm *comm, int ndims, const int dims[], const int periods[],
                       int *newrank) {
    (void)periods;
    int size, error = check_shape(comm, ndims, dims, &size);
    if (!error)
        *newrank = mpi_topology_rank(comm, size);
    return error;
}

/* For an array with an element for each of the grid's dimensions. */
static int check_vector(const struct mpi_comm *comm, const int vector[], const char *name) {
    int error = mpi_check_topology(comm, MPI_CART);
    return error || comm->topology->grid.ndims == 0 ? error : mpi_check_pointer(vector, name);
}

/* The parent's rank for a rank of this process's subgrid. */
static int rank_in_parent(const struct mpi_comm *parent, const int remain_dims[], int subrank) {
    const struct mpi_grid *grid = &parent->topology->grid;
    int rank = 0;
    for (int d = grid->ndims - 1, stride = 1; d >= 0; stride *= grid->dims[d--]) {
        rank += (remain_dims[d] ? subrank : parent->group->rank / stride) % grid->dims[d] * stride;
        if (remain_dims[d])
            subrank /= grid->dims[d];
    }
    return rank;
}

int tutti_mpi_cart_sub(struct mpi_comm *comm, const int remain_dims[], struct mpi_comm **newcomm) {
    int error = check_vector(comm, remain_dims, "remain_dims");
    if (error)
        return error;
    const struct mpi_grid *grid = &comm->topology->grid;
    int size = 1;
    for (int d = 0; d < grid->ndims; d++)
        size *= remain_dims[d] ? grid->dims[d] : 1;
    struct roster *members = roster_new(size);
    for (int i = 0; i < size; i++)
        members->peers[i] = comm->group->members->peers[rank_in_parent(comm, remain_dims, i)];
    *newcomm = attach_grid(mpi_comm_child(group_subset(comm->group, members), comm), grid, remain_dims);
    roster_release(members);
    return MPI_SUCCESS;
}

int tutti_mpi_cartdim_get(struct mpi_comm *comm, int *ndims) {
    int error = mpi_check_topology(comm, MPI_CART);
    if (!error)
        *ndims = comm->topology->grid.ndims;
    return error;
}

int tutti_mpi_cart_coords(struct mpi_comm *comm, int rank, int64_t maxdims, int coords[]) {
    int error = mpi_check_topology(comm, MPI_CART) ?: mpi_check_member(rank, comm->group->size, "rank");
    if (!error)
        find_coords(&comm->topology->grid, rank, maxdims, coords);
    return error;
}

int tutti_mpi_cart_get(struct mpi_comm *comm, int64_t maxdims, int dims[], int periods[], int coords[]) {
    int error = tutti_mpi_cart_coords(comm, comm->group->rank, maxdims, coords);
    if (error)
        return error;
    const struct mpi_grid *grid = &comm->topology->grid;
    mpi_topology_copy(dims, maxdims, grid->dims, grid->ndims);
    mpi_topology_copy(periods, maxdims, grid->periods, grid->ndims);
    return MPI_SUCCESS;
}

int tutti_mpi_cart_rank(struct mpi_comm *comm, const int coords[], int *rank) {
    int error = check_vector(comm, coords, "coords");
    if (error)
        return error;
    const struct mpi_grid *grid = &comm->topology->grid;
    int found = 0;
    for (int d = 0; d < grid->ndims; d++) {
        int coordinate = wrap(grid, d, coords[d]);
        if (coordinate < 0)
            return mpi_error(MPI_ERR_ARG, "coords[%d] = %d is outside a dimension of %d that is not periodic",
                             d, coords[d], grid->dims[d]);
        found = found * grid->dims[d] + coordinate;
    }
    *rank = found;
    return MPI_SUCCESS;
}

int tutti_mpi_cart_shift(struct mpi_comm *comm, int direction, int disp, int *rank_source, int *rank_dest) {
    int error = mpi_check_topology(comm, MPI_CART);
    if (error)
        return error;
    const struct mpi_grid *grid = &comm->topology->grid;
    if (direction < 0 || direction >= grid->ndims)
        return mpi_error(MPI_ERR_DIMS, "direction = %d is not a dimension of a grid that has %d", direction,
                         grid->ndims);
    int stride = 1;
    for (int d = direction + 1; d < grid->ndims; d++)
        stride *= grid->dims[d];
    *rank_source = rank_beside(grid, comm->group->rank, direction, stride, -(int64_t)disp);
    *rank_dest = rank_beside(grid, comm->group->rank, direction, stride, disp);
    return MPI_SUCCESS;
}
