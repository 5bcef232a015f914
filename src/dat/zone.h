/* Protection zones (PZ). No memory is registered, so a zone is a bare object. */
#pragma once

#include "dat/object.h"

DAT_RETURN dat_zone_create(DAT_IA_HANDLE handle, DAT_PZ_HANDLE *created);
DAT_RETURN dat_zone_query(DAT_PZ_HANDLE handle, DAT_PZ_PARAM_MASK mask, DAT_PZ_PARAM *parameters);
DAT_RETURN dat_zone_free(DAT_PZ_HANDLE handle);

static inline DAT_RETURN dat_zone_check(const char *call, DAT_PZ_HANDLE handle) {
    if (!dat_object_of(handle, KIND_ZONE))
        return dat_bad_handle(call, DAT_INVALID_HANDLE_PZ, handle, "a PZ");
    return DAT_SUCCESS;
}
