/* The progress pass: from the rings to the two halves of the protocols. */
#include "message/progress.h"

#include "message/receive.h"
#include "message/rounds.h"
#include "message/send.h"
#include "transport/net/net.h"

#include <stdlib.h>

/* From one ring in one pass, so that a flood from one peer does not starve the others. */
enum { PACKETS_AT_ONCE = 64 };

enum { SHORTCUTS_BETWEEN_PASSES = 256 };

struct progress progress = {.chores = LIST_EMPTY(progress.chores)};

/* Chores from side lanes, youngest first, chained by `link.previous`. */
static struct list *_Atomic handed_over;

static NOINLINE void dispatch(struct peer *peer, const struct packet *packet) {
    const void *body = packet->body;
    switch ((enum packet_kind)packet->kind) {
    case PACKET_START:
        receive_on_start(peer, body);
        break;
    case PACKET_OFFER:
        receive_on_offer(peer, body);
        break;
    case PACKET_PIECE:
        receive_on_piece(peer, body);
        break;
    case PACKET_PLACED:
        receive_on_placed(body);
        break;
    case PACKET_WITHDRAW:
        receive_on_withdraw(peer, body);
        break;
    case PACKET_ACCEPT:
        send_on_accept(body);
        break;
    case PACKET_FETCHED:
        send_on_fetched(body);
        break;
    case PACKET_WITHDRAWN:
        send_on_withdrawn(body);
        break;
    case PACKET_KEPT:
        send_on_answer(((const struct tally *)body)->transfer);
        break;
    case PACKET_WHOLE:
    case PACKET_SHUTTLED:
        break;
    }
}

/* Returns whether a receive was waiting for it. */
ALWAYS_INLINE bool deliver_whole(struct peer *peer, const struct packet *packet) {
    struct whole whole = whole_open(&peer->link, packet);
    struct transfer *receive = posted_take(&peer->lane->posted, *whole.envelope);
    if (likely(receive))
        receive_whole(receive, *whole.envelope, whole.data, whole.bytes);
    else
        receive_keep_whole(peer, *whole.envelope, whole.data, whole.bytes);
    return receive;
}

/* These return whether the packet may be what the program is waiting for. */

ALWAYS_INLINE bool take_whole(struct peer *peer, const struct packet *packet) {
    bool was_expected = deliver_whole(peer, packet);
    whole_close(&peer->link, packet);
    return was_expected || peer->lane->probes;
}

static bool take_other(struct peer *peer, const struct packet *packet) {
    bool was_filling = peer->filling || packet->kind == PACKET_START;
    bool may_end_wait = (packet->kind == PACKET_FETCHED && peer->lane->waits) ||
                        (packet->kind == PACKET_OFFER && !posted_is_empty(&peer->lane->posted));
    if (packet->kind == PACKET_OFFER)
        ring_expect_reply(&peer->link);
    ring_expect_body(packet);
    dispatch(peer, packet);
    ring_consume(&peer->link, packet);
    ring_report(&peer->link); /* the sender may be waiting for a chunk */
    return may_end_wait || (was_filling && !peer->filling);
}

/* Whether the packet is one line, and the receive names exactly it and takes it as it is. */
ALWAYS_INLINE bool is_plain_match(const struct transfer *receive, const struct packet *packet,
                                  int64_t bytes) {
    return packet->kind == PACKET_WHOLE && bytes <= MESSAGE_LINE_BYTES &&
           memcmp(&receive->envelope, packet->body, sizeof(struct envelope)) == 0 &&
           !receive->request.on_end && receive->data.layout->dense && bytes <= span_bytes(&receive->data);
}

/* A stream of short messages into receives that were posted in the same order: what take_whole would do, at
 * half the cost, with both queues' heads in registers. Returns whether it took any. */
static bool take_stream(struct posted *posted, struct shm_link *link) {
    const struct shm_reader in = link->in;
    struct list *next = posted->queue.next;
    uint64_t position = in.head;
    for (const struct packet *packet; next != &posted->queue && (packet = ring_look(&in, position, 0));
         position += CACHE_LINE, next = next->next) {
        struct transfer *receive = container_of(next, struct transfer, link);
        int64_t bytes = packet->body_bytes - (int64_t)sizeof(struct envelope);
        if (unlikely(!is_plain_match(receive, packet, bytes)))
            break;
        copy_short(span_start(&receive->data), packet->body + sizeof(struct envelope), bytes);
        receive->bytes = bytes;
        receive->request.status = STATUS_OK;
    }
    list_drop_before(&posted->queue, next);
    ring_advance(link, position - in.head);
    return position != in.head;
}

static NOINLINE void drain(struct peer *peer, const struct packet *packet) {
    struct posted *posted = &peer->lane->posted;
    progress_note_with(peer);
    int taken = 0;
    do {
        bool delivered = !packet_is_whole(packet) ? take_other(peer, packet)
                                                  : (!posted->indexed && take_stream(posted, &peer->link)) ||
                                                        take_whole(peer, packet);
        /* After the last receive, the next packet is better left in the ring: even a look at it is a miss. */
        if (delivered && posted_is_empty(posted)) {
            ring_expect_reply(&peer->link);
            return;
        }
    } while (++taken < PACKETS_AT_ONCE && (packet = ring_peek(&peer->link)));
}

