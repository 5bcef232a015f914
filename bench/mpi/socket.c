/* The floor between hosts: a polled TCP socket. It is in this program so that it is started, placed and
 * checked as the libraries are; MPI only tells rank 1 where to connect. */
#include "harness/hosts.h"
#include "mpi/kernels.h"

#include <errno.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <unistd.h>

static int connection;

static struct sockaddr_in link_address(void) {
    struct ifaddrs *all;
    if (getifaddrs(&all) != 0)
        fail("cannot list the network's devices: %m");
    for (struct ifaddrs *each = all; each; each = each->ifa_next) {
        if (each->ifa_addr && each->ifa_addr->sa_family == AF_INET && !(each->ifa_flags & IFF_LOOPBACK)) {
            struct sockaddr_in address = *(struct sockaddr_in *)each->ifa_addr;
            freeifaddrs(all);
            return address;
        }
    }
    fail("this host has no link");
}

static void connect_ranks(const struct trial *trial) {
    if (!hosts_are_settled())
        fail("%s needs --hosts", trial->name);
    struct sockaddr_in address = link_address();
    socklen_t length = sizeof address;
    int first = socket(AF_INET, SOCK_STREAM, 0);
    if (team_rank == 0 &&
        (bind(first, &address, length) || listen(first, 1) || getsockname(first, &address, &length)))
        fail("cannot listen: %m");
    MPI_Bcast(&address, sizeof address, MPI_BYTE, 0, MPI_COMM_WORLD);
    if (team_rank == 1 && connect(first, &address, length))
        fail("cannot connect: %m");
    team_max(0);
    connection = team_rank == 0 ? accept(first, NULL, NULL) : dup(first);
    close(first);
    if (setsockopt(connection, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)))
        fail("cannot use the connection: %m");
}

static void transfer(void *buffer, int words, bool sends) {
    for (char *next = buffer, *end = next + sizeof(double) * words; next < end;) {
        ssize_t moved = sends ? send(connection, next, end - next, MSG_DONTWAIT)
                              : recv(connection, next, end - next, MSG_DONTWAIT);
        if (moved > 0)
            next += moved;
        else if (moved == 0 || errno != EAGAIN)
            fail("the connection broke: %m");
    }
}

static void socket_prepare(struct trial *trial) {
    trial_prepare_round_trip(trial);
    connect_ranks(trial);
}

static void socket_send(struct trial *trial) {
    transfer(trial->out, trial->words, true);
}

static void socket_receive(struct trial *trial) {
    transfer(trial->in, trial->words, false);
}

static void socket_run(struct trial *trial, long steps) {
    trial_round_trips(trial, steps, socket_send, socket_receive);
}

static void stream_prepare(struct trial *trial) {
    trial->operations = STREAM_WINDOW;
    trial_prepare_pair(trial, STREAM_WINDOW, false);
    connect_ranks(trial);
}

static void stream_run(struct trial *trial, long steps) {
    for (long step = 0; step < steps; step++) {
        double acknowledgement = 0;
        trial_next_step(trial);
        trial_produce(trial);
        for (int block = 0; block < STREAM_WINDOW; block++)
            transfer(trial_block(trial, team_rank == 0 ? trial->out : trial->in, block), trial->words,
                     team_rank == 0);
        trial_consume(trial);
        transfer(&acknowledgement, 1, team_rank == 1);
    }
}

static void socket_finish(void) {
    close(connection);
}

const struct kernel socket_kernels[] = {
    {"socket", "pingpong on a bare TCP socket", socket_prepare, socket_run, socket_finish},
    {"socket-stream", "stream on a bare TCP socket, with a system call for each message", stream_prepare,
     stream_run, socket_finish},
    {0},
};
