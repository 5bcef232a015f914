/* Peers, and ordered lists of them. */
#pragma once

#include "base/list.h"
#include "transport/address.h"

struct peer;

struct peer *peer_self(void);

/* A rank of this job, or a process that has been reached; otherwise NULL. */
struct peer *peer_known(struct peer_address address);

/* Makes this process reachable by whoever gets the card, however it was started. */
struct peer_card peer_publish(void);

/* NULL if the process is of this host and cannot be reached, or chooses collectives by other settings. Two
 * processes exchange messages once each has reached the other. */
struct peer *peer_reach(const struct peer_card *card);

/* A process listens to other hosts only once it has reached one there, or after this call. */
void peer_listen_to_other_hosts(void);

/* Whether this process knows as many processes of other jobs on this host as it can. */
bool peers_are_full(void);

/* Such a process is forgotten when it has ended, by any wait or by this call; but not while a group has it,
 * or the sum of its pins is positive. While a roster has it, it keeps its address and number. */
void peers_forget_ended(void);
void peer_pin(struct peer *peer, int change);

struct peer_address peer_address(const struct peer *peer);
bool peer_is_of_this_job(const struct peer *peer);

/* Whether it shares memory with this process. Among any peers, all agree on who shares with whom. */
bool peer_is_local(const struct peer *peer);

/* Equal for the ranks that a job has on one host, and the same in every process that asks. */
uint64_t peer_host(const struct peer *peer);

/* Peers are numbered from 0 to peer_count() - 1, in this process only, so that sets of them can be arrays. */
int peer_number(const struct peer *peer);
int peer_count(void);

/* It never changes once filled, so groups share it. */
struct roster {
    int references; /* under the engine's lock */
    int size;
    struct list link; /* among all rosters */
    struct peer *peers[];
};

/* The caller fills `peers`, and may lower `size`. */
struct roster *roster_new(int size);
void roster_release(struct roster *roster);

static inline struct roster *roster_hold(struct roster *roster) {
    roster->references++;
    return roster;
}

/* The peer's position, or -1. */
int roster_find(const struct roster *roster, const struct peer *peer);

/* A group counts its rosters in while it lives: then the loss of a peer of another job is fatal. */
void roster_count_need(const struct roster *roster, int change);

/* Whether all of its peers are local. */
bool roster_is_local(const struct roster *roster);

enum crowding {
    NOT_CROWDED,
    CROWDED,
    CROWDED_ON_FEW_CPUS, /* so few that sharing work out among them costs more than it saves */
};

/* Whether its peers are local, and outnumber their CPUs. Each of them gives the same answer. */
enum crowding roster_crowding(const struct roster *roster);
