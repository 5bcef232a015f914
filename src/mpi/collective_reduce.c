/* The rules of the collectives that reduce.
 *
 * A send buffer that is the receive buffer is against the standard. It is refused where the other
 * implementations all refuse it, and elsewhere taken for MPI_IN_PLACE, as programs have come to rely on. */
#include "mpi/collective.h"
#include "mpi/op.h"
#include "mpi/rules.h"

static const struct mpi_span_names send_names = {"sendbuf", "count", "datatype"};
static const struct mpi_span_names receive_names = {"recvbuf", "count", "datatype"};

/* Counts a buffer in the reducer's elements. */
COLD static void recount(struct coll_buffer *buffer, const struct reducer *reducer) {
    if (buffer->span.layout)
        buffer->span = mpi_op_operand(reducer, buffer->span);
    for (int i = 0; i < buffer->block_count; i++)
        buffer->blocks[i] = mpi_op_operand(reducer, buffer->blocks[i]);
}

/* It comes last, once the buffers are described. */
ALWAYS_INLINE int bind_op(struct coll_call *call, struct reducer *reducer, struct mpi_op *op,
                          struct mpi_datatype *datatype) {
    call->reducer = reducer;
    int error = mpi_op_bind(op, datatype, reducer);
    if (unlikely(error))
        return error;
    call->operation =
        reducer->kernel ? coll_builtin(op->operation, datatype->basic->arithmetic) : COLL_CUSTOM_OPERATION;
    if (unlikely(reducer->layout != datatype->layout)) {
        recount(&call->send, reducer);
        recount(&call->receive, reducer);
    }
    return MPI_SUCCESS;
}

/* For a rank that both gives and gets. */
ALWAYS_INLINE int describe_input(struct coll_call *call, const void *sendbuf, const void *recvbuf,
                                 int64_t count, const struct mpi_datatype *datatype) {
    const void *input = mpi_asks_in_place(call, sendbuf) ? recvbuf : sendbuf;
    call->in_place = input == recvbuf;
    return mpi_collective_data(call, input == sendbuf ? &send_names : &receive_names, input, count, datatype,
                               &call->send.span);
}

ALWAYS_INLINE int describe_result(struct coll_call *call, void *recvbuf, int64_t count,
                                  const struct mpi_datatype *datatype) {
    return mpi_collective_data(call, &receive_names, recvbuf, count, datatype, &call->receive.span);
}

ALWAYS_INLINE int check_apart(const void *sendbuf, const void *recvbuf, bool matters) {
    if (unlikely(sendbuf == recvbuf) && sendbuf != MPI_BOTTOM && matters)
        return mpi_error(MPI_ERR_BUFFER, "sendbuf = %p is also recvbuf; pass MPI_IN_PLACE for it", sendbuf);
    return MPI_SUCCESS;
}

ALWAYS_INLINE int describe_reduce(struct coll_call *call, const void *sendbuf, void *recvbuf, int64_t count,
                                  const struct mpi_datatype *datatype) {
    if (!coll_is_root(call))
        return mpi_collective_data(call, &send_names, sendbuf, count, datatype, &call->send.span);
    int error = describe_result(call, recvbuf, count, datatype);
    if (error || call->root == COLL_ROOT_HERE)
        return error;
    return describe_input(call, sendbuf, recvbuf, count, datatype)
               ?: check_apart(sendbuf, recvbuf, count > 0);
}

int tutti_mpi_reduce(const void *sendbuf, void *recvbuf, int64_t count, mpi_handle datatype, mpi_handle op,
                     int root, struct mpi_comm *comm, struct mpi_form *form) {
    struct coll_call call;
    struct reducer reducer;
    struct mpi_datatype *type;
    struct mpi_op *operation;
    mpi_collective_begin(&call, COLL_REDUCE, comm);
    int error = mpi_collective_root(&call, root);
    if (!error && call.root != COLL_ROOT_BESIDE)
        error = mpi_check_count(count, "count") ?: mpi_check_handle(HANDLE_DATATYPE, datatype, "datatype", &type)
                    ?: mpi_check_handle(HANDLE_OP, op, "op", &operation)
                    ?: describe_reduce(&call, sendbuf, recvbuf, count, type) ?: bind_op(&call, &reducer, operation, type);
    return error ?: mpi_collective_submit(&call, comm, form);
}

int tutti_mpi_allreduce(const void *sendbuf, void *recvbuf, int64_t count, struct mpi_datatype *datatype,
                        struct mpi_op *op, struct mpi_comm *comm, struct mpi_form *form) {
    struct coll_call call;
    struct reducer reducer;
    mpi_collective_begin(&call, COLL_ALLREDUCE, comm);
    int error = describe_result(&call, recvbuf, count, datatype)
                    ?: describe_input(&call, sendbuf, recvbuf, count, datatype)
                    ?: check_apart(sendbuf, recvbuf, count > 1) ?: bind_op(&call, &reducer, op, datatype);
    return error ?: mpi_collective_submit(&call, comm, form);
}