static void take_news(const struct net_news *news) {
    struct transfer *finished = news->finished;
    if (finished && transfer_is_send(finished)) {
        send_on_answer(finished);
    } else if (finished) {
        receive_end(finished);
    } else {
        struct peer *peer = peer_heard_from(news->from, news->segment);
        if (news->offer)
            ((struct offer *)news->packet->body)->where = (intptr_t)news->offer;
        if (news->packet->kind == PACKET_WHOLE)
            deliver_whole(peer, news->packet);
        else
            dispatch(peer, news->packet);
    }
}

/* The tail of a whole message can go straight to its receive. */
static void *take_tail(const struct packet *packet, const void *data) {
    const struct envelope *envelope = (const struct envelope *)packet->body;
    struct transfer *receive =
        packet->kind == PACKET_WHOLE ? posted_take(&main_lane->posted, *envelope) : NULL;
    if (receive) {
        receive_match(receive, *envelope, packet->body_bytes - (int64_t)sizeof *envelope);
        message_unpack(&receive->data, data, receive->bytes);
    }
    return receive;
}

static NOINLINE void drain_network(void) {
    static struct list unread = LIST_EMPTY(unread);
    /* Pulses move the network too, and must not make a long wait look short. */
    if ((net_poll(&unread, take_tail) && !alarm_may_sleep(shm.mailbox)) || !list_is_empty(&unread))
        progress_note();
    while (!list_is_empty(&unread)) {
        struct net_news *news = container_of(unread.next, struct net_news, link);
        list_drop_before(&unread, news->link.next);
        take_news(news);
        free(news);
    }
}

static NOINLINE void advance_busy_peers(struct lane *lane) {
    list_for_each (link, &lane->busy_peers) {
        struct peer *peer = container_of(link, struct peer, busy_link);
        receive_advance(peer);
        send_advance(peer);
        if (list_is_empty(&peer->openings) && list_is_empty(&peer->streams) &&
            list_is_empty(&peer->replies) && list_is_empty(&peer->fetches)) {
            list_remove(link);
            link->next = NULL;
        }
    }
}

/* A chore may let go of the lock, or schedule itself again, so this keeps no pointer into the list, and ends
 * at a marker of its own. */
static NOINLINE void run_chores(void) {
    struct chore marker = {0};
    chore_schedule(&marker);
    while (marker.link.next) {
        struct chore *chore = container_of(progress.chores.next, struct chore, link);
        chore_unschedule(chore);
        if (chore->run)
            chore->run(chore);
    }
}

void chore_run_in_main_lane(struct chore *chore, const struct lane *held) {
    if (held == main_lane) {
        chore->run(chore);
        return;
    }
    /* Release pairs with the acquire in take_over_chores; a failure only tells the new head. */
    struct list *head = NULL;
    do
        chore->link = (struct list){.previous = head};
    while (!atomic_compare_exchange_weak_explicit(&handed_over, &head, &chore->link, memory_order_release,
                                                  memory_order_relaxed));
    lane_wake(main_lane);
}

bool chores_are_handed_over(void) {
    return atomic_load_explicit(&handed_over, memory_order_relaxed); /* take_over_chores acquires */
}

static NOINLINE void take_over_chores(void) {
    for (struct list *link = atomic_exchange_explicit(&handed_over, NULL, memory_order_acquire), *next; link;
         link = next) {
        next = link->previous;
        chore_schedule(container_of(link, struct chore, link));
    }
    progress_note();
}

ALWAYS_INLINE void pass(struct lane *lane) {
    struct poll_set *rings = &lane->rings;
    lane->shortcuts = SHORTCUTS_BETWEEN_PASSES;
    poll_refresh(rings);
    for (int i = 0; i < rings->count; i++) {
        const struct packet *packet = ring_peek(rings->links[i]);
        if (packet)
            drain(container_of(rings->links[i], struct peer, link), packet);
    }
    if (lane == main_lane && net_is_open())
        drain_network();
    if (unlikely(!list_is_empty(&lane->busy_peers)))
        advance_busy_peers(lane);
    if (lane != main_lane)
        return;
    if (!list_is_empty(&progress.chores))
        run_chores();
    if (unlikely(progress.attend))
        progress.attend();
}

/* Only for a process with threads, where another one may be asleep on what has moved. */
bool progress_pass(struct lane *lane) {
    uint64_t before = lane->events;
    if (lane == main_lane && chores_are_handed_over())
        take_over_chores();
    pass(lane);
    atomic_store_explicit(&lane->passes, atomic_load_explicit(&lane->passes, memory_order_relaxed) + 1,
                          memory_order_relaxed);
    if (lane->events == before)
        return false;
    lane_wake(lane);
    return true;
}

void progress_poll_from(struct lane *lane) {
    if (!engine_is_threaded()) {
        pass(main_lane);
        return;
    }
    progress_pass(lane);
    if (lanes_at_side() && --lane->until_round < 0)
        rounds_make(lane);
}
