/* What the rules of collectives share: their checks, and handing a call to the engine in its form.
 *
 * Checks return an error or MPI_SUCCESS, so `a ?: b` runs b only if a passed. */
#pragma once

#include "coll/coll.h"
#include "mpi/datatype.h"
#include "mpi/request.h"

/* The error, with its detail, for how a collective ended. A blocking one has no request. */
int mpi_collective_error(enum status status, const struct mpi_request *request);

ALWAYS_INLINE int mpi_collective_submit(struct coll_call *call, struct mpi_comm *comm,
                                        const struct mpi_form *form) {
    if (form)
        return mpi_request_for_collective(call, comm, form->persistent, form->request);
    bool may_be_freed = engine_is_threaded();
    enum status status =
        may_be_freed ? coll_run_from(mpi_comm_hold(comm, comm->lane)->lane, call) : coll_run(call);
    int error = likely(status == STATUS_OK) ? MPI_SUCCESS : mpi_collective_error(status, NULL);
    return may_be_freed ? mpi_comm_let_go(comm, comm->lane, error) : error;
}

/* A call with no data yet. Each field is one store, which compilers do not promise of an initializer. */
ALWAYS_INLINE void mpi_collective_begin(struct coll_call *call, enum coll_kind kind, struct mpi_comm *comm) {
    call->kind = kind;
    call->in_place = false;
    call->operation = COLL_NO_OPERATION;
    call->root = 0;
    call->group = comm->group;
    call->send = (struct coll_buffer){0};
    call->receive = (struct coll_buffer){0};
    call->reducer = NULL;
    call->neighbors = NULL;
}

/* For a root that is no rank of a communicator with one side. */
int mpi_collective_other_root(struct coll_call *call, int root);

ALWAYS_INLINE int mpi_collective_root(struct coll_call *call, int root) {
    call->root = root;
    if (likely((unsigned)root < (unsigned)call->group->targets->size))
        return MPI_SUCCESS;
    return mpi_collective_other_root(call, root);
}

COLD int mpi_bad_place(const char *buffer_name, const struct group *group);

/* mpi_check_span, for a buffer that MPI_IN_PLACE cannot stand for. */
ALWAYS_INLINE int mpi_collective_data(const struct coll_call *call, const struct mpi_span_names *names,
                                      const void *buffer, int64_t count, const struct mpi_datatype *datatype,
                                      struct span *data) {
    if (unlikely(buffer == MPI_IN_PLACE))
        return mpi_failure(mpi_bad_place(names->buffer, call->group));
    return mpi_check_span(buffer, count, datatype, names, data);
}

/* Likewise, where the entry point has checked nothing. */
ALWAYS_INLINE int mpi_collective_span(const struct coll_call *call, const struct mpi_span_names *names,
                                      const void *buffer, int64_t count, mpi_handle type, struct span *data) {
    struct mpi_datatype *datatype;
    return mpi_check_count(count, names->count)
               ?: mpi_check_handle(HANDLE_DATATYPE, type, names->datatype, &datatype)
               ?: mpi_collective_data(call, names, buffer, count, datatype, data);
}

/* Whether `buffer` asks to work in place, in a communicator that allows it. */
static inline bool mpi_asks_in_place(const struct coll_call *call, const void *buffer) {
    return buffer == MPI_IN_PLACE && !group_is_two_sided(call->group);
}

/* The arguments that describe what a call sends, or what it receives. */
struct mpi_blocks {
    enum { BLOCKS_EQUAL, BLOCKS_VARIED, BLOCKS_TYPED } shape; /* the plain, v and w forms */
    mpi_handle type;
    const void *buffer;
    int64_t count;
    const struct mpi_block_arrays {
        struct mpi_counts counts, displacements;
        const char *displacements_name;
        struct mpi_handles types;
    } * arrays;
};

#define EQUAL_BLOCKS(buffer, count, type)                                                                    \
    (&(const struct mpi_blocks){BLOCKS_EQUAL, type, buffer, count, NULL})
