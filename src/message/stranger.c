/* Meeting processes of other jobs by their cards, and forgetting the guests among them. */
#include "message/stranger.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/settings.h"
#include "message/call.h"
#include "message/lane.h"
#include "message/wait.h"
#include "transport/net/net.h"
#include "transport/shm/guest.h"

#include <stdlib.h>

/* A guest is missed at one look and fatal at the next, so that its launcher can speak first. */
enum { LOOK_NANOSECONDS = 500000000 };

static struct table strangers;
static struct stranger **places; /* by number, from boot.size on; NULL where one has been forgotten */
static int place_count, first_free_place;
static int guest_count, needed_guests;
static struct cpu_tally guests_cpus;

struct peer *stranger_find(struct peer_address address) {
    struct table_entry *entry = table_find(&strangers, (struct table_key){address.job, address.rank});
    return entry ? &container_of(entry, struct stranger, entry)->peer : NULL;
}

int stranger_count(void) {
    return place_count;
}

const struct stranger *stranger_at(int place) {
    return places[place];
}

static int take_place(struct stranger *stranger) {
    while (first_free_place < place_count && places[first_free_place])
        first_free_place++;
    if (first_free_place == place_count && (place_count & (place_count - 1)) == 0)
        places = must_realloc(places, 2 * (size_t)place_count + 1, sizeof *places);
    place_count += first_free_place == place_count;
    places[first_free_place] = stranger;
    return first_free_place;
}

struct peer *stranger_add(struct peer_address address, uint64_t segment) {
    struct stranger *stranger = must_align(_Alignof(struct stranger), sizeof *stranger);
    *stranger = (struct stranger){.entry.key = {address.job, address.rank},
                                  .address = address,
                                  .segment = segment,
                                  .number = boot.size + take_place(stranger)};
    table_insert(&strangers, &stranger->entry);
    return &stranger->peer;
}

static bool is_guest(const struct stranger *stranger) {
    return stranger && stranger->peer.link.segment;
}

static void dismiss(struct stranger *stranger) {
    struct peer *peer = &stranger->peer;
    if (peer->unexpected_bytes)
        arrivals_forget(peer);
    peer_hang_up(peer);
    poll_detach(&main_lane->rings, &peer->link);
    guest_dismiss(&peer->link);
    stranger->is_dismissed = true;
    guest_count--;
}

static void free_dismissed(void) {
    bool *is_named = must_calloc((size_t)peer_count(), sizeof *is_named);
    rosters_mark_peers(is_named);
    for (int place = place_count; place-- > 0;) {
        struct stranger *stranger = places[place];
        if (stranger && stranger->is_dismissed && !is_named[stranger->number]) {
            table_remove(&strangers, &stranger->entry);
            free(stranger);
            places[place] = NULL;
        }
        place_count -= place == place_count - 1 && !places[place];
    }
    first_free_place = 0;
    free(is_named);
}

void peers_forget_ended(void) {
    int before = guest_count;
    for (int place = 0; place < place_count; place++) {
        struct stranger *stranger = places[place];
        if (is_guest(stranger) && !stranger->needs && !stranger->pins && !stranger->peer.busy_link.next &&
            guest_has_ended(&stranger->peer.link))
            dismiss(stranger);
    }
    if (guest_count < before)
        free_dismissed();
}

static void check_life(struct stranger *stranger) {
    const struct shm_link *link = &stranger->peer.link;
    /* Relaxed: the process has ended since it last wrote that. */
    bool is_lost = stranger->needs && guest_has_ended(link) &&
                   atomic_load_explicit(&link->out.mailbox->is_in_job, memory_order_relaxed);
    if (is_lost && stranger->is_missed)
        boot_fail("lost rank %d of a connected job (process %d), which ended without calling MPI_Finalize",
                  (int)stranger->address.rank, link->out.mailbox->pid);
    stranger->is_missed = is_lost;
}

