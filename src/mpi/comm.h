/* Communicators. */
#pragma once

#include "message/group.h"
#include "message/progress.h"
#include "mpi/attribute.h"
#include "mpi/errhandler.h"
#include "mpi/error.h"

struct mpi_buffer;
struct mpi_info;
struct mpi_topology;
struct tie;

struct mpi_comm {
    _Alignas(CACHE_PAIR) struct mpi_object object;
    int references; /* under its lane's lock: the program's handle, and each request or message that uses it
                     */
    struct group *group;
    struct lane *lane;                 /* of its point-to-point calls and blocking collectives */
    struct tie *tie;                   /* if it has processes of other jobs */
    struct mpi_errhandler *errhandler; /* held */
    struct mpi_attributes *attributes;
    struct mpi_buffer *buffer;     /* for buffered sends, or NULL */
    struct mpi_topology *topology; /* or NULL; duplicates share it */
    char *name;                    /* or NULL */
    struct group *nonblocking;     /* for those collectives, made by the first; or NULL */
    mpi_handle session;            /* or 0 */
    unsigned assertions;           /* a bit for each "mpi_assert_" hint that is true */
    struct chore destruction;
};

/* Tags for group_key that are not the program's, which has none below 0. */
enum { MPI_KEY_OF_PARTITIONS = -100, MPI_KEY_OF_NONBLOCKING };

/* Never destroyed. */
extern struct mpi_comm mpi_comm_world, mpi_comm_self;

/* Defines those two, once the engine runs. */
void mpi_comms_define(void);

/* Takes over the reference to `group`, and gives NULL for NULL. */
struct mpi_comm *mpi_comm_new(struct group *group, struct mpi_errhandler *errhandler);

/* Likewise, with the parent's error handler and session. */
struct mpi_comm *mpi_comm_child(struct group *group, const struct mpi_comm *parent);

/* Returns `comm`, which may be NULL. */
struct mpi_comm *mpi_comm_in_session(struct mpi_comm *comm, mpi_handle session);

/* Ends the program's use of it, after its attributes are gone. */
void mpi_comm_retire(struct mpi_comm *comm);

/* The caller holds the communicator's lane, or the main one. */
static inline struct mpi_comm *mpi_comm_hold(struct mpi_comm *comm, const struct lane *held) {
    lane_lock_also(held, comm->lane);
    comm->references++;
    lane_unlock_also(held, comm->lane);
    return comm;
}

static inline void mpi_comm_release(struct mpi_comm *comm, const struct lane *held) {
    const struct lane *lane = comm->lane;
    lane_lock_also(held, lane);
    bool was_last = --comm->references == 0;
    lane_unlock_also(held, lane);
    if (unlikely(was_last))
        chore_run_in_main_lane(&comm->destruction, held);
}

/* Ends a blocking call that has held its communicator, which another thread may have freed. Returns `error`.
 */
static inline int mpi_comm_let_go(struct mpi_comm *comm, const struct lane *held, int error) {
    if (unlikely(error))
        tutti_mpi_blame(comm);
    mpi_comm_release(comm, held);
    return error;
}

static inline bool mpi_comm_is_inter(const struct mpi_comm *comm) {
    return group_is_two_sided(comm->group);
}

/* Programs rely on what MPICH and Open MPI allow: that ranks interleave blocking and nonblocking collectives
 * in different orders. So the latter have a group of their own. */
struct group *mpi_comm_nonblocking_group(struct mpi_comm *comm);

/* Takes from `info` the hints that we know. Either may be NULL. Returns `comm`. */
struct mpi_comm *mpi_comm_with_hints(struct mpi_comm *comm, const struct mpi_info *info);

/* Each returns MPI_SUCCESS or the error. `name` is the argument's. */
int mpi_check_intracomm(const struct mpi_comm *comm, const char *name);
int mpi_check_intercomm(const struct mpi_comm *comm, const char *name);

/* Gives the key that processes with this stringtag meet under. */
int mpi_check_stringtag(const char *stringtag, uint64_t *key);
