/* Event dispatchers (EVD). */
#include "dat/dispatcher.h"

#include "base/clock.h"
#include "base/pool.h"
#include "dat/adapter.h"
#include "dat/member.h"
#include "dat/provider.h"
#include "message/wait.h"

#include <string.h>

enum {
    KNOWN_FLAGS = DAT_EVD_SOFTWARE_FLAG | DAT_EVD_DEFAULT_FLAG | DAT_IB_EVD_EXTENSION_FLAG,
    STEPS_BETWEEN_CLOCKS = 16,      /* while spinning, since a look at the clock costs more than a step */
    CALLBACK_NANOSECONDS = 1000000, /* the longest sleep between progress callbacks */
};

struct dat_dispatcher {
    struct dat_object object;
    struct list events;
    int count;
    int length; /* as the program asked for; it limits only software events and thresholds */
    DAT_EVD_FLAGS flags;
    bool disabled; /* which would matter only to a CNO */
    bool unwaitable;
    int threshold; /* of the caller that waits, or 0 */
    bool woken;
};

struct queued_event {
    struct list link;
    bool is_software;
    union {
        struct dat_completion completion;
        void *pointer;
    };
};

static struct pool pool;

static struct queued_event *enqueue(struct dat_dispatcher *dispatcher, bool signals) {
    struct queued_event *queued = pool_take(&pool, sizeof *queued);
    list_append(&dispatcher->events, &queued->link);
    dispatcher->woken |= ++dispatcher->count >= dispatcher->threshold && signals;
    if (dispatcher->threshold)
        wait_wake_threads();
    return queued;
}

void dat_dispatcher_post(struct dat_dispatcher *dispatcher, const struct dat_completion *completion,
                         bool signals) {
    struct queued_event *queued = enqueue(dispatcher, signals);
    queued->is_software = false;
    queued->completion = *completion;
}

static void take_event(struct dat_dispatcher *dispatcher, DAT_EVENT *event) {
    struct queued_event *queued = container_of(dispatcher->events.next, struct queued_event, link);
    event->evd_handle = dispatcher;
    if (unlikely(queued->is_software)) {
        event->event_number = DAT_SOFTWARE_EVENT;
        event->event_data.software_event_data.pointer = queued->pointer;
    } else {
        const struct dat_completion *completion = &queued->completion;
        event->event_number = (DAT_EVENT_NUMBER)DAT_IB_COLLECTIVE_EVENT;
        *(DAT_IB_EXTENSION_EVENT_DATA *)event->event_extension_data =
            (DAT_IB_EXTENSION_EVENT_DATA){.type = completion->type,
                                          .status = completion->status,
                                          .coll = completion->call,
                                          .context = completion->call.context};
    }
    list_remove(&queued->link);
    dispatcher->count--;
    pool_give(&pool, queued);
}

struct dat_dispatcher *dat_dispatcher_new(struct dat_adapter *adapter, int length, DAT_EVD_FLAGS flags) {
    struct dat_dispatcher *dispatcher = dat_object_new(KIND_DISPATCHER, sizeof *dispatcher, adapter);
    list_init(&dispatcher->events);
    dispatcher->length = length;
    dispatcher->flags = flags;
    return dispatcher;
}

void dat_dispatcher_destroy(struct dat_object *object) {
    struct dat_dispatcher *dispatcher = container_of(object, struct dat_dispatcher, object);
    list_for_each (link, &dispatcher->events) {
        pool_give(&pool, container_of(link, struct queued_event, link));
    }
    dat_object_free(object);
}

static DAT_RETURN check_length(const char *call, DAT_COUNT length) {
    return length > 0 ? DAT_SUCCESS : dat_bad_argument(call, 2, "evd_min_qlen = %d is not positive", length);
}

static DAT_RETURN check_no_waiter(const char *call, const struct dat_dispatcher *dispatcher) {
    if (unlikely(dispatcher->threshold))
        return dat_refuse(DAT_INVALID_STATE, DAT_INVALID_STATE_EVD_WAITER, call, "a caller waits on the EVD");
    return DAT_SUCCESS;
}

