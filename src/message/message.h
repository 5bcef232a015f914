/* Sending and receiving. A transfer belongs to the engine from its start until its request ends, and its
 * caller keeps the group and the layout alive that long. The caller sets the request's `on_end`. */
#pragma once

#include "base/copy.h"
#include "message/group.h"
#include "message/progress.h"
#include "message/wait.h"
#include "message/whole.h"

/* The most data that shares a cache line with its envelope. */
enum { MESSAGE_LINE_BYTES = CACHE_LINE - sizeof(struct packet) - sizeof(struct envelope) };

/* A message on its way out: to whom, and under what name. */
struct route {
    struct peer *peer;
    struct envelope envelope;
};

static inline struct route route_to(const struct group *group, int rank, int tag) {
    return (struct route){group->targets->peers[rank], {group->context, group->rank, tag}};
}

/* The rank and the tag may be ENVELOPE_ANY. */
static inline struct envelope pattern_from(const struct group *group, int rank, int tag) {
    return (struct envelope){group->context, rank, tag};
}

ALWAYS_INLINE void message_pack(const struct span *data, void *to, int64_t bytes) {
    if (likely(data->layout->dense)) {
        copy_bytes(to, span_start(data), bytes);
    } else {
        struct span escaping = *data; /* so that the dense path may keep it in registers */
        span_pack(&escaping, 0, to, bytes);
    }
}

ALWAYS_INLINE void message_unpack(const struct span *data, const void *from, int64_t bytes) {
    if (likely(data->layout->dense)) {
        copy_bytes(span_start(data), from, bytes);
    } else {
        struct span escaping = *data;
        span_unpack(&escaping, 0, from, bytes);
    }
}

/* For a message that the ring has room for. Returns false if there is no shuttle. The envelope comes in
 * parts, since loading it whole from the stack would wait for all stores of the message before. */
bool message_try_shuttle(struct shm_link *link, uint64_t context, int source, int tag,
                         const struct span *data);

/* Sends a short message at once, with no transfer, or returns false. */
ALWAYS_INLINE bool message_try_send(struct route route, const struct span *data) {
    struct shm_link *link = &route.peer->link;
    int64_t bytes = span_bytes(data);
    if (unlikely(bytes > route.peer->quick_bytes ||
                 !ring_has_room(link, (int64_t)sizeof(struct envelope) + bytes)))
        return false;
    if (bytes >= SHUTTLE_LEAST_BYTES &&
        message_try_shuttle(link, route.envelope.context, route.envelope.source, route.envelope.tag,
                            &(struct span){data->address, data->count, data->layout}))
        return true;
    struct envelope *body = (struct envelope *)ring_next_packet(link)->body;
    message_pack(data, body + 1, bytes);
    *body = route.envelope;
    ring_commit(link, PACKET_WHOLE, (int64_t)sizeof *body + bytes);
    return true;
}

/* The same, for a run of bytes that fits one line. It calls nothing but tutti_link_call_reader. */
ALWAYS_INLINE bool message_try_send_line(struct route route, const void *data, int64_t bytes) {
    struct shm_link *link = &route.peer->link;
    if (unlikely(bytes > MESSAGE_LINE_BYTES || bytes > route.peer->quick_bytes || !ring_has_room(link, 0)))
        return false;
    struct packet *packet = ring_next_packet(link);
    struct envelope *body = (struct envelope *)packet->body;
    copy_short(body + 1, data, bytes);
    *body = route.envelope;
    ring_publish(link, packet, PACKET_WHOLE, (int64_t)sizeof *body + bytes, CACHE_LINE);
    return true;
}

/* Tells the other side how much this one has copied directly, or returns false if it must wait for room. */
static inline bool transfer_write_tally(struct transfer *transfer, enum packet_kind kind) {
    struct tally *tally = ring_reserve(&transfer->peer->link, sizeof *tally);
    if (!tally)
        return false;
    *tally = (struct tally){transfer->partner, transfer->unreported};
    ring_commit(&transfer->peer->link, kind, sizeof *tally);
    transfer->unreported = 0;
    return true;
}

