#include "rma/window/parcel.h"

#include "base/alloc.h"
#include "base/log.h"
#include "message/call.h"
#include "message/progress.h"
#include "rma/window/kernel.h"

enum {
    MOST_PARCELS = 64, /* of all windows; one more ends the oldest */
    MOST_RESULTS = 256,
    LEAST_PATIENCE_NANOSECONDS = 2000,
};

struct result {
    struct span span; /* whose layout is held */
    int64_t offset, bytes;
};

struct parcel {
    struct list link; /* in one of the lists below */
    struct chore chore;
    struct window *window;
    int rank, result_count;
    int64_t bytes, answer_bytes;
    int64_t kernel_cost;
    struct result results[MOST_RESULTS];
    _Alignas(CACHE_LINE) char request[ORDERS_MOST_BYTES], answer[ORDERS_MOST_BYTES];
};

static struct list waiting = LIST_EMPTY(waiting), spare = LIST_EMPTY(spare);
static struct list asked = LIST_EMPTY(asked); /* sent to other hosts, whose answers we have not taken */
static int parcel_count;

static void take_answer(struct parcel *parcel, const char *answer) {
    if (unlikely(*(const uint64_t *)answer))
        parcel->window->refused_by = parcel->rank;
    answer += ORDERS_HEAD_BYTES;
    for (struct result *result = parcel->results; result < parcel->results + parcel->result_count; result++) {
        span_unpack(&result->span, result->offset, answer, result->bytes);
        if (parcel->window->watchful)
            window_notice_read(parcel->window, parcel->rank, result->span.address,
                               *(const uint64_t *)answer & UINT64_MAX >> 8 * max64(0, 8 - result->bytes));
        layout_release(result->span.layout);
        answer += orders_padded(result->bytes);
    }
}

static bool try_desk(struct parcel *parcel, struct desk *desk, struct peer *peer) {
    int64_t patience = max64(LEAST_PATIENCE_NANOSECONDS, min64(parcel->kernel_cost, KERNEL_MOST_NANOSECONDS));
    desk_attend(); /* or two ranks that once missed each other would both stay away */
    const char *answer = desk_ask(desk, peer, parcel->request, parcel->bytes, patience);
    if (answer) {
        take_answer(parcel, answer);
        desk_leave(desk);
    }
    return answer;
}

static void recycle(struct parcel *parcel) {
    parcel->window->parcels--;
    list_remove(&parcel->link);
    list_append(&spare, &parcel->link);
}

static bool is_for(const struct parcel *parcel, const struct window *window, int rank) {
    return parcel->window == window && (rank == WINDOW_ALL || parcel->rank == rank);
}

static void collect_answers(struct window *window, int rank) {
    list_for_each (link, &asked) {
        struct parcel *parcel = container_of(link, struct parcel, link);
        if (!is_for(parcel, window, rank))
            continue;
        peer_settle(window_peer(window, parcel->rank));
        take_answer(parcel, parcel->answer);
        recycle(parcel);
    }
}

static void check_reached(const struct parcel *parcel, bool reached) {
    if (!reached)
        log_fatal("cannot reach the window of rank %d, which has freed it or does not answer", parcel->rank);
}

static void carry_out(struct parcel *parcel, struct peer *peer) {
    if (parcel->kernel_cost < KERNEL_MOST_NANOSECONDS && kernel_reaches(parcel->window, parcel->rank)) {
        kernel_carry_out(parcel->window, parcel->rank, parcel->request, parcel->bytes, parcel->answer);
    } else {
        check_reached(parcel, peer_call(peer, SERVICE_WINDOW, parcel->request, parcel->bytes, parcel->answer,
                                        parcel->answer_bytes) == parcel->answer_bytes);
        collect_answers(parcel->window, parcel->rank); /* the earlier ones */
    }
    take_answer(parcel, parcel->answer);
}

static void send(struct parcel *parcel, enum parcel_stage stage) {
    struct window *window = parcel->window;
    struct window_member *member = &window->members[parcel->rank];
    struct peer *peer = window_peer(window, parcel->rank);
    member->parcel = NULL;
    chore_unschedule(&parcel->chore);
    if (member->control || stage == PARCEL_CARRIED_OUT) {
        if (!member->desk || !try_desk(parcel, member->desk, peer))
            carry_out(parcel, peer);
        recycle(parcel);
    } else if (parcel->result_count || window->is_dynamic) { /* which may refuse something */
        check_reached(parcel, peer_ask(peer, SERVICE_WINDOW, parcel->request, parcel->bytes, parcel->answer,
                                       parcel->answer_bytes));
        list_remove(&parcel->link);
        list_append(&asked, &parcel->link);
    } else {
        check_reached(parcel, peer_tell(peer, SERVICE_WINDOW, parcel->request, parcel->bytes));
        window->unsettled = true;
        recycle(parcel);
    }
}

