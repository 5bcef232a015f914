/* We stay beside the launcher to keep the time-out, to pass on signals, and to clear up after it. srun and
 * prterun wait without end for a host that has gone silent, so we also end a launcher that outlasts its
 * failed job. */
#include "mpiexec/handoff.h"

#include "base/clock.h"
#include "base/settings.h"
#include "boot/foreign.h"
#include "boot/socket.h"
#include "mpiexec/environment.h"
#include "mpiexec/family.h"
#include "mpiexec/launchers.h"
#include "mpiexec/usher.h"

#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

/* How long the launcher has to end its ranks, in seconds. */
enum { GRACE = 5, LAST_GRACE = 1 };

enum { LOOK_MILLISECONDS = 500 };

static pid_t launcher;
static int verdict;     /* our own exit status, once we have decided on the end */
static double deadline; /* of the time-out, or of a grace; 0 for none */
static bool is_ending;  /* the launcher has been told; after a time-out, rank 0 reports first */

/* This host's first rank, if it has one. */
static struct {
    int listener, link;
    bool has_entered, is_lost;
} witness = {.link = -1};

static double seconds(void) {
    return (double)clock_nanoseconds() / 1e9;
}

static void end(int status, int grace) {
    if (is_ending)
        return;
    is_ending = true;
    verdict = verdict ?: status;
    deadline = seconds() + grace;
    kill(launcher, SIGTERM); /* the one signal that they all take to mean that */
}

static void on_signal(const struct signalfd_siginfo *info) {
    int number = (int)info->ssi_signo;
    if (family_is_request_to_end(number))
        end(EXIT_SIGNAL + number, GRACE);
    else if (number != SIGCHLD && number != SIGPIPE && !family_is_from_keyboard(number, info->ssi_code))
        kill(launcher, number);
}

static void invite_witness(void) {
    uint64_t id;
    if (getrandom(&id, sizeof id, 0) != sizeof id)
        refuse(EXIT_FAILURE, "cannot get a random number: %m");
    const char *name = text_format("tutti-%016" PRIx64 "-keeper", id);
    if ((witness.listener = socket_listen(name)) < 0)
        refuse(EXIT_FAILURE, "cannot open a socket for the ranks: %m");
    setenv(FOREIGN_KEEPER_VARIABLE, name, 1);
}

/* A script's programs come one after another. */
static void hear_witness(void) {
    if (witness.link < 0) {
        witness.link = accept4(witness.listener, NULL, NULL, SOCK_CLOEXEC);
        if (socket_peer(witness.link).uid == geteuid())
            return;
    } else if (recv(witness.link, &witness.has_entered, sizeof witness.has_entered, 0) > 0) {
        return;
    }
    close(witness.link);
    witness.link = -1;
    if (witness.has_entered && !witness.is_lost && !verdict) {
        witness.is_lost = true;
        deadline = seconds() + GRACE;
    }
}

static void on_deadline(void) {
    if (witness.is_lost) {
        say("the job has failed, and its launcher has not ended it within %d s; a host may be unreachable",
            GRACE);
        end(EXIT_FAILURE, LAST_GRACE);
    } else if (!verdict) {
        say("the job ran past its time-out of %g s", options.timeout);
        verdict = EXIT_TIMED_OUT;
        deadline = seconds() + JOB_REPORT_SECONDS;
    } else {
        end(EXIT_TIMED_OUT, GRACE);
    }
}

/* Hydra does not notice that its ssh or a warden has failed, and would wait for that host for ever. */
static void look_for_failed_shell(void) {
    static double seen_at;
    if (verdict || witness.is_lost || !family_has_failed_child(launcher)) {
        seen_at = 0;
    } else if (!seen_at) {
        seen_at = seconds();
    } else if (seconds() - seen_at >= LAST_GRACE) {
        say("the launcher could not start on one of the hosts; see the message above");
        end(EXIT_FAILURE, LAST_GRACE);
    }
}