/* What a blocking receive got. */
struct receipt {
    int32_t source, tag;
    int64_t bytes;
};

/* Takes a short message straight from the ring, with no transfer, or returns false. That is right if no other
 * receive could want it, and no earlier message could be ours. */
ALWAYS_INLINE bool message_try_receive(struct peer *peer, struct envelope pattern, const struct span *data,
                                       struct receipt *receipt) {
    struct lane *lane = peer->lane;
    if (unlikely(!peer->link.in.cells || !posted_is_empty(&lane->posted) ||
                 !list_is_empty(&lane->arrivals.queue) || !progress_allows_shortcut_in(lane)))
        return false;
    const struct packet *packet = ring_look(&peer->link.in, peer->link.in.head, lane->patience);
    if (unlikely(!packet || !packet_is_whole(packet)))
        return false;
    struct whole whole = whole_open(&peer->link, packet);
    if (likely(whole.bytes <= MESSAGE_LINE_BYTES)) /* or the peer takes it back too soon */
        ring_expect_reply(&peer->link);
    if (unlikely(!envelope_matches(pattern, *whole.envelope) || whole.bytes > span_bytes(data)))
        return false;
    *receipt = (struct receipt){whole.envelope->source, whole.envelope->tag, whole.bytes};
    message_unpack(data, whole.data, whole.bytes);
    whole_close(&peer->link, packet);
    return true;
}

/* The request may end before these return. */
void send_begin(struct transfer *send);
void receive_begin_matched(struct transfer *receive, struct arrival *arrival);

/* Field by field, since a copy in wider moves would wait for the caller's own stores. */
ALWAYS_INLINE void transfer_set_data(struct transfer *transfer, struct span data) {
    transfer->data.address = data.address;
    transfer->data.count = data.count;
    transfer->data.layout = data.layout;
}

ALWAYS_INLINE void message_start_send(struct transfer *send, struct route route, struct span data,
                                      unsigned manner) {
    send->peer = route.peer;
    send->envelope = route.envelope;
    send->manner = (uint8_t)manner;
    transfer_set_data(send, data);
    send_begin(send);
}

ALWAYS_INLINE void message_start_matched(struct transfer *receive, struct arrival *arrival,
                                         struct span data) {
    transfer_set_data(receive, data);
    receive_begin_matched(receive, arrival);
}

ALWAYS_INLINE void message_start_receive(struct lane *lane, struct transfer *receive, struct envelope pattern,
                                         struct span data) {
    struct arrival *arrival = arrivals_find(&lane->arrivals, pattern);
    if (unlikely(arrival)) {
        arrival_remove(arrival);
        message_start_matched(receive, arrival, data);
        return;
    }
    transfer_set_data(receive, data);
    posted_add(&lane->posted, receive, pattern);
}

/* Ends a pending transfer with STATUS_CANCELLED, now or soon, unless it has been matched. */
void message_cancel(struct lane *lane, struct transfer *transfer);

/* Moves a pending transfer of a sealed group to a buffer of its own, which the caller frees when it has
 * ended. */
void *message_detach(struct transfer *transfer);

/* Waits for a send or a receive to end. */
enum status message_wait(struct lane *lane, struct transfer *transfer);

static inline struct wait_reason message_wait_reason(const struct transfer *transfer) {
    return (struct wait_reason){.transfer = transfer, .kind = WAIT_TRANSFER};
}

/* For a probe. The variable outlasts the wait. */
#define message_pattern_reason(variable) ((struct wait_reason){.pattern = &(variable), .kind = WAIT_PATTERN})

/* The blocking forms. A receive is in the main lane. */
ALWAYS_INLINE void message_send(struct route route, struct span data, unsigned manner) {
    struct transfer send;
    send.request.on_end = NULL;
    message_start_send(&send, route, data, manner | MANNER_ATTENDED);
    message_wait(route.peer->lane, &send);
}

enum status message_receive(struct envelope pattern, struct span data, struct receipt *receipt);
