/* Starting, waiting and testing. These walk the program's own arrays of requests and statuses, so they are
 * compiled for each ABI. The three verbs differ only in whether they block and whether they free. */
#include "message/burst.h"
#include "message/rounds.h"
#include "mpi/abi/entry.h"
#include "mpi/point_to_point.h"

enum verb { WAIT, TEST, PEEK };

static inline struct abi_call call_of(const char *name) {
    return (struct abi_call){name, 0};
}

/* A request is never predefined, so anything but the null handle is marked or wrong. */
static inline struct mpi_request *find(abi_handle handle) {
    return abi_is_marked(handle) ? handle_find(HANDLE_REQUEST, abi_unmark(handle)) : NULL;
}

static inline struct mpi_request *find_active(abi_handle handle) {
    struct mpi_request *request = find(handle);
    return request && request->active ? request : NULL;
}

static COLD int reject_request(const char *name, const abi_handle *requests, int index, bool is_array) {
    if (!is_array)
        return abi_reject_handle(call_of(name), HANDLE_REQUEST, "request", *requests);
    int code = tutti_mpi_bad_element(HANDLE_REQUEST, abi_import_handle(requests[index]), "requests", index);
    tutti_mpi_respell(&abi, "requests", requests);
    return abi_raise(call_of(name), code);
}

/* Checks all before any is touched. `null_output` names an output that is null, if any is. */
ALWAYS_INLINE int check(const char *name, int count, const abi_handle *requests, bool is_array,
                        const char *null_output) {
    if (unlikely(!mpi_is_running()))
        return abi_reject_phase(call_of(name));
    if (unlikely(count < 0))
        return abi_reject_negative(call_of(name), MPI_ERR_COUNT, "count", count);
    if (unlikely(!requests && count))
        return abi_reject_null(call_of(name), is_array ? "requests" : "request");
    if (unlikely(null_output))
        return abi_reject_null(call_of(name), null_output);
    for (int i = 0; i < count; i++)
        if (unlikely(!find(requests[i]) && requests[i] != ABI_REQUEST_NULL))
            return reject_request(name, requests, i, is_array);
    return MPI_SUCCESS;
}

static inline bool is_null_status(const struct abi_status *status) {
    return !status && !abi_status_is_ignored(status);
}

static inline struct abi_status *status_at(struct abi_status *statuses, int index) {
    return abi_status_is_ignored(statuses) ? statuses : statuses + index;
}

static inline void store_empty(struct abi_status *status) {
    abi_store_status(status, &MPI_STATUS_OF_NOTHING);
    if (!abi_status_is_ignored(status))
        status->error = MPI_SUCCESS;
}

/* A send that left at once is in no lane, and never changes. */
static inline struct lane *lane_of(const struct mpi_request *request, struct lane *otherwise) {
    return request->object.handle == HANDLE_SENT_REQUEST ? otherwise : mpi_request_lane(request);
}

static NOINLINE struct lane *common_lane(int count, const abi_handle *requests) {
    struct lane *common = NULL;
    for (int i = 0; i < count; i++) {
        const struct mpi_request *request = find(requests[i]);
        struct lane *lane = request ? lane_of(request, common) : common;
        if (common && lane != common)
            return main_lane;
        common = lane;
    }
    return common;
}

/* Locks the call's home: the lane of all its requests, or else the main one, from which it reaches into the
 * others. Requests that are in no lane need none. */
ALWAYS_INLINE struct lane *enter(int count, const abi_handle *requests) {
    if (!engine_is_threaded())
        return main_lane;
    struct lane *home = common_lane(count, requests);
    if (home)
        lane_lock(home);
    return home;
}

ALWAYS_INLINE void leave(struct lane *home) {
    if (engine_is_threaded() && home)
        lane_unlock(home);
}

static inline bool is_abroad(struct lane *home, const struct mpi_request *request) {
    return engine_is_threaded() && lane_of(request, home) != home;
}

