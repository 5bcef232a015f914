/* The receiver's half of the protocols in protocol.h. A receive ends only once its replies have left, so that
 * a sender never depends on a later call here. */
#include "message/receive.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/settings.h"
#include "memory/heap.h"
#include "message/progress.h"
#include "message/types.h"
#include "transport/net/net.h"
#include "transport/shm/cross_memory.h"
#include "transport/shm/piece.h"

#include <stdlib.h>

enum { OWES_ACCEPT = 1, OWES_FETCHED = 2, OWES_WITHDRAWN = 4, OWES_KEPT = 8 };

/* A sender is taken to be computing when it has been silent this long. */
enum {
    DEAF_NANOSECONDS = 4000,  /* if it has not even read our answer, and is in no collective */
    AWAY_NANOSECONDS = 50000, /* if it has, and may be placing data directly */
    CROWDED_AWAY_NANOSECONDS = 2000000,
};

static void stop_fetching(struct transfer *receive) {
    if (receive->fetch_link.next)
        list_remove(&receive->fetch_link);
    receive->fetch_link.next = NULL;
}

static void fetch_when_sender_is_away(struct transfer *receive) {
    list_append(&receive->peer->fetches, &receive->fetch_link);
    progress_mark_busy(receive->peer);
}

static bool fetches_at_once(const struct transfer *receive) {
    return receive->mapped && !receive->fetch_link.next;
}

static bool write_accept(struct transfer *receive) {
    struct accept *accept = ring_reserve(&receive->peer->link, sizeof *accept);
    if (!accept)
        return false;
    const struct span *data = &receive->data;
    bool is_open =
        data->layout->dense && !receive->peer->link.connection && !envelope_is_sealed(receive->envelope);
    heap_place place = is_open ? heap_place_of(span_start(data), receive->bytes) : HEAP_NOWHERE;
    *accept = (struct accept){receive->partner, receive, receive->bytes, place, fetches_at_once(receive)};
    ring_commit(&receive->peer->link, PACKET_ACCEPT, sizeof *accept);
    receive->accepted_at = receive->peer->link.out.tail;
    return true;
}

/* In the order of the bits, so that the sender hears of a receive before it hears of its progress. */
static bool write_replies(struct transfer *receive) {
    for (; receive->owed; receive->owed &= receive->owed - 1)
        if (!(receive->owed & OWES_ACCEPT      ? write_accept(receive)
              : receive->owed & OWES_FETCHED   ? transfer_write_tally(receive, PACKET_FETCHED)
              : receive->owed & OWES_WITHDRAWN ? transfer_write_tally(receive, PACKET_WITHDRAWN)
                                               : transfer_write_tally(receive, PACKET_KEPT)))
            return false;
    return true;
}

static void owe(struct transfer *receive, unsigned replies) {
    bool queued = receive->owed;
    receive->owed |= replies;
    if (queued || write_replies(receive))
        return;
    list_append(&receive->peer->replies, &receive->link);
    progress_mark_busy(receive->peer);
}

static void end_if_done(struct transfer *receive) {
    if (receive->moved < receive->bytes || receive->owed)
        return;
    stop_fetching(receive);
    progress_note_with(receive->peer);
    receive_end(receive);
}

static void begin(struct transfer *receive, struct peer *peer, struct envelope envelope, int64_t bytes) {
    receive_match(receive, envelope, bytes);
    receive->peer = peer;
    receive->owed = 0;
    receive->moved = receive->unreported = 0;
    receive->mapped = NULL;
    receive->fetch_link.next = NULL;
}

/* Copies one claim's worth from the sender's buffer. Returns false if there is no more to be had that way. */
static bool fetch(struct transfer *receive) {
    struct shm_link *link = &receive->peer->link;
    if (!receive->mapped && !cross_memory_can_read(link, receive->remote))
        return false;
    struct claim claim = ticket_claim(receive->ticket, receive->bytes, claim_bytes(receive->bytes));
    if (!claim.bytes)
        return false;
    if (receive->mapped)
        span_unpack(&receive->data, claim.offset, receive->mapped + claim.offset, claim.bytes);
    else
        cross_memory_read(link, receive->remote + (uintptr_t)claim.offset,
                          span_start(&receive->data) + claim.offset, claim.bytes);
    receive->moved += claim.bytes;
    receive->unreported += claim.bytes;
    progress_note_with(receive->peer);
    return claim.offset + claim.bytes < receive->bytes;
}

static void report_fetched(struct transfer *receive) {
    if (receive->unreported)
        owe(receive, OWES_FETCHED);
    end_if_done(receive);
}

