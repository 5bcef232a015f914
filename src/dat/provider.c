/* The table of functions that libdat2 calls. Each takes the engine's lock around its rule. */
#include "dat/provider.h"

#include "base/alloc.h"
#include "base/lock.h"
#include "dat/adapter.h"
#include "dat/collective.h"
#include "dat/dispatcher.h"
#include "dat/group.h"
#include "dat/member.h"
#include "dat/zone.h"

#include <string.h>

static DAT_RETURN extend(DAT_HANDLE handle, DAT_EXTENDED_OP operation, va_list list) {
    switch (operation) {
    case DAT_IB_COLLECTIVE_CREATE_MEMBER_OP:
        return dat_member_create(handle, list);
    case DAT_IB_COLLECTIVE_FREE_MEMBER_OP:
        return dat_member_free(handle, list);
    case DAT_IB_COLLECTIVE_CREATE_GROUP_OP:
        return dat_group_create(handle, list);
    case DAT_IB_COLLECTIVE_FREE_GROUP_OP:
        return dat_group_free(handle);
    case DAT_IB_COLLECTIVE_SCATTER_OP ... DAT_IB_COLLECTIVE_BARRIER_OP:
        return dat_collective_post(handle, operation, list);
    default:
        return DAT_NOT_IMPLEMENTED;
    }
}

// clang-format off
/* X(slot, rule, parameters, arguments) */
#define SERVED_SLOTS(X)                                                                                      \
    X(ia_open, dat_adapter_open, (char *a, DAT_COUNT b, DAT_HANDLE *c, DAT_HANDLE *d), (a, b, c, d))         \
    X(ia_query, dat_adapter_query, (DAT_HANDLE a, DAT_HANDLE *b, DAT_IA_ATTR_MASK c, DAT_IA_ATTR *d,         \
                                    DAT_PROVIDER_ATTR_MASK e, DAT_PROVIDER_ATTR *f), (a, b, c, d, e, f))     \
    X(ia_close, dat_adapter_close, (DAT_HANDLE a, DAT_CLOSE_FLAGS b), (a, b))                                \
    X(set_consumer_context, dat_object_set_context, (DAT_HANDLE a, DAT_CONTEXT b), (a, b))                   \
    X(get_consumer_context, dat_object_get_context, (DAT_HANDLE a, DAT_CONTEXT *b), (a, b))                  \
    X(get_handle_type, dat_object_get_type, (DAT_HANDLE a, DAT_HANDLE_TYPE *b), (a, b))                      \
    X(pz_create, dat_zone_create, (DAT_HANDLE a, DAT_HANDLE *b), (a, b))                                     \
    X(pz_query, dat_zone_query, (DAT_HANDLE a, DAT_PZ_PARAM_MASK b, DAT_PZ_PARAM *c), (a, b, c))             \
    X(pz_free, dat_zone_free, (DAT_HANDLE a), (a))                                                           \
    X(evd_create, dat_dispatcher_create,                                                                     \
      (DAT_HANDLE a, DAT_COUNT b, DAT_HANDLE c, DAT_EVD_FLAGS d, DAT_HANDLE *e), (a, b, c, d, e))            \
    X(evd_query, dat_dispatcher_query, (DAT_HANDLE a, DAT_EVD_PARAM_MASK b, DAT_EVD_PARAM *c), (a, b, c))    \
    X(evd_resize, dat_dispatcher_resize, (DAT_HANDLE a, DAT_COUNT b), (a, b))                                \
    X(evd_enable, dat_dispatcher_set_enabled, (DAT_HANDLE a), (a, true))                                     \
    X(evd_disable, dat_dispatcher_set_enabled, (DAT_HANDLE a), (a, false))                                   \
    X(evd_set_unwaitable, dat_dispatcher_set_waitable, (DAT_HANDLE a), (a, false))                           \
    X(evd_clear_unwaitable, dat_dispatcher_set_waitable, (DAT_HANDLE a), (a, true))                          \
    X(evd_post_se, dat_dispatcher_post_software, (DAT_HANDLE a, const DAT_EVENT *b), (a, b))                 \
    X(evd_wait, dat_dispatcher_wait,                                                                         \
      (DAT_HANDLE a, DAT_TIMEOUT b, DAT_COUNT c, DAT_EVENT *d, DAT_COUNT *e), (a, b, c, d, e))               \
    X(evd_dequeue, dat_dispatcher_dequeue, (DAT_HANDLE a, DAT_EVENT *b), (a, b))                             \
    X(evd_free, dat_dispatcher_free, (DAT_HANDLE a), (a))                                                    \
    X(handle_extendedop, extend, (DAT_HANDLE a, DAT_EXTENDED_OP b, va_list c), (a, b, c))

