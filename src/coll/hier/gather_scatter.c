/* Gather and scatter of short blocks: a part's blocks pass through its leader, and cross as one message.
 *
 * Cost: a gather or scatter within a part, and another among h ranks.
 * Limits: equal blocks only. A leader holds its part's blocks; the root holds all, unless parts are runs of
 * ranks. */
#include "coll/hier/hier.h"

/* Longer ones gain less by sharing a message than they lose by the detour. */
enum { LONGEST_BLOCK = 8 << 10 };

struct state {
    struct row row;    /* all blocks at the root, and its part's at another leader */
    struct span one;   /* the first block of this part, at its leader */
    struct span all;   /* and all of them */
    struct span roots; /* at the root, its own */
};

static bool gather_suits(const struct coll_call *call) {
    return hier_spans_hosts(call) && span_bytes(&call->send.span) <= LONGEST_BLOCK;
}

static bool scatter_suits(const struct coll_call *call) {
    return hier_spans_hosts(call) && span_bytes(&call->receive.span) <= LONGEST_BLOCK;
}

static void begin(struct coll_task *task, struct state *s, const struct coll_buffer *at_root,
                  const struct span *own) {
    const struct coll_call *call = task->call;
    int size = hierarchy_of(call)->within.size, first = coll_is_root(call) ? hier_own_start(call) : 0;
    *s = (struct state){0};
    if (!hier_leads(call))
        return;
    s->row = coll_is_root(call) ? hier_row_for(task, at_root) : row_of_scratch(task, size, span_bytes(own));
    s->one = row_run(&s->row, first, 1);
    s->all = row_run(&s->row, first, size);
    s->roots = row_run(&s->row, first + hierarchy_of(call)->leader, 1);
}

static struct coll_buffer parts_at_root(struct coll_task *task, const struct state *s) {
    return coll_is_root(task->call) ? hier_by_part(task, &s->row) : (struct coll_buffer){0};
}

static enum status gather(struct coll_task *task) {
    struct state *s = COLL_STATE(task, struct state);
    const struct coll_call *call = task->call;
    HIER_BEGIN(task);
    begin(task, s, &call->receive, &call->send.span);
    hier_start_within(task, (struct coll_call){COLL_GATHER, .send = call->send, .receive.span = s->one});
    COLL_AWAIT(task);
    if (hier_leads(call))
        hier_start_across(task, (struct coll_call){hier_kind_by_part(call, COLL_GATHER, COLL_GATHERV),
                                                   .send.span = s->all, .receive = parts_at_root(task, s)});
    COLL_AWAIT_UNTIL(task, coll_aside_has_ended(task));
    if (coll_is_root(call))
        row_deliver(task, &s->row, &call->receive);
    HIER_END(task);
}

/* A root that works in place must not write to its send buffer, so its block stays in the row. */
static struct span own_block(const struct coll_call *call, const struct state *s) {
    if (!coll_is_root(call) || !call->in_place)
        return call->receive.span;
    return s->roots;
}

static enum status scatter(struct coll_task *task) {
    struct state *s = COLL_STATE(task, struct state);
    const struct coll_call *call = task->call;
    HIER_BEGIN(task);
    begin(task, s, &call->send, &call->receive.span);
    if (coll_is_root(call))
        row_load(task, &s->row, &call->send);
    if (hier_leads(call))
        hier_start_across(task, (struct coll_call){hier_kind_by_part(call, COLL_SCATTER, COLL_SCATTERV),
                                                   .send = parts_at_root(task, s), .receive.span = s->all});
    COLL_AWAIT_UNTIL(task, coll_aside_has_ended(task));
    if (hier_leads(call) && !coll_is_root(call))
        s->one = coll_passed_on(task, s->one);
    hier_start_within(
        task, (struct coll_call){COLL_SCATTER, .send.span = s->one, .receive.span = own_block(call, s)});
    HIER_END(task);
}

const struct coll_algorithm hier_gather = {"levels", COLL_SERVES(GATHER), .suits = gather_suits,
                                           .step = gather};
const struct coll_algorithm hier_scatter = {"levels", COLL_SERVES(SCATTER), .suits = scatter_suits,
                                            .step = scatter};
