/* A request's life, and the requests of collectives. */
#include "mpi/request.h"

#include "mpi/collective.h"
#include "mpi/rules.h"
#include "mpi/startup.h"

struct request_stock tutti_request_stocks[SHM_LANES];

static const struct request_class done_class = {0};
static const struct request_class collective_class;

struct mpi_request mpi_request_sent = {.active = true, .class = &done_class};

__attribute__((constructor)) static void define_sent_request(void) {
    handle_define(HANDLE_REQUEST, HANDLE_SENT_REQUEST, &mpi_request_sent.object);
}

/* Several at a time, so that no two lanes write to one cache line. */
void mpi_request_add_spares(int lane_number) {
    struct mpi_request *requests = must_align(CACHE_PAIR, HANDLE_RUN * sizeof *requests);
    struct mpi_object *objects[HANDLE_RUN];
    for (int i = HANDLE_RUN; i-- > 0;) {
        requests[i].lane_number = (uint8_t)lane_number;
        objects[i] = &requests[i].object;
        mpi_request_make_spare(&requests[i]);
    }
    handle_add_run(HANDLE_REQUEST, objects);
    for (int i = 0; i < HANDLE_RUN; i++)
        handle_suspend(objects[i]);
}

struct mpi_request *mpi_request_done(struct mpi_comm *comm) {
    struct mpi_request *request = mpi_request_new(&done_class, comm);
    request->engine.status = STATUS_OK;
    return request;
}

static int destroy(struct mpi_request *request) {
    int error = request->class->release ? request->class->release(request) : MPI_SUCCESS;
    if (request->comm)
        mpi_comm_release(request->comm, mpi_request_lane(request));
    mpi_request_make_spare(request);
    return error;
}

int tutti_mpi_request_start(struct mpi_request *request) {
    if (unlikely(!request->persistent || request->active))
        return mpi_request_blame(request,
                                 mpi_error(MPI_ERR_REQUEST, "request is %s",
                                           request->persistent ? "already active" : "not persistent"));
    int error = request->class->start(request);
    request->active = !error;
    return mpi_request_blame(request, error);
}

struct wait_reason tutti_mpi_request_reason(const struct mpi_request *request) {
    if (request->class == &collective_class)
        return coll_begin_wait(request->collective);
    if (request->class->ends_by_handle)
        return (struct wait_reason){.what = request->class->waits_for, .kind = WAIT_THREAD};
    return request->class->waits_for ? wait_for(request->class->waits_for)
                                     : message_wait_reason(&request->transfer);
}

int tutti_mpi_request_report(struct mpi_request *request, struct mpi_status *status) {
    mpi_status_set(status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0);
    status->cancelled = request->engine.status == STATUS_CANCELLED;
    return request->class->report ? mpi_request_blame(request, request->class->report(request, status))
                                  : MPI_SUCCESS;
}

int tutti_mpi_request_complete(struct mpi_request *request, struct mpi_status *status) {
    int error = tutti_mpi_request_report(request, status);
    if (request->persistent)
        request->active = false;
    if (request->persistent || request == &mpi_request_sent)
        return error;
    int release_error = mpi_request_destroy(request);
    return error ? error : release_error;
}

static int refuse_active(const struct mpi_request *request, const char *verb) {
    return mpi_request_blame(request, mpi_error(MPI_ERR_REQUEST, "request is active, and %s cannot be %s",
                                                request->class->waits_for, verb));
}

int tutti_mpi_cancel(struct mpi_request **request) {
    struct mpi_request *cancelled = *request;
    if (!cancelled->active)
        return mpi_request_blame(cancelled, mpi_error(MPI_ERR_REQUEST, "request is not active"));
    if (cancelled->class->must_be_awaited)
        return refuse_active(cancelled, "cancelled");
    return cancelled->class->cancel ? cancelled->class->cancel(cancelled) : MPI_SUCCESS;
}

static void destroy_when_ended(struct request *engine) {
    struct mpi_request *request = container_of(engine, struct mpi_request, engine);
    if (request->class->sends)
        mpi_unwatched_send_ended();
    destroy(request);
}

int tutti_mpi_request_free(struct mpi_request **request) {
    struct mpi_request *freed = *request;
    if (freed->active && freed->class->must_be_awaited)
        return refuse_active(freed, "freed");
    *request = NULL;
    if (freed == &mpi_request_sent)
        return MPI_SUCCESS;
    if (freed->class->ends_by_handle && mpi_request_is_pending(freed)) {
        freed->active = false;
        return MPI_SUCCESS;
    }
    if (!mpi_request_is_pending(freed))
        return mpi_request_destroy(freed);
    handle_suspend(&freed->object);
    mpi_unwatched_sends += freed->class->sends;
    freed->engine.on_end = destroy_when_ended;
    return MPI_SUCCESS;
}

int mpi_request_destroy(struct mpi_request *request) {
    handle_suspend(&request->object);
    return destroy(request);
}

static int start_collective(struct mpi_request *request) {
    coll_start(request->collective, &request->engine);
    return MPI_SUCCESS;
}

static int report_collective(struct mpi_request *request, struct mpi_status *status) {
    (void)status;
    return likely(request->engine.status == STATUS_OK)
               ? MPI_SUCCESS
               : mpi_collective_error(request->engine.status, request);
}

static int release_collective(struct mpi_request *request) {
    coll_free(request->collective);
    return MPI_SUCCESS;
}

static const struct request_class collective_class = {.waits_for = "a nonblocking collective",
                                                      .start = start_collective,
                                                      .report = report_collective,
                                                      .release = release_collective,
                                                      .must_be_awaited = true};

int mpi_request_for_collective(struct coll_call *call, struct mpi_comm *comm, bool persistent,
                               struct mpi_request **request) {
    *request = mpi_request_new(&collective_class, comm);
    if (!persistent)
        call->group = mpi_comm_nonblocking_group(comm);
    (*request)->collective = coll_park(call, persistent);
    if (!persistent)
        return start_collective(*request);
    mpi_request_make_persistent(*request);
    return MPI_SUCCESS;
}
