/* Requests are numbered. Whoever moves `taken` up to a request's number, the owner or the visitor, has it.
 * While the owner keeps winning, that word stays in its cache. */
#include "rma/window/desk.h"

#include "base/clock.h"
#include "memory/heap.h"
#include "message/progress.h"
#include "rma/window/orders.h"

enum {
    STREAM_BYTES = 1 << 20, /* so that a piece has left both sides' own caches when its turn comes again */
    CLOSE_STREAM_BYTES = 256 << 10, /* so that it stays in a shared cache, */
    FLUSHING_BYTES = 4 << 20,       /* though a copy of this length runs through that */
    DELIVERY_BYTES = 128 << 10,     /* two ranks that pour more at once lose it from their caches */
    SHORT_PIECE_BYTES = 16 << 10,
    LONG_PIECE_BYTES = 64 << 10,
    COPY_PATIENCE_NANOSECONDS = 2000,
    BYTES_A_NANOSECOND_OF_PATIENCE = 64, /* the kernel would take several times as long over them */
    SPINS_BETWEEN_CLOCKS = 16,
};

enum errand {
    ERRAND_ORDERS,
    ERRAND_DELIVERY, /* a long copy to the owner, which the visitor pours without waiting for anything */
    ERRAND_COPY,
};

/* A short one shares a cache line with its number. */
struct note {
    _Alignas(CACHE_PAIR) _Atomic uint32_t number; /* release pairs with the other side's acquire */
    uint16_t bytes;
    _Atomic uint8_t errand; /* relaxed: it counts only for whoever takes the request */
    atomic_bool away;       /* relaxed: a hint, that the last visitor gave up, and the owner has not looked */
    char body[ORDERS_MOST_BYTES];
};

enum { FIRST_LINE_BYTES = CACHE_LINE - offsetof(struct note, body) };
_Static_assert(ORDERS_MOST_BYTES <= UINT16_MAX, "a note counts its bytes in 16 bits");

struct desk {
    _Alignas(CACHE_PAIR) atomic_bool occupied; /* by a visitor, who alone uses: */
    uint32_t issued;
    int64_t streamed;
    _Alignas(CACHE_PAIR) _Atomic uint32_t taken;
    /* Bytes of a long copy. Each one's release pairs with the other side's acquire. */
    _Alignas(CACHE_PAIR) _Atomic int64_t poured;
    _Alignas(CACHE_PAIR) _Atomic int64_t drained;
    struct note request, answer;
    _Alignas(CACHE_PAIR) char pieces[STREAM_BYTES];
    _Alignas(4096) _Atomic uint64_t beacon; /* in a page of its own, where nothing prefetches it */
};

/* The request for a long copy. */
struct stream {
    struct long_copy copy;
    int32_t piece_bytes, start, lap_bytes; /* in `pieces` */
    bool far;
};

static void await_count(const _Atomic int64_t *count, int64_t least) {
    for (unsigned spins = 0; atomic_load_explicit(count, memory_order_acquire) < least;)
        spin_briefly(&spins);
}

static char *piece_at(struct desk *desk, const struct stream *stream, int64_t done) {
    return desk->pieces + (stream->start + done) % stream->lap_bytes;
}

/* The two halves of a long copy. */

static void pour(struct desk *desk, const struct stream *stream, const struct span *span, int64_t offset) {
    for (int64_t done = 0, length; done < stream->copy.bytes; done += length) {
        length = min64(stream->piece_bytes, stream->copy.bytes - done);
        if (done + length > stream->lap_bytes)
            await_count(&desk->drained, done + length - stream->lap_bytes);
        distance_pack(stream->far, span, offset + done, piece_at(desk, stream, done), length);
        atomic_store_explicit(&desk->poured, done + length, memory_order_release);
    }
}