#define VARIED_BLOCKS(buffer, counts, displs, type)                                                          \
    (&(const struct mpi_blocks){BLOCKS_VARIED, type, buffer, 0,                                              \
                                &(const struct mpi_block_arrays){counts, displs, #displs, {0}}})
#define TYPED_BLOCKS(buffer, counts, displs, types)                                                          \
    (&(const struct mpi_blocks){BLOCKS_TYPED, 0, buffer, 0,                                                  \
                                &(const struct mpi_block_arrays){counts, displs, #displs, types}})

enum mpi_direction { DIRECTION_SEND, DIRECTION_RECEIVE };

extern const struct mpi_direction_names {
    struct mpi_span_names whole, block;
    const char *counts, *types;
} mpi_names_by_direction[2];

enum { MPI_FEW_BLOCKS = 64 };

/* A call, with room for the blocks of a small group. */
struct mpi_collective {
    struct coll_call call;
    struct span few[2][MPI_FEW_BLOCKS];
};

ALWAYS_INLINE struct coll_buffer *mpi_collective_buffer(struct mpi_collective *collective,
                                                        enum mpi_direction direction) {
    return direction == DIRECTION_SEND ? &collective->call.send : &collective->call.receive;
}

/* Gives one of the call's buffers `count` blocks, for the caller to fill. */
ALWAYS_INLINE struct span *mpi_collective_make_blocks(struct mpi_collective *collective,
                                                      enum mpi_direction direction, int count) {
    struct coll_buffer *buffer = mpi_collective_buffer(collective, direction);
    buffer->block_count = count;
    buffer->blocks = likely(count <= MPI_FEW_BLOCKS) ? collective->few[direction]
                                                     : must_malloc((size_t)count * sizeof *buffer->blocks);
    if (!buffer->blocks)
        __builtin_unreachable(); /* for analysers */
    return buffer->blocks;
}

/* For the v and w forms. */
int mpi_collective_describe_each(const struct mpi_direction_names *names, const struct mpi_blocks *blocks,
                                 int count, struct span *spans);

/* Checks the arguments, and makes them one of the call's buffers, which has `count` blocks. */
ALWAYS_INLINE int mpi_collective_describe(struct mpi_collective *collective, enum mpi_direction direction,
                                          const struct mpi_blocks *blocks, int count) {
    const struct mpi_direction_names *names = &mpi_names_by_direction[direction];
    if (unlikely(blocks->buffer == MPI_IN_PLACE))
        return mpi_failure(mpi_bad_place(names->whole.buffer, collective->call.group));
    if (blocks->shape == BLOCKS_EQUAL)
        return mpi_collective_span(&collective->call, &names->whole, blocks->buffer, blocks->count,
                                   blocks->type, &mpi_collective_buffer(collective, direction)->span);
    return mpi_collective_describe_each(names, blocks, count,
                                        mpi_collective_make_blocks(collective, direction, count));
}

/* Submits the call unless there is an error, and frees its blocks. */
ALWAYS_INLINE int mpi_collective_end(struct mpi_collective *collective, int error, struct mpi_comm *comm,
                                     const struct mpi_form *form) {
    const struct coll_buffer *send = &collective->call.send, *receive = &collective->call.receive;
    error = error ?: mpi_collective_submit(&collective->call, comm, form);
    if (unlikely(send->block_count > MPI_FEW_BLOCKS) && send->blocks != receive->blocks)
        free(send->blocks);
    if (unlikely(receive->block_count > MPI_FEW_BLOCKS))
        free(receive->blocks);
    return error;
}

/* The element of a count array, which must not be negative. */
static inline int mpi_check_count_at(struct mpi_counts counts, int index, const char *name, int64_t *count) {
    *count = mpi_counts_at(counts, index);
    return likely(*count >= 0)
               ? MPI_SUCCESS
               : mpi_error(MPI_ERR_COUNT, "%s[%d] = %lld is negative", name, index, (long long)*count);
}
