/* From an access, whose target may have any layout, to evenly spaced blocks of a bounded size. Those are
 * worked on at once where they are mapped, and become orders elsewhere. */
#include "rma/window/areas.h"
#include "rma/window/dynamic.h"
#include "rma/window/epoch.h"
#include "rma/window/kernel.h"
#include "rma/window/parcel.h"

enum { LONG_COPY_BYTES = 20 << 10 }; /* from which a put or a get is not worth a parcel */

/* `count` runs of `bytes`, `stride` apart, at the target's addresses. */
struct runs {
    uintptr_t address;
    int64_t bytes, count, stride;
};

struct walk {
    struct window *window;
    const struct window_access *access;
    const struct window_area *area; /* that holds the runs in hand */
    bool is_scattered;              /* over several areas of a dynamic window */
    bool only_checks, is_outside;
    int64_t visited, done; /* bytes of the packed form */
};

/* Pieces. */

static NOINLINE void apply_here(const struct walk *walk, struct strided blocks) {
    const struct window_access *access = walk->access;
    const struct span *from = &access->operands, *to = &access->results;
    _Alignas(CACHE_LINE) char packed[EFFECT_PIECE_BYTES], fetched[EFFECT_PIECE_BYTES];
    bool packs = from->layout && !from->layout->dense, unpacks = to->layout && !to->layout->dense;
    char *operands = packs || !from->layout ? packed : span_start(from) + walk->done;
    char *results = unpacks || !to->layout ? fetched : span_start(to) + walk->done;
    if (packs)
        span_pack(from, walk->done, packed, strided_bytes(&blocks));
    blocks.address += (uintptr_t)walk->area->mapped - walk->area->start;
    tutti_effect_apply(access->effect, &blocks, operands, results,
                       walk->window->members[access->rank].control,
                       window_maps_words(walk->window, walk->area));
    if (unpacks)
        span_unpack(to, walk->done, fetched, strided_bytes(&blocks));
}

static void order_there(const struct walk *walk, struct strided blocks) {
    const struct window_access *access = walk->access;
    struct order order = {ORDER_ACCESS, access->effect, .blocks = blocks};
    char *operands = parcel_add(walk->window, access->rank, &order, walk->area, &access->results, walk->done);
    if (access->operands.layout)
        span_pack(&access->operands, walk->done, operands,
                  effect_operand_bytes(access->effect, strided_bytes(&blocks)));
}

static void do_piece(struct walk *walk, uintptr_t address, int64_t bytes, int64_t count, int64_t stride) {
    struct strided blocks = {address, stride, (int32_t)count, (int32_t)bytes};
    if (walk->area->mapped)
        apply_here(walk, blocks);
    else
        order_there(walk, blocks);
    walk->done += bytes * count;
}

static bool try_long_copy(struct walk *walk, uintptr_t address, int64_t bytes) {
    const struct window_access *access = walk->access;
    struct window *window = walk->window;
    struct desk *desk = window->members[access->rank].desk;
    bool fetches = access->effect.fetches, updates = access->effect.atomic;
    if (walk->area->mapped || (updates && (fetches || !desk || window->is_dynamic)))
        return false;
    if (updates) /* which keep their order */
        parcel_advance(window, access->rank, PARCEL_CARRIED_OUT);
    struct long_copy copy = {access->effect,
                             window->group->context,
                             address,
                             bytes,
                             fetches ? &access->results : &access->operands,
                             walk->done};
    if (!desk || !desk_copy(desk, window_peer(window, access->rank), &copy)) {
        if (updates || !copy.local->layout->dense || !kernel_reaches(window, access->rank))
            return false;
        kernel_copy(window, access->rank, &copy);
    }
    walk->done += bytes;
    return true;
}

/* Runs that lie in walk->area. */

static void do_runs(struct walk *walk, struct runs runs) {
    int64_t most = walk->area->mapped ? EFFECT_PIECE_BYTES : ORDER_MOST_DATA;
    if (runs.bytes < min64(most, LONG_COPY_BYTES)) {
        for (int64_t count; runs.count > 0; runs.count -= count, runs.address += count * runs.stride) {
            count = runs.count * runs.bytes <= most ? runs.count : most / runs.bytes;
            do_piece(walk, runs.address, runs.bytes, count, runs.stride);
        }
        return;
    }
    for (; runs.count > 0; runs.count--, runs.address += runs.stride)
        if (!try_long_copy(walk, runs.address, runs.bytes))
            for (int64_t offset = 0; offset < runs.bytes; offset += most)
                do_piece(walk, runs.address + offset, min64(most, runs.bytes - offset), 1, 0);
}

static void do_scattered_run(struct walk *walk, uintptr_t address, int64_t bytes) {
    struct effect effect = walk->access->effect;
    for (int64_t length; bytes > 0 && !walk->is_outside; address += length, bytes -= length) {
        const struct window_area *area = walk->area =
            dynamic_locate(walk->window, walk->access->rank, address);
        length = areas_portion(area, effect, address, bytes);
        walk->is_outside = length == 0;
        if (!walk->is_outside && !walk->only_checks)
            do_runs(walk, (struct runs){address, length, .count = 1});
    }
}

static void do_elements(struct walk *walk, struct runs runs) {
    if (likely(!walk->is_scattered))
        do_runs(walk, runs);
    else
        for (; runs.count > 0 && !walk->is_outside; runs.count--, runs.address += runs.stride)
            do_scattered_run(walk, runs.address, runs.bytes);
}

