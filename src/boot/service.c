/* One thread, one epoll set, and a reply to each request. */
#include "boot/service.h"

#include "base/alloc.h"
#include "base/log.h"
#include "base/machine.h"
#include "boot/boot.h"
#include "boot/socket.h"
#include "boot/thread.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

/* Release stores in service_offer pair with the acquire in service_handler_of. */
static service_handler *_Atomic handlers[SERVICE_KINDS];

static int events;
static _Atomic pid_t thread_id; /* relaxed: only that thread finds its own id here */
static pthread_mutex_t watchers_lock = PTHREAD_MUTEX_INITIALIZER;
static service_watcher **watchers; /* by descriptor */

struct name {
    char text[48];
};

static struct name name_of(uint64_t segment, int rank) {
    struct name name;
    snprintf(name.text, sizeof name.text, "tutti-%016llx-%d", (unsigned long long)segment, rank);
    return name;
}

service_handler *service_handler_of(uint32_t kind) {
    return kind < SERVICE_KINDS ? atomic_load_explicit(&handlers[kind], memory_order_acquire) : NULL;
}

/* Both directions start with a word, so that no packet is empty, as the end of a connection is. */
static bool answer(int connection) {
    static _Alignas(CACHE_LINE) char request[SERVICE_MOST_BYTES], reply[SERVICE_MOST_BYTES];
    uint32_t kind;
    struct iovec parts[] = {{&kind, sizeof kind}, {request, sizeof request}};
    int64_t bytes = socket_receive(connection, parts, 2, NULL) - (int64_t)sizeof kind;
    service_handler *handler = bytes >= 0 ? service_handler_of(kind) : NULL;
    if (!handler)
        return false;
    int descriptor = -1;
    parts[1] = (struct iovec){reply, (size_t)handler(request, bytes, reply, &descriptor)};
    return socket_send(connection, parts, 2, descriptor);
}

static void on_request(int connection) {
    if (answer(connection))
        return;
    service_unwatch(connection); /* closing would not do, since a forked child may hold a copy */
    close(connection);
}

/* To report that as a peer's silence would mislead, and the peer would wait for a call that never comes. */
static void end_if_out_of_files(int descriptor, const char *deed) {
    if (descriptor < 0 && (errno == EMFILE || errno == ENFILE))
        log_fatal("cannot %s: %m (see ulimit -n)", deed);
}

static void on_connection(int listener) {
    int connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    end_if_out_of_files(connection, "accept a peer's connection");
    if (connection >= 0 && socket_peer(connection).uid == geteuid())
        service_watch(connection, on_request);
    else if (connection >= 0)
        close(connection);
}

bool service_is_this_thread(void) {
    return atomic_load_explicit(&thread_id, memory_order_relaxed) == gettid();
}

static void *serve(void *unused) {
    atomic_store_explicit(&thread_id, gettid(), memory_order_relaxed);
    for (struct epoll_event event;;) {
        if (epoll_wait(events, &event, 1, -1) != 1)
            continue;
        pthread_mutex_lock(&watchers_lock);
        service_watcher *watcher = watchers[event.data.fd];
        pthread_mutex_unlock(&watchers_lock);
        if (watcher)
            watcher(event.data.fd);
    }
    return unused;
}

static void start_thread(void) {
    pthread_t thread;
    if ((events = epoll_create1(EPOLL_CLOEXEC)) < 0)
        log_fatal("cannot start the service thread: %m (see ulimit -n)");
    int error = thread_start(&thread, THREAD_OF_SERVICE, serve, NULL);
    if (error)
        log_fatal(
            "cannot start the service thread: %s. It counts towards ulimit -u, and its stack (ulimit -s) "
            "takes memory; %s",
            strerror(error), machine_bounds().text);
    pthread_detach(thread);
}

static void set_watcher(int descriptor, service_watcher *watcher) {
    static int room;
    pthread_mutex_lock(&watchers_lock);
    if (!room)
        start_thread();
    if (descriptor >= room)
        watchers = must_realloc(watchers, (size_t)(room = 2 * descriptor + 1), sizeof *watchers);
    watchers[descriptor] = watcher;
    pthread_mutex_unlock(&watchers_lock);
}

void service_watch(int descriptor, service_watcher *watcher) {
    set_watcher(descriptor, watcher);
    if (epoll_ctl(events, EPOLL_CTL_ADD, descriptor, &(struct epoll_event){EPOLLIN, {.fd = descriptor}}) != 0)
        log_fatal("cannot watch a connection: %m");
}

void service_unwatch(int descriptor) {
    epoll_ctl(events, EPOLL_CTL_DEL, descriptor, NULL);
    set_watcher(descriptor, NULL);
}

void service_offer(enum service_kind kind, service_handler *handler) {
    static bool listening;
    atomic_store_explicit(&handlers[kind], handler, memory_order_release);
    if (listening)
        return;
    listening = true;
    int listener = socket_listen(name_of(boot_segment_id(boot.host), boot.host_rank).text);
    if (listener < 0)
        log_fatal("cannot listen for other processes of this host: %m");
    service_watch(listener, on_connection);
}

int service_connect(uint64_t segment, int rank) {
    int connection = socket_connect(name_of(segment, rank).text);
    end_if_out_of_files(connection, "connect to a peer");
    if (connection < 0 || socket_peer(connection).uid == geteuid())
        return connection;
    close(connection);
    return -1;
}

int64_t service_call(int connection, enum service_kind kind, const void *request, int64_t bytes, void *reply,
                     int64_t room, int *descriptor) {
    uint32_t word = kind;
    struct iovec parts[] = {{&word, sizeof word}, {(void *)request, (size_t)bytes}};
    if (!socket_send(connection, parts, 2, -1))
        return -1;
    parts[1] = (struct iovec){reply, (size_t)room};
    int64_t length = socket_receive(connection, parts, 2, descriptor);
    if (length > 0 && descriptor)
        end_if_out_of_files(*descriptor, "take a peer's shared memory");
    return max64(-1, length - (int64_t)sizeof word);
}
