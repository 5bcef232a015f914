/* Each rank listens on a socket of its own, its door. The others call at the first rank's for the segment.
 *
 * Afterwards each rank knocks at the door of the next, which never answers: the connection lasts as long as
 * the process. If that rank was free to go, its watcher moves on to the one after it. So a rank holds two
 * descriptors however large the host, and the ring outlasts any of its members. */
#include "boot/host.h"

#include "base/alloc.h"
#include "base/log.h"
#include "base/machine.h"
#include "base/settings.h"
#include "boot/boot.h"
#include "boot/foreign.h"
#include "boot/service.h"
#include "boot/socket.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

/* A launcher that ends a job kills its ranks one by one, and knows more about the cause than we do. */
enum { LAUNCHER_FIRST_SECONDS = 1 };

struct hello {
    int host_rank;
    struct machine_affinity affinity;
};

struct welcome {
    struct host_charter charter;
    int cpus;
};

/* Shared by the host's ranks. Relaxed throughout: a word is read only after its writer's exit. */
static struct roll {
    _Atomic bool is_ending;
    _Atomic bool is_free_to_go[];
} * roll;

static uint64_t meeting_name;
static int door = -1, watched;

struct name {
    char text[HOST_NAME_MAX + 32];
};

static struct name door_of(int host_rank) {
    struct name name;
    snprintf(name.text, sizeof name.text, "tutti-%016" PRIx64 "-door-%d", meeting_name, host_rank);
    return name;
}

static struct name describe(int host_rank) {
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, HOST_NAME_MAX);
    int rank = 0;
    while (boot_host_of(rank) != boot.host || host_rank-- > 0)
        rank++;
    struct name name;
    snprintf(name.text, sizeof name.text, "rank %d on %s", rank, host);
    return name;
}

/* A forked child must not keep its parent's door open. */
static void close_door(void) {
    close(door);
    door = -1;
}

void host_invite(uint64_t meeting) {
    meeting_name = meeting;
    if ((door = socket_listen(door_of(boot.host_rank).text)) < 0)
        log_fatal("cannot listen for the other ranks of this host: %m");
    pthread_atfork(NULL, NULL, close_door);
}

static size_t roll_bytes(void) {
    return sizeof *roll + (size_t)boot.host_size * sizeof *roll->is_free_to_go;
}

static void map_roll(int file) {
    if ((roll = mmap(NULL, roll_bytes(), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)) == MAP_FAILED)
        log_fatal("cannot map shared memory: %m");
    close(file);
}

/* Returns the next caller's connection, or -1 if none comes in time. All have passed the fence. */
static int admit(struct hello *hello) {
    int patience = settings.peer_timeout ? (int)min64(settings.peer_timeout, INT_MAX / 1000) * 1000 : -1;
    while (TEMP_FAILURE_RETRY(poll(&(struct pollfd){.fd = door, .events = POLLIN}, 1, patience)) == 1) {
        int caller = accept4(door, NULL, NULL, SOCK_CLOEXEC);
        if (caller < 0)
            log_fatal("cannot take a connection from each of this host's %d ranks: %m (see ulimit -n)",
                      boot.host_size);
        if (socket_peer(caller).uid == geteuid() &&
            socket_receive(caller, &(struct iovec){hello, sizeof *hello}, 1, NULL) == sizeof *hello &&
            hello->host_rank > 0 && hello->host_rank < boot.host_size)
            return caller;
        close(caller);
    }
    return -1;
}

static struct welcome receive_others(const struct host_charter *charter) {
    int roll_file = memfd_create("tutti-roll", MFD_CLOEXEC);
    boot.segment = memfd_create("tutti", MFD_CLOEXEC);
    if (roll_file < 0 || boot.segment < 0 || ftruncate(roll_file, (off_t)roll_bytes()) != 0)
        log_fatal("cannot create shared memory: %m");

