/* Reads the limits on CPUs and memory from /proc and from both versions of cgroups. */
#include "base/machine.h"

#include "base/compiler.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static const int64_t NO_LIMIT = INT64_MAX;

/* The number after `key` on the first line that starts with it. "max" and -1 read as `otherwise`. */
static int64_t read_number(const char *folder, const char *name, const char *key, int column,
                           int64_t otherwise) {
    char path[PATH_MAX + 64], line[256];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return otherwise;
    int64_t number = -1;
    while (fgets(line, sizeof line, file)) {
        if (strncmp(line, key, strlen(key)) != 0)
            continue;
        char *at = line + strlen(key), *end;
        for (int i = 0; i <= column; i++, at = end) {
            number = strtoll(at, &end, 10);
            if (end == at)
                number = -1;
        }
        break;
    }
    fclose(file);
    return number < 0 ? otherwise : number;
}

static bool lists_controller(char *controllers, const char *controller) {
    for (char *name; (name = strsep(&controllers, ","));)
        if (strcmp(name, controller) == 0)
            return true;
    return false;
}

/* The least limit in our cgroup and those above it. A container may see only the top of its own path. */
static int64_t least_limit(const char *controller, int64_t (*limit_in)(const char *folder, bool unified)) {
    int64_t least = NO_LIMIT;
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file)
        return least;
    for (char line[PATH_MAX - 64], folder[PATH_MAX]; fgets(line, sizeof line, file);) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":"), *path = strsep(&rest, "\n");
        bool unified = path && !*controllers;
        if (!path || (!unified && !lists_controller(controllers, controller)))
            continue;
        for (char *cut = strcmp(path, "/") ? path + strlen(path) : path; cut; cut = strrchr(path, '/')) {
            *cut = '\0';
            snprintf(folder, sizeof folder, "/sys/fs/cgroup/%s%s", unified ? "" : controller, path);
            least = min64(least, limit_in(folder, unified));
        }
    }
    fclose(file);
    return least;
}

static int64_t cpus_in(const char *folder, bool unified) {
    int64_t quota = read_number(folder, unified ? "cpu.max" : "cpu.cfs_quota_us", "", 0, NO_LIMIT);
    if (quota == NO_LIMIT)
        return NO_LIMIT;
    return divide_up(quota, read_number(folder, unified ? "cpu.max" : "cpu.cfs_period_us", "", unified, 1));
}

struct machine_affinity machine_affinity(void) {
    struct machine_affinity affinity = {0};
    sched_getaffinity(0, sizeof affinity, affinity.sets);
    return affinity;
}

int machine_cpus_among(const struct machine_affinity *affinity) {
    return (int)max64(1, min64(CPU_COUNT_S(sizeof *affinity, affinity->sets), least_limit("cpu", cpus_in)));
}

int machine_cpus(void) {
    struct machine_affinity affinity = machine_affinity();
    return machine_cpus_among(&affinity);
}

static int64_t free_memory_in(const char *folder, bool unified) {
    int64_t limit = read_number(folder, unified ? "memory.max" : "memory.limit_in_bytes", "", 0, NO_LIMIT);
    if (limit == NO_LIMIT)
        return NO_LIMIT;
    int64_t used = read_number(folder, unified ? "memory.current" : "memory.usage_in_bytes", "", 0, 0);
    /* The kernel gives up cached files before it kills anyone. */
    used -= read_number(folder, "memory.stat", unified ? "inactive_file " : "total_inactive_file ", 0, 0);
    used -= read_number(folder, "memory.stat", unified ? "active_file " : "total_active_file ", 0, 0);
    return limit - max64(used, 0);
}

static int64_t host_bytes(const char *key, int64_t otherwise) {
    return read_number("/proc", "meminfo", key, 0, otherwise / 1024) * 1024;
}

/* Where the kernel does not overcommit, touching shared memory past its limit raises SIGBUS. */
static int64_t free_memory_of_host(void) {
    bool is_strict = read_number("/proc/sys/vm", "overcommit_memory", "", 0, 0) == 2;
    return min64(host_bytes("MemAvailable:", NO_LIMIT),
                 is_strict ? host_bytes("CommitLimit:", NO_LIMIT) - host_bytes("Committed_AS:", 0)
                           : NO_LIMIT);
}

int64_t machine_free_memory(void) {
    return max64(0, min64(free_memory_of_host(), least_limit("memory", free_memory_in)));
}

/* Reading files takes memory and a descriptor, so what is free may be unknown. */
struct machine_bounds machine_bounds(void) {
    static const struct {
        int resource;
        char flag;
    } limits[] = {{RLIMIT_AS, 'v'}, {RLIMIT_DATA, 'd'}, {RLIMIT_FSIZE, 'f'}};
    struct machine_bounds bounds = {"free memory is unknown"};
    int64_t of_host = free_memory_of_host(), free = machine_free_memory();
    if (free < NO_LIMIT / 2)
        snprintf(bounds.text, sizeof bounds.text, "the %s has %lld MiB free",
                 least_limit("memory", free_memory_in) < of_host ? "cgroup" : "host",
                 (long long)(free >> 20));
    for (size_t i = 0; i < count_of(limits); i++) {
        struct rlimit limit;
        size_t length = strlen(bounds.text);
        if (getrlimit(limits[i].resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
            snprintf(bounds.text + length, sizeof bounds.text - length, ", ulimit -%c is %llu MiB",
                     limits[i].flag, (unsigned long long)limit.rlim_cur >> 20);
    }
    return bounds;
}

/* Negated, so that least_limit finds the most. Only a cgroup with a limit counts, since the others may be as
 * old as the host, and hold every kill that it has seen. */
static int64_t kills_in(const char *folder, bool unified) {
    if (free_memory_in(folder, unified) >= NO_LIMIT / 2)
        return 0;
    return -read_number(folder, unified ? "memory.events" : "memory.oom_control", "oom_kill ", 0, 0);
}

bool machine_has_killed_for_memory(void) {
    return least_limit("memory", kills_in) < 0;
}

bool machine_runs_valgrind(void) {
    const char *preloaded = getenv("LD_PRELOAD");
    return preloaded && strstr(preloaded, "/vgpreload_");
}