static void find_source(struct transfer *receive, const struct offer *offer) {
    const struct shm_link *link = &receive->peer->link;
    receive->ticket = (struct ticket){offer->ticket_start, offer->ticket_number, link_arena(link)};
    receive->remote = (uintptr_t)offer->where;
    if (offer->source != SOURCE_PRIVATE) {
        receive->mapped = link_reach(link, offer->where);
        if (receive->mapped && offer->source == SOURCE_FAR_HEAP)
            fetch_when_sender_is_away(receive);
    } else if (link->out.mailbox == shm.mailbox) {
        receive->mapped = (char *)receive->remote;
    } else if (settings.cross_memory && receive->data.layout->dense) {
        fetch_when_sender_is_away(receive);
    }
}

static void accept_offer(struct transfer *receive, struct peer *peer, const struct offer *offer,
                         const void *attached) {
    begin(receive, peer, offer->envelope, offer->bytes);
    receive->partner = offer->send;
    if (unlikely(offer->types))
        message_check_types(receive, offer);
    if (offer->source == SOURCE_ATTACHED) {
        message_unpack(&receive->data, attached, receive->bytes);
        receive->moved = receive->bytes;
        receive->unreported = offer->bytes;
        owe(receive, OWES_FETCHED);
        end_if_done(receive);
        return;
    }
    if (offer->source == SOURCE_NETWORK) {
        net_fetch((struct net_offer *)offer->where, receive->data, receive);
        return;
    }
    if (offer->source != SOURCE_NONE && receive->bytes)
        find_source(receive, offer);
    owe(receive, OWES_ACCEPT);
    while (fetches_at_once(receive) && fetch(receive)) {
    }
    report_fetched(receive);
}

static void deliver(struct transfer *receive, struct arrival *arrival) {
    if (arrival->state == ARRIVAL_WHOLE)
        receive_whole(receive, arrival->offer.envelope, arrival->data, arrival->offer.bytes);
    else
        accept_offer(receive, arrival->peer, &arrival->offer, arrival->data);
    arrival_free(arrival);
}

void receive_begin_matched(struct transfer *receive, struct arrival *arrival) {
    receive->request.status = STATUS_PENDING;
    receive->stage = RECEIVE_MATCHED;
    receive->envelope = arrival->offer.envelope;
    if (arrival->state == ARRIVAL_FILLING)
        arrival->claimant = receive;
    else
        deliver(receive, arrival);
}

/* A receive of the engine's own, for a message that the program has not asked for. */
struct stand_in {
    struct transfer receive;
    struct arrival *arrival;
};

static void stand_in_ended(struct request *request) {
    struct stand_in *stand_in = container_of(request, struct stand_in, receive.request);
    struct arrival *arrival = stand_in->arrival;
    free(stand_in);
    if (!arrival)
        return;
    if (arrival->state == ARRIVAL_DISCARDED) {
        arrival_free(arrival);
        return;
    }
    arrival->state = ARRIVAL_WHOLE;
    if (arrival->claimant)
        deliver(arrival->claimant, arrival);
}

static struct transfer *stand_in_for(struct arrival *arrival) {
    struct stand_in *stand_in = must_malloc(sizeof *stand_in);
    stand_in->arrival = arrival;
    stand_in->receive.request = (struct request){STATUS_PENDING, stand_in_ended};
    stand_in->receive.data =
        arrival ? span_of_bytes(arrival->data, arrival->offer.bytes) : span_of_bytes(NULL, 0);
    return &stand_in->receive;
}

/* Programs repeat themselves, so a peer is told whether its long messages have been finding their receives. A
 * wrong guess costs a copy, which a run of saved handshakes pays for. */
static struct transfer *take_posted(struct peer *peer, struct envelope envelope, bool is_long) {
    enum { PUNCTUAL_RUN = 32 };
    struct transfer *receive = posted_take(&peer->lane->posted, envelope);
    if (peer->link.connection || (receive && !is_long))
        return receive;
    peer->punctual_run = receive ? (int)min64(peer->punctual_run + 1, PUNCTUAL_RUN) : 0;
    ring_set_flag(&peer->link, RING_PUNCTUAL, peer->punctual_run == PUNCTUAL_RUN);
    return receive;
}

/* The posted receive for a message whose sender will not wait, or else one into a buffer of ours. */
static struct transfer *receive_for_eager(struct peer *peer, struct envelope envelope, int64_t bytes) {
    struct transfer *receive = take_posted(peer, envelope, bytes > settings.eager_limit);
    if (receive)
        return receive;
    if (!arrivals_want(envelope))
        return stand_in_for(NULL);
    struct arrival *arrival = arrival_add(peer, envelope, bytes, bytes);
    arrival->state = ARRIVAL_FILLING;
    return stand_in_for(arrival);
}

void receive_keep_whole(struct peer *peer, struct envelope envelope, const void *data, int64_t bytes) {
    if (arrivals_want(envelope))
        copy_bytes(arrival_add(peer, envelope, bytes, bytes)->data, data, bytes);
}

