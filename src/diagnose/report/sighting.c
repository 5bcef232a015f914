/* Reads a record while its rank may be writing it, or may have scribbled over it. */
#include "diagnose/report.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/printable.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TRIES = 100, MOST_PLACES = 64 };

struct known_place {
    struct table_entry entry;
    struct place place;
};

void report_make_printable(char *text, size_t size) {
    text[size - 1] = '\0';
    if (!*text)
        return;
    char *shown = must_malloc(PRINTABLE_GROWTH * size);
    snprintf(text, size, "%s", printable(shown, text, printable_locale_is_utf8()));
    free(shown);
}

#define MAKE_PRINTABLE(array) report_make_printable(array, sizeof(array))

void places_forget(struct places *places) {
    table_free(&places->by_digest);
}

static struct place name_place(pid_t process, const struct noted_stack *noted) {
    struct place place = {0};
    struct stack_reader *reader = stack_reader_open(process);
    const char *call;
    struct stack_frame caller;
    if (stack_find_call(reader, &noted->stack, &call, &caller)) {
        stack_frame_describe(&caller, place.caller, sizeof place.caller);
        snprintf(place.call, sizeof place.call, "%s", stack_name_entry(reader, noted->entry) ?: call ?: "");
    }
    MAKE_PRINTABLE(place.call);
    MAKE_PRINTABLE(place.caller);
    stack_reader_close(reader);
    return place;
}

static struct place find_place(struct places *places, pid_t process, const struct noted_stack *noted) {
    struct table_key key = {.low = noted->digest};
    struct table_entry *entry = table_find(&places->by_digest, key);
    if (entry)
        return container_of(entry, struct known_place, entry)->place;
    if (places->by_digest.size == MOST_PLACES)
        return (struct place){0};
    struct known_place *known = must_malloc(sizeof *known);
    *known = (struct known_place){{.key = key}, name_place(process, noted)};
    table_insert(&places->by_digest, &known->entry);
    return known->place;
}

static bool copy_whole(const struct wait_record *record, struct noted_state *state,
                       struct noted_stack *stacks) {
    for (int tries = 0; tries < MOST_TRIES; tries++, sched_yield()) {
        uint64_t version = record_load(record, version);
        *state = record->state;
        memcpy(stacks, record->stacks, sizeof record->stacks);
        atomic_thread_fence(memory_order_acquire); /* pairs with the fence in sleeper.c */
        if (version % 2 == 0 && record_load(record, version) == version)
            return true;
    }
    return false;
}

static void make_safe(struct noted_state *state) {
    for (struct noted_wait *wait = state->waits; wait < state->waits + RECORD_WAITS; wait++) {
        MAKE_PRINTABLE(wait->what);
        MAKE_PRINTABLE(wait->arguments);
        MAKE_PRINTABLE(wait->message.group);
    }
    for (int i = 0; i < RECORD_QUEUED; i++) {
        MAKE_PRINTABLE(state->posted.first[i].group);
        MAKE_PRINTABLE(state->unexpected.first[i].group);
    }
    MAKE_PRINTABLE(state->near_receive.group);
    MAKE_PRINTABLE(state->near_message.group);
}

void sighting_take(struct sighting *sighting, const struct wait_record *record, struct places *places) {
    *sighting = (struct sighting){.rank = -1};
    if (record_load(record, magic) != RECORD_MAGIC)
        return;
    sighting->rank = record->rank;
    sighting->phase = record_load(record, phase);
    sighting->doubt = record_load(record, doubt);

    struct noted_state *state = &sighting->state;
    struct noted_stack stacks[RECORD_WAITS];
    bool is_whole = copy_whole(record, state, stacks);
    int64_t now = clock_nanoseconds(), silent = now - record_load(record, seen_at);
    bool is_silent = silent > RECORD_SILENCE;
    if (!is_whole || state->wait_count <= 0 || (is_silent && state->waits[0].kind == NOTED_POLLING)) {
        *state = (struct noted_state){0};
        return;
    }
    make_safe(state);
    sighting->waited = now - state->since;
    sighting->silent = is_silent ? silent : 0;
    for (int i = 0; i < min64(state->wait_count, RECORD_WAITS); i++)
        sighting->places[i] = find_place(places, record->process, &stacks[i]);
}
