/* Reading a message that has come with one packet: in the packet itself, or in a small shuttle. */
#pragma once

#include "message/protocol.h"
#include "transport/shm/ring.h"

struct whole {
    const struct envelope *envelope;
    const char *data;
    int64_t bytes;
};

static inline bool packet_is_whole(const struct packet *packet) {
    return likely(packet->kind == PACKET_WHOLE) || packet->kind == PACKET_SHUTTLED;
}

/* It also asks for the data's lines. */
ALWAYS_INLINE struct whole whole_open(const struct shm_link *link, const struct packet *packet) {
    const struct envelope *envelope = (const struct envelope *)packet->body;
    if (likely(packet->kind == PACKET_WHOLE)) {
        ring_expect_body(packet);
        return (struct whole){envelope, (const char *)(envelope + 1),
                              packet->body_bytes - (int64_t)sizeof *envelope};
    }
    struct shuttle shuttle = ((const struct shuttled *)packet->body)->shuttle;
    const char *data = shuttle_address(link->lane, shuttle.number);
    copy_expect(data, shuttle.warm_bytes); /* as lines to write, since they soon will be */
    return (struct whole){envelope, data, shuttle.warm_bytes};
}

ALWAYS_INLINE void whole_close(struct shm_link *link, const struct packet *packet) {
    if (unlikely(packet->kind == PACKET_SHUTTLED))
        shuttle_keep(link->lane, ((const struct shuttled *)packet->body)->shuttle);
    ring_consume(link, packet);
}
