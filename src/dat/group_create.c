/* Making a group from its members' addresses. Each member computes the same context by itself, and a first
 * barrier gives the event, by when every member has reached every other. */
#include "base/alloc.h"
#include "base/hash.h"
#include "dat/dispatcher.h"
#include "dat/group.h"
#include "dat/member.h"
#include "dat/zone.h"

#include <stdlib.h>

static const char call[] = "dat_ib_collective_create_group";

struct proposal {
    DAT_IB_COLLECTIVE_MEMBER *members;
    DAT_COUNT size;
    DAT_IB_COLLECTIVE_RANK rank;
    DAT_IB_COLLECTIVE_ID id;
    struct dat_object *dispatcher, *zone;
    DAT_CONTEXT context;
};

static DAT_RETURN check_proposal(const struct proposal *proposal) {
    DAT_RETURN error = dat_dispatcher_check(call, proposal->dispatcher) ?: dat_zone_check(call, proposal->zone)
                           ?: dat_check_pointer(call, 1, "members", proposal->members);
    if (error)
        return error;
    if (proposal->zone->adapter != proposal->dispatcher->adapter)
        return dat_bad_handle(call, DAT_INVALID_HANDLE_PZ, (void *)proposal->zone, "a PZ of the EVD's IA");
    if (proposal->size < 1)
        return dat_bad_argument(call, 2, "group_size = %d is not positive", proposal->size);
    if (proposal->rank >= (unsigned)proposal->size)
        return dat_bad_argument(call, 3, "self = %u is not a rank of a group of %d", proposal->rank,
                                proposal->size);
    return DAT_SUCCESS;
}

static DAT_RETURN read_addresses(const struct proposal *proposal, struct dat_address *addresses) {
    for (int i = 0; i < proposal->size; i++)
        if (!dat_address_read(proposal->members[i], &addresses[i]))
            return dat_refuse(DAT_INVALID_ADDRESS, DAT_INVALID_ADDRESS_MALFORMED, call,
                              "members[%d] = %p does not point to a member's bytes", i, proposal->members[i]);
    return DAT_SUCCESS;
}

static int compare_addresses(const void *first, const void *second) {
    return memcmp(first, second, sizeof(struct dat_address));
}

static DAT_RETURN check_distinct(const struct dat_address *addresses, int size) {
    struct dat_address *sorted = must_copy(addresses, (size_t)size * sizeof *sorted);
    qsort(sorted, (size_t)size, sizeof *sorted, compare_addresses);
    bool repeats = false;
    for (int i = 1; i < size; i++)
        repeats |= compare_addresses(&sorted[i - 1], &sorted[i]) == 0;
    free(sorted);
    return repeats ? dat_bad_argument(call, 1, "members names one member twice") : DAT_SUCCESS;
}

static DAT_RETURN refuse_unreached(int member) {
    if (peers_are_full())
        return dat_refuse(DAT_INSUFFICIENT_RESOURCES, DAT_RESOURCE_MEMORY, call,
                          "members[%d] is one process too many: this one knows %d that still run", member,
                          peer_count() - 1);
    return dat_refuse(DAT_INVALID_ADDRESS, DAT_INVALID_ADDRESS_UNREACHABLE, call,
                      "members[%d] has ended, is on another host or of another user, or has other "
                      "settings for collectives",
                      member);
}

static DAT_RETURN reach_all(const struct dat_address *addresses, struct roster *roster) {
    for (int i = 0; i < roster->size; i++)
        if (!(roster->peers[i] = peer_reach(&addresses[i].process)))
            return refuse_unreached(i);
    return DAT_SUCCESS;
}

/* Members that have no launcher are each a job, so only their cards say who shares a host. */
static void tell_machines(struct group *group, const struct dat_address *addresses) {
    uint64_t *machines = must_calloc((size_t)group->size, sizeof *machines);
    for (int i = 0; i < group->size; i++)
        machines[i] = addresses[i].process.machine;
    coll_learn_machines(group, machines);
    free(machines);
}

static void open_group(const struct proposal *proposal, const struct dat_address *addresses, uint64_t context,
                       struct roster *roster) {
    struct dat_group *group = dat_object_new(KIND_GROUP, sizeof *group, proposal->dispatcher->adapter);
    group->group = group_new_sealed(context, roster, (int)proposal->rank);
    tell_machines(group->group, addresses);
    group->dispatcher = proposal->dispatcher;
    group->dispatcher->users++;
    group->zone = proposal->zone;
    group->zone->users++;
    list_init(&group->started);
    list_init(&group->held);
    group->blocks = must_calloc(2 * (size_t)roster->size, sizeof *group->blocks);
    dat_group_submit(group, &(struct coll_call){.kind = COLL_BARRIER, .group = group->group},
                     DAT_IB_COLLECTIVE_CREATE_DATA, proposal->context, DAT_COMPLETION_DEFAULT_FLAG);
}

static DAT_RETURN join(const struct proposal *proposal, const struct dat_address *addresses) {
    struct dat_member *self = dat_member_at(proposal->dispatcher->adapter, &addresses[proposal->rank]);
    if (!self)
        return dat_bad_argument(call, 3, "self = %u, but members[%u] is not a live member of the EVD's IA",
                                proposal->rank, proposal->rank);
    struct roster *roster = roster_new(proposal->size);
    DAT_RETURN error = reach_all(addresses, roster);
    if (!error) {
        uint64_t key =
            hash_bytes(hash_mix(proposal->id), addresses, (size_t)roster->size * sizeof *addresses);
        open_group(proposal, addresses, hash_add(key, dat_member_count_group(self, key)), roster);
    }
    roster_release(roster);
    return error;
}

DAT_RETURN dat_group_create(DAT_EVD_HANDLE dispatcher, va_list list) {
    struct proposal proposal = {.dispatcher = dispatcher};
    proposal.members = va_arg(list, DAT_IB_COLLECTIVE_MEMBER *);
    proposal.size = va_arg(list, DAT_COUNT);
    proposal.rank = va_arg(list, DAT_IB_COLLECTIVE_RANK);
    proposal.id = va_arg(list, DAT_IB_COLLECTIVE_ID);
    (void)va_arg(list, DAT_IB_COLLECTIVE_GROUP *); /* a hint at who shares a host, which the engine knows */
    proposal.zone = va_arg(list, DAT_PZ_HANDLE);
    proposal.context = va_arg(list, DAT_CONTEXT);
    DAT_RETURN error = check_proposal(&proposal);
    if (error)
        return error;
    struct dat_address *addresses = must_calloc((size_t)proposal.size, sizeof *addresses);
    error = read_addresses(&proposal, addresses) ?: check_distinct(addresses, proposal.size)
                ?: join(&proposal, addresses);
    free(addresses);
    return error;
}
