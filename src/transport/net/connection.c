/* Connections, and frames in their order. UCX authenticates nobody, so every frame carries the key of the job
 * that it is for, and one without it is dropped unread. */
#include "transport/net/connection.h"

#include "base/alloc.h"
#include "base/copy.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct hello {
    uint64_t key, segment;
    char host[64];
    char address[]; /* so that the answer needs no look-up */
};

pthread_mutex_t net_lock = PTHREAD_MUTEX_INITIALIZER;
struct ucx_worker net_worker;
struct list net_connections = LIST_EMPTY(net_connections);
struct net_counters net_counters;

static struct table connections;
static struct list arrived = LIST_EMPTY(arrived);

struct connection *connection_find(struct peer_address address) {
    struct table_entry *entry = table_find(&connections, (struct table_key){address.job, address.rank});
    return entry ? container_of(entry, struct connection, entry) : NULL;
}

struct connection *connection_to(struct peer_address address) {
    struct connection *connection = connection_find(address);
    if (connection)
        return connection;
    connection = must_malloc(sizeof *connection);
    *connection = (struct connection){.entry.key = {address.job, address.rank}, .address = address};
    connection->key = address.job == boot.id ? boot.key : 0;
    connection->standing = address.job == boot.id ? STANDING_IN_JOB : STANDING_OUTSIDE;
    connection->ring = memset(must_align(CACHE_PAIR, sizeof(struct shm_ring)), 0, sizeof(struct shm_ring));
    list_init(&connection->early);
    list_init(&connection->callers);
    table_insert(&connections, &connection->entry);
    return connection;
}

const char *connection_name(const struct connection *connection) {
    static char name[160];
    snprintf(name, sizeof name, "rank %d%s on %s%s", (int)connection->address.rank,
             connection->address.job == boot.id ? "" : " of another job",
             *connection->host ? "host " : "another host", connection->host);
    return name;
}

/* An offer does not count: it lasts until the peer's program receives, and no request may wait for that. */
static int64_t backlog_of(const struct outgoing *outgoing) {
    return outgoing->owner ? 0 : (int64_t)sizeof *outgoing + outgoing->body_bytes;
}

static void on_sent(struct ucx_work *work, bool succeeded) {
    struct outgoing *outgoing = container_of(work, struct outgoing, work);
    outgoing->connection->unsent_bytes -= backlog_of(outgoing);
    if (outgoing->owner && succeeded)
        packets_on_offer_taken(outgoing->connection, outgoing->owner);
    free(outgoing);
}

struct outgoing *frame_new(enum frame_kind kind, int64_t body_bytes) {
    struct outgoing *outgoing = must_malloc(sizeof *outgoing + (size_t)body_bytes);
    *outgoing = (struct outgoing){.work.on_end = on_sent, .body_bytes = body_bytes, .frame.kind = kind};
    return outgoing;
}

/* Relaxed: they are only counts, and the lock's holder is their one writer. */
static void count(_Atomic uint64_t *counter, int64_t more) {
    atomic_store_explicit(counter, atomic_load_explicit(counter, memory_order_relaxed) + (uint64_t)more,
                          memory_order_relaxed);
}

void frame_transmit(struct connection *connection, struct outgoing *outgoing) {
    if (!connection->endpoint) {
        free(outgoing);
        return;
    }
    struct frame *frame = &outgoing->frame;
    frame->key = connection->key;
    frame->job = boot.id;
    frame->rank = (uint32_t)boot.rank;
    frame->sequence = connection->sent++;
    frame->consumed = connection->reported = connection->consumed;
    frame->flags = connection->flags;
    frame->standing = (uint8_t)net_standing;
    int64_t length = (int64_t)sizeof *frame + outgoing->body_bytes;
    outgoing->connection = connection;
    connection->mute_ticks = 0;
    struct ucx_message parts = {(char *)frame, outgoing->tail, length - outgoing->tail_bytes,
                                outgoing->tail_bytes};
    if (parts.tail_bytes && ucx_try_send(connection->endpoint, &parts)) {
        standby_note_work(); /* the socket may have taken only some */
        free(outgoing);
        return;
    }
    copy_bytes((char *)frame + parts.head_bytes, parts.tail, parts.tail_bytes);
    connection->unsent_bytes += backlog_of(outgoing);
    bool offers = outgoing->owner;
    ucx_send(connection->endpoint, frame, length, offers, &outgoing->work);
    if (offers || connection->unsent_bytes)
        standby_note_work();
}

void frame_send(struct connection *connection, struct outgoing *outgoing) {
    const struct frame *frame = &outgoing->frame;
    if (outgoing->body_bytes && frame->kind != FRAME_HELLO) {
        count(&net_counters.messages_sent, 1);
        count(&net_counters.bytes_sent, (int64_t)sizeof *frame + outgoing->body_bytes + outgoing->work.bytes);
    }
    if (!batch_add(connection, outgoing))
        frame_transmit(connection, outgoing);
}

static bool is_opened(const struct connection *connection) {
    return connection->live_link.next || connection->gone;
}