static void drain(struct desk *desk, const struct stream *stream, const struct span *span, int64_t offset) {
    const struct long_copy *copy = &stream->copy;
    for (int64_t done = 0, length; done < copy->bytes; done += length) {
        length = min64(stream->piece_bytes, copy->bytes - done);
        await_count(&desk->poured, done + length);
        if (copy->effect.atomic)
            orders_update(copy->context, copy->effect, copy->address + done, piece_at(desk, stream, done),
                          length);
        else
            span_unpack(span, offset + done, piece_at(desk, stream, done), length);
        atomic_store_explicit(&desk->drained, done + length, memory_order_release);
    }
}

/* Relaxed: the notes' numbers order everything else. */
static bool take(struct desk *desk, uint32_t number) {
    uint32_t before = number - 1;
    return atomic_compare_exchange_strong_explicit(&desk->taken, &before, number, memory_order_relaxed,
                                                   memory_order_relaxed);
}

/* The owner's side. */

static struct desk *own;
static int users;
static uint32_t last_seen;

/* Returns whether it has served a visitor. */
static bool attend(bool takes_copies) {
    if (!users)
        return false;
    struct note *request = &own->request;
    if (unlikely(atomic_load_explicit(&request->away, memory_order_relaxed))) {
        atomic_store_explicit(&request->away, false, memory_order_relaxed);
        progress_note(); /* more is likely to come, so stay awake */
    }
    uint32_t number = atomic_load_explicit(&request->number, memory_order_acquire);
    if (likely(number == last_seen))
        return false;
    enum errand errand = atomic_load_explicit(&request->errand, memory_order_relaxed);
    if (errand == ERRAND_COPY && !takes_copies)
        return false;
    cpu_prefetch_to_write(&own->answer);
    last_seen = number;
    if (!take(own, number))
        return false;
    progress_note();
    if (errand != ERRAND_ORDERS) {
        struct stream stream = *(const struct stream *)request->body;
        struct span span = span_of_bytes((void *)stream.copy.address, stream.copy.bytes);
        distance_signal(&own->beacon, number);
        atomic_store_explicit(&own->answer.number, number, memory_order_release);
        if (stream.copy.effect.fetches)
            pour(own, &stream, &span, 0);
        else
            drain(own, &stream, &span, 0);
    } else {
        orders_carry_out(request->body, request->bytes, own->answer.body);
        atomic_store_explicit(&own->answer.number, number, memory_order_release);
    }
    return true;
}

void desk_attend(void) {
    attend(true);
}

heap_place desk_open(void) {
    if (!own && (own = heap_allocate(sizeof *own))) {
        memset(own, 0, offsetof(struct desk, request.body));
        atomic_init(&own->answer.number, 0);
    }
    if (!own)
        return HEAP_NOWHERE;
    users++;
    progress.attend = desk_attend;
    return heap_place_of(own, sizeof *own);
}

void desk_close(void) {
    if (--users == 0)
        progress.attend = NULL;
}

/* The visitor's side. */

struct visit {
    enum errand errand;
    bool takes_copies;
    int64_t patience, since;
    unsigned spins, served;
};

/* Our own visitors are served meanwhile. */
static bool wait_a_little(struct visit *visit) {
    if (attend(visit->takes_copies) && visit->errand != ERRAND_ORDERS && visit->served++ == 0)
        visit->since = 0; /* the owner may have been that visitor; but others must not keep us here */
    spin_briefly(&visit->spins);
    if (visit->spins % SPINS_BETWEEN_CLOCKS)
        return true;
    int64_t now = clock_nanoseconds();
    visit->since = visit->since ? visit->since : now;
    return now - visit->since < visit->patience;
}

void desk_expect(const struct desk *desk) {
    cpu_prefetch_to_write(&desk->request);
}

void desk_leave(struct desk *desk) {
    atomic_store_explicit(&desk->occupied, false, memory_order_release); /* pairs with the next to enter */
}

static bool enter(struct desk *desk, struct visit *visit) {
    if (!main_lane->patience || atomic_load_explicit(&desk->request.away, memory_order_relaxed))
        return false;
    while (atomic_exchange_explicit(&desk->occupied, true, memory_order_acquire))
        if (!wait_a_little(visit))
            return false;
    return true;
}

