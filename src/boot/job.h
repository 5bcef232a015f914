/* What our launcher and a rank say to each other.
 *
 * The launcher listens on an abstract SOCK_SEQPACKET socket, whose name is in JOB_SOCKET_VARIABLE. A rank
 * connects, and sends JOB_JOIN with one end of a socket pair. On that it gets a job_welcome, with the job's
 * segment (a memfd). Both sides check the other's uid.
 *
 * A rank has the kernel kill it as soon as the first socket becomes readable, that is, when the launcher is
 * gone. So the launcher must never write there: the kernel can signal a packet after it has already been
 * read.
 *
 * To spawn a job, a process connects anew and sends JOB_SPAWN with a file that holds its order. If the job
 * ends before it has met its parents, the reason comes back as text. A process that our launcher did not
 * start runs one to keep its spawned jobs, and is that keeper's patron. */
#pragma once

#include "base/compiler.h"

#include <stdatomic.h>

/* Set by the launcher for its own ranks; they are not settings. */
#define JOB_VARIABLE_PREFIX "TUTTI_JOB_"
#define JOB_SOCKET_VARIABLE JOB_VARIABLE_PREFIX "SOCKET" /* the name, without its leading NUL */
#define JOB_RANK_VARIABLE JOB_VARIABLE_PREFIX "RANK"
#define JOB_PARENT_VARIABLE                                                                                  \
    JOB_VARIABLE_PREFIX "PARENT" /* its port, for children that another launcher starts */

/* When mpiexec has handed the job on: its time-out, in nanoseconds by CLOCK_REALTIME. Rank 0 then says what
 * the ranks are doing, and has this many seconds for it. */
#define JOB_DEADLINE_VARIABLE JOB_VARIABLE_PREFIX "DEADLINE"
enum { JOB_REPORT_SECONDS = 3 };

/* Hydra's name for the user's own word on job_welcome.universe. */
#define JOB_UNIVERSE_VARIABLE "MPIEXEC_UNIVERSE_SIZE"

/* Makes mpiexec a keeper. On the socket that is its standard input it gives a job_socket_name. It gives an
 * int, its exit status, when its jobs have ended after the patron's JOB_FINISHED, or when one has failed that
 * the patron cannot do without. */
#define JOB_KEEPER_FLAG "--keep-spawned-jobs"

enum { JOB_MOST_RANKS = 4096, JOB_PORT_NAME_BYTES = 256, JOB_REASON_BYTES = 512 };

struct job_socket_name {
    char text[24];
};

/* From a rank to the launcher. */
struct job_notice {
    enum {
        JOB_JOIN,     /* value: the rank. It may exit, and needs no other rank, until JOB_STARTED. */
        JOB_FINISHED, /* it has left the job in good order, and may exit */
        JOB_STARTED,  /* it has started MPI or OpenSHMEM, for the first time or again */
        JOB_ABORT,    /* value: the job's exit status. The rank has said why, and exits. */
        JOB_SPAWN,    /* it comes with an order */
        JOB_TIED,     /* value: 1 when it comes to depend on processes of other jobs, -1 when that is over */
        JOB_DEADLOCKED, /* the rank has said why, and aborts next */
    } kind;
    int32_t value;
};

struct job_welcome {
    int32_t size;     /* 0, with no segment: the rank is taken, so the caller is its child and runs alone */
    int32_t program;  /* which of the command line's programs this rank runs */
    int32_t cpus;     /* how many CPUs the whole job may use, by affinity and cgroup quota */
    int32_t home_cpu; /* where the rank should start running, or -1 */
    uint64_t id;      /* random, and new for each segment */
    uint64_t key;     /* likewise: the job's secret */
    uint64_t family;  /* in a spawned job: the id of the job that it descends from */
    int32_t universe; /* how many processes can usefully run, spawned ones included; or 0 */
    struct job_socket_name spawner;   /* the launcher that takes orders: the first of the family */
    char parent[JOB_PORT_NAME_BYTES]; /* the port at which the job's parents wait, or empty */
};

/* An order is a row of strings, each with one of these before it and a NUL after it. */
enum job_order_item {
    ORDER_PARENT = 1,
    ORDER_FAMILY,
    ORDER_UNIVERSE,
    ORDER_CURRENT_FOLDER,
    ORDER_INHERITED, /* NAME=value */
    ORDER_PROGRAM,   /* the items below belong to the latest of these */
    ORDER_ARGUMENT,
    ORDER_RANKS,
    ORDER_NUMBER, /* its job_welcome.program */
    ORDER_HOST,
    ORDER_FOLDER,
    ORDER_SEARCH_PATH,
    ORDER_ASSIGNED, /* NAME=value */
};

/* Room for what a rank says of itself: see diagnose/record.h. The segment starts with one of these for each
 * rank. The launcher creates the segment with just that size; the ranks grow it. */
struct job_wait_record {
    _Alignas(CACHE_PAIR) char bytes[4096];
};
