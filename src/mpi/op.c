/* The predefined operations, the program's own, and MPI_Reduce_local. */
#include "mpi/op.h"

#include "base/alloc.h"
#include "mpi/rules.h"

#include <stdlib.h>

#define PREDEFINED(NAME, OPERATION)                                                                          \
    {                                                                                                        \
        MPI_##NAME, {                                                                                        \
            .commutes = true, .operation = REDUCE_##OPERATION, .name = "MPI_" #NAME                          \
        }                                                                                                    \
    }

static struct {
    MPI_Op constant;
    struct mpi_op op;
} predefined[] = {
    PREDEFINED(SUM, SUM),
    PREDEFINED(PROD, PRODUCT),
    PREDEFINED(MIN, MINIMUM),
    PREDEFINED(MAX, MAXIMUM),
    PREDEFINED(LAND, LOGICAL_AND),
    PREDEFINED(LOR, LOGICAL_OR),
    PREDEFINED(LXOR, LOGICAL_XOR),
    PREDEFINED(BAND, BITWISE_AND),
    PREDEFINED(BOR, BITWISE_OR),
    PREDEFINED(BXOR, BITWISE_XOR),
    PREDEFINED(MINLOC, MINIMUM_LOCATION),
    PREDEFINED(MAXLOC, MAXIMUM_LOCATION),
    {MPI_REPLACE, {.operation = REDUCE_OPERATION_COUNT, .name = "MPI_REPLACE"}},
    {MPI_NO_OP, {.operation = REDUCE_OPERATION_COUNT, .name = "MPI_NO_OP"}},
};

void mpi_ops_define(void) {
    for (size_t i = 0; i < count_of(predefined); i++)
        handle_define(HANDLE_OP, HANDLE_OF(predefined[i].constant), &predefined[i].op.object);
}

static void call_function(const struct reducer *reducer, const void *in, void *inout, int64_t count) {
    const struct mpi_op *op = container_of(reducer->callback, struct mpi_op, callback);
    mpi_callback_reduce(op->function, in, inout, count, reducer->layout->extent,
                        (mpi_handle)reducer->type_handle);
}

enum { STACK_COPY_BYTES = 1024, MOST_PADDING = 4096 };

/* The program's function overwrites its higher operand, so to overwrite the lower takes a copy. Swapping the
 * two would not do even if they commute: ranks would then disagree on ties and on NaNs. */
static NOINLINE void reduce_into_low(const struct reducer *reducer, const struct span *low,
                                     const struct span *high) {
    const struct layout *layout = reducer->layout;
    /* The function may assign whole structures, so the copy has their padding too. */
    int64_t padding = min64(max64(llabs(layout->extent) - layout->true_extent, 0), MOST_PADDING);
    int64_t reach = (high->count - 1) * layout->extent;
    int64_t first = layout->true_lower_bound + min64(reach, 0) - padding;
    int64_t bytes = layout->true_extent + llabs(reach) + 2 * padding + CACHE_LINE;

    char stack[STACK_COPY_BYTES], *room = bytes <= STACK_COPY_BYTES ? stack : must_malloc(bytes);
    uintptr_t origin = (uintptr_t)room - first;
    origin += ((uintptr_t)high->address - origin) % CACHE_LINE; /* aligned like the original */
    struct span copy = {(void *)origin, high->count, reducer->layout};
    span_copy(&copy, high);
    call_function(reducer, low->address, copy.address, copy.count);
    span_copy(low, &copy);
    if (room != stack)
        free(room);
}

static void invoke(const struct reducer *reducer, const void *low, const void *high, void *out,
                   int64_t count) {
    if (count == 0)
        return;
    struct span result = {out, count, reducer->layout}, higher = {(void *)high, count, reducer->layout};
    if (out == low && out != high) {
        reduce_into_low(reducer, &result, &higher);
    } else {
        span_copy(&result, &higher);
        call_function(reducer, low, out, count);
    }
}