/* The program may be about to wait for what its orders bring about, though it should have flushed them. */
static void send_unasked(struct chore *chore) {
    send(container_of(chore, struct parcel, chore), PARCEL_SENT);
}

static struct parcel *begin(struct window *window, int rank) {
    if (window->members[rank].desk)
        desk_expect(window->members[rank].desk);
    while (list_is_empty(&spare) && parcel_count == MOST_PARCELS) {
        bool is_asked = !list_is_empty(&asked);
        struct parcel *oldest = container_of(is_asked ? asked.next : waiting.next, struct parcel, link);
        if (is_asked)
            collect_answers(oldest->window, oldest->rank);
        else
            send(oldest, PARCEL_SENT);
    }
    struct parcel *parcel;
    if (list_is_empty(&spare)) {
        parcel = must_align(_Alignof(struct parcel), sizeof *parcel);
        parcel->chore = (struct chore){.run = send_unasked};
        parcel_count++;
    } else {
        parcel =
            container_of(spare.previous, struct parcel, link); /* the last to be used is still in cache */
        list_remove(&parcel->link);
    }
    list_append(&waiting, &parcel->link);
    chore_schedule(&parcel->chore);
    parcel->window = window;
    parcel->rank = rank;
    parcel->result_count = 0;
    parcel->bytes = parcel->answer_bytes = ORDERS_HEAD_BYTES;
    parcel->kernel_cost = 0;
    memcpy(parcel->request, &window->group->context, ORDERS_HEAD_BYTES);
    window->parcels++;
    return window->members[rank].parcel = parcel;
}

char *parcel_add(struct window *window, int rank, const struct order *order, const struct window_area *area,
                 const struct span *results, int64_t offset) {
    int64_t bytes = order_bytes(order), result_bytes = order_result_bytes(order);
    struct parcel *parcel = window->members[rank].parcel;
    if (parcel &&
        (parcel->bytes + bytes > ORDERS_MOST_BYTES ||
         parcel->answer_bytes + result_bytes > ORDERS_MOST_BYTES || parcel->result_count == MOST_RESULTS)) {
        send(parcel, PARCEL_SENT);
        parcel = NULL;
    }
    if (!parcel)
        parcel = begin(window, rank);
    if (result_bytes) {
        parcel->results[parcel->result_count++] = (struct result){*results, offset, result_bytes};
        parcel->answer_bytes += orders_padded(result_bytes);
        layout_hold(results->layout);
    }
    /* Others use CPU atomics on what they can map, and the kernel would not exclude those. */
    parcel->kernel_cost += area && !area->place ? kernel_cost(order) : KERNEL_MOST_NANOSECONDS;
    struct order *added = (struct order *)(parcel->request + parcel->bytes);
    parcel->bytes += bytes;
    memset(parcel->request + parcel->bytes - sizeof(uint64_t), 0, sizeof(uint64_t)); /* for the padding */
    *added = *order;
    return added->operands;
}

static void advance_one(struct window *window, int rank, enum parcel_stage stage) {
    const struct window_member *member = &window->members[rank];
    if (member->parcel)
        send(member->parcel, stage);
    else if (stage == PARCEL_CARRIED_OUT && window->unsettled && !member->control)
        peer_settle(window_peer(window, rank));
}

/* An only parcel is settled by its own answer; several are on their way together. */
static void advance_all(struct window *window, enum parcel_stage stage) {
    bool is_alone = window->parcels == 1 && !window->unsettled;
    list_for_each (link, &waiting) {
        struct parcel *parcel = container_of(link, struct parcel, link);
        if (is_for(parcel, window, WINDOW_ALL))
            send(parcel, is_alone ? stage : PARCEL_SENT);
    }
    if (stage == PARCEL_CARRIED_OUT && window->unsettled) {
        peers_settle();
        window->unsettled = false;
    }
}

void parcel_advance(struct window *window, int rank, enum parcel_stage stage) {
    if (rank == WINDOW_ALL)
        advance_all(window, stage);
    else
        advance_one(window, rank, stage);
    if (stage != PARCEL_SENT && window->parcels)
        collect_answers(window, rank);
}

void parcel_ask(struct window *window, int rank, const struct order *order, void *result) {
    struct span results = span_of_bytes(result, order_result_bytes(order));
    parcel_add(window, rank, order, NULL, &results, 0);
    parcel_advance(window, rank, PARCEL_CARRIED_OUT);
}
