/* Packets between two ranks, through a ring in each direction that has one writer and one reader.
 *
 * A packet takes whole cache lines. Its first word, written last, is a mark made from its position, so the
 * reader polls the very line that brings the data, and no mark of an earlier lap is ever right. */
#pragma once

#include "base/copy.h"
#include "transport/shm/alarm.h"
#include "transport/shm/distance.h"

enum { RING_LOOKAHEAD_BYTES = 16 * CACHE_LINE, RING_EXPECTED_BYTES = 4 * CACHE_LINE };

struct packet {
    _Atomic uint32_t mark;
    uint16_t kind, body_bytes;
    _Alignas(8) char body[];
};

/* Positions count bytes, and never wrap. */
struct shm_writer {
    char *cells;
    uint64_t tail, mask;
    uint64_t limit;       /* the tail may go this far without asking the reader; 0 until the ring is open */
    uint64_t stale_until; /* before here, a cell may start with old payload, which could pass for a mark */
    struct shm_ring *ring;
    struct shm_mailbox *mailbox;
    int number;        /* of the ring, in the reader's arena */
    unsigned lane_bit; /* in the reader's alarm */
    uint64_t heard;    /* the head of the ring that comes back, as of the last long packet */
};

struct shm_reader {
    char *cells; /* until the peer has written, one cell that never gets a mark */
    uint64_t head, mask;
    uint64_t reported; /* the head as the writer knows it */
    uint64_t swept;    /* the head at the last sweep */
    struct shm_ring *ring;
    bool listed; /* in the poll set */
};

/* A link to another host has a connection, and of the rest only the writer: see net/net.h. */
struct shm_link {
    struct shm_writer out;
    struct shm_reader in;
    struct connection *connection;
    int64_t longest_body;        /* of a packet */
    struct shm_segment *segment; /* the peer's, */
    int rank;                    /* and its rank there */
    int lane;
    struct distance distance;
    int loans, oldest_loan, newest_loan; /* chunks that the peer may still be reading */
    uint64_t returned; /* as far as is known, those of the packets before this position are free */
    bool lending;      /* it is on the list of links with loans */
    bool unreadable;   /* by process_vm_readv */
};

/* The address here of a place in the peer's segment, or NULL if it cannot be mapped. */
static inline void *link_reach(const struct shm_link *link, heap_place place) {
    return region_reach_in(&link->segment->regions, place);
}

static inline struct shm_arena *link_arena(const struct shm_link *link) {
    return shm_arena(link->segment, link->lane, link->rank);
}

static inline void link_wake(const struct shm_link *link) {
    alarm_wake_lanes(link->out.mailbox, link->out.lane_bit);
}

/* The rare steps of any link: transport/link.c. The first returns whether `bytes` more fit, after opening the
 * link or asking how far the reader is. */
bool link_find_room(struct shm_link *link, uint64_t bytes);
void tutti_link_call_reader(struct shm_link *link);
void link_set_flag(struct shm_link *link, uint32_t flag, bool on);

/* The same, within a host. */
bool ring_find_room(struct shm_link *link, uint64_t bytes);
void ring_call_reader(struct shm_link *link);
void ring_set_flag(struct shm_link *link, uint32_t flag, bool on);

static inline uint32_t ring_mark(uint64_t position) {
    return (uint32_t)position + 1;
}

static inline uint64_t packet_bytes(int64_t body_bytes) {
    return (sizeof(struct packet) + (uint64_t)body_bytes + CACHE_LINE - 1) & -(uint64_t)CACHE_LINE;
}

static inline bool ring_has_room(const struct shm_link *link, int64_t body_bytes) {
    return link->out.tail + packet_bytes(body_bytes) <= link->out.limit;
}

/* Where the next packet goes, if there is room. */
static inline struct packet *ring_next_packet(const struct shm_link *link) {
    return (struct packet *)(link->out.cells + (link->out.tail & link->out.mask));
}

/* A message is often answered. Taking the answer's line from the peer now overlaps half of that hand-over
 * with the way back to the program and in again. */
static inline void ring_expect_reply(const struct shm_link *link) {
    cpu_prefetch_to_write(address_plus(link->out.cells, (int64_t)(link->out.tail & link->out.mask)));
}

/* Returns where to write a body of up to the link's longest_body, or NULL while the ring is full. */
static inline void *ring_reserve(struct shm_link *link, int64_t body_bytes) {
    if (unlikely(!ring_has_room(link, body_bytes)) && !link_find_room(link, packet_bytes(body_bytes)))
        return NULL;
    return ring_next_packet(link)->body;
}

/* The reader's flags, on an open ring. Relaxed: they are hints, and order nothing. */
static inline uint32_t ring_flags(const struct shm_ring *ring) {
    return atomic_load_explicit(&ring->flags, memory_order_relaxed);
}

