/* Writes orders, and is the patron of a keeper. */
#include "boot/spawn.h"

#include "boot/boot.h"
#include "boot/service.h"
#include "boot/socket.h"

#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static struct {
    int socket;
    pid_t patron; /* a forked child inherits the socket, but not the role */
    struct job_socket_name name;
} keeper;

static int ties;

void spawn_count_ties(int change) {
    if ((ties > 0) != (ties + change > 0))
        boot_notify(JOB_TIED, change);
    ties += change;
}

int spawn_universe(void) {
    long given = strtol(getenv(JOB_UNIVERSE_VARIABLE) ?: "", NULL, 10);
    if (given > 0 && given <= INT_MAX)
        return (int)given;
    return (int)max64(boot.size, boot.welcome.universe ?: boot.hosts == 1 ? boot.cpus : 0);
}

uint64_t spawn_family(void) {
    return boot.welcome.family ?: boot.id;
}

void spawn_order_add(FILE *order, enum job_order_item item, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputc((int)item, order);
    vfprintf(order, format, arguments);
    fputc('\0', order);
    va_end(arguments);
}

/* They would lead the children, and what those run, to a launcher that knows nothing of them. */
static bool is_of_a_launcher(const char *variable) {
    return strncmp(variable, "PMI_", strlen("PMI_")) == 0 || strncmp(variable, "PMIX_", strlen("PMIX_")) == 0;
}

FILE *spawn_order_new(const char *parent_port) {
    int file = memfd_create("tutti-order", MFD_CLOEXEC);
    FILE *order = file < 0 ? NULL : fdopen(file, "w");
    if (!order)
        return NULL;
    spawn_order_add(order, ORDER_PARENT, "%s", parent_port);
    spawn_order_add(order, ORDER_FAMILY, "%" PRIu64, spawn_family());
    spawn_order_add(order, ORDER_UNIVERSE, "%d", spawn_universe());
    char folder[PATH_MAX];
    if (getcwd(folder, sizeof folder))
        spawn_order_add(order, ORDER_CURRENT_FOLDER, "%s", folder);
    for (char **variable = environ; variable && *variable; variable++)
        if (!is_of_a_launcher(*variable))
            spawn_order_add(order, ORDER_INHERITED, "%s", *variable);
    return order;
}

/* The loader's name for this library may be relative, or be the one that the swap replaced. */
static void find_launcher(char path[PATH_MAX]) {
    FILE *maps = fopen("/proc/self/maps", "re");
    char line[PATH_MAX + 128];
    while (maps && fgets(line, sizeof line, maps)) {
        char *rest, *file = strchr(line, '/');
        uintptr_t start = strtoull(line, &rest, 16), end = strtoull(rest + 1, NULL, 16);
        if (file && start <= (uintptr_t)find_launcher && (uintptr_t)find_launcher < end)
            snprintf(path, PATH_MAX, "%s/bin/mpiexec", dirname(dirname(file)));
    }
    if (maps)
        fclose(maps);
}

/* The keeper has said why, unless it was killed. */
static void on_keeper_end(int socket) {
    int status;
    ssize_t length = recv(socket, &status, sizeof status, MSG_PEEK | MSG_DONTWAIT);
    if (length == sizeof status)
        boot_abort(status);
    if (length == 0 || errno != EAGAIN)
        service_unwatch(socket);
}

/* It runs after the program's exit handlers, which may be what finalizes MPI. */
__attribute__((destructor)) static void await_spawned_jobs(void) {
    if (keeper.patron != getpid() || ties > 0)
        return;
    service_unwatch(keeper.socket);
    fflush(NULL);
    send(keeper.socket, &(struct job_notice){JOB_FINISHED, 0}, sizeof(struct job_notice), MSG_NOSIGNAL);
    int status = 0;
    TEMP_FAILURE_RETRY(recv(keeper.socket, &status, sizeof status, 0));
    if (status)
        _exit(status);
}

/* Returns 0 or an errno. */
static int run_keeper(char *path, int input) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK); /* to none, whatever this thread blocks */
    posix_spawnattr_setsigmask(&attributes, &(sigset_t){0});
    pid_t child;
    int error =
        posix_spawn(&child, path, &actions, &attributes, (char *[]){path, JOB_KEEPER_FLAG, NULL}, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (!error)
        TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    return error;
}

/* Sets errno if it fails. */
static bool start_keeper(char *path) {
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) != 0)
        return false;
    int error = run_keeper(path, pair[1]);
    close(pair[1]);
    if (error ||
        TEMP_FAILURE_RETRY(recv(pair[0], &keeper.name, sizeof keeper.name, 0)) != sizeof keeper.name) {
        close(pair[0]);
        errno = error ?: EPIPE;
        return false;
    }
    keeper.socket = pair[0];
    keeper.patron = getpid();
    service_watch(keeper.socket, on_keeper_end);
    return true;
}

static const char *find_spawner(struct spawn_failure *failure) {
    if (*boot.welcome.spawner.text)
        return boot.welcome.spawner.text;
    if (keeper.patron)
        return keeper.name.text;
    char path[PATH_MAX] = "mpiexec";
    find_launcher(path);
    if (start_keeper(path))
        return keeper.name.text;
    snprintf(failure->text, sizeof failure->text, "cannot run %.256s, which starts the children: %s", path,
             errno == EPIPE ? "it has ended; see its message" : strerror(errno));
    return NULL;
}

static int send_order(const char *spawner, FILE *order, struct spawn_failure *failure) {
    struct job_notice notice = {JOB_SPAWN, 0};
    int socket = fflush(order) == 0 ? socket_connect(spawner) : -1;
    if (socket >= 0 && socket_peer(socket).uid == geteuid() &&
        socket_send(socket, &(struct iovec){&notice, sizeof notice}, 1, fileno(order)))
        return socket;
    snprintf(failure->text, sizeof failure->text, "cannot ask mpiexec to start the children: %m");
    if (socket >= 0)
        close(socket);
    return -1;
}

int spawn_order_give(FILE *order, struct spawn_failure *failure) {
    const char *spawner = find_spawner(failure);
    int socket = spawner ? send_order(spawner, order, failure) : -1;
    fclose(order);
    return socket;
}

void spawn_read_failure(int socket, struct spawn_failure *failure) {
    *failure = (struct spawn_failure){0};
    if (recv(socket, failure->text, sizeof failure->text - 1, MSG_DONTWAIT) <= 0)
        *failure = (struct spawn_failure){"the children's launcher has ended; see its message"};
}
