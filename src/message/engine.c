/* Starting and stopping the engine. */
#include "message/engine.h"

#include "base/log.h"
#include "base/settings.h"
#include "boot/boot.h"
#include "memory/image.h"
#include "message/lane.h"
#include "message/wait.h"
#include "transport/net/net.h"

static struct group *world, *self;
static int users;

static struct group *group_of_ranks(uint64_t context, int first, int count) {
    struct roster *roster = roster_new(count);
    for (int i = 0; i < count; i++)
        roster->peers[i] = peer_known((struct peer_address){boot.id, (uint64_t)first + (uint64_t)i});
    struct group *group = group_new(context, roster, NULL);
    roster_release(roster);
    return group;
}

static void open_engine(void) {
    settings_load();
    boot_join(net_open);
    shm_open_segment();
    lanes_open();
    peers_open();
    if (boot.hosts > 1)
        net_start();
    way_set_crowded(boot_is_crowded());
    world = group_of_ranks(context_with_turn(boot.id, 0), 0, boot.size);
    self = group_of_ranks(context_with_turn(group_fresh_context(), 0), boot.rank, 1);
    if (settings.verbose && boot.rank == 0)
        log_line("Tutti " TUTTI_VERSION ", %d ranks on %d CPUs", boot.size, boot.cpus);
}

void engine_start(void) {
    boot_need_job();
    engine_start_anywhere();
    if (users++ > 0)
        return;
    boot_enter();
    atomic_store_explicit(&shm.mailbox->is_in_job, true, memory_order_relaxed); /* read once we have ended */
    net_enter();
}

void engine_start_anywhere(void) {
    if (!world)
        image_trust_new_threads(open_engine);
}

/* The segment stays mapped, since the program may still hold blocks of the heap, or start again. */
void engine_stop(void) {
    if (--users > 0)
        return;
    net_leave();
    atomic_store_explicit(&shm.mailbox->is_in_job, false, memory_order_relaxed);
    boot_leave();
}

bool engine_has_one_user(void) {
    return users == 1;
}

struct group *engine_world(void) {
    return group_hold(world);
}

struct group *engine_self(void) {
    return group_hold(self);
}