/* The next packet is often like the last, which took `bytes`. Its first line is the reader's to watch. If the
 * peer has not answered in between, it is a stream, whose lines are worth taking further ahead. */
static inline void ring_expect_more(struct shm_link *link, uint64_t bytes) {
    struct shm_writer *out = &link->out;
    bool streams = out->heard == link->in.head;
    out->heard = link->in.head;
    if (bytes <= RING_EXPECTED_BYTES)
        for (uint64_t at = CACHE_LINE; at <= bytes; at += CACHE_LINE)
            cpu_prefetch_to_write(out->cells + ((out->tail + at) & out->mask));
    if (streams && bytes <= COPY_LONG_BYTES + CACHE_LINE)
        for (uint64_t at = CACHE_LINE; at < bytes; at += CACHE_LINE)
            cpu_prefetch_to_write(out->cells + ((out->tail + RING_LOOKAHEAD_BYTES + at) & out->mask));
}

/* Hands the reader the next packet, whose body has been written, and which takes `bytes` of the ring. */
ALWAYS_INLINE void ring_publish(struct shm_link *link, struct packet *packet, int kind, int64_t body_bytes,
                                uint64_t bytes) {
    struct shm_writer *out = &link->out;
    char *cells = out->cells;
    uint64_t start = out->tail, end = start + bytes, mask = out->mask;
    packet->kind = (uint16_t)kind;
    packet->body_bytes = (uint16_t)body_bytes;
    if (unlikely(end < out->stale_until)) {
        /* Relaxed: the reader looks there only after the mark below. */
        atomic_store_explicit(&((struct packet *)(cells + (end & mask)))->mark, 0, memory_order_relaxed);
    }
    /* Release pairs with the acquire in ring_look. */
    atomic_store_explicit(&packet->mark, ring_mark(start), memory_order_release);
    out->tail = end;
    if (bytes > CACHE_LINE) {
        out->stale_until = end + mask + 1;
        ring_expect_more(link, bytes);
    }
    /* Taking lines ahead of need keeps a stream of packets from waiting for each in turn. */
    cpu_prefetch_to_write(cells + ((end + RING_LOOKAHEAD_BYTES) & mask));
    if (unlikely((alarm_lanes(out->mailbox) & out->lane_bit) || !(ring_flags(out->ring) & RING_POLLED)))
        tutti_link_call_reader(link);
}

ALWAYS_INLINE void ring_commit(struct shm_link *link, int kind, int64_t body_bytes) {
    ring_publish(link, ring_next_packet(link), kind, body_bytes, packet_bytes(body_bytes));
}

/* The packet at a position, or NULL if none has come after `patience` more looks. */
static inline const struct packet *ring_look(const struct shm_reader *in, uint64_t position, int patience) {
    const struct packet *packet = (struct packet *)(in->cells + (position & in->mask));
    /* Acquire pairs with the release in ring_publish. */
    for (; atomic_load_explicit(&packet->mark, memory_order_acquire) != ring_mark(position); cpu_relax())
        if (patience-- == 0)
            return NULL;
    return packet;
}

/* Asks for a packet's further lines all at once, well before its copy would. */
static inline void ring_expect_body(const struct packet *packet) {
    int64_t bytes = min64((int64_t)sizeof *packet + packet->body_bytes, RING_LOOKAHEAD_BYTES);
    for (int64_t at = CACHE_LINE; at < bytes; at += CACHE_LINE)
        __builtin_prefetch((const char *)packet + at);
}

/* The oldest packet that has not been consumed, or NULL. */
static inline const struct packet *ring_peek(const struct shm_link *link) {
    return ring_look(&link->in, link->in.head, 0);
}

/* Lets the writer reuse all that has been consumed, and the pieces that it named. */
static inline void ring_report(struct shm_link *link) {
    link->in.reported = link->in.head;
    /* Release pairs with the acquire in ring_consumed: our reads come before its next writes. */
    atomic_store_explicit(&link->in.ring->consumed, link->in.head, memory_order_release);
    distance_signal(&link->in.ring->beacon, link->in.head);
    link_wake(link);
}

/* Reports come a quarter of a ring apart, so that a writer that waits does not chase the reader by lines. */
static inline void ring_advance(struct shm_link *link, uint64_t bytes) {
    link->in.head += bytes;
    if (unlikely(link->in.head - link->in.reported > link->in.mask / 4))
        ring_report(link);
}

static inline void ring_consume(struct shm_link *link, const struct packet *packet) {
    ring_advance(link, packet_bytes(packet->body_bytes));
}

/* How far the peer has reported reading an open ring. */
static inline uint64_t ring_consumed(const struct shm_link *link) {
    /* Acquire pairs with the release in ring_report. */
    return atomic_load_explicit(&link->out.ring->consumed, memory_order_acquire);
}

/* For an open ring. */
static inline bool ring_reader_is_far(struct shm_link *link) {
    return distance_is_far(&link->distance, &link->out.ring->beacon);
}
