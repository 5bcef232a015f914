/* The sender's half of the protocols in protocol.h. Each step returns false if it must wait for room. */
#include "message/send.h"

#include "base/settings.h"
#include "boot/boot.h"
#include "memory/heap.h"
#include "message/load.h"
#include "message/progress.h"
#include "message/types.h"
#include "transport/net/net.h"

/* From here on, one direct copy repays a rendezvous. */
enum { DIRECT_BYTES = 16 << 10 };

enum { PUNCTUAL_EAGER_FACTOR = 8 };

static struct transfer *first_of(struct list *queue) {
    return container_of(queue->next, struct transfer, link);
}

static int64_t longest_whole(const struct peer *peer) {
    return min64(peer->link.longest_body - (int64_t)sizeof(struct offer), settings.eager_limit);
}

static bool is_queued(const struct transfer *send) {
    return send->stage != SEND_OFFERED && send->stage != SEND_SETTLING;
}

static void set_stage(struct transfer *send, enum transfer_stage stage) {
    if (is_queued(send))
        list_remove(&send->link);
    send->stage = stage;
    if (is_queued(send)) {
        list_append(&send->peer->streams, &send->link);
        progress_mark_busy(send->peer);
    }
}

static void end(struct transfer *send, enum status status) {
    set_stage(send, SEND_SETTLING);
    ticket_return(send->peer->link.lane, send->ticket, span_bytes(&send->data));
    progress_note_with(send->peer);
    request_end(&send->request, status);
}

static void place_directly(struct transfer *send) {
    distance_pack(ring_reader_is_far(&send->peer->link), &send->data, send->claim.offset,
                  send->mapped + send->claim.offset, send->claim.bytes);
    send->moved += send->claim.bytes;
    send->unreported += send->claim.bytes;
    send->claim.bytes = 0;
}

static bool has_work(struct transfer *send) {
    if (!send->claim.bytes && send->ticket.number != TICKET_NONE)
        send->claim = ticket_claim(send->ticket, send->bytes,
                                   send->mapped ? claim_bytes(send->bytes) : CLAIM_MOST_BYTES);
    return send->claim.bytes > 0;
}

static bool stream(struct transfer *send) {
    while (has_work(send)) {
        if (send->mapped)
            place_directly(send);
        else if (!load_piece(send))
            return false;
    }
    if (send->unreported && !transfer_write_tally(send, PACKET_PLACED))
        return false;
    if (send->moved == send->bytes)
        end(send, STATUS_OK);
    else
        set_stage(send, SEND_SETTLING);
    return true;
}

static bool send_whole(struct transfer *send) {
    struct shm_link *link = &send->peer->link;
    struct envelope *body = ring_reserve(link, (int64_t)sizeof *body + send->bytes);
    if (!body)
        return false;
    load_packet(send, 0, body + 1, send->bytes);
    *body = send->envelope;
    ring_commit(link, PACKET_WHOLE, (int64_t)sizeof *body + send->bytes);
    end(send, STATUS_OK);
    return true;
}

/* Its envelope leaves with its first piece. */
static bool send_eagerly(struct transfer *send) {
    send->stage = SEND_EAGER;
    send->partner = NULL;
    send->claim = (struct claim){0, send->bytes};
    return true;
}

static bool is_reachable(const struct transfer *send) {
    return send->data.layout->dense && !envelope_is_sealed(send->envelope);
}

/* How a receiver could get at dense data. */
struct source {
    enum offer_source kind;
    int64_t where;
};

/* A far receiver would fetch fresh data more slowly than we can send it. */
static struct source source_of(const struct transfer *send) {
    struct shm_link *link = &send->peer->link;
    if (link->connection)
        return (struct source){
            send->bytes && !envelope_is_sealed(send->envelope) ? SOURCE_NETWORK : SOURCE_NONE, 0};
    const char *start = span_start(&send->data);
    bool repays = send->bytes >= DIRECT_BYTES && is_reachable(send);
    heap_place place = repays ? heap_place_of(start, send->bytes) : HEAP_NOWHERE;
    if (!place)
        return (struct source){SOURCE_PRIVATE, (intptr_t)start};
    return (struct source){link->out.ring && ring_reader_is_far(link) ? SOURCE_FAR_HEAP : SOURCE_HEAP, place};
}

static void describe_source(struct transfer *send, struct offer *offer, struct source source) {
    if (source.kind == SOURCE_NETWORK) {
        offer->source = SOURCE_NETWORK;
        send->awaited = 1;
        net_offer(&send->peer->link, send->data, send);
        return;
    }
    if (source.kind != SOURCE_NONE && is_reachable(send) && send->bytes)
        send->ticket = ticket_take(send->peer->link.lane);
    offer->ticket_start = send->ticket.start;
    offer->ticket_number = (int16_t)send->ticket.number;
    offer->source = send->ticket.number == TICKET_NONE ? SOURCE_NONE : source.kind;
    offer->where = source.where;
}

