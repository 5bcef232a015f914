/* Interface adapters (IA). */
#pragma once

#include "dat/object.h"

DAT_RETURN dat_adapter_open(const char *name, DAT_COUNT queue_length, DAT_EVD_HANDLE *error_dispatcher,
                            DAT_IA_HANDLE *opened);
DAT_RETURN dat_adapter_query(DAT_IA_HANDLE handle, DAT_EVD_HANDLE *error_dispatcher,
                             DAT_IA_ATTR_MASK adapter_mask, DAT_IA_ATTR *adapter_attributes,
                             DAT_PROVIDER_ATTR_MASK provider_mask, DAT_PROVIDER_ATTR *provider_attributes);
DAT_RETURN dat_adapter_close(DAT_IA_HANDLE handle, DAT_CLOSE_FLAGS flags);

static inline DAT_RETURN dat_adapter_check(const char *call, DAT_IA_HANDLE handle) {
    if (!dat_object_of(handle, KIND_ADAPTER))
        return dat_bad_handle(call, DAT_INVALID_HANDLE_IA, handle, "an open IA");
    return DAT_SUCCESS;
}