    struct machine_affinity affinity = machine_affinity();
    struct caller {
        int connection;
        bool has_come;
    } *callers = must_calloc((size_t)boot.host_size, sizeof *callers);
    for (int missing = 1; missing < boot.host_size;) {
        struct hello hello;
        int connection = admit(&hello);
        if (connection < 0)
            boot_fail("%s did not come for its host's shared memory", describe(missing).text);
        callers[hello.host_rank] = (struct caller){connection, true};
        CPU_OR_S(sizeof affinity, affinity.sets, affinity.sets, hello.affinity.sets);
        while (missing < boot.host_size && callers[missing].has_come)
            missing++;
    }

    struct welcome welcome = {*charter, machine_cpus_among(&affinity)};
    struct iovec packet = {&welcome, sizeof welcome};
    for (int i = 1; i < boot.host_size; i++) {
        if (!socket_send(callers[i].connection, &packet, 1, boot.segment) ||
            !socket_send(callers[i].connection, &packet, 1, roll_file))
            boot_fail("cannot pass shared memory to %s: %m", describe(i).text);
        close(callers[i].connection);
    }
    free(callers);
    map_roll(roll_file);
    return welcome;
}

static struct welcome call_on_first(void) {
    int first = socket_connect(door_of(0).text);
    if (first < 0 || socket_peer(first).uid != geteuid())
        boot_fail(
            "cannot reach %s, which the launcher says is this host. Either it has died, or it has another "
            "user or network namespace. For ranks in separate containers, set TUTTI_SHARE_HOSTS=off",
            describe(0).text);
    struct hello hello = {boot.host_rank, machine_affinity()};
    struct welcome welcome;
    struct iovec packet = {&welcome, sizeof welcome};
    int roll_file;
    if (!socket_send(first, &(struct iovec){&hello, sizeof hello}, 1, -1) ||
        socket_receive(first, &packet, 1, &boot.segment) != sizeof welcome ||
        socket_receive(first, &packet, 1, &roll_file) != sizeof welcome)
        boot_fail("%s ended while the job was starting", describe(0).text);
    if (boot.segment < 0 || roll_file < 0)
        log_fatal("cannot take the host's shared memory: too many open files (ulimit -n)");
    close(first);
    map_roll(roll_file);
    return welcome;
}

void host_meet(uint64_t meeting, struct host_charter *charter) {
    if (boot.host_rank > 0)
        host_invite(meeting);
    struct welcome welcome = boot.host_rank == 0 ? receive_others(charter) : call_on_first();
    *charter = welcome.charter;
    boot.cpus = welcome.cpus;
    /* Under Yama, this lets the launcher's other children use process_vm_readv on us. */
    prctl(PR_SET_PTRACER, strtol(getenv(FOREIGN_ANCESTOR_VARIABLE) ?: "", NULL, 10) ?: getppid());
}

static void judge_death(int host_rank) {
    if (atomic_load_explicit(&roll->is_free_to_go[host_rank], memory_order_relaxed))
        return;
    sleep(LAUNCHER_FIRST_SECONDS);
    if (atomic_exchange_explicit(&roll->is_ending, true, memory_order_relaxed))
        boot_abort(EXIT_FAILURE);
    boot_fail("%s died, or exited without MPI_Finalize or shmem_finalize", describe(host_rank).text);
}

static void on_hang_up(int connection);

static void watch_next(void) {
    while ((watched = (watched + 1) % boot.host_size) != boot.host_rank) {
        int connection = socket_connect(door_of(watched).text);
        if (connection >= 0) {
            service_watch(connection, on_hang_up);
            return;
        }
        if (errno != ECONNREFUSED)
            log_fatal("cannot watch %s: %m", describe(watched).text);
        judge_death(watched);
    }
}

static void on_hang_up(int connection) {
    service_unwatch(connection);
    close(connection);
    judge_death(watched);
    watch_next();
}

void host_watch(void) {
    watched = boot.host_rank;
    watch_next();
}

void host_set_free_to_go(bool is_free) {
    atomic_store_explicit(&roll->is_free_to_go[boot.host_rank], is_free, memory_order_relaxed);
}

void host_note_ending(void) {
    if (roll)
        atomic_store_explicit(&roll->is_ending, true, memory_order_relaxed);
}
