#include "diagnose/stack/libdw.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define DEBUG_FOLDER "/usr/lib/debug"

struct libdw libdw;

static Dwfl_Callbacks callbacks;

static int open_by_build_id(Dwfl_Module *module) {
    const unsigned char *id;
    GElf_Addr place;
    int length = libdw.dwfl_module_build_id(module, &id, &place);
    if (length < 2 || length > 64)
        return -1;
    char digits[2 * 64 + 1], path[PATH_MAX];
    for (size_t i = 0; i < (size_t)length; i++)
        snprintf(digits + 2 * i, 3, "%02x", id[i]);
    snprintf(path, sizeof path, DEBUG_FOLDER "/.build-id/%.2s/%s.debug", digits, digits + 2);
    return open(path, O_RDONLY | O_CLOEXEC);
}

static int open_by_link(const char *object, const char *link) {
    static const char *const places[][2] = {{"", ""}, {"", ".debug/"}, {DEBUG_FOLDER, ""}};
    int folder_length = (int)(basename(object) - object), file = -1;
    for (size_t i = 0; i < sizeof places / sizeof *places && file < 0; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s%.*s%s%s", places[i][0], folder_length, object, places[i][1], link);
        if (strcmp(path, object) != 0)
            file = open(path, O_RDONLY | O_CLOEXEC);
    }
    return file;
}

/* Looks where gdb does. libdw's own search would go on to ask the servers in DEBUGINFOD_URLS. */
static int find_local_debuginfo(Dwfl_Module *module, void **own, const char *name, Dwarf_Addr base,
                                const char *object, const char *link, GElf_Word checksum, char **found) {
    (void)own, (void)name, (void)base, (void)found;
    if (link && !checksum) /* the file that dwz shares between objects, which libdw then finds alone */
        return -1;
    int file = open_by_build_id(module);
    return file < 0 && object && link ? open_by_link(object, link) : file;
}

static void load(void) {
    void *library = dlopen("libdw.so.1", RTLD_LAZY | RTLD_LOCAL);
#define X(name)                                                                                              \
    if (!library || !(libdw.name = dlsym(library, #name)))                                                   \
        return;
    LIBDW_FUNCTIONS(X)
#undef X
    callbacks.find_elf = libdw.dwfl_linux_proc_find_elf;
    callbacks.find_debuginfo = find_local_debuginfo;
}

Dwfl *libdw_begin(pid_t process) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    Dwfl *session = callbacks.find_elf ? libdw.dwfl_begin(&callbacks) : NULL;
    if (!session || (libdw.dwfl_linux_proc_report(session, process) == 0 &&
                     libdw.dwfl_report_end(session, NULL, NULL) == 0))
        return session;
    libdw.dwfl_end(session);
    return NULL;
}
