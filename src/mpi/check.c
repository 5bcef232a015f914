/* What --check does when MPI starts and ends. */
#include "mpi/check.h"

#include "base/findings.h"
#include "base/hash.h"
#include "base/printable.h"
#include "base/settings.h"
#include "message/census.h"
#include "message/rounds.h"
#include "mpi/comm_identify.h"
#include "mpi/point_to_point.h"

#include <stdio.h>

static const char *comm_name(uint64_t context) {
    const char *name = NULL;
    static char shown[PRINTABLE_GROWTH * MPI_MAX_OBJECT_NAME]; /* findings come one at a time */
    return mpi_comm_identify(context, &name) && name ? printable(shown, name, printable_locale_is_utf8())
                                                     : NULL;
}

void mpi_check_begin(void) {
    if (!settings.check)
        return;
    findings_group_name = comm_name;
    settings.eager_limit = -1; /* not even an empty send ends before its receive */
}

struct requests {
    const struct mpi_request **items;
    size_t count, room;
};

/* It only collects, since a finding searches the handles too. */
static bool collect_if_active(const void *object, const void *state) {
    const struct mpi_request *request = object;
    struct requests *left = (struct requests *)state;
    if (!request->active || request == &mpi_request_sent)
        return false;
    if (left->count == left->room)
        left->items =
            must_realloc(left->items, left->room = 2 * left->room + 1, sizeof(struct mpi_request *));
    left->items[left->count++] = request;
    return false;
}

static void report_request(const struct mpi_request *request) {
    uint64_t context = request->comm ? request->comm->group->context : 0, sort = (uintptr_t)request->class;
    const char *state =
        mpi_request_is_pending(request) ? "is still pending at the end" : "was never waited for";
    if (!request->class->sends && request->class != &tutti_receive_class) {
        finding(context, sort, "the request for %s %s", request->class->waits_for ?: "an operation", state);
        return;
    }
    char rank[32] = "any rank", tag[32] = "any tag";
    if (request->peer.rank != MPI_ANY_SOURCE)
        snprintf(rank, sizeof rank, request->peer.rank < 0 ? "no rank" : "rank %d", request->peer.rank);
    if (request->peer.tag != MPI_ANY_TAG)
        snprintf(tag, sizeof tag, "tag %d", request->peer.tag);
    finding(context, hash_add(sort, (uint64_t)request->peer.tag), "a %s %s with %s %s",
            request->class->sends ? "send to" : "receive from", rank, tag, state);
}

static bool report_message(const struct census_entry *message, void *unused) {
    (void)unused;
    const char *name;
    if (mpi_comm_identify(message->envelope.context, &name)) /* and not one of the engine's own */
        finding(message->envelope.context, hash_add(0, (uint64_t)message->envelope.tag),
                "a message of %lld bytes from rank %d with tag %d was never received",
                (long long)message->bytes, message->envelope.source, message->envelope.tag);
    return true;
}

static bool is_programs_own(const void *object, const void *unused) {
    (void)unused;
    return !handle_is_predefined(((const struct mpi_object *)object)->handle);
}

void mpi_check_leftovers(void) {
    if (!settings.check)
        return;
    struct requests left = {0};
    handle_search(HANDLE_REQUEST, collect_if_active, &left);
    for (size_t i = 0; i < left.count; i++)
        report_request(left.items[i]);
    free(left.items);
    while (rounds_make_full(main_lane)) {
    }
    census_begin();
    census_unexpected(report_message, NULL);
    census_end();
    if (handle_search(HANDLE_MESSAGE, is_programs_own, NULL))
        finding(0, HANDLE_MESSAGE, "a message that MPI_Mprobe or MPI_Improbe matched was never received");
    fflush(stdout); /* another rank's verdict may end the job */
}

int mpi_check_verdict(void) {
    int64_t count = settings.check ? findings_count() : 0;
    if (count == 0)
        return MPI_SUCCESS;
    return mpi_error(MPI_ERR_OTHER, "--check has found %lld mistake%s on this rank", (long long)count,
                     count == 1 ? "" : "s");
}
