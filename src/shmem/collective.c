/* The collectives that only move data. Each is written once, for teams and active sets alike. */
#include "base/log.h"
#include "coll/explain.h"
#include "layout/construct.h"
#include "shmem/collective_call.h"

#include <stdio.h>

static void name_call(enum coll_kind kind, char *text, size_t room) {
    static const char *const names[COLL_KIND_COUNT] = {[COLL_BARRIER] = "barrier or sync",
                                                       [COLL_BCAST] = "broadcast",
                                                       [COLL_ALLGATHER] = "collect or fcollect",
                                                       [COLL_ALLGATHERV] = "collect",
                                                       [COLL_ALLREDUCE] = "reduce",
                                                       [COLL_SCAN] = "inscan"};
    snprintf(text, room, "shmem_%s", names[kind] ?: coll_kind_name(kind));
}

void collective_fail(const struct collective *collective, enum status status) {
    if (status == STATUS_DECLINED)
        log_fatal("%s: no enabled provider serves %s", collective->name,
                  coll_kind_name(collective->call.kind));
    log_fatal("%s: %s", collective->name, coll_explain(NULL, &(struct coll_dialect){"PE", name_call}).text);
}

int tutti_shmem_team_sync(const char *call, struct shmem_team *team) {
    struct collective collective;
    collective_begin_on_team(&collective, call, team);
    collective_run(&collective, COLL_BARRIER);
    return collective_end(&collective);
}

void tutti_shmem_sync_all(const char *call) {
    tutti_shmem_team_sync(call, &tutti_shmem_team_world);
}

/* A collective orders memory, so within a host a barrier is no more than a sync. */
void tutti_shmem_barrier_all(const char *call) {
    rma_settle();
    tutti_shmem_sync_all(call);
}

void tutti_shmem_set_sync(const char *call, struct shmem_active_set set) {
    struct collective collective;
    collective_begin_on_set(&collective, call, set);
    collective_run(&collective, COLL_BARRIER);
    collective_end(&collective);
}

void tutti_shmem_set_barrier(const char *call, struct shmem_active_set set) {
    rma_settle();
    tutti_shmem_set_sync(call, set);
}

/* It leaves the root's `dest` alone. */
ALWAYS_INLINE void broadcast(struct collective *collective, void *dest, const void *source, size_t bytes,
                             int root) {
    const struct group *group = collective->call.group;
    if (unlikely((unsigned)root >= (unsigned)group->size))
        tutti_shmem_fail(collective->name, "PE_root", "%d, but the PEs that take part count as 0 to %d", root,
                         group->size - 1);
    if (group->rank == root)
        collective_check_source(collective, source, bytes);
    else
        collective_check_dest(collective, dest, bytes);
    collective->call.root = root;
    collective->call.receive.span = span_of_bytes(group->rank == root ? source : dest, (int64_t)bytes);
    collective_run(collective, COLL_BCAST);
}

int tutti_shmem_broadcast(const char *call, struct shmem_team *team, void *dest, const void *source,
                          size_t nelems, int PE_root, size_t width) {
    struct collective collective;
    size_t bytes = shmem_bytes_of(call, "nelems", nelems, width);
    collective_begin_on_team(&collective, call, team);
    broadcast(&collective, dest, source, bytes, PE_root);
    if (team->group->rank == PE_root && dest != source && bytes) {
        collective_check_dest(&collective, dest, bytes);
        memmove(dest, source, bytes);
    }
    return collective_end(&collective);
}

void tutti_shmem_set_broadcast(const char *call, struct shmem_active_set set, void *dest, const void *source,
                               size_t nelems, int PE_root, size_t width) {
    struct collective collective;
    collective_begin_on_set(&collective, call, set);
    broadcast(&collective, dest, source, shmem_bytes_of(call, "nelems", nelems, width), PE_root);
    collective_end(&collective);
}

