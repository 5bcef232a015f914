/* Each describes its data to the engine, and runs one call. */
#include "coll/agree.h"

#include "base/alloc.h"
#include "layout/basic.h"

struct reducer agree_reducer(enum reduce_operation operation) {
    return (struct reducer){
        .kernel = reduce_kernels.of[REDUCE_INT64][operation], .layout = &layout_number8, .commutes = true};
}

static void reduce_in_place(enum coll_kind kind, struct group *group, enum reduce_operation operation,
                            int64_t *values, int count) {
    struct reducer reducer = agree_reducer(operation);
    struct coll_buffer buffer = {.span = {values, count, reducer.layout}};
    group_run_essential(&(struct coll_call){.kind = kind,
                                            .in_place = true,
                                            .group = group,
                                            .send = buffer,
                                            .receive = buffer,
                                            .reducer = &reducer});
}

void agree_on(struct group *group, enum reduce_operation operation, int64_t *values, int count) {
    reduce_in_place(COLL_ALLREDUCE, group, operation, values, count);
}

int64_t agree_on_least(struct group *group, int64_t value) {
    agree_on(group, REDUCE_MINIMUM, &value, 1);
    return value;
}

int64_t agree_on_running_sum(struct group *group, int64_t value) {
    reduce_in_place(COLL_SCAN, group, REDUCE_SUM, &value, 1);
    return value;
}

void agree_with_root(struct group *group, int root, void *data, int64_t bytes) {
    group_run_essential(&(struct coll_call){
        .kind = COLL_BCAST, .root = root, .group = group, .receive.span = span_of_bytes(data, bytes)});
}

void *agree_to_share(struct group *group, const void *record, int64_t bytes) {
    void *all = must_calloc((size_t)group->size, (size_t)bytes);
    group_run_essential(&(struct coll_call){.kind = COLL_ALLGATHER,
                                            .group = group,
                                            .send.span = span_of_bytes(record, bytes),
                                            .receive.span = span_of_bytes(all, bytes)});
    return all;
}