static NOINLINE bool is_pending_abroad(struct lane *home, const struct mpi_request *request) {
    lane_lock(mpi_request_lane(request));
    bool is_pending = mpi_request_is_pending(request);
    lane_unlock(mpi_request_lane(request));
    rounds_hurry(home);
    return is_pending;
}

static inline bool is_pending(struct lane *home, const struct mpi_request *request) {
    return is_abroad(home, request) ? is_pending_abroad(home, request) : mpi_request_is_pending(request);
}

static NOINLINE struct wait_reason reason_abroad(const struct mpi_request *request) {
    lane_lock(mpi_request_lane(request));
    struct wait_reason reason = tutti_mpi_request_reason(request);
    lane_unlock(mpi_request_lane(request));
    return reason;
}

ALWAYS_INLINE void await(struct lane *home, struct mpi_request *request) {
    WAIT_IN_LANE(home, !is_pending(home, request),
                 is_abroad(home, request) ? reason_abroad(request) : tutti_mpi_request_reason(request));
}

static inline bool is_receive_in(struct lane *home, const struct mpi_request *request) {
    return request && request->class == &tutti_receive_class && !is_abroad(home, request);
}

/* await, for the first of `count` that are all awaited. */
ALWAYS_INLINE void await_first(struct lane *home, struct mpi_request *first, int count,
                               const abi_handle *requests) {
    if (!is_pending(home, first))
        return;
    await(home, first);
    int ahead = (int)min64(count - 1, BURST_MOST);
    const struct mpi_request *later = ahead >= BURST_LEAST ? find_active(requests[ahead]) : NULL;
    if (is_receive_in(home, later) && is_receive_in(home, first) && mpi_request_is_pending(later))
        tutti_burst_fall_behind(home, &first->transfer, &later->transfer, ahead);
}

static NOINLINE int collect_any(enum verb verb, struct lane *home, struct mpi_request *request,
                                struct abi_status *status) {
    struct mpi_status result;
    struct lane *lane = mpi_request_lane(request);
    lane_lock_also(home, lane);
    int error = verb == PEEK ? tutti_mpi_request_report(request, &result)
                             : tutti_mpi_request_complete(request, &result);
    lane_unlock_also(home, lane);
    abi_store_status(status, &result);
    return error;
}

/* For an active request that has ended. */
ALWAYS_INLINE int collect(enum verb verb, struct lane *home, struct mpi_request *request, abi_handle *handle,
                          struct abi_status *status) {
    struct mpi_status result;
    if (verb != PEEK && likely(!request->persistent))
        *handle = ABI_REQUEST_NULL;
    if (request->object.handle == HANDLE_SENT_REQUEST)
        mpi_status_set(&result, MPI_ANY_SOURCE, MPI_ANY_TAG, 0);
    else if (verb == PEEK || is_abroad(home, request) ||
             unlikely(!mpi_request_try_complete(request, &result)))
        return collect_any(verb, home, request, status);
    abi_store_status(status, &result);
    return MPI_SUCCESS;
}

/* collect, where no status is wanted. Returns false for all but the commonest requests that have ended. */
ALWAYS_INLINE bool drop_if_plain(struct lane *home, abi_handle *handle) {
    struct mpi_status unused;
    if (*handle != abi_mark(HANDLE_SENT_REQUEST)) {
        struct mpi_request *request = find(*handle);
        if (unlikely(!request || is_abroad(home, request) || !mpi_request_try_complete(request, &unused)))
            return false;
    }
    *handle = ABI_REQUEST_NULL;
    return true;
}

/* The statuses' error fields are written only if one of them fails, and then all are. */
static COLD int note_error(struct abi_status *statuses, int index, int error, int outcome) {
    if (!abi_status_is_ignored(statuses)) {
        for (int i = 0; i < index && outcome == MPI_SUCCESS; i++)
            statuses[i].error = MPI_SUCCESS;
        statuses[index].error = abi_export(FAMILY_ERROR, error);
    }
    return MPI_ERR_IN_STATUS;
}