/* Rank 0 may be on any host, so it keeps the time too, by the clock that hosts have in common. */
static void set_time_out(void) {
    if (!(options.timeout > 0 && options.timeout < 1e9))
        return;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    deadline = seconds() + options.timeout;
    int64_t nanoseconds = now.tv_sec * INT64_C(1000000000) + now.tv_nsec + (int64_t)(options.timeout * 1e9);
    setenv(JOB_DEADLINE_VARIABLE, text_format("%" PRId64, nanoseconds), 1);
}

static int supervise(int signals) {
    for (;;) {
        int status;
        for (pid_t child; (child = waitpid(-1, &status, WNOHANG)) > 0;)
            if (child == launcher)
                return verdict ?: family_shell_status(status);
        double left = deadline ? (deadline - seconds()) * 1000 : INT_MAX;
        if (left <= 0 && is_ending)
            return verdict;
        if (left <= 0) {
            on_deadline();
            continue;
        }
        struct pollfd sources[] = {{signals, POLLIN, 0},
                                   {witness.link < 0 ? witness.listener : witness.link, POLLIN, 0}};
        poll(sources, count_of(sources), left < LOOK_MILLISECONDS ? (int)left + 1 : LOOK_MILLISECONDS);
        look_for_failed_shell();
        for (struct signalfd_siginfo info; read(signals, &info, sizeof info) == sizeof info;)
            on_signal(&info);
        if (sources[1].revents)
            hear_witness();
    }
}

/* If we are a rank, or run inside one, the new job's ranks must not take our launcher for theirs. */
static void forget_own_launcher(void) {
    bool is_pmix_rank = getenv("PMIX_NAMESPACE");
    struct words names = {0};
    for (char **variable = environ; *variable; variable++)
        if (text_after(*variable, JOB_VARIABLE_PREFIX) || text_after(*variable, "PMI_") ||
            (is_pmix_rank && text_after(*variable, "PMIX_")))
            words_add(&names, text_format("%.*s", (int)strcspn(*variable, "="), *variable));
    for (int i = 0; i < names.count; i++)
        unsetenv(names.items[i]);
}

static void check(const struct seating *seating) {
    if (getenv(FOREIGN_KEEPER_VARIABLE) && !getenv(JOB_RANK_VARIABLE))
        refuse(EXIT_FAILURE,
               "the launcher that was to take the job is Tutti's own mpiexec; set TUTTI_LAUNCHER");
    if (options.input_rank >= seating->size)
        refuse(EXIT_USAGE, "--stdin names rank %d, but the job has only %d", options.input_rank,
               seating->size);
    for (int i = 0; i < options.program_count; i++)
        environment_check(&options.programs[i]);
    settings_load();
}

static void describe(const struct seating *seating, const struct words *command) {
    for (int rank = 0; rank < seating->size && options.dry_run && options.report_bindings; rank++)
        say("rank %d runs on %s", rank, seating->hosts.items[seating->host_of[rank]].name);
    if (!settings.verbose || say_instead)
        return;
    char *line = "";
    for (int i = 0; strcmp(command->items[i + 1], USHER_FLAG) != 0; i++)
        line = text_format("%s %s", line, command->items[i]);
    say("%d ranks on %d hosts, through%s", seating->size, seating->hosts.count, line);
}

int handoff_run(const struct seating *seating, int (*watch_family)(void)) {
    check(seating);
    forget_own_launcher();
    unsetenv("MPIEXEC_TIMEOUT"); /* the launcher would keep it too */
    invite_witness();
    set_time_out();
    struct words command = launchers_command(seating);
    describe(seating, &command);
    if (options.dry_run)
        return EXIT_SUCCESS;

    int signals = watch_family();
    pid_t parent = getpid();
    if ((launcher = fork()) == 0 && family_enter(parent) == 0)
        execv(command.items[0], command.items);
    if (launcher <= 0)
        refuse(EXIT_CANNOT_RUN, "cannot run %s: %m", command.items[0]);
    int status = supervise(signals);
    family_kill_descendants();
    if (status && !verdict && !say_instead) /* Hydra says nothing of an abort */
        say("%s ended the job with status %d", basename(command.items[0]), status);
    return status;
}