ALWAYS_INLINE int scan(enum coll_kind kind, const void *sendbuf, void *recvbuf, int64_t count,
                       struct mpi_datatype *datatype, struct mpi_op *op, struct mpi_comm *comm,
                       const struct mpi_form *form) {
    if (group_is_two_sided(comm->group))
        return mpi_error(MPI_ERR_COMM, "comm = %#x is an intercommunicator", comm->object.handle);
    struct coll_call call;
    struct reducer reducer;
    mpi_collective_begin(&call, kind, comm);
    int error = describe_input(&call, sendbuf, recvbuf, count, datatype);
    if (kind == COLL_EXSCAN && comm->group->rank == 0)
        call.receive.span = (struct span){recvbuf, count, datatype->layout}; /* it is never touched */
    else
        error = error ?: describe_result(&call, recvbuf, count, datatype);
    return error ?: bind_op(&call, &reducer, op, datatype) ?: mpi_collective_submit(&call, comm, form);
}

int tutti_mpi_scan(const void *sendbuf, void *recvbuf, int64_t count, struct mpi_datatype *datatype,
                   struct mpi_op *op, struct mpi_comm *comm, struct mpi_form *form) {
    return scan(COLL_SCAN, sendbuf, recvbuf, count, datatype, op, comm, form);
}

int tutti_mpi_exscan(const void *sendbuf, void *recvbuf, int64_t count, struct mpi_datatype *datatype,
                     struct mpi_op *op, struct mpi_comm *comm, struct mpi_form *form) {
    return scan(COLL_EXSCAN, sendbuf, recvbuf, count, datatype, op, comm, form);
}

/* Gives each part its count: from `recvcounts` if there are any, or else `recvcount`. */
static int count_parts(const struct coll_buffer *vector, struct mpi_counts recvcounts, int64_t recvcount,
                       int64_t *total) {
    *total = 0;
    for (int i = 0; i < vector->block_count; i++) {
        int error =
            recvcounts.items ? mpi_check_count_at(recvcounts, i, "recvcounts", &recvcount) : MPI_SUCCESS;
        if (error)
            return error;
        if (__builtin_add_overflow(*total, recvcount, total))
            return mpi_error(MPI_ERR_COUNT, "rank %d's count of %lld makes more than 2^63 elements in all", i,
                             (long long)recvcount);
        vector->blocks[i].count = recvcount;
    }
    return MPI_SUCCESS;
}

static void place_parts(const struct coll_buffer *vector) {
    int64_t first = 0;
    for (int i = 0; i < vector->block_count; i++) {
        vector->blocks[i] = span_slice(&vector->span, first, vector->blocks[i].count);
        first += vector->blocks[i].count;
    }
}

static int reduce_scatter(const void *sendbuf, void *recvbuf, struct mpi_counts recvcounts, int64_t recvcount,
                          struct mpi_datatype *datatype, struct mpi_op *op, struct mpi_comm *comm,
                          const struct mpi_form *form) {
    struct mpi_collective collective;
    struct coll_call *call = &collective.call;
    struct reducer reducer;
    int64_t total;
    mpi_collective_begin(call, COLL_REDUCE_SCATTER, comm);
    struct span *parts = mpi_collective_make_blocks(&collective, DIRECTION_SEND, comm->group->size);
    int error = count_parts(&call->send, recvcounts, recvcount, &total)
                    ?: describe_result(call, recvbuf, parts[comm->group->rank].count, datatype)
                    ?: describe_input(call, sendbuf, recvbuf, total, datatype);
    if (!error) {
        place_parts(&call->send);
        error = bind_op(call, &reducer, op, datatype);
    }
    return mpi_collective_end(&collective, error, comm, form);
}

int tutti_mpi_reduce_scatter(const void *sendbuf, void *recvbuf, struct mpi_counts recvcounts,
                             struct mpi_datatype *datatype, struct mpi_op *op, struct mpi_comm *comm,
                             struct mpi_form *form) {
    return mpi_check_pointer(recvcounts.items, "recvcounts")
               ?: reduce_scatter(sendbuf, recvbuf, recvcounts, 0, datatype, op, comm, form);
}

int tutti_mpi_reduce_scatter_block(const void *sendbuf, void *recvbuf, int64_t recvcount,
                                   struct mpi_datatype *datatype, struct mpi_op *op, struct mpi_comm *comm,
                                   struct mpi_form *form) {
    return reduce_scatter(sendbuf, recvbuf, (struct mpi_counts){0}, recvcount, datatype, op, comm, form);
}
