/* Opens Tutti's provider through libdat2, makes the group, and waits for its events. */
#include "dat/group.h"

#include <stdlib.h>
#include <string.h>

enum { QUEUE_LENGTH = 8, MOST_ADDRESS_BYTES = 1024 };

DAT_IB_COLLECTIVE_HANDLE group;

static struct {
    pthread_barrier_t gate;
    _Alignas(max_align_t) char addresses[][MOST_ADDRESS_BYTES];
} * meeting;

static DAT_IA_HANDLE adapter;
static DAT_PZ_HANDLE zone;
static DAT_EVD_HANDLE events;
static DAT_IB_COLLECTIVE_MEMBER member;
static DAT_UINT64 completed_calls;

static void require(DAT_RETURN result, const char *what) {
    if (result == DAT_SUCCESS)
        return;
    const char *major = "an unknown error", *minor = "";
    dat_strerror(result, &major, &minor);
    fail("cannot %s: %s %s", what, major, minor);
}

DAT_CONTEXT group_context(void) {
    return (DAT_CONTEXT){.as_64 = completed_calls + 1};
}

DAT_HANDLE group_complete(DAT_RETURN posted) {
    DAT_EVENT event;
    DAT_COUNT more;
    DAT_IB_EXTENSION_EVENT_DATA data;
    require(posted, "start a collective");
    require(dat_evd_wait(events, DAT_TIMEOUT_INFINITE, 1, &event, &more), "wait for an event");
    memcpy(&data, event.event_extension_data, sizeof data);
    if ((int)event.event_number != DAT_IB_COLLECTIVE_EVENT || data.status != DAT_OP_SUCCESS ||
        data.coll.context.as_64 != ++completed_calls)
        fail("wrong event: number %#x, status %d", event.event_number, data.status);
    return data.coll.handle;
}

void group_prepare(void) {
    meeting = team_share_before_fork(sizeof *meeting + team_size * sizeof *meeting->addresses);
    gate_init(&meeting->gate);
}

static void swap_addresses(void) {
    DAT_UINT32 bytes;
    require(dat_ib_collective_create_member(adapter, NULL, &member, &bytes), "create a member");
    if (bytes > MOST_ADDRESS_BYTES)
        fail("no room for an address of %u bytes", bytes);
    memcpy(meeting->addresses[team_rank], member, bytes);
    pthread_barrier_wait(&meeting->gate);
}

void group_join(void) {
    DAT_EVD_HANDLE errors = DAT_HANDLE_NULL;
    require(dat_ia_open("tutti", QUEUE_LENGTH, &errors, &adapter),
            "open the provider tutti (DAT_OVERRIDE must name etc/tutti/dat.conf)");
    require(dat_pz_create(adapter, &zone), "create a protection zone");
    require(dat_evd_create(adapter, QUEUE_LENGTH, DAT_HANDLE_NULL, DAT_EVD_DTO_FLAG, &events),
            "create an event dispatcher");
    swap_addresses();

    DAT_IB_COLLECTIVE_MEMBER *members = calloc(team_size, sizeof *members);
    if (!members)
        fail("no memory");
    for (int rank = 0; rank < team_size; rank++)
        members[rank] = meeting->addresses[rank];
    group = group_complete(dat_ib_collective_create_group(members, team_size, team_rank, 1, NULL, events,
                                                          zone, group_context()));
    free(members);
}

void group_leave(void) {
    pthread_barrier_wait(&meeting->gate);
    require(dat_ib_collective_free_group(group), "free the group");
    require(dat_ib_collective_free_member(adapter, member), "free the member");
    require(dat_evd_free(events), "free the event dispatcher");
    require(dat_pz_free(zone), "free the protection zone");
    require(dat_ia_close(adapter, DAT_CLOSE_GRACEFUL_FLAG), "close the provider");
}