enum { NONE_ENDED = -1 };

/* The first active request that has ended; or NONE_ENDED; or MPI_UNDEFINED if none is active. */
static inline int first_ended(struct lane *home, int count, const abi_handle *requests) {
    int found = MPI_UNDEFINED;
    for (int i = 0; i < count; i++) {
        const struct mpi_request *request = find_active(requests[i]);
        if (request && !is_pending(home, request))
            return i;
        if (request)
            found = NONE_ENDED;
    }
    return found;
}

ALWAYS_INLINE int look_for_ended(enum verb verb, struct lane *home, int count, const abi_handle *requests) {
    int found;
    if (verb == WAIT) {
        WAIT_IN_LANE(home, (found = first_ended(home, count, requests)) != NONE_ENDED,
                     wait_for("one of several requests"));
    } else if ((found = first_ended(home, count, requests)) == NONE_ENDED) {
        tutti_wait_poll_in(home);
        found = first_ended(home, count, requests);
    }
    return found;
}

static bool all_ended(struct lane *home, int count, const abi_handle *requests) {
    for (int i = 0; i < count; i++) {
        const struct mpi_request *request = find_active(requests[i]);
        if (request && is_pending(home, request))
            return false;
    }
    return true;
}

ALWAYS_INLINE int one(enum verb verb, const char *name, abi_handle *handle, int *flag,
                      struct abi_status *status) {
    const char *missing = !flag ? "flag" : is_null_status(status) ? "status" : NULL;
    int error = check(name, 1, handle, false, missing);
    if (unlikely(error || missing))
        return error;
    struct lane *home = enter(1, handle);
    struct mpi_request *request = find_active(*handle);
    if (request && verb == WAIT)
        await(home, request);
    else if (request && is_pending(home, request))
        tutti_wait_poll_in(home);
    bool ended = !request || verb == WAIT || !is_pending(home, request);
    *flag = ended;
    if (unlikely(!request))
        store_empty(status);
    else if (ended)
        error = collect(verb, home, request, handle, status);
    leave(home);
    return abi_return(call_of(name), error);
}

ALWAYS_INLINE int any(enum verb verb, const char *name, int count, abi_handle *requests, int *index,
                      int *flag, struct abi_status *status) {
    const char *missing = !index ? "indx" : !flag ? "flag" : is_null_status(status) ? "status" : NULL;
    int error = check(name, count, requests, true, missing);
    if (unlikely(error || missing))
        return error;
    struct lane *home = enter(count, requests);
    int found = look_for_ended(verb, home, count, requests);
    *flag = found != NONE_ENDED;
    *index = found >= 0 ? found : MPI_UNDEFINED;
    if (found >= 0)
        error = collect(verb, home, find(requests[found]), &requests[found], status);
    else if (found == MPI_UNDEFINED)
        store_empty(status);
    leave(home);
    return abi_return(call_of(name), error);
}

ALWAYS_INLINE int all(enum verb verb, const char *name, int count, abi_handle *requests, int *flag,
                      struct abi_status *statuses) {
    const char *missing = !flag ? "flag" : count > 0 && is_null_status(statuses) ? "statuses" : NULL;
    int outcome = check(name, count, requests, true, missing);
    if (unlikely(outcome || missing))
        return outcome;
    struct lane *home = enter(count, requests);
    if (verb != WAIT && !all_ended(home, count, requests))
        tutti_wait_poll_in(home);
    bool ended = verb == WAIT || all_ended(home, count, requests);
    *flag = ended;
    for (int i = 0; i < count && ended; i++) {
        if (verb != PEEK && abi_status_is_ignored(statuses) && drop_if_plain(home, &requests[i]))
            continue;
        struct mpi_request *request = find_active(requests[i]);
        int error = MPI_SUCCESS;
        if (request) {
            await_first(home, request, count - i, &requests[i]);
            error = collect(verb, home, request, &requests[i], status_at(statuses, i));
        } else {
            store_empty(status_at(statuses, i));
        }
        if (unlikely(error || outcome))
            outcome = note_error(statuses, i, error, outcome);
    }
    leave(home);
    return abi_return(call_of(name), outcome);
}