static void destroy(struct reduce_callback *callback) {
    free(container_of(callback, struct mpi_op, callback));
}

int tutti_mpi_op_create(struct mpi_callback user_fn, int commute, struct mpi_op **op) {
    if (!user_fn.function)
        return mpi_error(MPI_ERR_ARG, "user_fn is a null pointer");
    struct mpi_op made = {.commutes = commute,
                          .operation = REDUCE_OPERATION_COUNT,
                          .function = user_fn,
                          .callback = {.invoke = invoke, .destroy = destroy, .references = 1}};
    *op = must_copy(&made, sizeof made);
    handle_add(HANDLE_OP, &(*op)->object);
    return MPI_SUCCESS;
}

int tutti_mpi_op_free(struct mpi_op **op) {
    if ((*op)->name)
        return mpi_error(MPI_ERR_OP, "op = %s is predefined, and cannot be freed", (*op)->name);
    handle_remove(&(*op)->object);
    reduce_callback_release(&(*op)->callback);
    *op = NULL;
    return MPI_SUCCESS;
}

int tutti_mpi_op_commutative(struct mpi_op *op, int *commute) {
    *commute = op->commutes;
    return MPI_SUCCESS;
}

static int bind_predefined(const struct mpi_op *op, const struct mpi_datatype *type,
                           struct reducer *reducer) {
    const struct mpi_datatype *basic = type->basic;
    if (op->operation == REDUCE_OPERATION_COUNT)
        return mpi_error(MPI_ERR_OP, "op = %s is only for one-sided operations", op->name);
    if (!type->is_array)
        return mpi_error(MPI_ERR_OP,
                         "op = %s is not defined for datatype = %s, which has gaps or mixes types", op->name,
                         mpi_datatype_describe(type));
    if (basic->operations >> op->operation & 1)
        mpi_op_bind_kernel(op, basic, reducer);
    else
        return mpi_error(MPI_ERR_OP, "op = %s is not defined for datatype = %s%s", op->name,
                         basic == type ? "" : "an array of ", mpi_datatype_describe(basic));
    return MPI_SUCCESS;
}

int mpi_op_bind_slowly(struct mpi_op *op, struct mpi_datatype *type, struct reducer *reducer) {
    if (op->name)
        return bind_predefined(op, type, reducer);
    /* Relaxed: the program itself orders this call before the type is freed. */
    atomic_store_explicit(&type->meets_user_code, true, memory_order_relaxed);
    *reducer = (struct reducer){.callback = &op->callback,
                                .layout = type->layout,
                                .type_handle = type->object.handle,
                                .commutes = op->commutes};
    return MPI_SUCCESS;
}

int tutti_mpi_reduce_local(const void *inbuf, void *inoutbuf, int64_t count, struct mpi_datatype *datatype,
                           struct mpi_op *op) {
    static const struct mpi_span_names in_names = {"inbuf", "count", "datatype"},
                                       inout_names = {"inoutbuf", "count", "datatype"};
    if (inbuf == MPI_IN_PLACE || inoutbuf == MPI_IN_PLACE)
        return mpi_error(MPI_ERR_BUFFER, "%s is MPI_IN_PLACE, which this call does not take",
                         inbuf == MPI_IN_PLACE ? "inbuf" : "inoutbuf");
    struct span in, inout;
    struct reducer reducer;
    int code;
    if ((code = mpi_check_span(inbuf, count, datatype, &in_names, &in)) ||
        (code = mpi_check_span(inoutbuf, count, datatype, &inout_names, &inout)) ||
        (code = mpi_op_bind(op, datatype, &reducer)))
        return code;
    in = mpi_op_operand(&reducer, in);
    inout = mpi_op_operand(&reducer, inout);
    reduce_apply(&reducer, in.address, inout.address, inout.address, inout.count);
    return MPI_SUCCESS;
}
