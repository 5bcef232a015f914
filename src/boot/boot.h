/* Who this process is: a rank of our launcher's job or of another's, or alone. */
#pragma once

#include "boot/job.h"

struct boot {
    int rank, size;
    int program;  /* which of the launcher's programs this is */
    bool alone;   /* no launcher started this process */
    uint64_t id;  /* names the job */
    uint64_t key; /* the job's secret: the network delivers nothing without it */

    int host, hosts;          /* numbered in the order of their lowest ranks */
    const int *host_of;       /* for each rank, or NULL on one host */
    int host_rank, host_size; /* among this host's ranks, in their order */
    int cpus;                 /* that those may use; they agree on it */
    int home_cpu;             /* where our launcher started this rank without binding it, or -1 */
    int segment;              /* the memfd that they share */

    struct job_welcome welcome; /* zeros without our launcher */
};

extern struct boot boot;

/* Bytes by which other hosts reach a rank. */
struct boot_address {
    void *bytes;
    int64_t length;
};

/* Fills `boot`. Failure is fatal, with the reason. In a job on several hosts it calls `open_network` once,
 * with `rank` and `size` set, and publishes the result, which stays the caller's. */
void boot_join(struct boot_address (*open_network)(void));

/* What a rank of another host published, for the caller to free. Any thread may ask. Failure is fatal. */
struct boot_address boot_look_up(int rank);

/* For a face that needs its whole job, before boot_join. It is fatal if a launcher that we cannot join has
 * started this process as one of several. */
void boot_need_job(void);

/* Tell the launcher that this rank needs all others and may not exit, and that this is over. */
void boot_enter(void);
void boot_leave(void);

/* Sends a job_notice, if our launcher started this process. */
void boot_notify(int kind, int value);

/* Ends the whole job with `exit_status`. It works on any thread, before boot_join and after boot_leave too,
 * and gives up on a launcher that does not answer. */
_Noreturn void boot_abort(int exit_status);

/* A program's code as an exit status, which holds eight bits. A failure must not read as success. */
static inline int boot_exit_status(int code) {
    return code && !(code & 0xff) ? 1 : code & 0xff;
}

/* Prints like log_line, and aborts with status 1. */
_Noreturn void boot_fail(const char *format, ...) PRINTF(1);

static inline int boot_host_of(int rank) {
    return boot.host_of ? boot.host_of[rank] : 0;
}

/* Each host of a job has a segment. */
static inline uint64_t boot_segment_id(int host) {
    return boot.id + (uint64_t)host;
}

/* Whether this host's ranks outnumber its CPUs. All of them give the same answer. */
static inline bool boot_is_crowded(void) {
    return boot.host_size > boot.cpus;
}
