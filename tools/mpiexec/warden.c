#include "mpiexec/warden.h"

#include "boot/foreign.h"
#include "common/text.h"
#include "mpiexec/family.h"

#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

int warden_run(char **command) {
    sigset_t reassurance, before;
    sigemptyset(&reassurance);
    sigaddset(&reassurance, FOREIGN_WARDEN_SIGNAL);
    sigprocmask(SIG_BLOCK, &reassurance, &before);
    signal(SIGCHLD, SIG_DFL);
    setenv(FOREIGN_WARDEN_VARIABLE, text_format("%d", getpid()), 1);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    pid_t proxy = family_fork();
    if (proxy == 0 && sigprocmask(SIG_SETMASK, &before, NULL) == 0)
        execvp(*command, command);
    if (proxy <= 0)
        refuse(EXIT_CANNOT_RUN, "cannot run %s: %m", *command);

    int status;
    while (wait(&status) != proxy)
        continue;
    family_kill_descendants();
    bool is_reassured = sigtimedwait(&reassurance, NULL, &(struct timespec){0}) > 0;
    return family_shell_status(status) ?: is_reassured ? EXIT_SUCCESS : EXIT_FAILURE;
}
