/* New communicators, by every constructor that keeps a plain group of ranks. */
#include "storm.h"

#include "coll/forms.h"

MPI_Comm copy_of(MPI_Comm comm, uint64_t *seed) {
    MPI_Comm copy;
    MPI_Group group;
    MPI_Request request;
    MPI_Comm_group(comm, &group);
    switch (random_below(seed, 8)) {
    case 0:
        MPI_Comm_idup(comm, &copy, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        break;
    case 1:
        MPI_Comm_split(comm, 0, 0, &copy);
        break;
    case 2:
        MPI_Comm_create(comm, group, &copy);
        break;
    case 3:
        MPI_Comm_create_group(comm, group, random_below(seed, 3), &copy);
        break;
    case 4:
        MPI_Cart_create(comm, 1, (int[]){size_of(comm)}, (int[]){true}, false, &copy);
        break;
    default:
        MPI_Comm_dup(comm, &copy);
    }
    MPI_Group_free(&group);
    return copy;
}

MPI_Comm relative_of(MPI_Comm comm, uint64_t *seed) {
    if (random_below(seed, 3))
        return copy_of(comm, seed);
    MPI_Comm part;
    uint64_t own_seed = random_next(seed) + (uint64_t)rank_in(comm);
    int color = random_below(&own_seed, 4) == 0, key = random_below(&own_seed, 100);
    MPI_Comm_split(comm, color, key, &part);
    return part;
}