static bool send_offer(struct transfer *send, bool attached, bool eager, struct source source) {
    int64_t body_bytes = max64(sizeof(struct offer), attached ? OFFER_HEAD_BYTES + send->bytes : 0);
    struct offer *offer = ring_reserve(&send->peer->link, body_bytes);
    if (!offer)
        return false;
    *offer = (struct offer){send->envelope, send->bytes,
                            send,           .source = SOURCE_ATTACHED,
                            .eager = eager, .types = message_types_of(send)};
    if (attached)
        message_pack(&send->data, (char *)offer + OFFER_HEAD_BYTES, send->bytes);
    else
        describe_source(send, offer, source);
    ring_commit(&send->peer->link, PACKET_OFFER, body_bytes);
    set_stage(send, SEND_OFFERED);
    return true;
}

/* A handshake is time lost if the receive is there already. But it lets the receiver fetch the data while the
 * sender computes, so only a sender that stays does without. */
static bool may_skip_handshake(const struct transfer *send, uint32_t flags) {
    if (send->manner & MANNER_SYNCHRONOUS)
        return false;
    if (send->manner & MANNER_ATTENDED && flags & RING_PUNCTUAL)
        return divide_up(send->bytes, PUNCTUAL_EAGER_FACTOR) <= settings.eager_limit;
    return !(send->manner & MANNER_SPARING) && send->bytes <= settings.eager_limit;
}

/* Chooses the protocol. */
static bool open_message(struct transfer *send) {
    const struct shm_ring *ring = send->peer->link.out.ring;
    uint32_t flags = ring ? ring_flags(ring) : 0;
    bool welcome = !(flags & RING_CONGESTED), eager = welcome && may_skip_handshake(send, flags);
    bool fits = welcome && send->bytes <= longest_whole(send->peer);
    if (eager && fits)
        return send_whole(send);
    struct source source = source_of(send);
    return eager && source.kind != SOURCE_HEAP ? send_eagerly(send) : send_offer(send, fits, eager, source);
}

static bool withdraw(struct transfer *send) {
    struct offer *offer = ring_reserve(&send->peer->link, sizeof *offer);
    if (!offer)
        return false;
    *offer = (struct offer){.envelope = send->envelope, .send = send};
    if (send->awaited) {
        offer->source = SOURCE_NETWORK;
        send->awaited++;
    }
    ring_commit(&send->peer->link, PACKET_WITHDRAW, sizeof *offer);
    set_stage(send, SEND_OFFERED);
    return true;
}

static bool advance_queue(struct list *queue) {
    while (!list_is_empty(queue)) {
        struct transfer *send = first_of(queue);
        if (!(send->stage == SEND_WAITING       ? open_message(send)
              : send->stage == SEND_WITHDRAWING ? withdraw(send)
                                                : stream(send)))
            return false;
    }
    return true;
}

static bool advance_openings(struct peer *peer) {
    bool all_left = advance_queue(&peer->openings);
    peer->quick_bytes = all_left && peer->link.out.ring ? longest_whole(peer) : -1;
    return all_left;
}

void send_advance(struct peer *peer) {
    advance_openings(peer);
    advance_queue(&peer->streams);
}

void send_begin(struct transfer *send) {
    struct peer *peer = send->peer;
    send->request.status = STATUS_PENDING;
    send->bytes = span_bytes(&send->data);
    send->stage = SEND_WAITING;
    send->moved = send->unreported = 0;
    send->ticket = (struct ticket){.number = TICKET_NONE};
    send->load.done = send->load.bytes = 0;
    send->mapped = NULL;
    send->withdrawn = false;
    send->awaited = 0;
    peer_make_usable(peer);
    list_append(&peer->openings, &send->link);
    if (!advance_openings(peer))
        progress_mark_busy(peer);
}

/* What a far receiver's cache cannot hold, it reads more quickly in pieces than from its own buffer later. */
static bool is_better_placed(const struct transfer *send, const struct accept *accept) {
    return accept->destination &&
           (accept->fetching || accept->bytes <= LOAD_CACHED_BYTES || !ring_reader_is_far(&send->peer->link));
}

void send_on_accept(const struct accept *accept) {
    struct transfer *send = accept->send;
    send->partner = accept->receive;
    send->bytes = accept->bytes;
    send->mapped = is_better_placed(send, accept) ? link_reach(&send->peer->link, accept->destination) : NULL;
    send->claim = (struct claim){0, send->ticket.number == TICKET_NONE ? send->bytes : 0};
    set_stage(send, accept->fetching && !send->mapped ? SEND_SETTLING : SEND_STREAMING);
}

void send_on_fetched(const struct tally *tally) {
    struct transfer *send = tally->transfer;
    send->moved += tally->bytes;
    if (send->moved == send->bytes && !send->unreported)
        end(send, STATUS_OK);
}

void send_on_answer(struct transfer *send) {
    if (--send->awaited <= 0)
        end(send, send->withdrawn ? STATUS_CANCELLED : STATUS_OK);
}

void send_on_withdrawn(const struct tally *tally) {
    tally->transfer->withdrawn = true;
    send_on_answer(tally->transfer);
}

void send_cancel(struct transfer *send) {
    struct peer *peer = send->peer;
    if (send->stage == SEND_WAITING || (send->stage == SEND_EAGER && !send->moved))
        end(send, STATUS_CANCELLED);
    else if (send->stage == SEND_OFFERED)
        set_stage(send, SEND_WITHDRAWING);
    send_advance(peer);
}
