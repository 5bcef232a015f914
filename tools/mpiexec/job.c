/* Watches the ranks, and judges how the job ends. The first cause decides the status and the message. */
#include "mpiexec/job.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "mpiexec/branch.h"
#include "mpiexec/branches.h"
#include "mpiexec/family.h"
#include "mpiexec/options.h"
#include "mpiexec/output.h"
#include "mpiexec/patron.h"
#include "mpiexec/server.h"
#include "mpiexec/spawn.h"
#include "mpiexec/waits.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

/* The longest that we wait, in milliseconds. The job ends sooner when its processes do. */
enum {
    LAST_WORDS = 50,     /* for other ranks, which have often met the same error and are printing it */
    WRAPPER_GRACE = 400, /* for a rank's script to report how its program ended */
    FILTER_GRACE = 1000, /* for what the ranks left running, such as a `tee` that has yet to flush */
    SIGNAL_GRACE = 2000, /* for the ranks' own signal handlers */
};

enum { NO_STATUS = -1, NANOSECONDS_IN_A_MILLISECOND = 1000000 };

struct job job = {.label = "", .deadline = INT64_MAX};

static int running;       /* ranks whose process has not ended */
static int most_attended; /* of any rank */
static int absent = -1;   /* of the ranks that have ended, the one that attended least */
static int lost = -1;     /* the rank that hung up inside MPI, until we know why, */
static int lost_fd = -1;  /* a pidfd of its member, */
static int lost_failure;  /* and the member's wait status, if that was plain at once; otherwise 0 */
static bool is_impatient; /* the user has asked for the end, so a stalled reader may not delay it */
static bool has_timed_out;

static void end_within(int milliseconds) {
    job.deadline =
        min64(job.deadline, clock_nanoseconds() + (int64_t)milliseconds * NANOSECONDS_IN_A_MILLISECOND);
}

static void record(int status, char *verdict) {
    if (job.status || job.verdict)
        return;
    job.status = status;
    job.verdict = verdict;
}

/* Of a cause that follows a failure which had let the job go on, both are told. */
static void end(int status, char *verdict, int grace) {
    if (job.is_ending)
        return;
    if (job.verdict && verdict)
        job.verdict = text_format("%s; then %s", job.verdict, verdict);
    record(status, verdict);
    job.is_ending = true;
    end_within(grace);
}

void job_fail(int status, char *verdict) {
    end(status, verdict, 0);
}

void job_on_branch_end(int status, char *verdict, bool is_needed) {
    if (is_needed)
        end(status, verdict, LAST_WORDS);
    else if (!job.is_ending)
        record(status, verdict);
    if (job.verdict != verdict)
        free(verdict);
}

static void blame(int rank, int status, const char *deed) {
    const char *name = options.programs[job.ranks[rank].program].arguments.items[0];
    end(status, text_format("rank %d (%s)%s %s", rank, name, job.label, deed), LAST_WORDS);
}

static void blame_end(int rank, int wait_status) {
    if (WIFSIGNALED(wait_status) && WTERMSIG(wait_status) == SIGPIPE && output_is_closed()) {
        end(EXIT_SIGNAL + SIGPIPE, NULL, 0);
    } else if (WIFSIGNALED(wait_status)) {
        int number = WTERMSIG(wait_status);
        blame(rank, EXIT_SIGNAL + number,
              text_format("was killed by signal %d (SIG%s: %s)%s%s", number, sigabbrev_np(number) ?: "RT",
                          strsignal(number), WCOREDUMP(wait_status) ? " and dumped core" : "",
                          family_guess_killer(number)));
    } else {
        int status = WEXITSTATUS(wait_status);
        const char *omission =
            job.ranks[rank].is_in_mpi ? " without calling MPI_Finalize or shmem_finalize" : "";
        blame(rank, status ?: EXIT_FAILURE, text_format("exited with status %d%s", status, omission));
    }
}

/* The kernel's word on the member is better than its wrapper's, which may hide a crash. */
static void explain_loss(int wrapper_status) {
    int rank = lost, status = family_status_of(lost_fd, lost_failure ?: wrapper_status);
    lost = -1;
    job.is_ending = false;
    if (status == NO_STATUS)
        blame(rank, EXIT_FAILURE, "left the job without calling MPI_Finalize or shmem_finalize");
    else
        blame_end(rank, status);
}

void job_on_loss(int rank, int member_fd) {
    if (job.is_ending) {
        close(member_fd);
        return;
    }
    lost = rank;
    lost_fd = member_fd;
    lost_failure = family_failure_of(job.ranks[rank].member);
    job.is_ending = true;
    end_within(WRAPPER_GRACE);
}

void job_on_abort(int rank, int code) {
    int status = code & 0xff ?: code != 0;
    if (status == EXIT_SUCCESS) /* shmem_global_exit(0) is a way to succeed */
        end(status, NULL, LAST_WORDS);
    else
        blame(rank, status, text_format("aborted the job with status %d", status));
}

void job_on_deadlock(void) {
    end(EXIT_FAILURE, text_format("the job was deadlocked"), LAST_WORDS);
}

static void check_attendance(void) {
    if (absent >= 0 && job.ranks[absent].attended < most_attended)
        blame(absent, EXIT_FAILURE,
              "ended without calling MPI_Init or shmem_init, and the other ranks would wait for it");
}

void job_on_start(int index) {
    struct rank *rank = &job.ranks[index];
    rank->is_in_mpi = true;
    rank->attended = rank->joins;
    most_attended = (int)max64(most_attended, rank->attended);
    check_attendance();
}

void job_on_tie(int change) {
    job.ties += change;
    job.was_tied = true;
}

