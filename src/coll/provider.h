/* Providers, and the algorithms that they offer.
 *
 * Every rank must make the same choice. So the predicates look only at what all ranks know: the group's
 * size and placement, whether it is crowded, whether the operation commutes, and bytes where the standard
 * makes them equal.
 */
#pragma once

#include "coll/task.h"

struct coll_algorithm {
    const char *name;
    unsigned kinds;
    bool two_sided; /* it serves two-sided groups, and no others */
    /* Whether it gives the right result for this call. NULL means always. */
    bool (*can)(const struct coll_call *call);
    /* Whether it is a better choice than those after it. NULL means always; a setting overrides it. */
    bool (*suits)(const struct coll_call *call);
    /* Whether its steps change nothing but the call's buffers and the group's own state, and so need not hold
     * the engine's lock. NULL means never. */
    bool (*is_self_contained)(const struct coll_call *call);
    /* STATUS_DECLINED, from all ranks and before any data has moved, passes the call to the next one. */
    enum status (*step)(struct coll_task *task);
};

struct coll_provider {
    const char *name;
    bool (*accepts)(const struct group *group);     /* NULL means any group */
    const struct coll_algorithm *const *algorithms; /* in the order to ask them; NULL ends the list */
};

extern const struct coll_provider coll_self_provider, coll_hier_provider, coll_shm_provider,
    coll_p2p_provider;
