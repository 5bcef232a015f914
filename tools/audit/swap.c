/* Puts Tutti under a program that was linked to another MPI. The loader asks an audit module (rtld-audit(7))
 * about each library before it searches, so this beats RPATH, full paths and dlopen alike. */
#include "audit/audit.h"
#include "audit/bare.h"

#include <fcntl.h>
#include <link.h>
#include <linux/limits.h>
#include <unistd.h>

enum { MOST_LINKS = 8 };

static const struct {
    char soname[32], file[40];
} libraries[] = {
#define X(abi, soname, file) {soname, file},
    AUDIT_LIBRARIES(X)
#undef X
    /* A file that we put in during a search keeps the name that was sought, so its $ORIGIN is wrong. */
    {"libtutti.so.0", "../libtutti.so.0"},
};

/* The module's folder, then the latest answer, which the loader copies while it still holds its lock. */
static char path[AUDIT_LONGEST_PATH + sizeof libraries->file + 1], *folder_end;

/* glibc gives a constructor the arguments of main. */
static __attribute__((constructor)) void find_folder(int count, char **arguments, char **environment) {
    (void)count, (void)arguments;
    char **variable = bare_find_variable(environment, "LD_AUDIT=");
    const char *entry = variable ? bare_after(*variable, "LD_AUDIT=") : "";
    for (const char *at = entry; *at && !folder_end; at++) {
        if (*at == ':')
            entry = at + 1;
        else if (bare_after(at, "/" AUDIT_MODULE) && at - entry < AUDIT_LONGEST_PATH)
            folder_end = bare_append(path, path + (at - entry) + 2, entry);
    }
}

static const char *file_name(const char *name) {
    return bare_after_last(name, "/") ?: name;
}

/* A file's name may carry more of the version than its soname does. */
static bool is_named(const char *name, const char *soname) {
    const char *rest = bare_after(file_name(name), soname);
    return rest && (!*rest || *rest == '.');
}

/* Returns our file, or `name` if it is none of MPI's. */
static const char *replace(const char *name) {
    for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++) {
        if (is_named(name, libraries[i].soname)) {
            bare_append(folder_end, path + sizeof path, libraries[i].file);
            return path;
        }
    }
    return name;
}

/* A name without a version, such as libmpi.so, tells its ABI only by where its links lead. */
static const char *replace_link(const char *name) {
    char link[PATH_MAX], target[PATH_MAX];
    bare_append(link, link + sizeof link, name);
    for (int i = 0; i < MOST_LINKS; i++) {
        long length = bare_call(SYS_readlinkat, AT_FDCWD, (long)link, (long)target, sizeof target - 1);
        if (length <= 0)
            break;
        target[length] = '\0';
        bare_append(*target == '/' ? link : (char *)file_name(link), link + sizeof link, target);
        const char *answer = replace(link);
        if (answer != link)
            return answer;
    }
    return name;
}

/* What we use is the same in every version, and on aarch64 glibc accepts only its own. */
unsigned la_version(unsigned version) {
    return folder_end ? version : 0;
}

char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag) {
    (void)cookie, (void)flag;
    const char *answer = replace(name);
    bool may_be_link = answer == name && file_name(name) != name && bare_after(file_name(name), "libmpi");
    return (char *)(may_be_link ? replace_link(name) : answer);
}
