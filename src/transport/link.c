/* Where a link's rare steps part: to its rings, or to its connection. The common ones are in shm/ring.h, and
 * the same for both. */
#include "transport/net/net.h"
#include "transport/shm/ring.h"

bool link_find_room(struct shm_link *link, uint64_t bytes) {
    return link->connection ? net_find_room(link, bytes) : ring_find_room(link, bytes);
}

void tutti_link_call_reader(struct shm_link *link) {
    if (link->connection)
        net_carry(link);
    else
        ring_call_reader(link);
}

void link_set_flag(struct shm_link *link, uint32_t flag, bool on) {
    if (unlikely(link->connection))
        net_set_flag(link, flag, on);
    else
        ring_set_flag(link, flag, on);
}
