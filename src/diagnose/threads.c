/* Reads /proc/self/task. */
#include "diagnose/threads.h"

#include "boot/thread.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The file starts with "thread (name) state". The name may hold anything, but what follows has no ")". */
static enum other_threads look_at(DIR *folder, const char *thread) {
    char path[sizeof(struct dirent) + sizeof "/stat"], line[64] = "";
    snprintf(path, sizeof path, "%s/stat", thread);
    int file = openat(dirfd(folder), path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return THREADS_IDLE;
    const char *name_end = read(file, line, sizeof line - 1) > 0 ? strrchr(line, ')') : NULL;
    close(file);
    if (strstr(line, " (" THREAD_OF_SERVICE ") ") || strstr(line, " (" THREAD_OF_SURVEYS ") "))
        return THREADS_NONE;
    return name_end && (strncmp(name_end, ") R", 3) == 0 || strncmp(name_end, ") D", 3) == 0)
               ? THREADS_AT_WORK
               : THREADS_IDLE;
}

static enum other_threads look_at_all(DIR *folder, bool (*is_sleeper)(pid_t thread)) {
    enum other_threads most = THREADS_NONE;
    rewinddir(folder);
    for (const struct dirent *entry; most != THREADS_AT_WORK && (entry = readdir(folder));) {
        pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        if (thread > 0 && !is_sleeper(thread))
            most = (enum other_threads)max64(most, look_at(folder, entry->d_name));
    }
    return most;
}

/* A listing may skip a thread while another one ends. Then the next listing has it. */
enum other_threads threads_other_than(bool (*is_sleeper)(pid_t thread)) {
    DIR *folder = opendir("/proc/self/task");
    if (!folder)
        return THREADS_IDLE;
    enum other_threads found = look_at_all(folder, is_sleeper) ?: look_at_all(folder, is_sleeper);
    closedir(folder);
    return found;
}
