/* Interface adapters (IA). */
#include "dat/adapter.h"

#include "coll/coll.h"
#include "dat/dispatcher.h"
#include "dat/group.h"
#include "dat/member.h"
#include "dat/provider.h"
#include "message/engine.h"

#include <limits.h>

DAT_RETURN dat_adapter_open(const char *name, DAT_COUNT queue_length, DAT_EVD_HANDLE *error_dispatcher,
                            DAT_IA_HANDLE *opened) {
    static const char call[] = "dat_ia_open";
    if (!error_dispatcher)
        return dat_bad_argument(call, 3, "async_evd_handle is null");
    if (queue_length < 0)
        return dat_bad_argument(call, 2, "async_evd_min_qlen = %d is negative", queue_length);
    engine_start_anywhere();
    coll_configure();
    struct dat_adapter *adapter = dat_object_new(KIND_ADAPTER, sizeof *adapter, NULL);
    adapter->object.provider = dat_provider_find(name);
    for (int kind = 0; kind < KIND_COUNT; kind++)
        list_init(&adapter->owned[kind]);
    list_init(&adapter->callbacks);
    adapter->error_dispatcher = DAT_EVD_OUT_OF_SCOPE;
    if (*error_dispatcher == DAT_HANDLE_NULL) {
        adapter->error_dispatcher = dat_dispatcher_new(adapter, queue_length ?: 1, DAT_EVD_ASYNC_FLAG);
        *error_dispatcher = adapter->error_dispatcher;
    }
    *opened = adapter;
    return DAT_SUCCESS;
}

static void describe_adapter(const struct dat_adapter *adapter, DAT_IA_ATTR *attributes) {
    static DAT_SOCK_ADDR6 no_address; /* programs follow the pointer unasked */
    *attributes = (DAT_IA_ATTR){.vendor_name = "Tutti",
                                .ia_address_ptr = (DAT_IA_ADDRESS_PTR)&no_address,
                                .max_evds = INT_MAX,
                                .max_evd_qlen = INT_MAX,
                                .max_pzs = INT_MAX,
                                .max_message_size = INT_MAX,
                                .extension_supported = DAT_EXTENSION_IB,
                                .extension_version = DAT_IB_EXTENSION_VERSION};
    snprintf(attributes->adapter_name, sizeof attributes->adapter_name, "%s",
             adapter->object.provider->device_name);
}

static void describe_provider(DAT_PROVIDER_ATTR *attributes) {
    static DAT_NAMED_ATTR collectives[] = {
        {DAT_IB_COLL_BARRIER, "TRUE"},        {DAT_IB_COLL_BROADCAST, "TRUE"},
        {DAT_IB_COLL_SCATTER, "TRUE"},        {DAT_IB_COLL_SCATTERV, "TRUE"},
        {DAT_IB_COLL_GATHER, "TRUE"},         {DAT_IB_COLL_GATHERV, "TRUE"},
        {DAT_IB_COLL_ALLGATHER, "TRUE"},      {DAT_IB_COLL_ALLGATHERV, "TRUE"},
        {DAT_IB_COLL_ALLTOALL, "TRUE"},       {DAT_IB_COLL_ALLTOALLV, "TRUE"},
        {DAT_IB_COLL_REDUCE, "TRUE"},         {DAT_IB_COLL_ALLREDUCE, "TRUE"},
        {DAT_IB_COLL_REDUCE_SCATTER, "TRUE"}, {DAT_IB_COLL_SCAN, "TRUE"},
    };
    static const DAT_PROVIDER_ATTR ours = {.provider_name = "tutti",
                                           .provider_version_major = TUTTI_VERSION_MAJOR,
                                           .provider_version_minor = TUTTI_VERSION_MINOR,
                                           .dapl_version_major = DAT_VERSION_MAJOR,
                                           .dapl_version_minor = DAT_VERSION_MINOR,
                                           .completion_flags_supported = (int)DAT_GROUP_FLAGS,
                                           .is_thread_safe = DAT_FALSE,
                                           .optimal_buffer_alignment = CACHE_LINE,
                                           .num_provider_specific_attr = count_of(collectives),
                                           .provider_specific_attr = collectives};
    memcpy(attributes, &ours, sizeof ours); /* it has a const member */
}

/* A mask that asks for anything gets everything. */
DAT_RETURN dat_adapter_query(DAT_IA_HANDLE handle, DAT_EVD_HANDLE *error_dispatcher,
                             DAT_IA_ATTR_MASK adapter_mask, DAT_IA_ATTR *adapter_attributes,
                             DAT_PROVIDER_ATTR_MASK provider_mask, DAT_PROVIDER_ATTR *provider_attributes) {
    const struct dat_adapter *adapter = handle;
    DAT_RETURN error = dat_adapter_check("dat_ia_query", handle);
    if (error)
        return error;
    if (error_dispatcher)
        *error_dispatcher = adapter->error_dispatcher;
    if (adapter_mask && adapter_attributes)
        describe_adapter(adapter, adapter_attributes);
    if (provider_mask && provider_attributes)
        describe_provider(provider_attributes);
    return DAT_SUCCESS;
}

/* A group always has a zone, and DAT does not count members among an adapter's objects. */
static bool has_objects_of_the_program(const struct dat_adapter *adapter) {
    list_for_each (link, &adapter->owned[KIND_DISPATCHER]) {
        if (container_of(link, struct dat_object, link) != adapter->error_dispatcher)
            return true;
    }
    return !list_is_empty(&adapter->owned[KIND_ZONE]);
}

static void destroy_all(struct list *objects, void (*destroy)(struct dat_object *object)) {
    list_for_each (link, objects) {
        destroy(container_of(link, struct dat_object, link));
    }
}

DAT_RETURN dat_adapter_close(DAT_IA_HANDLE handle, DAT_CLOSE_FLAGS flags) {
    static const char call[] = "dat_ia_close";
    struct dat_adapter *adapter = handle;
    DAT_RETURN error = dat_adapter_check(call, handle);
    if (error)
        return error;
    if (flags != DAT_CLOSE_ABRUPT_FLAG && flags != DAT_CLOSE_GRACEFUL_FLAG)
        return dat_bad_argument(call, 2, "flags = %#x is neither abrupt nor graceful", flags);
    if (adapter->object.users)
        return dat_refuse(DAT_INVALID_STATE, DAT_INVALID_STATE_IA_IN_USE, call,
                          "a caller waits on one of its EVDs");
    if (flags == DAT_CLOSE_GRACEFUL_FLAG && has_objects_of_the_program(adapter))
        return dat_refuse(DAT_INVALID_STATE, DAT_INVALID_STATE_IA_IN_USE, call,
                          "the close is graceful, but not all EVDs and PZs are freed");
    destroy_all(&adapter->owned[KIND_GROUP], dat_group_destroy);
    destroy_all(&adapter->owned[KIND_MEMBER], dat_member_destroy);
    destroy_all(&adapter->owned[KIND_DISPATCHER], dat_dispatcher_destroy);
    destroy_all(&adapter->owned[KIND_ZONE], dat_object_free);
    dat_object_free(&adapter->object);
    return DAT_SUCCESS;
}
