/* The peers of this job, and rosters of any peers. */
#include "message/peer.h"

#include "base/alloc.h"
#include "message/lane.h"
#include "message/stranger.h"
#include "transport/net/net.h"

#include <stdlib.h>

static struct peer *peers; /* by rank */
static struct list rosters = LIST_EMPTY(rosters);

void peer_init(struct peer *peer, struct lane *lane) {
    peer->lane = lane;
    peer->quick_bytes = -1; /* the first send opens the ring */
    list_init(&peer->openings);
    list_init(&peer->streams);
    list_init(&peer->replies);
    list_init(&peer->fetches);
}

void peers_open(void) {
    static void *volatile block;                               /* kept for leak checkers */
    block = must_calloc((size_t)boot.size + 1, sizeof *peers); /* which leaves a large one untouched */
    peers = (struct peer *)round_up((intptr_t)block, _Alignof(struct peer));
    for (int rank = 0, host_rank = 0; rank < boot.size; rank++) {
        if (boot_host_of(rank) == boot.host) {
            peer_init(&peers[rank], main_lane);
            poll_attach(&main_lane->rings, &peers[rank].link, &shm, host_rank++);
        }
    }
}

void peer_open_remote(struct peer *peer) {
    peer_init(peer, main_lane);
    net_attach(&peer->link, peer_address(peer));
}

struct peer *peer_self(void) {
    return &peers[boot.rank];
}

struct peer *peer_known(struct peer_address address) {
    if (address.job != boot.id)
        return stranger_find(address);
    return address.rank < (uint64_t)boot.size ? &peers[address.rank] : NULL;
}

struct peer *peer_heard_from(struct peer_address address, uint64_t segment) {
    struct peer *peer = peer_known(address) ?: stranger_add(address, segment);
    peer_make_usable(peer);
    return peer;
}

bool peer_is_of_this_job(const struct peer *peer) {
    return (uintptr_t)peer - (uintptr_t)peers < (size_t)boot.size * sizeof *peers;
}

int peer_number(const struct peer *peer) {
    return peer_is_of_this_job(peer) ? (int)(peer - peers) : stranger_of(peer)->number;
}

int peer_count(void) {
    return boot.size + stranger_count();
}

struct peer_address peer_address(const struct peer *peer) {
    return peer_is_of_this_job(peer) ? (struct peer_address){boot.id, (uint64_t)(peer - peers)}
                                     : stranger_of(peer)->address;
}

uint64_t peer_host(const struct peer *peer) {
    return peer_is_of_this_job(peer) ? boot_segment_id(boot_host_of(peer_number(peer)))
                                     : stranger_of(peer)->segment;
}

bool peer_is_local(const struct peer *peer) {
    return peer_is_of_this_job(peer) ? boot_host_of(peer_number(peer)) == boot.host
                                     : peer->link.segment != NULL;
}

bool roster_is_local(const struct roster *roster) {
    for (int i = 0; (boot.hosts > 1 || stranger_count()) && i < roster->size; i++)
        if (!peer_is_local(roster->peers[i]))
            return false;
    return true;
}

struct roster *roster_new(int size) {
    struct roster *roster = must_calloc(1, sizeof *roster + (size_t)size * sizeof(void *));
    *roster = (struct roster){.references = 1, .size = size};
    list_append(&rosters, &roster->link);
    return roster;
}

void roster_release(struct roster *roster) {
    if (--roster->references > 0)
        return;
    list_remove(&roster->link);
    free(roster);
}

void rosters_mark_peers(bool *by_number) {
    list_for_each (link, &rosters) {
        const struct roster *roster = container_of(link, struct roster, link);
        for (int i = 0; i < roster->size; i++)
            if (roster->peers[i]) /* it may not be filled yet */
                by_number[peer_number(roster->peers[i])] = true;
    }
}

int roster_find(const struct roster *roster, const struct peer *peer) {
    int likely_rank = peer_number(peer); /* most rosters are the world's */
    if (likely_rank < roster->size && roster->peers[likely_rank] == peer)
        return likely_rank;
    for (int rank = 0; rank < roster->size; rank++)
        if (roster->peers[rank] == peer)
            return rank;
    return -1;
}
