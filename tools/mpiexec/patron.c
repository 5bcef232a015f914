/* Starts a keeper, and watches its patron. */
#include "mpiexec/patron.h"

#include "mpiexec/family.h"
#include "mpiexec/job.h"
#include "mpiexec/options.h"
#include "mpiexec/output.h"
#include "mpiexec/server.h"
#include "mpiexec/spawn.h"

#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

static int patron = -1, events = -1;
static bool is_present;

bool patron_is_present(void) {
    return is_present;
}

int patron_events(void) {
    return events;
}

void patron_serve(void) {
    struct job_notice notice;
    is_present = false;
    if (recv(patron, &notice, sizeof notice, MSG_DONTWAIT) != sizeof notice) /* anything but JOB_FINISHED */
        job_fail(EXIT_FAILURE, NULL);
}

/* The socket alone would stay open in a child that the patron has forked. */
static void watch_patron(void) {
    int sources[] = {patron, (int)syscall(SYS_pidfd_open, getppid(), 0)};
    events = epoll_create1(EPOLL_CLOEXEC);
    if (events < 0)
        refuse(EXIT_FAILURE, "cannot watch the process that spawns: %m");
    for (size_t i = 0; i < count_of(sources); i++)
        epoll_ctl(events, EPOLL_CTL_ADD, sources[i], &(struct epoll_event){.events = EPOLLIN});
    is_present = true;
}

int patron_keep_jobs(void) {
    syscall(SYS_close_range, STDERR_FILENO + 1, ~0U,
            0); /* the patron's files must close when it closes them */
    output_prepare(0);
    patron = output_take_input();
    watch_patron();
    /* The patron reaps this process at once, so that its own calls of wait never see us. */
    pid_t child = fork();
    if (child < 0)
        refuse(EXIT_FAILURE, "cannot start a process: %m (see ulimit -u)");
    if (child > 0)
        _exit(EXIT_SUCCESS);
    options.input_rank = -1;
    spawn_prepare(0);
    int signals = family_start();
    if (send(patron, server_name(), sizeof *server_name(), MSG_NOSIGNAL) < 0)
        refuse(EXIT_USAGE, JOB_KEEPER_FLAG " is for the library's own use");
    int status = job_run(0, signals);
    send(patron, &status, sizeof status, MSG_NOSIGNAL);
    return status;
}
