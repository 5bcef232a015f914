/* The commonest calls in their commonest form, with no call into the rules: at these speeds the call itself
 * is a third of the cost. Each returns false, having done nothing, for anything unusual or wrong, and the
 * entry point then takes its full course. With threads, it holds the call's lock around them. */
#pragma once

#include "mpi/abi/entry.h"
#include "mpi/abi/window_shortcuts.h"
#include "mpi/point_to_point.h"

/* The lane whose lock a call on this communicator takes. */
static inline struct lane *abi_lane_of(abi_handle handle) {
    const struct mpi_comm *comm = abi_find(HANDLE_COMM, handle);
    return comm ? comm->lane : main_lane;
}

/* A real rank and tag, and data that is one run. Two factors below 2^31 cannot overflow. */
ALWAYS_INLINE bool abi_plain_side(const void *buffer, int64_t count, abi_handle datatype, int rank, int tag,
                                  abi_handle comm, struct side *side) {
    const struct mpi_datatype *type = abi_find(HANDLE_DATATYPE, datatype);
    side->comm = abi_find(HANDLE_COMM, comm);
    if (unlikely(!type || !side->comm || (uint64_t)(count | tag | type->layout->size) > INT32_MAX))
        return false;
    side->data = (struct span){(void *)buffer, count, type->layout};
    side->rank = rank;
    side->tag = tag;
    return likely(type->committed && type->layout->dense && (likely(buffer) || !count) &&
                  (unsigned)rank < (unsigned)side->comm->group->targets->size);
}

ALWAYS_INLINE bool abi_shortcut_send(const void *buf, int64_t count, abi_handle datatype, int dest, int tag,
                                     abi_handle comm) {
    struct side side;
    if (!abi_plain_side(buf, count, datatype, dest, tag, comm, &side))
        return false;
    struct route route = engine_is_threaded() ? mpi_route(&side) : route_to(side.comm->group, dest, tag);
    return message_try_send_line(route, span_start(&side.data), span_bytes(&side.data));
}

ALWAYS_INLINE bool abi_shortcut_isend(const void *buf, int64_t count, abi_handle datatype, int dest, int tag,
                                      abi_handle comm, abi_handle *request) {
    if (unlikely(!request) || !abi_shortcut_send(buf, count, datatype, dest, tag, comm))
        return false;
    *request = abi_mark(HANDLE_SENT_REQUEST);
    return true;
}

ALWAYS_INLINE bool abi_shortcut_irecv(void *buf, int64_t count, abi_handle datatype, int source, int tag,
                                      abi_handle comm, abi_handle *request) {
    struct side side;
    struct lane *lane = engine_is_threaded() ? abi_lane_of(comm) : main_lane;
    if (unlikely(!request || !list_is_empty(&lane->arrivals.queue)) ||
        !abi_plain_side(buf, count, datatype, source, tag, comm, &side))
        return false;
    struct request_stock *stock = &tutti_request_stocks[engine_is_threaded() ? lane->number : 0];
    if (unlikely(!stock->spare || !layout_is_permanent(side.data.layout)))
        return false;
    struct envelope pattern = pattern_from(side.comm->group, source, tag);
    struct mpi_request *made = mpi_request_reuse(stock, &tutti_receive_class, true);
    made->comm = side.comm;
    side.comm->references++;
    transfer_set_data(&made->transfer, side.data);
    posted_add(&lane->posted, &made->transfer, pattern);
    *request = abi_mark(made->object.handle);
    return true;
}
