/* A failing rank's side of its report. Once crash_watch has returned, nothing here allocates, or takes a
 * lock that the rank may hold. */
#include "diagnose/crash.h"

#include "base/hash.h"
#include "base/log.h"
#include "base/machine.h"
#include "base/settings.h"
#include "boot/boot.h"
#include "boot/service.h"
#include "diagnose/crash_record.h"
#include "diagnose/ledger.h"
#include "memory/region.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define LIBRARY_PATH "LD_LIBRARY_PATH"

enum {
    SPARE_STACK_BYTES = 256 << 10, /* a handler that the program installs later may come to use it too */
    BELOW_STACK_BYTES = 64 << 10,  /* how far beyond its stack pointer a function may reach */
    SPARE_FILES = 8,               /* that the reporter needs in order to be loaded */
};

_Static_assert(sizeof(struct ledger) <= REGION_NOTES_BYTES, "the ledger lies in the segment's notes");

static pid_t watched;         /* a forked child inherits the handlers, but is not the rank */
static uintptr_t known_frame; /* on the stack of the thread that has the spare one */
static struct stat segment;   /* the program may close it, and open a file of its own under that number */
static char reporter[PATH_MAX + sizeof CRASH_REPORTER];
static char *reporter_variables[2]; /* libdw may be found only by the user's library path */
static struct crash_record record;
static _Atomic pid_t failing_thread; /* relaxed: only that thread touches the rest */

static int64_t ledger_place(void) {
    struct stat now;
    bool is_open =
        fstat(boot.segment, &now) == 0 && now.st_dev == segment.st_dev && now.st_ino == segment.st_ino;
    return is_open ? own_regions->notes : 0;
}

/* Those with the same text wait until it is out, since their end is the job's. */
static void say_once(const char *text) {
    int64_t place = ledger_place();
    struct ledger *ledger = ledger_open(boot.segment, place);
    uint64_t digest = hash_bytes(0, text, strlen(text));
    ledger_lock(boot.segment, place, ledger_lock_for(digest), F_WRLCK);
    if (!ledger || ledger_claim(ledger, digest))
        log_line("%s", text);
    ledger_lock(boot.segment, place, ledger_lock_for(digest), F_UNLCK);
}

/* Runs in the child of vfork, whose memory is still the rank's and whose descriptors are its own. */
static void become_reporter(char *address) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(boot.segment, CRASH_SEGMENT_FILE);
    close(CRASH_MEMORY_FILE);
    for (int file = STDERR_FILENO + 1; file <= STDERR_FILENO + SPARE_FILES; file++)
        close(file);
    if (getppid() == watched && open("/proc/self/mem", O_RDONLY) == CRASH_MEMORY_FILE)
        execve(reporter, (char *[]){reporter, address, NULL}, reporter_variables);
}

/* Unlike fork, vfork runs no handlers and copies nothing. Signals must be blocked. */
static NOINLINE bool run_reporter(void) {
    char address[32];
    snprintf(address, sizeof address, "%p", (void *)&record);
    record.rank = boot.rank;
    record.host_size = boot.host_size;
    record.ledger_place = ledger_place();
    pid_t child = vfork(); // NOLINT(*vfork*): the child makes only system calls
    if (child == 0) {
        become_reporter(address); // NOLINT(*Vfork*)
        _exit(EXIT_FAILURE);
    }
    int status = 0; /* it stays so if the program reaps the child first */
    if (child > 0)
        TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    return child > 0 && status == 0;
}

/* The first thread to fail ends the process, unless it gets stuck on the way. */
static void give_way_to_failing_thread(void) {
    pid_t failing = atomic_load_explicit(&failing_thread, memory_order_relaxed);
    if (failing && failing != gettid() && getpid() == watched)
        for (unsigned left = CRASH_MOST_SECONDS; left;)
            left = sleep(left);
}

static bool is_first_to_fail(void) {
    pid_t none = 0;
    return getpid() == watched &&
           atomic_compare_exchange_strong_explicit(&failing_thread, &none, gettid(), memory_order_relaxed,
                                                   memory_order_relaxed);
}

/* Otherwise a thread that returns from main would turn another's crash into a success. */
static __attribute__((destructor)) void hold_exit(void) {
    give_way_to_failing_thread();
}

