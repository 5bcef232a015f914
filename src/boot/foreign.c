/* Joins through either wire.
 *
 * Before the fence, each host's first rank publishes a charter, and on several hosts each rank its address.
 * After it, a rank reads its first rank's charter, whose id says where to meet; first ranks also read rank
 * 0's, which is the job's. So a rank reads one or two values, whatever the job's size. */
#include "boot/foreign.h"

#include "base/alloc.h"
#include "base/log.h"
#include "base/settings.h"
#include "boot/host.h"
#include "boot/launcher.h"
#include "boot/mapping.h"
#include "boot/service.h"
#include "boot/socket.h"
#include "boot/thread.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/timerfd.h>
#include <unistd.h>

#define CHARTER_KEY "tutti-charter"
#define ADDRESS_KEY "tutti-address"

enum { ABORT_SECONDS = 3 };

static const struct wire *wire; /* once it is open */
static pthread_mutex_t wire_lock = PTHREAD_MUTEX_INITIALIZER;
static pid_t joined_as; /* a forked child does not speak for the rank */
static bool is_needed, is_entered;
static int keeper = -1;

static bool is_member(void) {
    return wire && getpid() == joined_as;
}

/* Turns the launcher's numbers for hosts into ours, in place. Returns this host's first rank. */
static int place(int *node_of) {
    int nodes = 0, first = boot.rank;
    for (int rank = 0; rank < boot.size; rank++) {
        node_of[rank] = settings.share_hosts ? node_of[rank] : rank;
        nodes = (int)max64(nodes, node_of[rank] + 1);
    }
    int *hosts_so_far = must_calloc((size_t)nodes, sizeof *hosts_so_far);
    for (int rank = 0; rank < boot.size; rank++) {
        int *number = &hosts_so_far[node_of[rank]];
        *number = *number ?: ++boot.hosts;
        node_of[rank] = *number - 1;
    }
    free(hosts_so_far);

    boot.host = node_of[boot.rank];
    for (int rank = 0; rank < boot.size; rank++) {
        if (node_of[rank] != boot.host)
            continue;
        first = (int)min64(first, rank);
        boot.host_rank += rank < boot.rank;
        boot.host_size++;
    }
    if (boot.hosts > 1)
        boot.host_of = node_of;
    else
        free(node_of);
    return first;
}

static struct boot_address get(int rank, const char *key) {
    pthread_mutex_lock(&wire_lock);
    struct boot_address value = wire->get(rank, key);
    pthread_mutex_unlock(&wire_lock);
    return value;
}

static struct host_charter charter_of(int rank) {
    struct host_charter charter;
    struct boot_address value = get(rank, CHARTER_KEY);
    if (value.length != sizeof charter)
        boot_fail("rank %d runs on another version of Tutti", rank);
    memcpy(&charter, value.bytes, sizeof charter);
    free(value.bytes);
    return charter;
}

static struct host_charter publish_charter(void) {
    struct host_charter charter;
    if (getrandom(&charter, sizeof charter, 0) != sizeof charter)
        log_fatal("cannot make a key: %m");
    charter.settings_digest = settings_rank_digest();
    host_invite(charter.id);
    wire->put(CHARTER_KEY, (struct boot_address){&charter, sizeof charter});
    return charter;
}

/* A job of sessions may end on one host before it has begun on another. What first ranks need at once, the
 * charter and their neighbours in the ring of hosts, must be at hand before any host can leave. */
static void hold_hosts_until_fetched(void) {
    for (int step = -1; step <= 1 && boot.host_rank == 0; step += 2) {
        int first = 0;
        while (boot_host_of(first) != (boot.host + boot.hosts + step) % boot.hosts)
            first++;
        free(boot_look_up(first).bytes);
    }
    wire->fence();
}

static void remark_on_delay(int timer) {
    uint64_t expiries;
    if (read(timer, &expiries, sizeof expiries) > 0)
        log_line("still waiting, after %d s, for all %d ranks to call MPI_Init or shmem_init. If one has "
                 "ended without, this will never end",
                 (int)settings.peer_timeout, boot.size);
}

/* A slow rank cannot be told from a lost one, so this only says so. Two ranks do, since either may be the
 * one. */
