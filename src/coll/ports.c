/* A client knocks, by a call that the owner's service thread answers, and is queued. The owner admits it by a
 * call back, which the client's service thread refuses if the client has given up. So neither side is ever
 * left waiting for one that has timed out or died. */
#include "coll/ports.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/lock.h"
#include "boot/boot.h"
#include "message/call.h"
#include "message/peer.h"
#include "message/wait.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    LOCAL_ONLY_NANOSECONDS = 1000000000, /* for which an owner waits before it listens to other hosts too */
    INQUIRY_NANOSECONDS = 100000000,     /* between a waiting client's checks that the port is still open */
};

enum { KNOCK, INQUIRE, ADMIT };

/* The answer to each is a bool. */
struct port_request {
    uint64_t deed;
    uint64_t id;                /* of a port; or for ADMIT, of a client's wait */
    struct port_address client; /* for KNOCK */
};

/* A port, or a client's wait, by its id. */
struct door {
    struct table_entry entry;
    struct list knocks;
    bool is_admitted;
};

struct knock {
    struct list link;
    struct port_address client;
};

static pthread_mutex_t doors_lock = PTHREAD_MUTEX_INITIALIZER;
static struct table doors;

static struct door *find_door(uint64_t id) {
    struct table_entry *entry = table_find(&doors, (struct table_key){.low = id});
    return entry ? container_of(entry, struct door, entry) : NULL;
}

static int64_t answer(const void *bytes, int64_t length, void *reply, int *descriptor) {
    (void)descriptor;
    struct port_request request;
    if (length != sizeof request)
        return 0;
    memcpy(&request, bytes, sizeof request);
    pthread_mutex_lock(&doors_lock);
    struct door *door = find_door(request.id);
    if (door && request.deed == KNOCK) {
        struct knock *knock = must_copy(&(struct knock){.client = request.client}, sizeof *knock);
        list_append(&door->knocks, &knock->link);
    } else if (door && request.deed == ADMIT) {
        door->is_admitted = true;
    }
    pthread_mutex_unlock(&doors_lock);
    if (request.deed != INQUIRE)
        peer_wake(peer_self());
    *(bool *)reply = door != NULL;
    return sizeof(bool);
}

/* PORT_MET stands for yes. */
static enum port_outcome ask(struct peer *peer, struct port_request request) {
    bool is_open;
    engine_unlock();
    int64_t length = peer_call(peer, SERVICE_PORT, &request, sizeof request, &is_open, sizeof is_open);
    engine_lock();
    return length != sizeof is_open ? PORT_UNREACHABLE : is_open ? PORT_MET : PORT_CLOSED;
}

static struct port_address open_door(void) {
    struct port_address address = {peer_publish(), group_fresh_context()};
    struct door *door = must_copy(&(struct door){.entry.key.low = address.id}, sizeof *door);
    list_init(&door->knocks);
    pthread_mutex_lock(&doors_lock);
    table_insert(&doors, &door->entry);
    pthread_mutex_unlock(&doors_lock);
    service_offer(SERVICE_PORT, answer);
    return address;
}

/* Returns the door as it last was, or one with no id. */
static struct door close_door(uint64_t id) {
    struct door last = {0};
    pthread_mutex_lock(&doors_lock);
    struct door *door = find_door(id);
    if (door) {
        table_remove(&doors, &door->entry);
        list_for_each (link, &door->knocks)
            free(container_of(link, struct knock, link));
        last = *door;
        free(door);
    }
    pthread_mutex_unlock(&doors_lock);
    return last;
}

struct port_name port_open(void) {
    struct port_address address = open_door();
    return port_name_write(&address);
}

bool port_close(const char *name) {
    struct port_address address;
    bool was_open = port_name_read(name, &address) && close_door(address.id).entry.key.low;
    wait_wake_threads();
    return was_open;
}

/* Returns whether the port is open. `*knock` is the caller's, or NULL if nobody waits. */
static bool take_knock(uint64_t id, struct knock **knock) {
    pthread_mutex_lock(&doors_lock);
    struct door *door = find_door(id);
    *knock =
        door && !list_is_empty(&door->knocks) ? container_of(door->knocks.next, struct knock, link) : NULL;
    if (*knock)
        list_remove(&(*knock)->link);
    pthread_mutex_unlock(&doors_lock);
    return door;
}

static bool admit(const struct port_address *client, struct group_join *join) {
    struct peer *peer = peer_reach(&client->owner);
    if (!peer)
        return false;
    peer_pin(peer, 1);
    bool is_waiting = ask(peer, (struct port_request){ADMIT, .id = client->id}) == PORT_MET;
    peer_pin(peer, -1);
    if (is_waiting) {
        join->other_leader = peer;
        join->leaders_key = client->id;
    }
    return is_waiting;
}

struct acceptance {
    uint64_t id;
    int64_t deadline, listen_at; /* or 0 */
    int interruption;            /* or -1 */
    struct group_join *join;
    enum port_outcome outcome;
};

static bool is_past(int64_t time) {
    return time && clock_nanoseconds() >= time;
}

static bool try_to_accept(struct acceptance *acceptance) {
    for (struct knock *knock;;) {
        acceptance->outcome = take_knock(acceptance->id, &knock) ? PORT_MET : PORT_CLOSED;
        if (!knock)
            break;
        bool is_admitted = admit(&knock->client, acceptance->join);
        free(knock);
        if (is_admitted)
            return true;
        if (peers_are_full()) {
            acceptance->outcome = PORT_UNREACHABLE;
            return true;
        }
    }
    if (is_past(acceptance->listen_at)) {
        acceptance->listen_at = 0;
        peer_listen_to_other_hosts();
    }
    if (is_past(acceptance->deadline))
        acceptance->outcome = PORT_TIMED_OUT;
    else if (poll(&(struct pollfd){acceptance->interruption, POLLIN, 0}, 1, 0) > 0)
        acceptance->outcome = PORT_INTERRUPTED;
    return acceptance->outcome != PORT_MET;
}