/* The runs of padded pairs may begin or end inside one, so each pair is taken where it starts. */
static void visit(struct walk *walk, struct runs runs) {
    if (likely(!walk->access->is_padded)) {
        do_elements(walk, runs);
        walk->visited += runs.bytes * runs.count;
        return;
    }
    int64_t size = walk->access->effect.size;
    for (; runs.count > 0; runs.count--, runs.address += runs.stride, walk->visited += runs.bytes)
        for (int64_t at = round_up(walk->visited, size) - walk->visited; at < runs.bytes; at += size)
            do_elements(walk, (struct runs){runs.address + at, size, .count = 1});
}

/* The target's layout. */

static int64_t bytes_left(const struct walk *walk) {
    return walk->is_outside ? 0 : walk->access->bytes - walk->visited;
}

static void visit_within_limit(struct walk *walk, struct runs runs) {
    int64_t left = bytes_left(walk);
    if (likely(runs.bytes * runs.count <= left)) {
        visit(walk, runs);
        return;
    }
    runs.count = left / runs.bytes;
    visit(walk, runs);
    if (left % runs.bytes)
        visit(walk, (struct runs){runs.address + runs.count * runs.stride, left % runs.bytes, .count = 1});
}

static void walk_loop(struct walk *walk, const struct loop *loop, uintptr_t base, int64_t count) {
    const struct pattern *body = loop->body;
    base += loop->offset;
    if (!body) {
        visit_within_limit(walk, (struct runs){base, loop->size, count, loop->stride});
        return;
    }
    for (; count > 0 && bytes_left(walk); count--, base += loop->stride) {
        for (int64_t i = 0; i < body->count && bytes_left(walk); i++) {
            int64_t bytes = pattern_start(body, i + 1) - pattern_start(body, i);
            if (body->offsets)
                visit_within_limit(walk, (struct runs){base + body->offsets[i], bytes, .count = 1});
            else
                walk_loop(walk, &body->loops[i], base, body->loops[i].count);
        }
    }
}

static void walk_target(struct walk *walk, uintptr_t base) {
    const struct span *target = &walk->access->target;
    const struct layout *layout = target->layout;
    const struct loop *plan = target->count == 1 ? &layout->plan : &layout->array_plan;
    walk->visited = 0;
    if (layout->dense)
        visit(walk, (struct runs){base + layout->true_lower_bound, walk->access->bytes, .count = 1});
    else
        walk_loop(walk, plan, base, span_bytes(target) / plan->size);
}

/* Ranges. */

/* From the lowest byte of a span to past its highest, relative to its address. False if 64 bits are too few.
 */
static bool measure(const struct span *span, int64_t *low, int64_t *bytes) {
    int64_t reach;
    return !__builtin_mul_overflow(span->count - 1, span->layout->extent, &reach) && reach != INT64_MIN &&
           !__builtin_add_overflow(span->layout->true_lower_bound, min64(reach, 0), low) &&
           !__builtin_add_overflow(span->layout->true_extent, max64(reach, -reach), bytes);
}

/* Finds the one area that holds the whole target, or else checks its runs one by one. */
static bool find_attached(struct walk *walk, uintptr_t base, uintptr_t lowest, int64_t bytes) {
    walk->area = dynamic_locate(walk->window, walk->access->rank, lowest);
    walk->is_outside = !walk->area;
    walk->is_scattered = walk->only_checks = walk->area && !area_holds(walk->area, lowest, bytes);
    if (walk->is_scattered)
        walk_target(walk, base);
    walk->only_checks = false;
    return !walk->is_outside;
}

static bool find_area(struct walk *walk, uintptr_t base, uintptr_t lowest, int64_t bytes) {
    if (!walk->window->is_dynamic)
        return area_holds(walk->area, lowest, bytes);
    return find_attached(walk, base, lowest, bytes) ||
           (dynamic_forget(walk->window, walk->access->rank) && find_attached(walk, base, lowest, bytes));
}

static bool perform(struct window *window, const struct window_access *access) {
    const struct window_member *member = &window->members[access->rank];
    struct walk walk = {window, access, .area = &member->area};
    int64_t offset, low, bytes;
    if (__builtin_mul_overflow(access->displacement, member->unit, &offset) ||
        !measure(&access->target, &low, &bytes))
        return false;
    uintptr_t base = member->area.start + offset;
    if (!find_area(&walk, base, base + low, bytes))
        return false;
    window->accessed = true;

    char *mapped = walk.area->mapped;
    if (mapped && !access->effect.atomic && !walk.is_scattered) {
        struct span target = access->target;
        target.address = address_plus(mapped, (int64_t)(base - walk.area->start));
        if (access->effect.fetches)
            span_copy(&access->results, &target);
        else
            span_copy(&target, &access->operands);
    } else {
        walk_target(&walk, base);
    }
    if (window->watchful && mapped && access->effect.fetches) {
        uint64_t first_word = 0;
        span_pack(&access->results, 0, &first_word, min64(access->bytes, sizeof first_word));
        window_notice_read(window, access->rank, (void *)base, first_word);
    }
    return !walk.is_outside;
}

/* Another thread may free the datatypes while this one waits. */
static NOINLINE bool await_and_perform(struct window *window, const struct window_access *access) {
    struct layout *layouts[] = {access->target.layout, access->operands.layout ?: &layout_byte,
                                access->results.layout ?: &layout_byte};
    for (size_t i = 0; i < count_of(layouts); i++)
        layout_hold(layouts[i]);
    epoch_await(window, access->rank);
    bool is_inside = perform(window, access);
    for (size_t i = 0; i < count_of(layouts); i++)
        layout_release(layouts[i]);
    return is_inside;
}

bool window_access(struct window *window, const struct window_access *access) {
    return unlikely(epoch_is_awaited(&window->members[access->rank])) ? await_and_perform(window, access)
                                                                      : perform(window, access);
}