static void fence_and_explain_delay(void) {
    int timer = boot.rank < 2 ? timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK) : -1;
    if (timer >= 0) {
        timerfd_settime(timer, 0, &(struct itimerspec){.it_value.tv_sec = settings.peer_timeout}, NULL);
        service_watch(timer, remark_on_delay);
    }
    wire->fence();
    if (timer >= 0) /* it stays open, since its watcher may be running */
        timerfd_settime(timer, 0, &(struct itimerspec){0}, NULL);
}

static void heed_mpiexec(struct wire_job *job) {
    const char *program = getenv(FOREIGN_PROGRAM_VARIABLE), *mapping = getenv(FOREIGN_MAPPING_VARIABLE);
    if (!program || !mapping)
        return;
    job->program = (int)strtol(program, NULL, 10);
    free(job->node_of);
    job->node_of = mapping_parse(mapping, job->size);
}

static void join(const struct wire *offered, struct boot_address (*open_network)(void)) {
    struct wire_job job = offered->open();
    heed_mpiexec(&job);
    wire = offered;
    joined_as = getpid();
    boot = (struct boot){.rank = job.rank, .size = job.size, .program = job.program, .home_cpu = -1};
    log_set_rank(boot.rank);
    if (boot.rank == 0)
        settings_report_unknown();
    int first = place(job.node_of ?: must_calloc((size_t)job.size, sizeof *job.node_of));

    struct host_charter charter = boot.rank == first ? publish_charter() : (struct host_charter){0};
    if (boot.hosts > 1)
        wire->put(ADDRESS_KEY, open_network());
    fence_and_explain_delay();
    foreign_reassure_warden();

    uint64_t meeting = boot.rank == first ? charter.id : charter_of(first).id;
    if (boot.rank == first && first != 0)
        charter = charter_of(0);
    host_meet(meeting, &charter);
    if (charter.settings_digest != settings_rank_digest())
        boot_fail("this rank's job-wide settings, such as TUTTI_ALGORITHMS, TUTTI_COLL_* and TUTTI_PROFILE, "
                  "differ from rank 0's. They must be the same on all ranks: have the launcher pass them to "
                  "every host");
    boot.id = charter.id;
    boot.key = charter.key;
    host_watch();
    if (boot.hosts > 1 && wire->fetches)
        hold_hosts_until_fetched();
    launcher_turn_children_away();
    if (boot.host_rank == 0 && getenv(FOREIGN_KEEPER_VARIABLE))
        keeper = socket_connect(getenv(FOREIGN_KEEPER_VARIABLE));
}

bool foreign_join(struct boot_address (*open_network)(void)) {
    const struct wire *offered = is_needed || launcher_may_be_needed() ? launcher_claim_wire() : NULL;
    if (offered)
        join(offered, open_network);
    return offered;
}

void foreign_need_job(void) {
    is_needed = true;
    if (!wire)
        launcher_refuse_if_unjoinable(boot.alone);
}

struct boot_address boot_look_up(int rank) {
    return get(rank, ADDRESS_KEY);
}

void foreign_set_entered(bool has_entered) {
    if (!is_member())
        return;
    is_entered = has_entered;
    host_set_free_to_go(!has_entered);
    if (keeper >= 0)
        socket_send(keeper, &(struct iovec){&has_entered, sizeof has_entered}, 1, -1);
}

static void *exit_soon(void *exit_status) {
    for (unsigned left = ABORT_SECONDS; left;)
        left = sleep(left);
    _exit(*(int *)exit_status);
}

/* Behind a cut link, both the launcher and our output may block for good. */
void foreign_abort(int exit_status) {
    if (!is_member())
        return;
    host_note_ending();
    pthread_t thread;
    thread_start(&thread, THREAD_OF_SERVICE, exit_soon, must_copy(&exit_status, sizeof exit_status));
    fflush(stdout);
    fflush(stderr);
    log_wait_until_read();
    wire->abort(exit_status);
}

/* A new session or shmem_init needs the wire, and the addresses of all ranks; neither comes back once closed.
 * So this waits for the exit, and for the program's own exit handlers, which may finalize. */
static __attribute__((destructor)) void close_wire(void) {
    if (!is_member() || is_entered || !boot.id)
        return;
    host_set_free_to_go(true);
    pthread_mutex_lock(&wire_lock); /* for good: a thread that asks now would find it closed */
    wire->close();
}