DAT_RETURN dat_dispatcher_create(DAT_IA_HANDLE adapter, DAT_COUNT length, DAT_CNO_HANDLE notifier,
                                 DAT_EVD_FLAGS flags, DAT_EVD_HANDLE *created) {
    static const char call[] = "dat_evd_create";
    DAT_RETURN error = dat_adapter_check(call, adapter) ?: check_length(call, length)
                           ?: dat_check_pointer(call, 5, "evd_handle", created);
    if (error)
        return error;
    if (notifier)
        return dat_bad_handle(call, DAT_INVALID_HANDLE_CNO, notifier, "a CNO: this provider has none");
    if (flags & ~KNOWN_FLAGS)
        return dat_bad_argument(call, 4, "evd_flags = %#x has unknown bits", flags);
    *created = dat_dispatcher_new(adapter, length, flags);
    return DAT_SUCCESS;
}

DAT_RETURN dat_dispatcher_query(DAT_EVD_HANDLE handle, DAT_EVD_PARAM_MASK mask, DAT_EVD_PARAM *parameters) {
    static const char call[] = "dat_evd_query";
    const struct dat_dispatcher *dispatcher = handle;
    DAT_RETURN error =
        dat_dispatcher_check(call, handle) ?: dat_check_pointer(call, 3, "evd_param", parameters);
    if (error || !mask)
        return error;
    *parameters = (DAT_EVD_PARAM){
        .ia_handle = dat_provider_handle_of(dispatcher->object.adapter),
        .evd_qlen = dispatcher->length,
        .evd_state = (dispatcher->disabled ? DAT_EVD_STATE_DISABLED : DAT_EVD_STATE_ENABLED) |
                     (dispatcher->unwaitable ? DAT_EVD_STATE_UNWAITABLE : DAT_EVD_STATE_WAITABLE),
        .evd_flags = dispatcher->flags};
    return DAT_SUCCESS;
}

DAT_RETURN dat_dispatcher_resize(DAT_EVD_HANDLE handle, DAT_COUNT length) {
    static const char call[] = "dat_evd_resize";
    struct dat_dispatcher *dispatcher = handle;
    DAT_RETURN error = dat_dispatcher_check(call, handle) ?: check_length(call, length);
    if (error)
        return error;
    if (length < dispatcher->count)
        return dat_refuse(DAT_INVALID_STATE, DAT_NO_SUBTYPE, call,
                          "evd_min_qlen = %d, but %d events are queued", length, dispatcher->count);
    dispatcher->length = length;
    return DAT_SUCCESS;
}

DAT_RETURN dat_dispatcher_set_enabled(DAT_EVD_HANDLE handle, bool enabled) {
    struct dat_dispatcher *dispatcher = handle;
    DAT_RETURN error = dat_dispatcher_check(enabled ? "dat_evd_enable" : "dat_evd_disable", handle);
    if (!error)
        dispatcher->disabled = !enabled;
    return error;
}

DAT_RETURN dat_dispatcher_set_waitable(DAT_EVD_HANDLE handle, bool waitable) {
    struct dat_dispatcher *dispatcher = handle;
    DAT_RETURN error =
        dat_dispatcher_check(waitable ? "dat_evd_clear_unwaitable" : "dat_evd_set_unwaitable", handle);
    if (error)
        return error;
    dispatcher->unwaitable = !waitable;
    wait_wake_threads();
    return DAT_SUCCESS;
}

DAT_RETURN dat_dispatcher_post_software(DAT_EVD_HANDLE handle, const DAT_EVENT *event) {
    static const char call[] = "dat_evd_post_se";
    struct dat_dispatcher *dispatcher = handle;
    DAT_RETURN error = dat_dispatcher_check(call, handle) ?: dat_check_pointer(call, 2, "event", event);
    if (error)
        return error;
    if (event->event_number != DAT_SOFTWARE_EVENT)
        return dat_bad_argument(call, 2, "event_number = %#x is not DAT_SOFTWARE_EVENT", event->event_number);
    if (dispatcher->count >= dispatcher->length)
        return DAT_QUEUE_FULL;
    struct queued_event *queued = enqueue(dispatcher, true);
    queued->is_software = true;
    queued->pointer = event->event_data.software_event_data.pointer;
    return DAT_SUCCESS;
}

/* Keeps the dispatcher and its adapter while the lock is let go and callbacks run. */
static void add_users(struct dat_dispatcher *dispatcher, int change) {
    dispatcher->object.users += change;
    dispatcher->object.adapter->object.users += change;
}

