/* The two processes of mpiexec, their signals, and the killing of all that descends from them. */
#include "mpiexec/family.h"

#include "base/alloc.h"
#include "base/machine.h"
#include "common/process.h"
#include "common/text.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

static sigset_t inherited_mask;

/* `which` is a process, or 0 for any. */
static bool has_child(pid_t which) {
    siginfo_t info;
    return waitid(which ? P_PID : P_ALL, (id_t)which, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

/* A child keeps its id until we reap it, so no stranger can be hit. Returns how many were killed. */
static int kill_children(void) {
    int killed = 0;
    DIR *processes = opendir("/proc");
    for (struct dirent *entry; processes && (entry = readdir(processes));) {
        pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);
        killed += process > 0 && has_child(process) && kill(process, SIGKILL) == 0;
    }
    if (processes)
        closedir(processes);
    return killed;
}

/* Each generation that dies leaves the next to us. */
void family_kill_descendants(void) {
    for (int killed; has_child(0) && (killed = kill_children());)
        while (killed-- > 0)
            wait(NULL);
}

/* The kernel sets the flag and the status before it closes the process's files. */
int family_failure_of(pid_t process) {
    enum { WORDS_BEFORE_FLAGS = 6, PF_EXITING = 4 };
    const char *facts = process_facts(process), *flags = facts;
    for (int i = 0; i < WORDS_BEFORE_FLAGS && flags; i++)
        flags = *flags ? strchr(flags + 1, ' ') : NULL;
    return flags && strtoul(flags, NULL, 10) & PF_EXITING ? (int)strtol(strrchr(facts, ' '), NULL, 10) : 0;
}

bool family_has_failed_child(pid_t parent) {
    char name[32];
    snprintf(name, sizeof name, "task/%d/children", parent);
    char *children = must_strdup(process_file(parent, name));
    bool has_failed = false;
    for (char *rest = children, *child; !has_failed && (child = strsep(&rest, " ")) && *child;)
        has_failed = family_failure_of((pid_t)strtol(child, NULL, 10));
    free(children);
    return has_failed;
}

bool family_is_from_keyboard(int number, int code) {
    return code == SI_KERNEL && (number == SIGINT || number == SIGQUIT || number == SIGTSTP);
}

bool family_is_request_to_end(int number) {
    return number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT ||
           number == FAMILY_ORPHANED;
}

int family_shell_status(int wait_status) {
    return WIFSIGNALED(wait_status) ? EXIT_SIGNAL + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

static sigset_t block_signals(void) {
    const int numbers[] = {SIGINT,  SIGTERM, SIGHUP,  SIGQUIT, SIGUSR1, SIGUSR2,
                           SIGALRM, SIGTSTP, SIGCONT, SIGPIPE, SIGCHLD, FAMILY_ORPHANED};
    sigset_t watched;
    sigemptyset(&watched);
    for (size_t i = 0; i < count_of(numbers); i++) {
        bool under_nohup = signal(numbers[i], SIG_DFL) == SIG_IGN && numbers[i] == SIGHUP;
        if (under_nohup)
            signal(SIGHUP, SIG_IGN);
        else
            sigaddset(&watched, numbers[i]);
    }
    sigset_t blocked = watched;
    sigaddset(&blocked, SIGXFSZ); /* so that the call fails, and we can say why */
    sigprocmask(SIG_BLOCK, &blocked, &inherited_mask);
    return watched;
}

static _Noreturn void guard(pid_t child, const sigset_t *watched, bool adopts) {
    int status;
    bool interrupted = false;
    for (siginfo_t info; waitpid(child, &status, WNOHANG) == 0;) {
        int number = sigwaitinfo(watched, &info);
        if (number < 0 || number == SIGCHLD)
            continue;
        if (family_is_from_keyboard(number, info.si_code))
            interrupted |= number == SIGINT;
        else
            kill(child, number);
        if (number == SIGTSTP)
            raise(SIGSTOP);
    }
    if (WIFSIGNALED(status) && adopts)
        family_kill_descendants();
    /* A shell leaves its loop or script only if the command died of Ctrl-C. */
    if (interrupted) {
        family_stop_guarding();
        raise(SIGINT);
    }
    _exit(family_shell_status(status));
}

static int take_charge(const sigset_t *watched, pid_t parent) {
    prctl(PR_SET_NAME, "tutti-job"); /* so that `killall -9 mpiexec` spares one of the two */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, FAMILY_ORPHANED);
    if (getppid() != parent)
        _exit(EXIT_FAILURE);
    int signals = signalfd(-1, watched, SFD_NONBLOCK | SFD_CLOEXEC);
    if (signals < 0)
        refuse(EXIT_FAILURE, "cannot watch signals: %m");
    return signals;
}

int family_start(void) {
    sigset_t watched = block_signals();
    /* Children that a shell left us by `exec mpiexec` are not ours to kill. */
    bool adopts = !has_child(0) && prctl(PR_SET_CHILD_SUBREAPER, 1) == 0;
    pid_t parent = getpid(), child = fork();
    if (child < 0)
        refuse(EXIT_FAILURE, "cannot start a process: %m (see ulimit -u)");
    if (child > 0)
        guard(child, &watched, adopts);
    return take_charge(&watched, parent);
}

int family_continue(void) {
    sigset_t watched = block_signals();
    return take_charge(&watched, getppid());
}

/* Returns false if it is too late. */
static bool die_with(pid_t parent) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    return getppid() == parent;
}

int family_enter(pid_t parent) {
    return die_with(parent) ? sigprocmask(SIG_SETMASK, &inherited_mask, NULL) : -1;
}

pid_t family_fork(void) {
    pid_t parent = getpid(), child = fork();
    if (child == 0 && !die_with(parent))
        _exit(EXIT_FAILURE);
    return child;
}

int family_status_of(int pidfd, int otherwise) {
    /* PIDFD_GET_INFO and PIDFD_INFO_EXIT of Linux 6.15, which is newer than many systems' headers. */
    enum { WANT_EXIT = 1 << 3 };
    struct {
        uint64_t mask, cgroup;
        uint32_t ids[11];
        int32_t wait_status;
    } info = {.mask = WANT_EXIT};
    bool is_known = ioctl(pidfd, _IOWR(0xFF, 11, info), &info) == 0 && info.mask & WANT_EXIT;
    return is_known ? info.wait_status : otherwise;
}

const char *family_guess_killer(int number) {
    return number == SIGKILL && machine_has_killed_for_memory()
               ? ", probably for lack of memory: its cgroup has reached its limit"
               : "";
}

void family_stop_guarding(void) {
    sigset_t ending;
    sigemptyset(&ending);
    for (int number = 1; number < NSIG; number++)
        if (family_is_request_to_end(number))
            sigaddset(&ending, number);
    pthread_sigmask(SIG_UNBLOCK, &ending, NULL);
}
