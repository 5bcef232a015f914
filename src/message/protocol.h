/* The packets that carry messages.
 *
 *   fits a packet    WHOLE ->  or  SHUTTLED ->
 *   eager            START ->  PIECE ... ->
 *   rendezvous       OFFER ->  <- ACCEPT  PIECE ... ->
 *
 * In a rendezvous, a side that can reach the other's buffer copies directly, and says how much with FETCHED
 * or PLACED; a ticket keeps the two from copying the same bytes. Each side ends when it has accounted for
 * all.
 *
 * Between hosts the network itself moves the data of an OFFER when the receiver fetches it, and tells each
 * side when that is over; there is no ACCEPT. */
#pragma once

#include "memory/region.h"
#include "message/envelope.h"
#include "transport/shm/shuttle.h"

struct transfer;

enum packet_kind {
    /* To a receiver. */
    PACKET_WHOLE,    /* an envelope, then the data */
    PACKET_SHUTTLED, /* struct shuttled */
    PACKET_START,    /* struct start, then the data as for a piece */
    PACKET_OFFER,    /* struct offer, then perhaps the data */
    PACKET_PIECE,    /* struct piece, then the data unless it is elsewhere */
    PACKET_PLACED,   /* struct tally */
    PACKET_WITHDRAW, /* struct offer */
    /* To a sender. */
    PACKET_ACCEPT,    /* struct accept */
    PACKET_FETCHED,   /* struct tally */
    PACKET_WITHDRAWN, /* struct tally */
    PACKET_KEPT,      /* struct tally; the other answer to withdrawing an offer of the network */
};

struct shuttled {
    struct envelope envelope;
    struct shuttle shuttle; /* whose warm bytes are the data */
};

/* How the receiver can get at an offer's data by itself. */
enum offer_source {
    SOURCE_NONE,
    SOURCE_ATTACHED, /* it follows in the packet */
    SOURCE_PRIVATE,  /* `where` is an address in the sender */
    SOURCE_HEAP,     /* `where` is a place */
    SOURCE_FAR_HEAP, /* likewise, but the sender copies more quickly, unless it is away */
    SOURCE_NETWORK,  /* `where` is a net_offer, which the receiving process puts there */
};

struct offer {
    struct envelope envelope;
    int64_t bytes;
    struct transfer *send;
    int16_t ticket_number;
    uint8_t source;
    bool eager;     /* the sender does not expect to wait for a receive */
    uint32_t types; /* for --check, or 0 */
    /* Attached data starts in place of these, so that a word or two share the offer's cache line. */
    int64_t where;
    int64_t ticket_start;
};

enum { OFFER_HEAD_BYTES = offsetof(struct offer, where) };

struct accept {
    struct transfer *send, *receive;
    int64_t bytes;          /* fewer than were offered, if the buffer is short */
    heap_place destination; /* if the sender can reach it */
    bool fetching;          /* the receiver is copying directly, so pieces would only slow it */
};

struct piece {
    struct transfer *receive; /* NULL for the message of the latest START */
    int64_t offset;
    int32_t bytes;
    int32_t where; /* in the shuttle; with SHUTTLE_NONE in the sender's pool, or PIECE_NONE */
    int32_t shuttle;
    int32_t is_last; /* in its shuttle, which is then the receiver's */
};

struct start {
    struct envelope envelope;
    int64_t bytes;
    struct piece first;
};

struct tally {
    struct transfer *transfer;
    int64_t bytes;
};

enum { CLAIM_MOST_BYTES = 256 << 10 };

/* How much a side that copies directly claims at a time: half, so that the two share even a short message. */
static inline int64_t claim_bytes(int64_t message_bytes) {
    enum { PAGE = 4096 };
    return min64(CLAIM_MOST_BYTES, round_up(message_bytes / 2 + 1, PAGE));
}
