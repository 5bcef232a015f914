/* Making, asking and freeing protection zones. */
#include "dat/zone.h"

#include "dat/adapter.h"
#include "dat/provider.h"

DAT_RETURN dat_zone_create(DAT_IA_HANDLE handle, DAT_PZ_HANDLE *created) {
    static const char call[] = "dat_pz_create";
    DAT_RETURN error = dat_adapter_check(call, handle) ?: dat_check_pointer(call, 2, "pz_handle", created);
    if (!error)
        *created = dat_object_new(KIND_ZONE, sizeof(struct dat_object), handle);
    return error;
}

DAT_RETURN dat_zone_query(DAT_PZ_HANDLE handle, DAT_PZ_PARAM_MASK mask, DAT_PZ_PARAM *parameters) {
    static const char call[] = "dat_pz_query";
    const struct dat_object *zone = handle;
    DAT_RETURN error = dat_zone_check(call, handle) ?: dat_check_pointer(call, 3, "pz_param", parameters);
    if (!error && mask)
        parameters->ia_handle = dat_provider_handle_of(zone->adapter);
    return error;
}

DAT_RETURN dat_zone_free(DAT_PZ_HANDLE handle) {
    static const char call[] = "dat_pz_free";
    struct dat_object *zone = handle;
    DAT_RETURN error = dat_zone_check(call, handle);
    if (error)
        return error;
    if (zone->users)
        return dat_refuse(DAT_INVALID_STATE, DAT_INVALID_STATE_PZ_IN_USE, call, "a group still uses it");
    dat_object_free(zone);
    return DAT_SUCCESS;
}