/* Checks both sides, and describes the first block of each. */
ALWAYS_INLINE void describe(struct collective *collective, void *dest, size_t dest_bytes, const void *source,
                            size_t source_bytes, size_t block_bytes) {
    collective_check_dest(collective, dest, dest_bytes);
    collective_check_source(collective, source, source_bytes);
    source = collective_set_apart(collective, dest, dest_bytes, source, source_bytes);
    collective->call.send.span = span_of_bytes(source, (int64_t)block_bytes);
    collective->call.receive.span = span_of_bytes(dest, (int64_t)block_bytes);
}

ALWAYS_INLINE void fcollect(struct collective *collective, void *dest, const void *source, size_t bytes) {
    describe(collective, dest, size_times(bytes, collective->call.group->size), source, bytes, bytes);
    collective_run(collective, COLL_ALLGATHER);
}

int tutti_shmem_fcollect(const char *call, struct shmem_team *team, void *dest, const void *source,
                         size_t nelems, size_t width) {
    struct collective collective;
    collective_begin_on_team(&collective, call, team);
    fcollect(&collective, dest, source, shmem_bytes_of(call, "nelems", nelems, width));
    return collective_end(&collective);
}

void tutti_shmem_set_fcollect(const char *call, struct shmem_active_set set, void *dest, const void *source,
                              size_t nelems, size_t width) {
    struct collective collective;
    collective_begin_on_set(&collective, call, set);
    fcollect(&collective, dest, source, shmem_bytes_of(call, "nelems", nelems, width));
    collective_end(&collective);
}

/* What a PE brings to a collect. Short data comes with its length, which spares a second exchange. */
struct share {
    size_t bytes;
    char data[40];
};

enum { FEW_PES = 64 }; /* whose shares and blocks fit the stack */

static void gather_shares(struct collective *collective, const void *source, size_t bytes,
                          struct share *shares) {
    struct share ours = {.bytes = bytes};
    if (bytes && bytes <= sizeof ours.data)
        memcpy(ours.data, source, bytes);
    collective->call.send.span = span_of_bytes(&ours, sizeof ours);
    collective->call.receive.span = span_of_bytes(shares, sizeof ours);
    collective_run(collective, COLL_ALLGATHER);
    collective->call.send = collective->call.receive = (struct coll_buffer){0};
}

static void gather_uneven(struct collective *collective, char *dest, const struct share *shares) {
    int size = collective->call.group->size;
    struct span few[FEW_PES], *blocks = size <= FEW_PES ? few : must_calloc(size, sizeof *blocks);
    for (int pe = 0; pe < size; dest += shares[pe++].bytes)
        blocks[pe] = span_of_bytes(dest, (int64_t)shares[pe].bytes);
    collective->call.receive = (struct coll_buffer){.blocks = blocks, .block_count = size};
    collective_run(collective, COLL_ALLGATHERV);
    collective->call.receive.blocks = NULL;
    if (blocks != few)
        free(blocks);
}

static void collect(struct collective *collective, char *dest, const void *source, size_t bytes) {
    int size = collective->call.group->size;
    struct share few[FEW_PES], *shares = size <= FEW_PES ? few : must_calloc(size, sizeof *shares);
    collective_check_source(collective, source, bytes);
    gather_shares(collective, source, bytes, shares);
    size_t total = 0, longest = 0;
    for (int pe = 0; pe < size; pe++) {
        if (unlikely(shares[pe].bytes > PTRDIFF_MAX)) /* an fcollect of as many bytes passes for this step */
            log_fatal("%s: member %d of the team or active set is in a different call", collective->name, pe);
        total += shares[pe].bytes;
        longest = shares[pe].bytes > longest ? shares[pe].bytes : longest;
    }
    if (longest > sizeof shares->data) {
        describe(collective, dest, total, source, bytes, bytes);
        if (total == longest * size)
            collective_run(collective, COLL_ALLGATHER);
        else
            gather_uneven(collective, dest, shares);
    } else if (total) {
        collective_check_dest(collective, dest, total);
        for (int pe = 0; pe < size; pe++)
            dest = mempcpy(dest, shares[pe].data, shares[pe].bytes);
    }
    if (shares != few)
        free(shares);
}

int tutti_shmem_collect(const char *call, struct shmem_team *team, void *dest, const void *source,
                        size_t nelems, size_t width) {
    struct collective collective;
    collective_begin_on_team(&collective, call, team);
    collect(&collective, dest, source, shmem_bytes_of(call, "nelems", nelems, width));
    return collective_end(&collective);
}

