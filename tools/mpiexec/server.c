/* Hands the job's segment to ranks that join, and listens to what they say afterwards. */
#include "mpiexec/server.h"

#include "base/alloc.h"
#include "boot/socket.h"
#include "mpiexec/branch.h"
#include "mpiexec/branches.h"
#include "mpiexec/job.h"
#include "mpiexec/options.h"
#include "mpiexec/placement.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <unistd.h>

#ifndef SO_PEERPIDFD
#define SO_PEERPIDFD 77
#endif

/* What an event belongs to, if not to a rank. */
enum { LISTENER = -2, NEWCOMER = -1 };

union source {
    struct {
        int fd, rank;
    };
    uint64_t bits;
};

static struct segment {
    int fd, finished;
    uint64_t id, key;
} * segments;

static int segment_count, events, cpus, link_count;

static uint64_t random_id(void) {
    uint64_t id;
    if (getrandom(&id, sizeof id, 0) != sizeof id)
        refuse(EXIT_FAILURE, "cannot get a random number: %m");
    return id;
}

static int watch(int operation, int fd, int rank) {
    struct epoll_event event = {EPOLLIN, {.u64 = (union source){.fd = fd, .rank = rank}.bits}};
    return epoll_ctl(events, operation, fd, &event);
}

const struct job_socket_name *server_name(void) {
    static struct job_socket_name name;
    if (*name.text)
        return &name;
    snprintf(name.text, sizeof name.text, "tutti-%016" PRIx64, random_id());
    int listener = socket_listen(name.text);
    events = epoll_create1(EPOLL_CLOEXEC);
    if (listener < 0 || events < 0 || fcntl(listener, F_SETFL, O_NONBLOCK) != 0 ||
        listen(listener, JOB_MOST_RANKS) != 0 || watch(EPOLL_CTL_ADD, listener, LISTENER) != 0)
        refuse(EXIT_FAILURE, "cannot open a socket for the ranks: %m");
    return &name;
}

int server_events(void) {
    return events;
}

bool server_has_links(void) {
    return link_count > 0;
}

static void add_segment(void) {
    int fd = memfd_create("tutti", MFD_CLOEXEC);
    if (fd < 0 || ftruncate(fd, job.size * (off_t)sizeof(struct job_wait_record)) != 0)
        job_fail(EXIT_FAILURE, text_format("cannot create the job's shared memory: %m%s",
                                           errno == EFBIG ? " (see ulimit -f)" : ""));
    segments = must_realloc(segments, (size_t)segment_count + 1, sizeof *segments);
    segments[segment_count++] = (struct segment){.fd = fd, .id = random_id(), .key = random_id()};
}

void server_prepare(void) {
    cpus = placement_cpus();
    add_segment();
}

/* A peer that has died meanwhile is noticed by its hang-up. */
static void send_welcome(int reply, struct job_welcome welcome, int segment) {
    if (!socket_send(reply, &(struct iovec){&welcome, sizeof welcome}, 1, segment) && errno != EPIPE &&
        errno != ECONNRESET)
        job_fail(EXIT_FAILURE, text_format("cannot pass the job's shared memory to a rank: %m"));
    close(reply);
}

static int count_slots(void) {
    const struct hosts *hosts = options.programs[0].hosts.count ? &options.programs[0].hosts : &options.hosts;
    int64_t slots = 0;
    for (int i = 0; i < hosts->count; i++)
        slots += hosts->items[i].slots;
    return (int)min64(slots, INT32_MAX);
}

static void admit(int link, int reply, int index) {
    struct rank *rank = &job.ranks[index];
    server_hear_out(index);
    if (rank->link >= 0) {
        send_welcome(reply, (struct job_welcome){0}, -1);
        close(link);
        return;
    }
    if (rank->is_in_mpi) { /* its last program was lost; this one waits, unanswered, for the end */
        watch(EPOLL_CTL_DEL, link, index);
        return;
    }
    if (rank->joins == segment_count)
        add_segment();
    const struct segment *segment = &segments[rank->joins++];
    rank->member = socket_peer(link).pid;
    rank->link = link;
    link_count++;
    watch(EPOLL_CTL_MOD, link, index);
    struct job_welcome welcome = {.size = job.size,
                                  .program = rank->program,
                                  .cpus = cpus,
                                  .home_cpu = placement_home(index),
                                  .id = segment->id,
                                  .key = segment->key,
                                  .universe = count_slots(),
                                  .spawner = *server_name()};
    if (branch_is_ours())
        branch_amend_welcome(&welcome, segment == segments);
    if (segment->fd >= 0)
        send_welcome(reply, welcome, segment->fd);
}

static void greet(int link) {
    struct job_notice notice;
    int enclosed;
    int64_t length = socket_receive(link, &(struct iovec){&notice, sizeof notice}, 1, &enclosed);
    if (length < 0 && errno == EAGAIN)
        return;
    if (length == sizeof notice && enclosed >= 0 && notice.kind == JOB_JOIN && notice.value >= 0 &&
        notice.value < job.size) {
        admit(link, enclosed, notice.value);
        return;
    }
    watch(EPOLL_CTL_DEL, link, NEWCOMER);
    if (length == sizeof notice && enclosed >= 0 && notice.kind == JOB_SPAWN)
        branches_start(enclosed, link);
    close(link);
    if (enclosed >= 0)
        close(enclosed);
}

static void accept_all(int listener) {
    for (int link; (link = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK)) >= 0;) {
        if (socket_peer(link).uid == geteuid() && watch(EPOLL_CTL_ADD, link, NEWCOMER) == 0)
            greet(link);
        else
            close(link);
    }
    if (errno != EAGAIN && errno != ECONNABORTED)
        job_fail(EXIT_FAILURE, text_format("cannot take a rank's connection: %m"));
}

static void on_hang_up(int index) {
    struct rank *rank = &job.ranks[index];
    if (rank->is_in_mpi) {
        int member_fd = -1;
        getsockopt(rank->link, SOL_SOCKET, SO_PEERPIDFD, &member_fd, &(socklen_t){sizeof member_fd});
        job_on_loss(index, member_fd);
    } else if (++segments[rank->joins - 1].finished == job.size) {
        close(segments[rank->joins - 1].fd);
    }
    close(rank->link);
    rank->link = -1;
    link_count--;
}

void server_hear_out(int index) {
    struct rank *rank = &job.ranks[index];
    while (rank->link >= 0) {
        struct job_notice notice;
        ssize_t length = recv(rank->link, &notice, sizeof notice, 0);
        if (length < 0 && errno == EAGAIN)
            return;
        if (length != sizeof notice)
            on_hang_up(index);
        else if (notice.kind == JOB_ABORT)
            job_on_abort(index, notice.value);
        else if (notice.kind == JOB_DEADLOCKED)
            job_on_deadlock();
        else if (notice.kind == JOB_STARTED)
            job_on_start(index);
        else if (notice.kind == JOB_FINISHED)
            rank->is_in_mpi = false;
        else if (notice.kind == JOB_TIED)
            job_on_tie(notice.value);
    }
}

/* One event at a time, since serving one may close or reassign the descriptor of another. */
void server_serve(void) {
    for (struct epoll_event event; epoll_wait(events, &event, 1, 0) == 1;) {
        union source source = {.bits = event.data.u64};
        if (source.rank >= 0)
            server_hear_out(source.rank);
        else if (source.rank == NEWCOMER)
            greet(source.fd);
        else
            accept_all(source.fd);
        if (job.is_ending)
            return;
    }
}

int server_segment_of(int rank) {
    return segments[job.ranks[rank].joins - 1].fd;
}
