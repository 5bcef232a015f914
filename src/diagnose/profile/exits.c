/* The C library's forms of exec do not call each other by their symbols, so each needs a tap. */
#include "diagnose/profile/exits.h"

#include "diagnose/tap.h"

#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

static void (*deed)(void);
static pid_t process;

static struct {
    void (*exit)(int status) __attribute__((noreturn));
    typeof(execve) *execve, *execvpe;
    typeof(fexecve) *fexecve;
} original;

/* A child of vfork comes here too, and may touch nothing. */
static void prepare_to_leave(void) {
    if (getpid() == process)
        deed();
}

/* An abort waits for nobody. */
static void on_exit_at_once(int status) {
    if (getpid() == process && !tap_is_in_engine(__builtin_return_address(0)))
        deed();
    original.exit(status);
}

static int on_execve(const char *path, char *const words[], char *const variables[]) {
    prepare_to_leave();
    return original.execve(path, words, variables);
}

static int on_execvpe(const char *file, char *const words[], char *const variables[]) {
    prepare_to_leave();
    return original.execvpe(file, words, variables);
}

static int on_fexecve(int file, char *const words[], char *const variables[]) {
    prepare_to_leave();
    return original.fexecve(file, words, variables);
}

static int on_execv(const char *path, char *const words[]) {
    return on_execve(path, words, environ);
}

static int on_execvp(const char *file, char *const words[]) {
    return on_execvpe(file, words, environ);
}

static int exec_listed(typeof(execve) *exec, const char *file, char *first, va_list rest,
                       bool has_variables) {
    va_list counted;
    va_copy(counted, rest);
    int count = 1;
    for (const char *word = first; word; word = va_arg(counted, char *))
        count++;
    va_end(counted);
    char *words[count];
    for (int i = 0; i < count; i++)
        words[i] = i ? va_arg(rest, char *) : first;
    return exec(file, words, has_variables ? va_arg(rest, char **) : environ);
}

#define DEFINE_LISTED(name, exec, has_variables)                                                             \
    static int name(const char *file, char *first, ...) {                                                    \
        va_list rest;                                                                                        \
        va_start(rest, first);                                                                               \
        int result = exec_listed(exec, file, first, rest, has_variables);                                    \
        va_end(rest);                                                                                        \
        return result;                                                                                       \
    }

DEFINE_LISTED(on_execl, on_execve, false)
DEFINE_LISTED(on_execle, on_execve, true)
DEFINE_LISTED(on_execlp, on_execvpe, false)

void exits_tap(void (*last_deed)(void)) {
    if (deed)
        return;
    deed = last_deed;
    process = getpid();
    at_quick_exit(prepare_to_leave);
    void *unused;
    tap_c_library(
        (const struct tap[]){{"_exit", on_exit_at_once, (void **)&original.exit},
                             {"_Exit", on_exit_at_once, &unused}, /* a sanitizer parts it from _exit */
                             {"execve", on_execve, (void **)&original.execve},
                             {"execvpe", on_execvpe, (void **)&original.execvpe},
                             {"fexecve", on_fexecve, (void **)&original.fexecve},
                             {"execv", on_execv, &unused},
                             {"execvp", on_execvp, &unused},
                             {"execl", on_execl, &unused},
                             {"execle", on_execle, &unused},
                             {"execlp", on_execlp, &unused},
                             {0}});
}
