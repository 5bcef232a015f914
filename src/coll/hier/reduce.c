/* Reduce and allreduce: each part reduces to its leader, the leaders reduce, and in an allreduce each then
 * spreads the result. While one segment of a long vector crosses, the parts spread the one before it and
 * reduce the one after.
 *
 * Cost: a reduce within a part, a reduce or allreduce among h ranks, and for an allreduce 1 round.
 * Limits: an operation that does not commute needs parts that are runs of ranks. In a reduce, the leaders
 * other than the root hold two segments. */
#include "coll/hier/hier.h"

struct state {
    struct segment rising, crossing;
    struct span room; /* for two segments, at a leader with no receive buffer */
};

static bool can(const struct coll_call *call) {
    return call->reducer->commutes || hierarchy_of(call)->partition->in_order;
}

/* Within a host, a long vector is better shared out among all CPUs than left to the leaders. */
static bool suits(const struct coll_call *call) {
    enum { LONGEST_ON_A_HOST = 4 << 10 };
    return hier_spans_hosts(call) || span_bytes(&call->send.span) <= LONGEST_ON_A_HOST;
}

static bool gets_result(const struct coll_call *call) {
    return call->kind == COLL_ALLREDUCE || coll_is_root(call);
}

static void begin(struct coll_task *task, struct state *s) {
    const struct coll_call *call = task->call;
    s->rising = hier_first_segment(call, &call->send.span);
    s->crossing.count = 0;
    if (!gets_result(call) && hier_leads(call) && !hier_is_alone(call))
        s->room =
            coll_scratch_span(task, min64(2 * s->rising.count, s->rising.total), call->send.span.layout);
}

/* Where a leader collects its part's result. */
static struct span home(const struct coll_call *call, const struct state *s, const struct segment *segment) {
    if (gets_result(call))
        return segment_of(segment, &call->receive.span);
    return span_slice(&s->room, segment->first % s->room.count, segment->count);
}

static void start_rising(struct coll_task *task, const struct state *s) {
    const struct coll_call *call = task->call;
    struct coll_call phase = {COLL_REDUCE, .send.span = segment_of(&s->rising, &call->send.span),
                              .reducer = call->reducer};
    if (hier_leads(call)) {
        phase.receive.span = home(call, s, &s->rising);
        phase.in_place = call->in_place && gets_result(call);
    }
    hier_start_within(task, phase);
}

static void start_crossing(struct coll_task *task, const struct state *s) {
    const struct coll_call *call = task->call;
    struct coll_call phase = {call->kind, .reducer = call->reducer};
    phase.send.span =
        hier_is_alone(call) ? segment_of(&s->rising, &call->send.span) : home(call, s, &s->rising);
    if (gets_result(call)) {
        phase.receive.span = home(call, s, &s->rising);
        phase.in_place = call->in_place || !hier_is_alone(call);
    }
    hier_start_across(task, phase);
}

static enum status step(struct coll_task *task) {
    struct state *s = COLL_STATE(task, struct state);
    const struct coll_call *call = task->call;
    HIER_BEGIN(task);
    for (begin(task, s); s->rising.count > 0 || s->crossing.count > 0; segment_advance(&s->rising)) {
        if (s->rising.count > 0 && !hier_is_alone(call))
            start_rising(task, s);
        HIER_AWAIT_WITHIN(task);
        COLL_AWAIT_UNTIL(task, coll_all_is_settled(task));
        if (s->rising.count > 0 && hier_leads(call))
            start_crossing(task, s);
        if (s->crossing.count > 0 && call->kind == COLL_ALLREDUCE)
            hier_start_spreading(task, segment_of(&s->crossing, &call->receive.span));
        s->crossing = s->rising;
        HIER_AWAIT_WITHIN(task);
    }
    HIER_END(task);
}

const struct coll_algorithm hier_reduce = {"levels", COLL_SERVES(REDUCE) | COLL_SERVES(ALLREDUCE), .can = can,
                                           .suits = suits, .step = step};