void receive_on_start(struct peer *peer, const struct start *start) {
    struct transfer *receive = receive_for_eager(peer, start->envelope, start->bytes);
    begin(receive, peer, start->envelope, start->bytes);
    peer->filling = receive;
    receive_on_piece(peer, &start->first);
}

void receive_on_offer(struct peer *peer, const struct offer *offer) {
    struct transfer *receive = offer->eager
                                   ? receive_for_eager(peer, offer->envelope, offer->bytes)
                                   : take_posted(peer, offer->envelope, offer->source != SOURCE_ATTACHED);
    const char *attached = (const char *)offer + OFFER_HEAD_BYTES;
    if (receive) {
        accept_offer(receive, peer, offer, attached);
        return;
    }
    int64_t attached_bytes = offer->source == SOURCE_ATTACHED ? offer->bytes : 0;
    struct arrival *arrival = arrival_add(peer, offer->envelope, offer->bytes, attached_bytes);
    arrival->state = ARRIVAL_OFFERED;
    arrival->offer = *offer;
    copy_bytes(arrival->data, attached, attached_bytes);
}

static const void *data_of(const struct shm_link *link, const struct piece *piece) {
    if (piece->shuttle != SHUTTLE_NONE)
        return shuttle_address(link->lane, piece->shuttle) + piece->where;
    return piece->where == PIECE_NONE ? (const char *)(piece + 1)
                                      : piece_address(link->segment, link->lane, link->rank, piece->where);
}

static void take_piece(struct peer *peer, struct transfer *receive, const struct piece *piece) {
    const void *data = data_of(&peer->link, piece);
    int64_t bytes = min64(piece->bytes, receive->bytes - piece->offset);
    span_unpack(&receive->data, piece->offset, data, bytes);
    if (receive->data.layout->dense)
        copy_expect(span_start(&receive->data) + piece->offset + bytes,
                    min64(receive->bytes - piece->offset - bytes, COPY_AHEAD_BYTES));
    receive->moved += bytes;
    if (receive == peer->filling && receive->moved == receive->bytes)
        peer->filling = NULL;
    end_if_done(receive);
}

void receive_on_piece(struct peer *peer, const struct piece *piece) {
    struct transfer *receive = piece->receive ? piece->receive : peer->filling;
    peer->quiet_since = 0;
    if (receive) /* otherwise it is the rest of an eager message that did not fit */
        take_piece(peer, receive, piece);
    if (piece->is_last)
        shuttle_keep(peer->link.lane, (struct shuttle){piece->shuttle, piece->where + piece->bytes});
}

void receive_on_placed(const struct tally *tally) {
    tally->transfer->moved += tally->bytes;
    end_if_done(tally->transfer);
}

void receive_on_withdraw(struct peer *peer, const struct offer *offer) {
    struct arrival *arrival = arrivals_find_offer(peer, offer);
    if (!arrival && offer->source != SOURCE_NETWORK)
        return; /* it has been matched, and goes ahead */
    unsigned answer = arrival ? OWES_WITHDRAWN : OWES_KEPT;
    if (arrival) {
        if (arrival->offer.source == SOURCE_NETWORK)
            net_drop((struct net_offer *)arrival->offer.where);
        arrival_remove(arrival);
        arrival_free(arrival);
    }
    struct transfer *receive = stand_in_for(NULL);
    begin(receive, peer, offer->envelope, 0);
    receive->partner = offer->send;
    owe(receive, answer);
    end_if_done(receive);
}

static bool sender_is_away(const struct transfer *receive) {
    struct peer *peer = receive->peer;
    int64_t now = clock_nanoseconds();
    if (!peer->quiet_since)
        peer->quiet_since = now;
    int64_t silence = now - peer->quiet_since;
    if (!peer->lane->patience)
        return silence > CROWDED_AWAY_NANOSECONDS;
    bool may_be_deaf = !receive->owed && !(receive->envelope.context & CONTEXT_COLLECTIVE);
    return silence > AWAY_NANOSECONDS ||
           (may_be_deaf && silence > DEAF_NANOSECONDS && ring_consumed(&peer->link) < receive->accepted_at);
}

void receive_advance(struct peer *peer) {
    while (!list_is_empty(&peer->replies)) {
        struct transfer *owing = container_of(peer->replies.next, struct transfer, link);
        if (!write_replies(owing))
            break;
        list_remove(&owing->link);
        end_if_done(owing);
    }
    struct transfer *receive = container_of(peer->fetches.next, struct transfer, fetch_link);
    if (!list_is_empty(&peer->fetches) && sender_is_away(receive)) {
        if (!fetch(receive))
            stop_fetching(receive);
        report_fetched(receive);
    }
    if (list_is_empty(&peer->fetches))
        peer->quiet_since = 0;
}
