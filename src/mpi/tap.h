/* A call as its tap (diagnose/tap.h) describes it, in no ABI's terms. Nothing in it has been checked. */
#pragma once

#include "diagnose/profile/profile.h"
#include "mpi/argument.h"

/* What a call does, in any of its forms. */
enum mpi_deed {
    DEED_OTHER,
    DEED_SEND,
    DEED_PUT,
    DEED_GET,
    DEED_UPDATE, /* it gets, and unless its `op` is MPI_NO_OP, puts */
    DEED_ACCESS_FILE,
    DEED_BCAST,
    DEED_GATHER,
    DEED_SCATTER,
    DEED_ALLGATHER,
    DEED_ALLTOALL,
    DEED_NEIGHBOR,
    DEED_REDUCE,
    DEED_REDUCE_SCATTER,
    DEED_START,
    DEED_FREE_REQUEST,
    DEED_CONTROL,
};

/* Blocks of data, which have the one count and type unless they have arrays of those. */
struct mpi_amount {
    int64_t count;
    struct mpi_counts counts;
    mpi_handle type;
    struct mpi_handles types;
};

/* What the call does not have is zero. */
struct mpi_visit {
    enum mpi_deed deed;
    bool persistent, in_place;
    mpi_handle comm, win, op;
    int rank; /* its destination, target or root */
    int partitions, level;
    struct mpi_amount data;     /* what it sends, or else accesses */
    struct mpi_amount received; /* of a collective */
    struct mpi_handles requests;
    int request_count;

    struct profile_visit profile;
    struct profile_load load;
    mpi_handle freed;
};

/* Around the entry point, without the engine's lock. The second returns `outcome`. */
void tutti_mpi_tap_before(struct mpi_visit *visit);
int tutti_mpi_tap_after(struct mpi_visit *visit, int outcome);
