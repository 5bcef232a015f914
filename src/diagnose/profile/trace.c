/* Writes the timeline in the Trace Event Format: a process for each rank, and a complete event for each call.
 */
#include "diagnose/profile/trace.h"

#include "base/printable.h"
#include "base/settings.h"
#include "boot/boot.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static FILE *file;
static struct trace_outcome outcome;
static bool has_events;

void trace_create(void) {
    static char path[PATH_MAX + 32];
    if (boot.rank != 0 || !settings_want_trace())
        return;
    /* A spawned job inherits the setting, and must not write over its parents' file. */
    if (boot.welcome.parent[0] || getenv(JOB_PARENT_VARIABLE))
        snprintf(path, sizeof path, "%s.%08" PRIx32, settings.trace, (uint32_t)boot.id);
    else
        snprintf(path, sizeof path, "%s", settings.trace);
    outcome = (struct trace_outcome){.path = path};
    has_events = false;
    file = fopen(path, "we");
    if (!file) {
        const char *reason = strerror(errno);
        char shown[sizeof path * PRINTABLE_GROWTH];
        boot_fail("cannot write the timeline to %s: %s", printable(shown, path, printable_locale_is_utf8()),
                  reason);
    }
}

static PRINTF(1) void put(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!outcome.error && vfprintf(file, format, arguments) < 0)
        outcome.error = errno;
    va_end(arguments);
}

/* The inside of a string. */
static void put_name(const char *name) {
    char shown[PROFILE_NAME_BYTES * PRINTABLE_GROWTH];
    for (const char *at = printable(shown, name, true); *at;) {
        int plain = (int)strcspn(at, "\"\\");
        put("%.*s", plain, at);
        at += plain;
        if (*at)
            put("\\%c", *at++);
    }
}

/* In microseconds, and with a point whatever the program's locale. */
static void put_time(const char *key, int64_t time) {
    put(",\"%s\":%" PRId64 ".%03d", key, time / 1000, (int)(time % 1000));
}

/* Viewers take the numbers for a kernel's: none is 0, no two threads share one, and the first has its
 * process's. */
static void begin_event(char phase, const char *name, int rank, int thread) {
    put("%s\n{\"ph\":\"%c\",\"name\":\"%s\",\"pid\":%d,\"tid\":%" PRId64,
        has_events ? "," : "{\"traceEvents\":[", phase, name, rank + 1,
        (int64_t)(thread - 1) * boot.size + rank + 1);
    has_events = true;
}

static void put_names(const struct profile_record *record) {
    int rank = record->rank.rank;
    begin_event('M', "process_name", rank, 1);
    put(",\"args\":{\"name\":\"rank %d: ", rank);
    put_name(record->rank.program);
    put(" on ");
    put_name(record->rank.host);
    put("\"}}");
    begin_event('M', "process_sort_index", rank, 1);
    put(",\"args\":{\"sort_index\":%d}}", rank);
    for (int thread = 1; thread <= record->threads; thread++) {
        begin_event('M', "thread_name", rank, thread);
        put(",\"args\":{\"name\":\"thread %d\"}}", thread - 1);
    }
}

static void put_call(const struct profile_record *record, const struct profile_event *event, int64_t origin) {
    begin_event('X', record->calls.items[event->call - 1].name, record->rank.rank, event->thread);
    put_time("ts", event->start - origin);
    put_time("dur", event->end - event->start);
    put(",\"args\":{\"calls\":%" PRId64, event->calls);
    if (event->bytes)
        put(",\"bytes\":%" PRId64, event->bytes);
    if (event->peer)
        put(",\"peer\":%d", event->peer - 1);
    if (event->comm && *record->comms.items[event->comm - 1].name) {
        put(",\"comm\":\"");
        put_name(record->comms.items[event->comm - 1].name);
        put("\"");
    }
    put("}}");
}

void trace_add(const struct profile_record *record, int64_t origin) {
    if (!file)
        return;
    put_names(record);
    for (int64_t i = 0; i < record->event_count; i++)
        put_call(record, &record->events[i], origin);
    if (record->lost_calls) {
        begin_event('I', "the timeline is full", record->rank.rank, 1);
        put_time("ts", record->first_loss - origin);
        put(",\"s\":\"p\",\"args\":{\"calls left out\":%" PRId64 "}}", record->lost_calls);
    }
    outcome.events += record->event_count;
    outcome.lost_calls += record->lost_calls;
}

struct trace_outcome trace_finish(void) {
    if (file) {
        put("\n],\"displayTimeUnit\":\"ns\"}\n");
        /* A program that a rank ran has inherited the setting, and may have written more. Pipes refuse. */
        if (ftruncate(fileno(file), ftello(file)) != 0 && errno != EINVAL && !outcome.error)
            outcome.error = errno;
        if (fclose(file) != 0 && !outcome.error)
            outcome.error = errno;
        file = NULL;
    }
    return outcome;
}
