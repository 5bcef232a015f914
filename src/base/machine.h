/* What the machine, and the container around us, let this process use. */
#pragma once

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>

struct machine_affinity {
    cpu_set_t sets[8];
};

struct machine_affinity machine_affinity(void);

/* CPUs, by affinity and cgroup quota; at least 1. */
int machine_cpus(void);
int machine_cpus_among(const struct machine_affinity *affinity);

/* Bytes that can still be touched without meeting the out-of-memory killer, by the host and the cgroup. */
int64_t machine_free_memory(void);

/* For a message on memory that cannot be had: "the host has 512 MiB free, ulimit -v is 100 MiB". */
struct machine_bounds {
    char text[160];
};

struct machine_bounds machine_bounds(void);

/* Whether the out-of-memory killer has ever killed a process of a cgroup that limits our memory. */
bool machine_has_killed_for_memory(void);

/* Valgrind cannot see a peer's stores, and would report what they wrote as uninitialized. */
bool machine_runs_valgrind(void);
