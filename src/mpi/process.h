/* What the calls that connect jobs share. */
#pragma once

#include "coll/groups.h"
#include "mpi/comm.h"

#define MPI_WHY_OUT_OF_REACH                                                                                 \
    "has ended, cannot be reached, is another user's, has other TUTTI_COLL_* settings, or is past the "      \
    "limit "                                                                                                 \
    "of 1,000 processes of other jobs on one host"

/* NULL unless this job was spawned, and until the program frees it. */
extern struct mpi_comm *mpi_comm_parent;

/* For MPI_Init, once MPI_COMM_WORLD is there. */
void mpi_meet_parents(void);

/* For an argument that counts only at the root. `*info` is NULL for MPI_INFO_NULL. */
int mpi_check_root_info(mpi_handle handle, const char *name, struct mpi_info **info);

/* A call in which the root of `comm` finds another side, and all of `comm` then join that. */
int mpi_connection_begin(struct mpi_comm *comm, int root, struct group_join *join);

/* `error` is how the root fared, and becomes everyone's. A process that is out of reach gives `unreached`. */
int mpi_connection_end(struct mpi_comm *comm, struct group_join *join, int error, int unreached,
                       struct mpi_comm **intercomm);