void connection_open(struct connection *connection, const void *address) {
    if (is_opened(connection))
        return;
    list_append(&net_connections, &connection->live_link);
    connection->endpoint = ucx_connect(address, connection);
    struct outgoing *outgoing =
        frame_new(FRAME_HELLO, (int64_t)sizeof(struct hello) + net_worker.address.length);
    struct hello *hello = (struct hello *)outgoing->frame.body;
    *hello = (struct hello){.key = boot.key, .segment = boot_segment_id(boot.host)};
    gethostname(hello->host, sizeof hello->host - 1);
    memcpy(hello->address, net_worker.address.bytes, (size_t)net_worker.address.length);
    frame_send(connection, outgoing);
    alarm_wake(shm.mailbox); /* a packet may be waiting for this */
}

void connection_close(struct connection *connection) {
    connection->gone = true;
    list_remove(&connection->live_link);
    if (connection->endpoint)
        ucx_disconnect(connection->endpoint);
    connection->endpoint = NULL;
}

/* The launcher may be slow to answer, or cut off, and then the service thread must be free to notice. */
static void look_up(struct connection *connection) {
    pthread_mutex_unlock(&net_lock);
    struct boot_address address = boot_look_up((int)connection->address.rank);
    pthread_mutex_lock(&net_lock);
    connection_open(connection, address.bytes);
    free(address.bytes);
}

bool connection_is_ready(struct connection *connection) {
    if (unlikely(!is_opened(connection))) {
        if (connection->address.job == boot.id)
            look_up(connection);
        else
            directory_seek(connection);
    }
    return connection->endpoint;
}

static void on_hello(struct connection *connection, const struct hello *hello) {
    connection->key = hello->key;
    connection->segment = hello->segment;
    memcpy(connection->host, hello->host, sizeof connection->host - 1);
    connection_open(connection, hello->address);
}

void frame_take(struct incoming *incoming) {
    struct connection *connection = incoming->connection;
    const struct frame *frame = &incoming->frame;
    if (frame->kind == FRAME_PACKET) {
        packets_on_frame(incoming);
    } else if (frame->kind == FRAME_REQUEST || frame->kind == FRAME_QUESTION) {
        calls_on_request(incoming);
    } else if (frame->kind == FRAME_ANSWER) {
        calls_on_answer(incoming);
    } else if (frame->kind == FRAME_BATCH) {
        batch_take(incoming);
    } else {
        if (frame->kind == FRAME_HELLO)
            on_hello(connection, (const struct hello *)frame->body);
        free(incoming);
    }
}

static struct incoming *incoming_at(struct list *link) {
    return container_of(link, struct incoming, news.link);
}

static void take_in_order(struct incoming *incoming) {
    const struct frame *frame = &incoming->frame;
    struct connection *connection = connection_to((struct peer_address){frame->job, frame->rank});
    struct list *early = &connection->early, *later = early;
    incoming->connection = connection;
    connection->silent_ticks = 0;
    while (later->previous != early &&
           (int32_t)(incoming_at(later->previous)->frame.sequence - frame->sequence) > 0)
        later = later->previous;
    list_append(later, &incoming->news.link);
    list_for_each (link, early) {
        if (incoming_at(link)->frame.sequence != connection->received)
            break;
        list_remove(link);
        connection->received++;
        connection->standing = incoming_at(link)->frame.standing;
        packets_on_header(connection, &incoming_at(link)->frame);
        frame_take(incoming_at(link));
        /* It may never answer again, and over RDMA it would take many seconds to find that out. */
        connection->gone |= connection->standing == STANDING_EXITING;
    }
}

static bool is_next_packet(const struct ucx_message *message) {
    struct frame frame;
    memcpy(&frame, message->head, sizeof frame);
    const struct connection *connection = connection_find((struct peer_address){frame.job, frame.rank});
    return list_is_empty(&arrived) && frame.kind == FRAME_PACKET && connection &&
           frame.sequence == connection->received;
}

/* The copy gives the frame its alignment, and lets us deal with it outside UCX. */
static void on_message(const struct ucx_message *message, struct ucx_offer offer) {
    bool is_ours = message->head_bytes >= (int64_t)sizeof(struct frame) &&
                   memcmp(message->head, &boot.key, sizeof boot.key) == 0;
    if (unlikely(!is_ours && !offer.descriptor))
        return;
    void *taken_by =
        is_ours && message->tail_bytes && is_next_packet(message) ? packets_deliver_tail(message) : NULL;
    int64_t tail_bytes = taken_by ? 0 : message->tail_bytes;
    int64_t body_bytes = is_ours ? message->head_bytes + tail_bytes - (int64_t)sizeof(struct frame) : -1;
    struct incoming *incoming = must_malloc(sizeof *incoming + (size_t)max64(0, body_bytes));
    incoming->offer = offer;
    incoming->taken_by = taken_by;
    incoming->body_bytes = body_bytes;
    if (is_ours) {
        copy_bytes(&incoming->frame, message->head, message->head_bytes);
        copy_bytes((char *)&incoming->frame + message->head_bytes, message->tail, tail_bytes);
    }
    list_append(&arrived, &incoming->news.link);
}

bool connections_move(void) {
    batches_send();
    bool moved = ucx_progress();
    list_for_each (link, &arrived) {
        struct incoming *incoming = incoming_at(link);
        list_remove(link);
        if (likely(incoming->body_bytes >= 0)) {
            take_in_order(incoming);
        } else {
            ucx_drop(incoming->offer);
            free(incoming);
        }
    }
    life_bury();
    return moved;
}

const char *connections_open(void) {
    static const struct ucx_events events = {on_message, life_on_failure};
    return net_worker.address.length ? NULL : ucx_open(&events, &net_worker);
}
