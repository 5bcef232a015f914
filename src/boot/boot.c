/* Joins our launcher's job or another's, or makes a job of one. */
#include "boot/boot.h"

#include "base/affinity.h"
#include "base/log.h"
#include "base/machine.h"
#include "base/settings.h"
#include "boot/foreign.h"
#include "boot/socket.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <unistd.h>

struct boot boot;

static int launcher = -1;
static pid_t joined_as; /* a forked child inherits the socket, but does not speak for the rank */

void boot_notify(int kind, int value) {
    struct job_notice notice = {kind, value};
    if (launcher >= 0 && getpid() == joined_as)
        TEMP_FAILURE_RETRY(send(launcher, &notice, sizeof notice, MSG_NOSIGNAL));
}

/* Returns the launcher's process id. */
static pid_t connect_to_launcher(const char *name) {
    launcher = socket_connect(name);
    if (launcher < 0)
        log_fatal("cannot reach mpiexec: %m. A rank must stay in mpiexec's network namespace; to run alone, "
                  "unset " JOB_SOCKET_VARIABLE);
    struct ucred owner = socket_peer(launcher);
    if (owner.uid != geteuid())
        log_fatal("mpiexec runs as user %u, but this rank as user %u", owner.uid, geteuid());
    joined_as = getpid();
    return owner.pid;
}

static struct job_welcome ask_to_join(int rank, int *segment) {
    struct job_notice notice = {JOB_JOIN, rank};
    struct job_welcome welcome;
    int reply[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, reply) != 0 ||
        !socket_send(launcher, &(struct iovec){&notice, sizeof notice}, 1, reply[1]))
        log_fatal("cannot ask mpiexec to join its job: %m");
    close(reply[1]);
    int64_t length = socket_receive(reply[0], &(struct iovec){&welcome, sizeof welcome}, 1, segment);
    close(reply[0]);
    if (length != sizeof welcome)
        log_fatal("mpiexec did not let this rank join its job");
    if (welcome.size > 0 && *segment < 0)
        log_fatal("cannot take the job's shared memory: too many open files (ulimit -n)");
    return welcome;
}

/* The launcher never writes to it, so the socket stirs only when the launcher is gone. */
static void die_with_launcher(void) {
    char byte;
    if (fcntl(launcher, F_SETOWN, getpid()) != 0 || fcntl(launcher, F_SETSIG, SIGKILL) != 0 ||
        fcntl(launcher, F_SETFL, O_ASYNC) != 0)
        log_fatal("cannot watch mpiexec: %m");
    if (recv(launcher, &byte, 1, MSG_DONTWAIT) == 0)
        log_fatal("mpiexec is gone");
}

static bool join_launcher(void) {
    const char *name = getenv(JOB_SOCKET_VARIABLE), *rank = getenv(JOB_RANK_VARIABLE);
    if (!name || !rank)
        return false;
    pid_t launcher_id = connect_to_launcher(name);
    int segment = -1, own_rank = (int)strtol(rank, NULL, 10);
    struct job_welcome welcome = ask_to_join(own_rank, &segment);
    if (welcome.size == 0) {
        close(launcher);
        launcher = -1;
        return false;
    }
    boot = (struct boot){.rank = own_rank,
                         .size = welcome.size,
                         .program = welcome.program,
                         .cpus = welcome.cpus,
                         .home_cpu = welcome.home_cpu,
                         .id = welcome.id,
                         .key = welcome.key,
                         .segment = segment,
                         .welcome = welcome};
    die_with_launcher();
    /* Under Yama, this lets the launcher's other children use process_vm_readv on us. */
    prctl(PR_SET_PTRACER, launcher_id);
    affinity_move_to(welcome.home_cpu); /* being woken by the launcher may have pulled ranks onto one CPU */
    return true;
}

static void start_alone(void) {
    settings_report_unknown(); /* otherwise the launcher does, once */
    boot = (struct boot){.size = 1,
                         .cpus = machine_cpus(),
                         .home_cpu = -1,
                         .alone = true,
                         .segment = memfd_create("tutti", MFD_CLOEXEC)};
    if (boot.segment < 0 || getrandom(&boot.id, sizeof boot.id, 0) != sizeof boot.id ||
        getrandom(&boot.key, sizeof boot.key, 0) != sizeof boot.key)
        log_fatal("cannot create shared memory: %m");
}

/* Our launcher may itself be a task of another, whose variables its ranks then inherit. */
void boot_need_job(void) {
    if (!getenv(JOB_SOCKET_VARIABLE))
        foreign_need_job();
}

static void learn_parent(void) {
    snprintf(boot.welcome.parent, sizeof boot.welcome.parent, "%s", getenv(JOB_PARENT_VARIABLE) ?: "");
}

void boot_join(struct boot_address (*open_network)(void)) {
    if (!getenv(JOB_SOCKET_VARIABLE) && foreign_join(open_network)) {
        learn_parent();
        return;
    }
    if (!join_launcher())
        start_alone();
    boot.hosts = 1;
    boot.host_rank = boot.rank;
    boot.host_size = boot.size;
    log_set_rank(boot.rank);
}

void boot_enter(void) {
    boot_notify(JOB_STARTED, 0);
    foreign_set_entered(true);
}

void boot_leave(void) {
    boot_notify(JOB_FINISHED, 0);
    foreign_set_entered(false);
}

void boot_abort(int exit_status) {
    foreign_abort(exit_status);
    fflush(stdout);
    fflush(stderr);
    boot_notify(JOB_ABORT, exit_status);
    _exit(exit_status);
}

void boot_fail(const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    log_line("%s", text);
    boot_abort(EXIT_FAILURE);
}