static void on_rank_end(int index, int wait_status) {
    struct rank *rank = &job.ranks[index];
    server_hear_out(index);
    bool was_member = rank->member == rank->process;
    rank->process = 0;
    running--;
    if (lost == index) {
        explain_loss(wait_status);
    } else if (job.is_ending) {
        return;
    } else if (WIFSIGNALED(wait_status) || (rank->is_in_mpi && was_member) ||
               (wait_status && (rank->is_in_mpi || !rank->attended))) {
        blame_end(index, wait_status);
    } else {
        if (wait_status && !job.status)
            record(WEXITSTATUS(wait_status),
                   text_format("rank %d%s exited with status %d after MPI_Finalize or shmem_finalize", index,
                               job.label, WEXITSTATUS(wait_status)));
        if (absent < 0 || rank->attended < job.ranks[absent].attended)
            absent = index;
        check_attendance();
    }
}

/* Returns whether any child is left. Besides ranks, we are given their orphans. */
static bool reap(void) {
    int wait_status;
    pid_t child;
    while ((child = waitpid(-1, &wait_status, WNOHANG)) > 0) {
        int rank = spawn_rank_of(child);
        if (rank >= 0)
            on_rank_end(rank, wait_status);
        else
            branches_on_end(child, wait_status);
    }
    return child == 0;
}

static void signal_ranks(int number) {
    for (struct rank *rank = job.ranks; rank < job.ranks + job.size; rank++) {
        if (rank->process)
            kill(rank->process, number);
        if (rank->link >= 0 && rank->member != rank->process && rank->member > 0)
            kill(rank->member, number);
    }
    branches_signal(number);
}

static void on_signal(int number, bool from_keyboard) {
    if (number == FAMILY_ORPHANED || (is_impatient && from_keyboard && number == SIGINT)) {
        end(EXIT_SIGNAL + number, branch_is_ours() ? waits_describe() : NULL, 0);
        end_within(0);
        is_impatient = true;
    } else if (number == SIGPIPE) {
        end(EXIT_SIGNAL + SIGPIPE, NULL, 0);
    } else if (family_is_request_to_end(number) && !patron_is_present()) { /* a patron decides for itself */
        if (!is_impatient && !from_keyboard)
            signal_ranks(number);
        end(EXIT_SIGNAL + number, text_format("the job was ended by SIG%s", sigabbrev_np(number)),
            SIGNAL_GRACE);
        is_impatient = true;
    } else if (!from_keyboard) {
        signal_ranks(number);
    }
}

/* Returns whether a child has ended. */
static bool take_signals(int signals) {
    bool has_child_ended = false;
    for (struct signalfd_siginfo info; read(signals, &info, sizeof info) == sizeof info;) {
        int number = (int)info.ssi_signo;
        if (number == SIGCHLD)
            has_child_ended = true;
        else
            on_signal(number, family_is_from_keyboard(number, info.ssi_code));
    }
    return has_child_ended;
}

/* Returns false once the job is over. */
static bool step(int signals, int64_t time_limit) {
    int64_t now = clock_nanoseconds();
    if (now >= time_limit && !job.is_ending) {
        job_fail(EXIT_TIMED_OUT,
                 text_format("the job ran past its time-out of %g s%s", options.timeout, waits_describe()));
        is_impatient = has_timed_out = true;
    }
    if (now >= job.deadline)
        return false;
    int64_t wait = min64(job.is_ending ? INT64_MAX : time_limit, job.deadline) - now;
    struct pollfd sources[] = {
        {signals, POLLIN, 0}, {server_events(), POLLIN, 0}, {patron_events(), POLLIN, 0}};
    poll(sources, count_of(sources), (int)min64(wait / NANOSECONDS_IN_A_MILLISECOND + 1, INT_MAX));

    /* Signals come first: ranks that Ctrl-C has killed are not to blame. */
    bool has_child_ended = take_signals(signals);
    if (sources[1].revents)
        server_serve();
    if (sources[2].revents)
        patron_serve();
    if ((has_child_ended || sources[2].revents) && !reap() && !patron_is_present())
        return false;
    if (running == 0 && !server_has_links() && !branches_are_running() && !patron_is_present())
        end_within(FILTER_GRACE);
    return true;
}

int job_run(int size, int signals) {
    job.size = size;
    job.ranks = must_calloc((size_t)size + 1, sizeof *job.ranks);
    for (int i = 0; i < size; i++)
        job.ranks[i].link = -1;
    bool has_limit = options.timeout > 0 && options.timeout < 1e9;
    int64_t time_limit = has_limit ? clock_nanoseconds() + (int64_t)(options.timeout * 1e9) : INT64_MAX;

    running = spawn_ranks(server_name()->text);
    int error = output_start();
    if (error)
        job_fail(EXIT_FAILURE,
                 text_format("cannot start a thread: %s (see ulimit -u and -v)", strerror(error)));
    server_prepare();
    while (step(signals, time_limit))
        continue;
    if (lost >= 0)
        explain_loss(NO_STATUS);
    char *waits = branches_stop();
    if (has_timed_out)
        job.verdict = text_format("%s%s", job.verdict, waits);

    family_kill_descendants();
    if (!branch_is_ours()) /* which its trunk may yet signal */
        family_stop_guarding();
    error = output_finish(is_impatient);
    if (error) {
        job.status = job.status == EXIT_SIGNAL + SIGPIPE ? 0 : job.status;
        record(EXIT_FAILURE, text_format("cannot write the job's output: %s", strerror(error)));
    }
    if (job.verdict && !branch_is_ours())
        output_last_word(job.verdict, is_impatient);
    return job.status;
}