static void on_error(const char *text) {
    if (!is_first_to_fail()) {
        log_line("%s", text);
        give_way_to_failing_thread();
        return;
    }
    say_once(text);
    if (service_is_this_thread()) /* the program is not on its stack */
        return;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    ucontext_t here;
    getcontext(&here);
    record.registers = registers_of(&here.uc_mcontext);
    run_reporter();
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* `info` is NULL if all that we know is the signal's number. */
static void describe_cause(int number, const siginfo_t *info) {
    char detail[96] = "";
    if (info && info->si_code <= 0 && info->si_pid != watched) {
        snprintf(detail, sizeof detail, ", sent by process %d", info->si_pid);
    } else if (info && info->si_code > 0 && info->si_code != SI_KERNEL &&
               (number == SIGSEGV || number == SIGBUS)) {
        uintptr_t address = (uintptr_t)info->si_addr;
        record.is_overflow = number == SIGSEGV && gettid() == watched && address < known_frame &&
                             address + BELOW_STACK_BYTES >= record.registers.values[REGISTER_OF_STACK];
        snprintf(detail, sizeof detail, " at address 0x%zx%s", (size_t)address,
                 record.is_overflow ? ", probably a stack overflow (see ulimit -s)" : "");
    }
    snprintf(record.cause, sizeof record.cause, "SIG%s (%s)%s", sigabbrev_np(number), sigdescr_np(number),
             detail);
}

static void report_signal(int number, const siginfo_t *info, const ucontext_t *context) {
    record.signal = number;
    record.was_interrupted = info;
    record.registers = registers_of(&context->uc_mcontext);
    describe_cause(number, info);
    if (!run_reporter())
        say_once(record.cause);
}

/* A handler of the program's may pass a signal on to us, with arguments that mean nothing. */
/* `context` is volatile since compilers take getcontext to return twice. */
static void on_signal(int number, siginfo_t *info, void *volatile context) {
    sigset_t signals;
    sigfillset(&signals);
    pthread_sigmask(SIG_SETMASK, &signals, NULL);
    struct sigaction action;
    sigaction(number, NULL, &action);
    bool is_from_kernel = action.sa_sigaction == on_signal && action.sa_flags & SA_SIGINFO;
    ucontext_t here;
    getcontext(&here);
    if (is_first_to_fail())
        report_signal(number, is_from_kernel ? info : NULL, is_from_kernel ? context : &here);
    else
        give_way_to_failing_thread();

    /* The signal comes again as we return, so a core dump shows the fault and nothing of us. */
    signal(number, SIG_DFL);
    if (is_from_kernel && syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), number, info) == 0)
        return;
    raise(number);
    sigdelset(&signals, number);
    pthread_sigmask(SIG_SETMASK, &signals, NULL);
}

static bool take_if_unhandled(int number) {
    struct sigaction action;
    if (sigaction(number, NULL, &action) != 0 || action.sa_handler != SIG_DFL)
        return false;
    action = (struct sigaction){.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigfillset(&action.sa_mask);
    return sigaction(number, &action, NULL) == 0;
}

/* A handler cannot run on a stack that has overflowed. */
static void lend_spare_stack(void) {
    static char spare[SPARE_STACK_BYTES];
    stack_t stack;
    if (sigaltstack(NULL, &stack) == 0 && stack.ss_flags & SS_DISABLE)
        sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare}, NULL);
    known_frame = (uintptr_t)__builtin_frame_address(0);
}

/* The loader's origin, unlike its name for the library, outlasts a change of folder. */
static void find_reporter(void) {
    Dl_info symbol;
    void *engine;
    if (dladdr1(&record, &symbol, &engine, RTLD_DL_LINKMAP) && dlinfo(engine, RTLD_DI_ORIGIN, reporter) == 0)
        memcpy(reporter + strlen(reporter), "/" CRASH_REPORTER, sizeof "/" CRASH_REPORTER);
    char *path = getenv(LIBRARY_PATH);
    reporter_variables[0] = path ? path - strlen(LIBRARY_PATH "=") : NULL;
}

/* Valgrind prints a backtrace of its own. */
void crash_watch(void) {
    if (watched || !settings.backtrace || machine_runs_valgrind())
        return;
    watched = getpid();
    fstat(boot.segment, &segment);
    find_reporter();
    log_failure_instead = on_error;
    if (take_if_unhandled(SIGSEGV))
        lend_spare_stack();
    static const int others[] = {SIGBUS, SIGFPE, SIGILL, SIGABRT};
    for (size_t i = 0; i < count_of(others); i++)
        take_if_unhandled(others[i]);
#if defined(__aarch64__)
    take_if_unhandled(SIGTRAP); /* __builtin_trap */
#endif
}