/* libdat2 calls a slot without looking, so none may be null. */
#define OTHER_SLOTS(X)                                                                                       \
    X(cno_create) X(cno_fd_create) X(cno_modify_agent) X(cno_query) X(cno_free) X(cno_wait) X(cno_trigger)   \
    X(cr_query) X(cr_accept) X(cr_reject) X(cr_handoff) X(evd_modify_cno) X(ia_ha_related)                   \
    X(ep_create) X(ep_create_with_srq) X(ep_query) X(ep_modify) X(ep_connect) X(ep_dup_connect)              \
    X(ep_common_connect) X(ep_disconnect) X(ep_post_send) X(ep_post_send_with_invalidate) X(ep_post_recv)    \
    X(ep_post_rdma_read) X(ep_post_rdma_read_to_rmr) X(ep_post_rdma_write) X(ep_get_status) X(ep_free)       \
    X(ep_reset) X(ep_recv_query) X(ep_set_watermark)                                                         \
    X(lmr_create) X(lmr_query) X(lmr_free) X(lmr_sync_rdma_read) X(lmr_sync_rdma_write)                      \
    X(rmr_create) X(rmr_create_for_ep) X(rmr_query) X(rmr_bind) X(rmr_free)                                  \
    X(psp_create) X(psp_create_any) X(psp_query) X(psp_free) X(rsp_create) X(rsp_query) X(rsp_free)          \
    X(csp_create) X(csp_query) X(csp_free)                                                                   \
    X(srq_create) X(srq_free) X(srq_post_recv) X(srq_query) X(srq_resize) X(srq_set_lw)
// clang-format on

#define DEFINE_SLOT(slot, rule, parameters, arguments)                                                       \
    static DAT_RETURN slot parameters {                                                                      \
        engine_lock();                                                                                       \
        DAT_RETURN result = rule arguments;                                                                  \
        engine_unlock();                                                                                     \
        return result;                                                                                       \
    }

SERVED_SLOTS(DEFINE_SLOT)

/* It fits every slot, since in C's calling conventions the caller removes the arguments. */
static DAT_RETURN not_implemented(void) {
    return DAT_NOT_IMPLEMENTED;
}

#define SERVE(slot, ...) .slot##_func = slot,
#define DECLINE(slot) .slot##_func = (void *)not_implemented,

static const DAT_PROVIDER slots = {SERVED_SLOTS(SERVE) OTHER_SLOTS(DECLINE)};

/* libdat2 closes an entry by its provider's name, so each entry has its own. */
static struct entry {
    DAT_PROVIDER provider;
    dat_translator *translate;
    struct entry *next;
} * entries;

DAT_PROVIDER *dat_provider_find(const char *name) {
    for (struct entry *entry = entries; entry; entry = entry->next)
        if (strcmp(entry->provider.device_name, name) == 0)
            return &entry->provider;
    return NULL;
}

DAT_PROVIDER *tutti_dat_provider(const char *name, dat_translator *translate) {
    DAT_PROVIDER *provider = dat_provider_find(name);
    if (provider)
        return provider;
    entries = must_copy(&(struct entry){slots, translate, entries}, sizeof *entries);
    entries->provider.device_name = must_strdup(name);
    return &entries->provider;
}

DAT_IA_HANDLE dat_provider_handle_of(struct dat_adapter *adapter) {
    DAT_IA_HANDLE number = DAT_HANDLE_NULL;
    container_of(adapter->object.provider, struct entry, provider)->translate(adapter, &number);
    return number;
}