static int some(enum verb verb, const char *name, int count, abi_handle *requests, int *outcount,
                int *indices, struct abi_status *statuses) {
    const char *missing = !outcount                               ? "outcount"
                          : count > 0 && !indices                 ? "indices"
                          : count > 0 && is_null_status(statuses) ? "statuses"
                                                                  : NULL;
    int outcome = check(name, count, requests, true, missing);
    if (unlikely(outcome || missing))
        return outcome;
    struct lane *home = enter(count, requests);
    if (home && first_ended(home, count, requests) >= 0)
        tutti_wait_poll_in(home); /* or one that keeps ending would starve the rest */
    int first = look_for_ended(verb, home, count, requests), ended = 0;
    for (int i = first; i >= 0 && i < count; i++) {
        struct mpi_request *request = find_active(requests[i]);
        if (!request || is_pending(home, request))
            continue;
        int error = collect(verb, home, request, &requests[i], status_at(statuses, ended));
        if (unlikely(error || outcome))
            outcome = note_error(statuses, ended, error, outcome);
        indices[ended++] = i;
    }
    *outcount = first == MPI_UNDEFINED ? MPI_UNDEFINED : ended;
    leave(home);
    return abi_return(call_of(name), outcome);
}

ALWAYS_INLINE int start(const char *name, int count, const abi_handle *requests, bool is_array) {
    int error = check(name, count, requests, is_array, NULL);
    if (unlikely(error))
        return error;
    for (int i = 0; i < count; i++)
        if (unlikely(requests[i] == ABI_REQUEST_NULL))
            return reject_request(name, requests, i, is_array);
    for (int i = 0; i < count && !error; i++) {
        struct mpi_request *request = find(requests[i]);
        lane_lock(mpi_request_lane(request));
        error = tutti_mpi_request_start(request);
        lane_unlock(mpi_request_lane(request));
    }
    return abi_return(call_of(name), error);
}

/* Outputs that a form does not have. PEEK writes no handle, so its arrays may lose their const. */
#define UNUSED (&(int){0})

#define abi_start(name, request) start(name, 1, request, false)
#define abi_startall(name, count, requests) start(name, count, requests, true)

#define abi_wait(name, request, status) one(WAIT, name, request, UNUSED, status)
#define abi_test(...) one(TEST, __VA_ARGS__)
#define abi_request_get_status(name, request, ...) one(PEEK, name, &(request), __VA_ARGS__)

#define abi_waitany(name, count, requests, index, status)                                                    \
    any(WAIT, name, count, requests, index, UNUSED, status)
#define abi_testany(...) any(TEST, __VA_ARGS__)
#define abi_request_get_status_any(name, count, requests, ...)                                               \
    any(PEEK, name, count, (abi_handle *)(requests), __VA_ARGS__)

#define abi_waitall(name, count, requests, statuses) all(WAIT, name, count, requests, UNUSED, statuses)
#define abi_testall(...) all(TEST, __VA_ARGS__)
#define abi_request_get_status_all(name, count, requests, ...)                                               \
    all(PEEK, name, count, (abi_handle *)(requests), __VA_ARGS__)

#define abi_waitsome(...) some(WAIT, __VA_ARGS__)
#define abi_testsome(...) some(TEST, __VA_ARGS__)
#define abi_request_get_status_some(name, count, requests, ...)                                              \
    some(PEEK, name, count, (abi_handle *)(requests), __VA_ARGS__)

#include "completion_entries.h"
