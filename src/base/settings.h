/* Every TUTTI_* variable: its type, default and meaning. `tutti info` prints this table. */
#pragma once

#include "base/compiler.h"

/* X(field, NAME without TUTTI_, kind, default, scope, meaning). A JOB setting must be equal on all ranks. */
// clang-format off
#define SETTINGS(X)                                                                                          \
    X(verbose, VERBOSE, SWITCH, "off", RANK,                                                                 \
      "Say which library runs, and which provider and algorithm each collective gets.")                      \
    X(profile, PROFILE, SWITCH, "off", RANK,                                                                 \
      "End the job with a report of its calls and traffic, as mpiexec --profile does.")                      \
    X(trace, TRACE, TEXT, "", RANK,                                                                          \
      "Profile the job, and write its timeline to this file, as mpiexec --trace does.")                      \
    X(trace_events, TRACE_EVENTS, NUMBER, "1000000", RANK,                                                   \
      "The most events in a timeline, of which each rank has an equal share.")                               \
    X(backtrace, BACKTRACE, SWITCH, "on", RANK,                                                              \
      "Print a backtrace on a fatal signal or error, once for the ranks of a host that fail alike.")         \
    X(deadlock, DEADLOCK, SWITCH, "on", RANK,                                                                \
      "Explain a deadlock, and end the job if it is certain.")                                               \
    X(deadlock_patience, DEADLOCK_PATIENCE, NUMBER, "30", RANK,                                              \
      "Seconds for which all ranks must wait before a deadlock that is only probable is reported.")          \
    X(check, CHECK, SWITCH, "off", JOB,                                                                      \
      "Look for mistakes in the program, at a cost in speed, as mpiexec --check does.")                      \
    X(eager_limit, EAGER_LIMIT, BYTES, "128K", RANK,                                                         \
      "A standard send up to this size does not wait for its receive.")                                      \
    X(unexpected_budget, UNEXPECTED_BUDGET, BYTES, "32M", RANK,                                              \
      "Memory that a rank spends on messages it has not yet asked for; past it, senders wait.")              \
    X(cross_memory, CROSS_MEMORY, SWITCH, "on", RANK,                                                        \
      "Fetch a long message with process_vm_readv while its sender computes.")                               \
    X(peer_timeout, PEER_TIMEOUT, NUMBER, "30", JOB,                                                         \
      "Seconds for which another host may be silent before the job ends; 0 waits for ever.")                 \
    X(launcher, LAUNCHER, TEXT, "", RANK,                                                                    \
      "To whom mpiexec hands a job on several hosts: srun, prterun, hydra, or the path of one.")             \
    X(share_hosts, SHARE_HOSTS, SWITCH, "on", JOB,                                                           \
      "Under srun, prterun or Hydra, a host's ranks share memory. Off suits a container for each rank.")     \
    X(pmix_library, PMIX_LIBRARY, TEXT, "libpmix.so.2", RANK,                                                \
      "The library through which a rank joins srun --mpi=pmix or prterun.")                                  \
    X(connect_timeout, CONNECT_TIMEOUT, NUMBER, "180", RANK,                                                 \
      "Seconds for which MPI_Comm_connect waits at an open port for its accept; 0 is for ever.")             \
    X(algorithms, ALGORITHMS, TEXT, "", JOB,                                                                 \
      "Collective algorithms to use wherever they can serve, as in allreduce=rabenseifner,bcast=binomial.")  \
    PROVIDER_SETTINGS(X, self, SELF, "90")                                                                   \
    PROVIDER_SETTINGS(X, hier, HIER, "70")                                                                   \
    X(coll_hier_domain_ranks, COLL_HIER_DOMAIN_RANKS, NUMBER, "32", JOB,                                     \
      "The fewest ranks on one host, and CPUs, for which the hier provider looks at NUMA nodes and L3 caches.") \
    PROVIDER_SETTINGS(X, shm, SHM, "60")                                                                     \
    PROVIDER_SETTINGS(X, p2p, P2P, "10")                                                                     \
    X(initial_errhandler, INITIAL_ERRHANDLER, TEXT, "mpi_errors_are_fatal", RANK,                            \
      "MPI's initial error handler: that, mpi_errors_abort or mpi_errors_return.")                           \
    X(file_locks, FILE_LOCKS, SWITCH, "on", JOB,                                                             \
      "Lock the range of each write to a file, so that strided writes can merge their pieces.")              \
    X(file_sync_on_close, FILE_SYNC_ON_CLOSE, SWITCH, "on", RANK,                                            \
      "Closing a file waits until what was written is on the device, as the standard asks.")                 \
    X(cc, CC, TEXT, "cc", RANK, "The C compiler that mpicc and oshcc run.")                                  \
    X(cxx, CXX, TEXT, "c++", RANK, "The C++ compiler that mpicxx and oshcxx run.")                         \
    X(fc, FC, TEXT, "gfortran", RANK, "The Fortran compiler that mpifort and oshfort run.")

#define PROVIDER_SETTINGS(X, name, NAME, priority)                                                           \
    X(coll_##name, COLL_##NAME, SWITCH, "on", JOB,                                                           \
      "Use the " #name " provider of collectives.")                                                          \
    X(coll_##name##_priority, COLL_##NAME##_PRIORITY, NUMBER, priority, JOB,                                 \
      "The " #name " provider's priority; the highest is asked first.")                                      \
    X(coll_##name##_min_ranks, COLL_##NAME##_MIN_RANKS, NUMBER, "1", JOB,                                    \
      "The fewest ranks that the " #name " provider serves.")
// clang-format on

#define SETTING_TYPE_SWITCH bool
#define SETTING_TYPE_NUMBER int64_t
#define SETTING_TYPE_BYTES int64_t
#define SETTING_TYPE_TEXT const char *

struct settings {
#define X(field, name, kind, ...) SETTING_TYPE_##kind field;
    SETTINGS(X)
#undef X
};

extern struct settings settings;

static inline bool settings_want_trace(void) {
    return *settings.trace;
}

static inline bool settings_want_profile(void) {
    return settings.profile || settings_want_trace();
}

/* Fills `settings` from the environment. A bad value is fatal, with the variable and what it takes. */
void settings_load(void);

/* The position in `words` of the only word in `text`, whatever its case, or -1. */
int settings_find_word(const char *text, const char *const *words, int count);

/* Warns of each TUTTI_* variable that is no setting, and names the nearest one. Returns how many. */
int settings_report_unknown(void);

/* A digest of the JOB settings. */
uint64_t settings_job_digest(void);

/* The ranks of one job make a profile together, while jobs that connect need not agree on that. */
static inline uint64_t settings_rank_digest(void) {
    return settings_want_profile() ? ~settings_job_digest() : settings_job_digest();
}

struct setting {
    const char *name, *default_value, *meaning;
    enum { SETTING_SWITCH, SETTING_NUMBER, SETTING_BYTES, SETTING_TEXT } kind;
    enum { SETTING_RANK, SETTING_JOB } scope;
    void *value; /* its field of `settings` */
};

/* Describes the setting at `index`, or returns NULL past the last. */
const struct setting *settings_describe(size_t index);

/* Sets it as if its variable held `text`, also for a later settings_load. Returns false for a bad value. */
bool settings_override(const struct setting *setting, const char *text);
