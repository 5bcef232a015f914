/* The collectives that reduce. */
#include "layout/basic.h"
#include "shmem/collective_call.h"

// clang-format off
static struct layout *const layouts[REDUCE_TYPE_COUNT] = {
    [REDUCE_INT8] = &layout_byte,             [REDUCE_UINT8] = &layout_byte,
    [REDUCE_INT16] = &layout_number2,         [REDUCE_UINT16] = &layout_number2,
    [REDUCE_INT32] = &layout_number4,         [REDUCE_UINT32] = &layout_number4,
    [REDUCE_INT64] = &layout_number8,         [REDUCE_UINT64] = &layout_number8,
    [REDUCE_FLOAT] = &layout_number4,         [REDUCE_FLOAT_COMPLEX] = &layout_complex8,
    [REDUCE_DOUBLE] = &layout_number8,        [REDUCE_DOUBLE_COMPLEX] = &layout_complex16,
    [REDUCE_QUAD] = &layout_number16,         [REDUCE_QUAD_COMPLEX] = &layout_complex32,
    [REDUCE_LONG_DOUBLE] = &layout_long_double,
};
// clang-format on

/* Checks the arguments, and describes them to the engine. */
ALWAYS_INLINE void describe(struct collective *collective, struct reducer *reducer, void *dest,
                            const void *source, size_t count, enum reduce_operation operation,
                            enum reduce_type type) {
    struct coll_call *call = &collective->call;
    struct layout *layout = layouts[type];
    size_t bytes = size_times(count, layout->size);
    collective_check_dest(collective, dest, bytes);
    call->in_place = dest == source;
    if (!call->in_place) {
        collective_check_source(collective, source, bytes);
        source = collective_set_apart(collective, dest, bytes, source, bytes);
    }
    call->send.span = (struct span){(void *)source, (int64_t)count, layout};
    call->receive.span = (struct span){dest, (int64_t)count, layout};
    *reducer =
        (struct reducer){.kernel = reduce_kernels.of[type][operation], .layout = layout, .commutes = true};
    call->reducer = reducer;
    call->operation = coll_builtin(operation, type);
}

ALWAYS_INLINE int reduce_on_team(const char *call, enum coll_kind kind, struct shmem_team *team, void *dest,
                                 const void *source, size_t count, enum reduce_operation operation,
                                 enum reduce_type type) {
    struct collective collective;
    struct reducer reducer;
    collective_begin_on_team(&collective, call, team);
    describe(&collective, &reducer, dest, source, count, operation, type);
    collective_run(&collective, kind);
    return collective_end(&collective);
}

int tutti_shmem_reduce(const char *call, struct shmem_team *team, void *dest, const void *source,
                       size_t nreduce, enum reduce_operation operation, enum reduce_type type) {
    return reduce_on_team(call, COLL_ALLREDUCE, team, dest, source, nreduce, operation, type);
}

int tutti_shmem_sum_inscan(const char *call, struct shmem_team *team, void *dest, const void *source,
                           size_t nelems, enum reduce_type type) {
    return reduce_on_team(call, COLL_SCAN, team, dest, source, nelems, REDUCE_SUM, type);
}

int tutti_shmem_sum_exscan(const char *call, struct shmem_team *team, void *dest, const void *source,
                           size_t nelems, enum reduce_type type) {
    reduce_on_team(call, COLL_EXSCAN, team, dest, source, nelems, REDUCE_SUM, type);
    if (team->group->rank == 0 && nelems)
        memset(dest, 0, nelems * layouts[type]->size); /* the empty sum, in every type */
    return 0;
}

void tutti_shmem_set_reduce(const char *call, struct shmem_active_set set, void *dest, const void *source,
                            int nreduce, enum reduce_operation operation, enum reduce_type type) {
    struct collective collective;
    struct reducer reducer;
    if (unlikely(nreduce < 0))
        tutti_shmem_fail(call, "nreduce", "%d, which is negative", nreduce);
    collective_begin_on_set(&collective, call, set);
    describe(&collective, &reducer, dest, source, (size_t)nreduce, operation, type);
    collective_run(&collective, COLL_ALLREDUCE);
    collective_end(&collective);
}
