/* One send or one receive. */
#pragma once

#include "base/list.h"
#include "layout/layout.h"
#include "message/envelope.h"
#include "message/request.h"
#include "transport/shm/shuttle.h"
#include "transport/shm/ticket.h"

struct peer;

enum transfer_stage {
    SEND_WAITING,     /* in `openings`; nothing has left */
    SEND_EAGER,       /* first in `openings`; its pieces are leaving, or about to */
    SEND_OFFERED,     /* its envelope has left, and the receiver has not answered */
    SEND_WITHDRAWING, /* in `streams`, to take the offer back */
    SEND_STREAMING,   /* in `streams`, with data to copy */
    SEND_SETTLING,    /* the rest is up to the receiver */
    RECEIVE_POSTED,
    RECEIVE_INDEXED, /* posted, and found by its key */
    RECEIVE_MATCHED,
};

/* A send's manner is any of these together. */
enum {
    MANNER_PLAIN = 0,
    MANNER_SYNCHRONOUS = 1, /* it ends only when it has been matched */
    MANNER_SPARING = 2,     /* likewise, but only to spare the receiver's memory */
    MANNER_ATTENDED = 4,    /* its caller stays until it has ended */
};

struct transfer {
    struct request request;
    struct list link;         /* in the queue that its stage names; for a matched receive, in `replies` */
    struct envelope envelope; /* a receive's pattern gives way to the message's envelope */
    struct span data;
    int64_t bytes;   /* to move; for a receive that has ended, how many it got */
    int64_t offered; /* the length of a receive's message, which may be more */
    enum transfer_stage stage;
    uint8_t manner; /* of a send */

    /* Nothing below is set for a message that fits a packet. */
    uint8_t owed; /* by a receive to its sender */
    bool withdrawn;
    int awaited; /* by a send that the network has offered: its end, and answers to withdrawals; otherwise 0
                  */
    union {
        uint64_t age;         /* of an indexed receive */
        uint64_t accepted_at; /* of a matched one: its ring's position after the ACCEPT */
    };
    struct peer *peer;
    struct transfer *partner; /* an address in the peer: only ever sent back */
    int64_t moved;            /* by either side, as far as this one knows */
    int64_t unreported;       /* bytes that this side copied directly, and has not told the other of */
    struct ticket ticket;
    struct claim claim; /* what a sender has claimed and not yet copied */
    struct load {
        struct shuttle shuttle; /* that a sender is filling, */
        int32_t done, bytes;    /* until these are equal */
    } load;
    char *mapped;           /* the other side's buffer, if this process can address it */
    uintptr_t remote;       /* or, for process_vm_readv, the sender's own address of it */
    struct list fetch_link; /* in the peer's `fetches`; `next` is NULL if not */
};

static inline bool transfer_is_send(const struct transfer *transfer) {
    return transfer->stage < RECEIVE_POSTED;
}