void tutti_shmem_set_collect(const char *call, struct shmem_active_set set, void *dest, const void *source,
                             size_t nelems, size_t width) {
    struct collective collective;
    collective_begin_on_set(&collective, call, set);
    collect(&collective, dest, source, shmem_bytes_of(call, "nelems", nelems, width));
    collective_end(&collective);
}

ALWAYS_INLINE void alltoall(struct collective *collective, void *dest, const void *source, size_t bytes) {
    size_t total = size_times(bytes, collective->call.group->size);
    describe(collective, dest, total, source, total, bytes);
    collective_run(collective, COLL_ALLTOALL);
}

int tutti_shmem_alltoall(const char *call, struct shmem_team *team, void *dest, const void *source,
                         size_t nelems, size_t width) {
    struct collective collective;
    collective_begin_on_team(&collective, call, team);
    alltoall(&collective, dest, source, shmem_bytes_of(call, "nelems", nelems, width));
    return collective_end(&collective);
}

void tutti_shmem_set_alltoall(const char *call, struct shmem_active_set set, void *dest, const void *source,
                              size_t nelems, size_t width) {
    struct collective collective;
    collective_begin_on_set(&collective, call, set);
    alltoall(&collective, dest, source, shmem_bytes_of(call, "nelems", nelems, width));
    collective_end(&collective);
}

/* From the first byte of `count` elements to the last. */
static size_t strided_reach(const char *call, const char *argument, ptrdiff_t stride, size_t count,
                            size_t width) {
    if (stride < 1)
        tutti_shmem_fail(call, argument, "%td, but a stride is at least 1", stride);
    size_t last = size_times(count - 1, stride);
    return count ? size_times(last + (last < SIZE_MAX), width) : 0;
}

/* An element with the gap after it. A program repeats its strides, so the last one is kept. */
struct spacing {
    size_t width, step;
    struct layout *layout;
};

static struct layout *spaced(struct spacing *last, size_t width, size_t step) {
    if (last->width != width || last->step != step) {
        struct layout *element;
        if (last->layout)
            layout_release(last->layout);
        /* Neither overflows, since the elements lie in symmetric memory. */
        layout_vector(1, (int64_t)width, 0, &layout_byte, &element);
        layout_resized(element, 0, (int64_t)step, &last->layout);
        layout_release(element);
        last->width = width;
        last->step = step;
    }
    return last->layout;
}

static void alltoalls(struct collective *collective, void *dest, const void *source, ptrdiff_t dst,
                      ptrdiff_t sst, size_t nelems, size_t width) {
    static struct spacing dest_spacing, source_spacing;
    struct coll_call *call = &collective->call;
    size_t count = size_times(nelems, call->group->size);
    size_t dest_bytes = strided_reach(collective->name, "dst", dst, count, width);
    size_t source_bytes = strided_reach(collective->name, "sst", sst, count, width);
    describe(collective, dest, dest_bytes, source, source_bytes, nelems * width);
    if (count > 1) {
        call->send.span.count = call->receive.span.count = (int64_t)nelems;
        call->send.span.layout = spaced(&source_spacing, width, sst * width);
        call->receive.span.layout = spaced(&dest_spacing, width, dst * width);
    }
    collective_run(collective, COLL_ALLTOALL);
}

int tutti_shmem_alltoalls(const char *call, struct shmem_team *team, void *dest, const void *source,
                          ptrdiff_t dst, ptrdiff_t sst, size_t nelems, size_t width) {
    struct collective collective;
    collective_begin_on_team(&collective, call, team);
    alltoalls(&collective, dest, source, dst, sst, nelems, width);
    return collective_end(&collective);
}

void tutti_shmem_set_alltoalls(const char *call, struct shmem_active_set set, void *dest, const void *source,
                               ptrdiff_t dst, ptrdiff_t sst, size_t nelems, size_t width) {
    struct collective collective;
    collective_begin_on_set(&collective, call, set);
    alltoalls(&collective, dest, source, dst, sst, nelems, width);
    collective_end(&collective);
}