static enum port_outcome accept_at(const char *name, struct acceptance acceptance, const char *awaited) {
    struct port_address address;
    if (!port_name_read(name, &address))
        return PORT_MALFORMED;
    acceptance.id = address.id;
    peers_forget_ended();
    WAIT_UNTIL(try_to_accept(&acceptance), ((struct wait_reason){awaited, .deadline = acceptance.deadline}));
    return acceptance.outcome;
}

enum port_outcome port_accept(const char *name, int64_t deadline, struct group_join *join) {
    static int64_t waited_in_vain; /* a server may poll with short time-outs */
    int64_t start = clock_nanoseconds();
    int64_t listen_at = start + (boot.hosts > 1 ? 0 : max64(0, LOCAL_ONLY_NANOSECONDS - waited_in_vain));
    enum port_outcome outcome = accept_at(
        name, (struct acceptance){.deadline = deadline, listen_at, -1, .join = join}, "a client to connect");
    if (outcome == PORT_TIMED_OUT)
        waited_in_vain += clock_nanoseconds() - start;
    return outcome;
}

enum port_outcome port_accept_child(const char *name, int interruption, bool may_be_elsewhere,
                                    struct group_join *join) {
    int64_t listen_at = clock_nanoseconds() + (boot.hosts > 1 ? 0 : LOCAL_ONLY_NANOSECONDS);
    /* Any deadline says that the wait is no deadlock: children may be slow to start, or stand in a queue. */
    return accept_at(name,
                     (struct acceptance){.deadline = INT64_MAX,
                                         .listen_at = may_be_elsewhere ? listen_at : 0,
                                         .interruption = interruption,
                                         .join = join},
                     "the spawned processes to call MPI_Init");
}

static bool is_admitted(uint64_t id) {
    pthread_mutex_lock(&doors_lock);
    bool is_admitted = find_door(id)->is_admitted;
    pthread_mutex_unlock(&doors_lock);
    return is_admitted;
}

/* The result says why it has stopped waiting, in case it has not been admitted. */
static enum port_outcome await_admission(struct peer *owner, struct port_request knock, int64_t deadline) {
    WAIT_UNTIL(peer_seek(owner) || is_past(deadline),
               ((struct wait_reason){"a server to accept", .deadline = deadline}));
    if (!peer_seek(owner))
        return PORT_TIMED_OUT;
    for (struct port_request request = knock;; request.deed = INQUIRE) {
        enum port_outcome outcome = ask(owner, request);
        if (outcome != PORT_MET)
            return outcome;
        int64_t until = min64(clock_nanoseconds() + INQUIRY_NANOSECONDS, deadline ?: INT64_MAX);
        WAIT_UNTIL(is_admitted(knock.client.id) || is_past(until),
                   ((struct wait_reason){"a server to accept", .deadline = until}));
        if (is_admitted(knock.client.id) || is_past(deadline))
            return PORT_TIMED_OUT;
    }
}

enum port_outcome port_connect(const char *name, int64_t deadline, struct group_join *join) {
    struct port_address port;
    if (!port_name_read(name, &port))
        return PORT_MALFORMED;
    struct peer *owner = peer_reach(&port.owner);
    if (!owner)
        return PORT_UNREACHABLE;
    struct port_request knock = {KNOCK, port.id, open_door()};
    peer_pin(owner, 1);
    enum port_outcome failure = await_admission(owner, knock, deadline);
    peer_pin(owner, -1);
    if (!close_door(knock.client.id).is_admitted) /* which may have come at the last moment */
        return failure;
    join->other_leader = owner;
    join->leaders_key = knock.client.id;
    return PORT_MET;
}

/* Returns false, with errno, if the socket fails. Messages keep moving while the other end is late. */
static bool trade_on(int socket, const void *ours, void *theirs, size_t bytes) {
    if (TEMP_FAILURE_RETRY(send(socket, ours, bytes, MSG_NOSIGNAL)) != (ssize_t)bytes)
        return false;
    WAIT_UNTIL(poll(&(struct pollfd){socket, POLLIN, 0}, 1, 0) > 0,
               wait_for_memory("the other end of a socket"));
    errno = ECONNRESET;
    return TEMP_FAILURE_RETRY(recv(socket, theirs, bytes, MSG_WAITALL)) == (ssize_t)bytes;
}

enum port_outcome port_meet_by_socket(int socket, struct group_join *join) {
    struct port_address ours = {peer_publish(), group_fresh_context()}, theirs;
    struct port_name our_name = port_name_write(&ours), their_name;
    if (!trade_on(socket, &our_name, &their_name, sizeof our_name))
        return PORT_BROKEN;
    their_name.text[sizeof their_name.text - 1] = '\0';
    if (!port_name_read(their_name.text, &theirs))
        return PORT_MALFORMED;
    bool have_reached = peer_reach(&theirs.owner), was_reached = false;
    if (!trade_on(socket, &have_reached, &was_reached, sizeof have_reached))
        return PORT_BROKEN;
    join->other_leader = was_reached ? peer_known(theirs.owner.address) : NULL;
    join->leaders_key = ours.id ^ theirs.id;
    return join->other_leader ? PORT_MET : PORT_UNREACHABLE;
}
