/* What a program may ask about its PEs and the library. */
#include "base/log.h"
#include "boot/boot.h"
#include "rma/symmetric.h"
#include "shmem/setup.h"

#include <string.h>

/* Programs print these after shmem_finalize too. */
int tutti_shmem_my_pe(const char *call) {
    if (unlikely(!tutti_shmem.starts))
        tutti_shmem_fail_not_started(call);
    return tutti_shmem.pe;
}

int tutti_shmem_n_pes(const char *call) {
    if (unlikely(!tutti_shmem.starts))
        tutti_shmem_fail_not_started(call);
    return boot.size;
}

/* A PE is accessible if its variables are, which takes the same executable. */
int tutti_shmem_pe_accessible(const char *call, int pe) {
    shmem_check_started(call);
    struct rma_target target;
    enum symmetric_verdict verdict = tutti_symmetric_locate(tutti_symmetric.statics, 1, pe, &target);
    return verdict != SYMMETRIC_NO_RANK && verdict != SYMMETRIC_OTHER_PROGRAM;
}

/* These inquiries may come at any time, so a null pointer is their only fault. */
static void *output(const char *call, const char *argument, void *pointer) {
    if (!pointer)
        log_fatal("%s: %s is a null pointer", call, argument);
    return pointer;
}

void tutti_shmem_query_initialized(const char *call, int *initialized) {
    *(int *)output(call, "initialized", initialized) = tutti_shmem.depth > 0;
}

void tutti_shmem_query_thread(const char *call, int *provided) {
    *(int *)output(call, "provided", provided) = tutti_shmem.thread_level;
}

void tutti_shmem_info_get_version(const char *call, int *major, int *minor) {
    *(int *)output(call, "major", major) = SHMEM_MAJOR_VERSION;
    *(int *)output(call, "minor", minor) = SHMEM_MINOR_VERSION;
}

void tutti_shmem_info_get_name(const char *call, char *name) {
    memcpy(output(call, "name", name), SHMEM_VENDOR_STRING, sizeof SHMEM_VENDOR_STRING);
}
