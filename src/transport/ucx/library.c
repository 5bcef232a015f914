/* Loading UCX, with the settings that suit a library that has its own way within a host. */
#include "transport/ucx/library.h"

#include "base/compiler.h"
#include "base/object.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct ucx_library ucx;

/* Some are read as the library loads, so only the environment can carry them. The user's own values win. */
static struct preference {
    const char *name, *value;
    bool unless_rdma;
    bool applied;
} preferences[] = {
    {"UCX_TLS", .value = "^sm,self"},
    {"UCX_ERROR_SIGNALS", .value = ""}, /* the program's handlers and core dumps stay as they were */
    {"UCX_DEBUG_SIGNO", .value = "0"},
    {"UCX_VFS_ENABLE", .value = "n"},
    {"UCX_WARN_UNUSED_ENV_VARS", .value = "n"},
    {"UCX_MEM_EVENTS", "no", .unless_rdma = true}, /* these patch mmap, for RDMA's registration cache */
    {"UCX_TCP_CONN_NB", .value = "y"},             /* or a cut link blocks the caller for minutes */
    {"UCX_TCP_TX_SEG_SIZE", .value = "72K"},       /* the longest packet takes one system call */
    {"UCX_TCP_RX_SEG_SIZE", .value = "256K"},      /* long data goes in fragments of this size */
    {"UCX_TCP_RX_BUFS_GROW", .value = "2"},
};

static void apply_preferences(void) {
    bool has_rdma = access("/dev/infiniband", F_OK) == 0;
    for (struct preference *each = preferences; each < preferences + count_of(preferences); each++)
        each->applied = !getenv(each->name) && !(each->unless_rdma && has_rdma) &&
                        setenv(each->name, each->value, 0) == 0;
}

static void withdraw_preferences(void) {
    for (struct preference *each = preferences; each < preferences + count_of(preferences); each++)
        if (each->applied)
            unsetenv(each->name);
}

/* prterun puts its own folder, which may hold another UCX, first in the library path of all hosts but its
 * own. It does the same for macOS's variable, by which we can tell. Then we take the UCX that we were built
 * with. */
static void pass_over_launchers_ucx(void) {
    static const char *const parts[] = {UCX_FOLDER "/libucm.so.0", UCX_FOLDER "/libucs.so.0",
                                        UCX_FOLDER "/libuct.so.0", UCX_FOLDER "/libucp.so.0"};
    for (size_t i = 0; i < count_of(parts) && getenv("PRTE_LAUNCHED") && getenv("DYLD_LIBRARY_PATH"); i++)
        dlopen(parts[i], RTLD_LAZY | RTLD_LOCAL);
}

static const char *load(ucp_worker_h *worker) {
    pass_over_launchers_ucx();
    void *library = dlopen("libucp.so.0", RTLD_LAZY | RTLD_LOCAL);
#define X(name)                                                                                              \
    if (!library || !(ucx.name = dlsym(library, #name)))                                                     \
        return dlerror();
    UCX_FUNCTIONS(X)
#undef X
    ucp_context_h context;
    ucp_params_t wishes = {.field_mask = UCP_PARAM_FIELD_FEATURES,
                           .features = UCP_FEATURE_AM | UCP_FEATURE_WAKEUP};
    ucp_worker_params_t mode = {.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE,
                                .thread_mode = UCS_THREAD_MODE_SERIALIZED};
    ucs_status_t status = ucx.ucp_init_version(UCP_API_MAJOR, UCP_API_MINOR, &wishes, NULL, &context)
                              ?: ucx.ucp_worker_create(context, &mode, worker);
    return status ? ucx.ucs_status_string(status) : NULL;
}

/* At exit, a library that uses us and was loaded after UCX puts our destructor after UCX's. But the network
 * is in use until ours, and UCX's only free what the kernel is about to. */
static int keep_to_the_end(struct dl_phdr_info *object, size_t size, void *unused) {
    (void)size, (void)unused;
    if (fnmatch("libuc[mpst][._]*", basename(object->dlpi_name), 0) == 0)
        object_drop_destructors(object);
    return 0;
}

const char *ucx_create_worker(ucp_worker_h *worker) {
    apply_preferences();
    const char *failure = load(worker);
    withdraw_preferences();
    dl_iterate_phdr(keep_to_the_end, NULL);
    return failure;
}