static void look_at_guests(void) {
    static int64_t next_look;
    if (!guest_count || clock_nanoseconds() < next_look)
        return;
    next_look = clock_nanoseconds() + LOOK_NANOSECONDS;
    for (int place = 0; place < place_count; place++)
        if (is_guest(places[place]))
            check_life(places[place]);
    peers_forget_ended();
}

static struct peer *add_guest(const struct peer_card *card) {
    bool may_exist = card->host_rank < JOB_MOST_RANKS && !peers_are_full();
    struct shm_segment *segment = may_exist ? guest_visit(card->segment, (int)card->host_rank) : NULL;
    if (!segment)
        return NULL;
    struct peer *guest = stranger_add(card->address, card->segment);
    peer_init(guest, main_lane);
    poll_attach(&main_lane->rings, &guest->link, segment, (int)card->host_rank);
    guest_count++;
    guest_count_cpus(&guests_cpus, shm.mailbox);
    guest_count_cpus(&guests_cpus, guest->link.out.mailbox);
    main_lane->rings.on_sweep = look_at_guests;
    return guest;
}

bool peers_are_full(void) {
    return guest_count == SHM_GUESTS;
}

struct peer_card peer_publish(void) {
    static struct peer_card card;
    if (card.address.job)
        return card;
    guest_welcome();
    card = (struct peer_card){.address = peer_address(peer_self()),
                              .settings_digest = settings_job_digest(),
                              .segment = shm.id,
                              .host_rank = (uint32_t)boot.host_rank};
    net_describe_self(&card);
    return card;
}

void peer_listen_to_other_hosts(void) {
    const char *failure = net_listen();
    if (failure && settings.verbose)
        log_line("only processes of this host can connect, since the network cannot be used: %s", failure);
}

static bool has_ended(const struct stranger *stranger) {
    return stranger->is_dismissed || (is_guest(stranger) && guest_has_ended(&stranger->peer.link));
}

struct peer *peer_reach(const struct peer_card *card) {
    struct peer *known = peer_known(card->address);
    if (known && !peer_is_of_this_job(known) && has_ended(stranger_of(known)))
        return NULL;
    if (known || card->address.job == boot.id || card->settings_digest != settings_job_digest())
        return known;
    if (card->machine == peer_publish().machine)
        return add_guest(card);
    const char *failure = net_introduce(card);
    if (failure)
        log_line("cannot reach a process of another host: %s", failure);
    return failure ? NULL : stranger_add(card->address, card->segment);
}

void peer_pin(struct peer *peer, int change) {
    if (!peer_is_of_this_job(peer))
        stranger_of(peer)->pins += change;
}

/* Only guests that are needed count as crowding us. */
static void count_need(struct stranger *stranger, int change) {
    if (stranger->is_dismissed)
        boot_fail("a group names rank %d of a job that has ended", (int)stranger->address.rank);
    if (!is_guest(stranger)) {
        net_count_need(stranger->address, change);
        return;
    }
    if (stranger->needs == 0 || stranger->needs + change == 0) {
        needed_guests += change;
        way_set_crowded(needed_guests ? boot.host_size + needed_guests > max64(boot.cpus, guests_cpus.count)
                                      : boot_is_crowded());
    }
    stranger->needs += change;
}

void roster_count_need(const struct roster *roster, int change) {
    for (int i = 0; strangers.size && i < roster->size; i++)
        if (!peer_is_of_this_job(roster->peers[i]))
            count_need(stranger_of(roster->peers[i]), change);
}

enum crowding roster_crowding(const struct roster *roster) {
    enum { FEW_CPUS = 3 };
    if (!roster_is_local(roster))
        return NOT_CROWDED;
    struct cpu_tally cpus = {0};
    bool has_guests = false;
    for (int i = 0; guest_count && i < roster->size; i++) {
        guest_count_cpus(&cpus, roster->peers[i]->link.out.mailbox);
        has_guests |= roster->peers[i]->link.segment != &shm;
    }
    if (has_guests ? roster->size <= cpus.count : !boot_is_crowded())
        return NOT_CROWDED;
    return (has_guests ? cpus.count : boot.cpus) <= FEW_CPUS ? CROWDED_ON_FEW_CPUS : CROWDED;
}
