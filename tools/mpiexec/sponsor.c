#include "mpiexec/sponsor.h"

#include "base/log.h"
#include "boot/foreign.h"
#include "common/text.h"
#include "mpiexec/family.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* A rank that has finalized shuts the link, and Hydra then rightly lets the others finish. */
static bool has_finalized(int link) {
    struct pollfd source = {.fd = link, .events = POLLRDHUP};
    return poll(&source, 1, 0) == 1;
}

/* Hydra signals the whole process group when it ends the job itself. */
static bool is_ending(void) {
    sigset_t pending;
    sigpending(&pending);
    return sigismember(&pending, SIGTERM) || sigismember(&pending, SIGINT);
}

static void abort_job(const char *name, int status) {
    int link = (int)strtol(getenv("PMI_FD") ?: "-1", NULL, 10);
    if (has_finalized(link) || is_ending())
        return;
    if (WIFSIGNALED(status))
        say("%s was killed by signal %d (%s)", name, WTERMSIG(status), strsignal(WTERMSIG(status)));
    else
        say("%s exited with status %d", name, WEXITSTATUS(status));
    log_wait_until_read();
    dprintf(link, "cmd=abort exitcode=%d\n", family_shell_status(status));
}

void sponsor_rank(const char *name) {
    setenv(FOREIGN_ANCESTOR_VARIABLE, text_format("%d", getppid()), 1);
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    signal(SIGCHLD, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* Hydra cannot kill an orphan, and would wait for the end of its output. */
    pid_t rank = family_fork();
    if (rank == 0) {
        sigprocmask(SIG_SETMASK, &before, NULL);
        return;
    }
    int status = W_EXITCODE(EXIT_FAILURE, 0);
    if (rank < 0)
        say("cannot start a process for %s: %m (see ulimit -u)", name);
    close(STDIN_FILENO);
    if (rank > 0)
        waitpid(rank, &status, 0);
    if (status != 0)
        abort_job(name, status);
    foreign_reassure_warden();
    _exit(family_shell_status(status));
}
