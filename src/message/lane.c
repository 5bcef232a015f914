/* Opening lanes, and choosing a group's. */
#include "message/lane.h"

#include "base/alloc.h"
#include "boot/boot.h"
#include "message/group.h"

struct lane tutti_lanes[SHM_LANES];
atomic_uint tutti_side_lanes;

static struct lock side_locks[SHM_LANES];

static void open_lane(int number, struct lock *lock) {
    struct lane *lane = &tutti_lanes[number];
    lane->number = number;
    lane->lock = lock;
    list_init(&lane->posted.queue);
    list_init(&lane->arrivals.queue);
    list_init(&lane->busy_peers);
    poll_open(&lane->rings, number);
    shuttles_open(number);
}

void lanes_open(void) {
    open_lane(0, &tutti_engine_lock);
    if (shm.lanes > 1)
        engine_enable_threads(); /* even if only other ranks asked: side lanes work only with the locks on */
}

static void open_side_lane(int number) {
    struct lane *lane = &tutti_lanes[number];
    open_lane(number, &side_locks[number]);
    lane->patience = main_lane->patience;
    size_t bytes = (size_t)boot.host_size * sizeof *lane->peers;
    lane->peers = memset(must_align(_Alignof(struct peer), bytes), 0, bytes);
    for (int rank = 0; rank < boot.host_size; rank++) {
        peer_init(&lane->peers[rank], lane);
        poll_attach(&lane->rings, &lane->peers[rank].link, &shm, rank);
    }
}

static bool is_within_segment(const struct roster *roster) {
    for (int rank = 0; rank < roster->size; rank++)
        if (roster->peers[rank]->link.segment != &shm)
            return false;
    return true;
}

struct lane *lane_for(const struct group *group) {
    int number = context_turn(group->context) % shm.lanes;
    if (!number || !is_within_segment(group->members) || !is_within_segment(group->targets))
        return main_lane;
    if (!tutti_lanes[number].peers) {
        open_side_lane(number);
        /* Release pairs with the acquire in lanes_at_side. */
        atomic_fetch_or_explicit(&tutti_side_lanes, 1U << number, memory_order_release);
    }
    return &tutti_lanes[number];
}