/* The time runs from the first look at the clock, which a short wait never takes. */
static void step_until_woken(struct dat_dispatcher *dispatcher, DAT_TIMEOUT microseconds) {
    struct dat_adapter *adapter = dispatcher->object.adapter;
    struct waiter waiter;
    wait_begin(&waiter, main_lane, wait_for("a DAT event"));
    int64_t end = microseconds == DAT_TIMEOUT_INFINITE ? INT64_MAX : 0;
    for (unsigned steps = 1; !dispatcher->woken && !dispatcher->unwaitable; steps++) {
        tutti_wait_step(&waiter);
        if (dispatcher->woken)
            break;
        bool calls_back = adapter->callback_count > 0;
        if (calls_back)
            dat_members_call_back(adapter);
        else if (end == INT64_MAX || (!waiter.idle_since && steps % STEPS_BETWEEN_CLOCKS != 0))
            continue;
        int64_t now = clock_nanoseconds();
        end = end ?: now + microseconds * INT64_C(1000);
        if (now >= end)
            break;
        waiter.reason.deadline = adapter->callback_count ? min64(end, now + CALLBACK_NANOSECONDS) : end;
    }
    if (unlikely(waiter.alarm))
        tutti_wait_end(&waiter);
}

/* Whether the threshold was reached. */
static bool await(struct dat_dispatcher *dispatcher, DAT_TIMEOUT microseconds, int threshold) {
    if (dispatcher->count >= threshold)
        return true;
    dispatcher->threshold = threshold;
    dispatcher->woken = false;
    add_users(dispatcher, 1);
    step_until_woken(dispatcher, microseconds);
    add_users(dispatcher, -1);
    dispatcher->threshold = 0;
    return dispatcher->woken;
}

DAT_RETURN dat_dispatcher_wait(DAT_EVD_HANDLE handle, DAT_TIMEOUT microseconds, DAT_COUNT threshold,
                               DAT_EVENT *event, DAT_COUNT *remaining) {
    static const char call[] = "dat_evd_wait";
    struct dat_dispatcher *dispatcher = handle;
    DAT_RETURN error = dat_dispatcher_check(call, handle) ?: dat_check_pointer(call, 4, "event", event)
                           ?: dat_check_pointer(call, 5, "nmore", remaining) ?: check_no_waiter(call, dispatcher);
    if (unlikely(error))
        return error;
    if (unlikely(threshold < 1 || threshold > dispatcher->length))
        return dat_bad_argument(call, 3, "threshold = %d is not from 1 to the queue's length, %d", threshold,
                                dispatcher->length);
    bool reached = await(dispatcher, microseconds, threshold);
    if (unlikely(dispatcher->unwaitable))
        return DAT_CLASS_ERROR | DAT_INVALID_STATE | DAT_INVALID_STATE_EVD_UNWAITABLE;
    if (likely(reached))
        take_event(dispatcher, event);
    *remaining = dispatcher->count;
    return reached ? DAT_SUCCESS : DAT_TIMEOUT_EXPIRED;
}

DAT_RETURN dat_dispatcher_dequeue(DAT_EVD_HANDLE handle, DAT_EVENT *event) {
    static const char call[] = "dat_evd_dequeue";
    struct dat_dispatcher *dispatcher = handle;
    DAT_RETURN error = dat_dispatcher_check(call, handle) ?: dat_check_pointer(call, 2, "event", event)
                           ?: check_no_waiter(call, dispatcher);
    if (unlikely(error))
        return error;
    if (dispatcher->count == 0) {
        add_users(dispatcher, 1);
        tutti_wait_poll();
        if (dispatcher->count == 0)
            dat_members_call_back(dispatcher->object.adapter);
        add_users(dispatcher, -1);
    }
    /* A thread that began to wait meanwhile counts on what is queued. */
    if (dispatcher->count == 0 || dispatcher->threshold)
        return DAT_QUEUE_EMPTY;
    take_event(dispatcher, event);
    return DAT_SUCCESS;
}

DAT_RETURN dat_dispatcher_free(DAT_EVD_HANDLE handle) {
    static const char call[] = "dat_evd_free";
    struct dat_object *object = handle;
    DAT_RETURN error = dat_dispatcher_check(call, handle);
    if (error)
        return error;
    if (handle == object->adapter->error_dispatcher)
        return dat_refuse(DAT_INVALID_STATE, DAT_INVALID_STATE_EVD_ASYNC, call, "it belongs to the IA");
    if (object->users)
        return dat_refuse(DAT_INVALID_STATE, DAT_INVALID_STATE_EVD_IN_USE, call,
                          "a group or a waiting caller still uses it");
    dat_dispatcher_destroy(object);
    return DAT_SUCCESS;
}