static void hand_in(struct desk *desk, const struct visit *visit, const char *body, int64_t bytes) {
    struct note *request = &desk->request;
    /* The owner is reading the first line, so it is written last. */
    if (bytes > FIRST_LINE_BYTES)
        copy_bytes(request->body + FIRST_LINE_BYTES, body + FIRST_LINE_BYTES, bytes - FIRST_LINE_BYTES);
    copy_short(request->body, body, min64(bytes, FIRST_LINE_BYTES));
    request->bytes = (uint16_t)bytes;
    atomic_store_explicit(&request->errand, visit->errand, memory_order_relaxed);
    atomic_store_explicit(&request->number, ++desk->issued, memory_order_release);
}

/* Returns true once the owner has answered. Otherwise the visitor has left. */
static bool await_answer(struct desk *desk, struct peer *owner, struct visit *visit) {
    uint32_t number = desk->issued;
    while (atomic_load_explicit(&desk->answer.number, memory_order_acquire) != number) {
        if (wait_a_little(visit))
            continue;
        if (take(desk, number)) {
            atomic_store_explicit(&desk->request.away, true, memory_order_relaxed);
            desk_leave(desk);
            peer_wake(owner); /* if it only sleeps, it will be there next time */
            return false;
        }
        visit->patience = INT64_MAX;
    }
    return true;
}

const char *desk_ask(struct desk *desk, struct peer *owner, const void *request, int64_t bytes,
                     int64_t nanoseconds) {
    struct visit visit = {ERRAND_ORDERS, .takes_copies = true, .patience = nanoseconds};
    if (!enter(desk, &visit))
        return NULL;
    hand_in(desk, &visit, request, bytes);
    return await_answer(desk, owner, &visit) ? desk->answer.body : NULL;
}

static bool is_far(const struct desk *desk) {
    static const struct desk *measured;
    static struct distance distance;
    if (measured != desk)
        distance = (struct distance){0};
    measured = desk;
    distance_measure(&distance, &desk->beacon);
    return distance.evidence > 0;
}

bool desk_copy(struct desk *desk, struct peer *owner, const struct long_copy *copy) {
    /* Ranks must not wait inside each other's long copies, and no circle leads upward all the way. */
    bool leads_upward = shm.mailbox->pid < owner->link.out.mailbox->pid;
    int64_t patience = COPY_PATIENCE_NANOSECONDS + copy->bytes / BYTES_A_NANOSECOND_OF_PATIENCE;
    bool delivers = !copy->effect.fetches && copy->bytes <= DELIVERY_BYTES;
    struct visit visit = {delivers ? ERRAND_DELIVERY : ERRAND_COPY, .takes_copies = leads_upward,
                          .patience = patience};
    if (!enter(desk, &visit))
        return false;
    /* Relaxed: the request publishes them. */
    atomic_store_explicit(&desk->poured, 0, memory_order_relaxed);
    atomic_store_explicit(&desk->drained, 0, memory_order_relaxed);
    struct stream stream = {*copy, .far = is_far(desk)};
    stream.piece_bytes =
        stream.far && copy->bytes > 3 * LONG_PIECE_BYTES ? LONG_PIECE_BYTES : SHORT_PIECE_BYTES;
    stream.lap_bytes = !stream.far && copy->bytes >= FLUSHING_BYTES ? CLOSE_STREAM_BYTES : STREAM_BYTES;
    desk->streamed = round_up(desk->streamed, stream.piece_bytes);
    stream.start = (int32_t)(desk->streamed % STREAM_BYTES);
    desk->streamed += copy->bytes;
    hand_in(desk, &visit, (const char *)&stream, sizeof stream);
    if (delivers)
        pour(desk, &stream, copy->local, copy->offset);
    if (!await_answer(desk, owner, &visit))
        return false;
    if (copy->effect.fetches)
        drain(desk, &stream, copy->local, copy->offset);
    else if (!delivers)
        pour(desk, &stream, copy->local, copy->offset);
    await_count(&desk->drained, copy->bytes);
    desk_leave(desk);
    return true;
}
