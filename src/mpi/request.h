/* Requests. What differs between their kinds is in a class. */
#pragma once

#include "base/alloc.h"
#include "message/message.h"
#include "message/wait.h"
#include "mpi/argument.h"
#include "mpi/callback.h"
#include "mpi/comm.h"

#include <stdlib.h>

struct coll_call;
struct coll_parked;
struct exchange;
struct partitioned;

/* Any of them may be NULL. Those that return an int return an error code. */
struct request_class {
    const char *waits_for;
    int (*start)(struct mpi_request *request);
    int (*report)(struct mpi_request *request, struct mpi_status *status); /* once it has ended */
    int (*cancel)(struct mpi_request *request);
    int (*release)(struct mpi_request *request);
    bool sends;           /* a peer relies on it, even if the program frees it */
    bool must_be_awaited; /* it can be neither cancelled nor freed while active */
    bool ends_by_handle;  /* the program ends it, so freeing it before then only makes it inactive */
};

struct mpi_request {
    _Alignas(CACHE_LINE) struct mpi_object object;
    bool persistent;
    bool active; /* started, and not yet completed by a wait or a test */
    bool plain;  /* a receive, of a basic type and not persistent, whose completion has a shortcut */
    uint8_t lane_number;
    const struct request_class *class;
    struct mpi_comm *comm; /* held, or NULL */
    union {
        struct {
            int rank, tag;
        } peer; /* of a send or a receive; its data, whose layout it holds, is in `transfer` */
        struct mpi_request *next_spare;
        struct exchange *exchange;
        struct coll_parked *collective;
        struct mpi_callback *callbacks;
        struct mpi_access *access;
        struct partitioned *partitioned;
    };
    union {
        struct request engine;
        struct transfer transfer; /* which starts with `engine` */
    };
};

/* Freed requests, each with its slot in the table of handles. The last to be freed is still in cache. */
extern struct request_stock {
    _Alignas(CACHE_PAIR) struct mpi_request *spare;
} tutti_request_stocks[SHM_LANES];

/* Stands for every nonblocking send that has left by the time its call returns. */
extern struct mpi_request mpi_request_sent;

/* A request keeps to one lane for life, and all of it is under that lane's lock. */
static inline struct lane *mpi_request_lane(const struct mpi_request *request) {
    return &tutti_lanes[request->lane_number];
}

void mpi_request_add_spares(int lane_number);

static inline void mpi_request_make_spare(struct mpi_request *request) {
    struct request_stock *stock = &tutti_request_stocks[request->lane_number];
    request->next_spare = stock->spare;
    stock->spare = request;
}

/* mpi_request_new_in, when there is a spare. The caller sets `comm`. */
ALWAYS_INLINE struct mpi_request *mpi_request_reuse(struct request_stock *stock,
                                                    const struct request_class *class, bool plain) {
    struct mpi_request *request = stock->spare;
    stock->spare = request->next_spare;
    handle_renew(HANDLE_REQUEST, &request->object);
    request->persistent = false;
    request->active = true;
    request->plain = plain;
    request->class = class;
    request->engine.on_end = NULL;
    return request;
}

/* An active request, whose status the caller sets. */
static inline struct mpi_request *
mpi_request_new_in(const struct lane *lane, const struct request_class *class, struct mpi_comm *comm) {
    struct request_stock *stock = &tutti_request_stocks[lane->number];
    if (unlikely(!stock->spare))
        mpi_request_add_spares(lane->number);
    struct mpi_request *request = mpi_request_reuse(stock, class, false);
    request->comm = comm ? mpi_comm_hold(comm, lane) : NULL;
    return request;
}

static inline struct mpi_request *mpi_request_new(const struct request_class *class, struct mpi_comm *comm) {
    return mpi_request_new_in(main_lane, class, comm);
}

static inline void mpi_request_make_persistent(struct mpi_request *request) {
    request->persistent = true;
    request->active = false;
    request->engine.status = STATUS_OK;
}

/* Frees a request that has ended, and its handle. */
int mpi_request_destroy(struct mpi_request *request);

/* A request for work that is already complete. */
struct mpi_request *mpi_request_done(struct mpi_comm *comm);

/* A nonblocking collective is moved to the group for those, and started; a persistent one is not. */
int mpi_request_for_collective(struct coll_call *call, struct mpi_comm *comm, bool persistent,
                               struct mpi_request **request);

/* Returns `error`, which goes to the request's communicator. */
static inline int mpi_request_blame(const struct mpi_request *request, int error) {
    if (unlikely(error) && request->comm)
        tutti_mpi_blame(request->comm);
    return error;
}

/* The rest serves the wait and test calls. A request with an error has blamed its communicator. */

static inline bool mpi_request_is_pending(const struct mpi_request *request) {
    return request_is_pending(&request->engine);
}

int tutti_mpi_request_start(struct mpi_request *request);
struct wait_reason tutti_mpi_request_reason(const struct mpi_request *request);

/* For an active request that has ended: gives its status, and leaves it as it is. */
int tutti_mpi_request_report(struct mpi_request *request, struct mpi_status *status);

/* Likewise, but then frees it, or makes a persistent one inactive. */
int tutti_mpi_request_complete(struct mpi_request *request, struct mpi_status *status);

/* The same for most receives: the plain ones that went well, and do not hold their communicator's last
 * reference. */
ALWAYS_INLINE bool mpi_request_try_complete(struct mpi_request *request, struct mpi_status *status) {
    const struct transfer *receive = &request->transfer;
    if (unlikely(!request->plain || request->engine.status != STATUS_OK || request->comm->references == 1))
        return false;
    mpi_status_set(status, receive->envelope.source, receive->envelope.tag, receive->bytes);
    request->comm->references--;
    handle_suspend(&request->object);
    mpi_request_make_spare(request);
    return true;
}
