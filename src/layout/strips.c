/* The walks of a plan that move no data. None visits a loop's repetitions one by one if it can help it. */
#include "layout/strips.h"

static int64_t entry_at(const struct pattern *pattern, int64_t position) {
    return pattern->run_size ? position / pattern->run_size
                             : find_start(pattern->starts, pattern->count, position);
}

struct run layout_run_at(const struct layout *layout, int64_t position) {
    if (layout->dense)
        return (struct run){layout->true_lower_bound + position, INT64_MAX};
    int64_t offset = 0;
    for (struct loop loop = layout->array_plan;;) {
        offset += loop.offset + position / loop.size * loop.stride;
        position %= loop.size;
        if (!loop.body)
            return (struct run){offset + position, loop.size - position};
        int64_t index = entry_at(loop.body, position);
        position -= pattern_start(loop.body, index);
        loop = pattern_entry(loop.body, index);
    }
}

static struct survey survey_repeated(struct loop loop, struct survey once) {
    return (struct survey){.ascends = once.ascends && (loop.count == 1 || loop.stride >= once.reach),
                           .runs = loop.count * once.runs,
                           .reach = (loop.count - 1) * loop.stride + once.reach};
}

/* Of one repetition. Neighbours in a list mostly share their body, which is then surveyed once. */
static struct survey survey_once(struct loop loop) {
    if (!loop.body)
        return (struct survey){true, 1, loop.size};
    struct survey whole = {.ascends = true}, once = {0};
    struct loop previous = {0};
    for (int64_t i = 0; i < loop.body->count; i++) {
        struct loop entry = pattern_entry(loop.body, i);
        if (!entry.body || entry.body != previous.body)
            once = survey_once(entry);
        struct survey part = survey_repeated(entry, once);
        whole.ascends &= part.ascends && entry.offset >= whole.reach;
        whole.runs += part.runs;
        whole.reach = entry.offset + part.reach;
        previous = entry;
    }
    return whole;
}

struct survey layout_survey(const struct layout *layout) {
    return layout->size ? survey_repeated(layout->plan, survey_once(layout->plan))
                        : (struct survey){.ascends = true};
}

/* A byte's offset from the origin, and in the packed form. */
struct place {
    int64_t offset, packed;
};

struct axis {
    int64_t count;
    struct place step;
};

static struct place place_after(struct place place, struct axis axis, int64_t steps) {
    return (struct place){place.offset + steps * axis.step.offset, place.packed + steps * axis.step.packed};
}

/* The functions that cut return false when there is no room for another strip. */

static bool add_strip(struct strips *strips, struct place first, struct axis axis, int64_t size) {
    if (strips->count == strips->room)
        return false;
    struct place step = axis.count > 1 ? axis.step : (struct place){0};
    strips->items[strips->count++] =
        (struct strip){axis.count, size, first.offset, step.offset, first.packed, step.packed};
    return true;
}

/* Whole repetitions of a loop, all of them repeated along `outer`. Of two axes the longer one is handed
 * down, to become the strips' own, and the shorter one is counted out. */
static bool cut_whole(struct strips *strips, struct loop loop, struct place first, struct axis outer) {
    struct axis own = {loop.count, {loop.stride, loop.size}};
    struct axis longer = own.count > outer.count ? own : outer,
                shorter = own.count > outer.count ? outer : own;
    for (int64_t i = 0; i < shorter.count; i++) {
        struct place place = place_after(first, shorter, i);
        if (!loop.body && !add_strip(strips, place, longer, loop.size))
            return false;
        for (int64_t j = 0; loop.body && j < loop.body->count; j++) {
            struct loop entry = pattern_entry(loop.body, j);
            struct place start = {place.offset + entry.offset, place.packed + pattern_start(loop.body, j)};
            if (!cut_whole(strips, entry, start, longer))
                return false;
        }
    }
    return true;
}

static bool cut_loop(struct strips *strips, struct loop loop, struct place first, int64_t from, int64_t to);

/* The bytes between `from` and `to` of the one repetition that is at `first`. */
static bool cut_part(struct strips *strips, struct loop loop, struct place first, int64_t from, int64_t to) {
    const struct pattern *body = loop.body;
    if (!body)
        return add_strip(strips, (struct place){first.offset + from, first.packed + from},
                         (struct axis){.count = 1}, to - from);
    for (int64_t i = entry_at(body, from), start; (start = pattern_start(body, i)) < to; i++) {
        struct loop entry = pattern_entry(body, i);
        if (!cut_loop(strips, entry, (struct place){first.offset + entry.offset, first.packed + start},
                      max64(from - start, 0), min64(to, pattern_start(body, i + 1)) - start))
            return false;
    }
    return true;
}

/* The bytes decide where it ends, and not the loop's count. */
static bool cut_loop(struct strips *strips, struct loop loop, struct place first, int64_t from, int64_t to) {
    struct axis axis = {.step = {loop.stride, loop.size}};
    while (from < to) {
        struct place place = place_after(first, axis, from / loop.size);
        int64_t skip = from % loop.size;
        loop.count = skip ? 0 : (to - from) / loop.size;
        int64_t bytes = loop.count ? loop.count * loop.size : min64(to - from, loop.size - skip);
        if (!(loop.count ? cut_whole(strips, loop, place, (struct axis){.count = 1})
                         : cut_part(strips, loop, place, skip, skip + bytes)))
            return false;
        from += bytes;
    }
    return true;
}

int64_t layout_cut(const struct layout *layout, int64_t position, int64_t bytes, int64_t origin,
                   struct strips *strips) {
    struct loop loop = layout->array_plan;
    if (layout->dense)
        loop = (struct loop){.offset = layout->true_lower_bound, .size = position + bytes};
    struct place first = {loop.offset - origin, -position};
    for (;;) {
        strips->count = 0;
        if (cut_loop(strips, loop, first, position, position + bytes))
            return bytes;
        /* For a list of runs, what did fit is just the answer. */
        int64_t fitted = 0;
        for (int i = 0; i < strips->count; i++)
            fitted += strips->items[i].count * strips->items[i].size;
        bytes = min64(fitted, bytes - divide_up(bytes, 4));
    }
}

static bool runs_lie_within(const struct strip *strip, int64_t first, int64_t stride, int64_t bytes) {
    return first >= 0 && (strip->count == 1 ? stride == 0 : stride >= strip->size) &&
           first + (strip->count - 1) * stride + strip->size <= bytes;
}

bool strips_lie_within(const struct strips *strips, int64_t memory_bytes, int64_t packed_bytes) {
    for (const struct strip *strip = strips->items; strip < strips->items + strips->count; strip++)
        if (strip->count < 1 || strip->size < 1 ||
            !runs_lie_within(strip, strip->offset, strip->stride, memory_bytes) ||
            !runs_lie_within(strip, strip->packed, strip->packed_stride, packed_bytes))
            return false;
    return true;
}
