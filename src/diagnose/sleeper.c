/* A rank's own part: it keeps its record, and answers the judge's roll calls. */
#include "diagnose/diagnose.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/lock.h"
#include "base/settings.h"
#include "boot/boot.h"
#include "boot/service.h"
#include "diagnose/judge.h"
#include "diagnose/notes.h"
#include "diagnose/survey.h"
#include "diagnose/threads.h"
#include "diagnose/whereabouts.h"
#include "message/census.h"
#include "message/lane.h"
#include "transport/shm/alarm.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define LOOK_GAP MILLISECONDS(40)     /* a wait on memory wakes far more often */
#define REFRESH_GAP MILLISECONDS(500) /* for what may change while nothing moves */

/* One thread's long wait. */
struct watch {
    struct list link;            /* in `watches`, */
    const struct waiter *waiter; /* and set, from its first look */
    pid_t thread;
    struct noted_stack stack;
    int64_t looked_at;
    uint64_t heard, answered; /* roll calls */
};

static struct wait_record *own;
static int faces;
static struct list watches = LIST_EMPTY(watches);
static int64_t refreshed_at; /* 0 if the record is out of date */
static int64_t helped_at;    /* when another thread or job was last seen at work */

static struct watch *watch_at(struct list *link) {
    return container_of(link, struct watch, link);
}

static void begin_writing(void) {
    atomic_fetch_add_explicit(&own->version, 1, memory_order_relaxed);
    atomic_thread_fence(memory_order_release); /* pairs with the fence in sighting.c */
}

static void end_writing(void) {
    atomic_fetch_add_explicit(&own->version, 1, memory_order_release); /* pairs with record_load there */
}

static void describe_watches(void) {
    const struct envelope *probe = NULL;
    census_begin();
    begin_writing();
    own->state = (struct noted_state){0};
    list_for_each (link, &watches) {
        const struct watch *watch = watch_at(link);
        const struct wait_reason *reason = &watch->waiter->reason;
        if (own->state.wait_count < RECORD_WAITS)
            own->stacks[own->state.wait_count] = watch->stack;
        own->state.since = max64(own->state.since, watch->waiter->idle_since);
        probe = reason->kind == WAIT_PATTERN ? reason->pattern : probe;
        note_wait(&own->state, reason);
    }
    note_queues(&own->state, probe);
    end_writing();
    census_end();
}

static bool is_sleeper(pid_t thread) {
    list_for_each (link, &watches)
        if (watch_at(link)->thread == thread)
            return true;
    return false;
}

static void heed_guest(const struct job_wait_record *room, void *now) {
    const struct wait_record *guest = record_at(room, 0);
    bool is_stopped = *(int64_t *)now - record_load(guest, seen_at) > RECORD_SILENCE;
    if (record_load(guest, phase) != PHASE_ENDED)
        helped_at = max64(helped_at, (is_stopped ? 0 : record_load(guest, still_since)) ?: *(int64_t *)now);
}

/* Only a process that has had a port, a child, a parent or a DAT member offers its segment. */
static bool is_open_to_other_jobs(void) {
    return service_handler_of(SERVICE_SEGMENT);
}

static bool waits_for(int kind) {
    list_for_each (link, &watches)
        if ((int)watch_at(link)->waiter->reason.kind == kind)
            return true;
    return false;
}

/* Without the engine's lock, no other thread may call while this one is inside; but some end a generalized
 * request. */
static enum doubt find_doubt(int64_t now) {
    bool heeds_threads = engine_is_threaded() || waits_for(WAIT_THREAD);
    enum other_threads threads = heeds_threads ? threads_other_than(is_sleeper) : THREADS_NONE;
    if (threads == THREADS_AT_WORK)
        helped_at = now;
    census_guests(heed_guest, &now);
    if (is_open_to_other_jobs())
        return DOUBT_OTHER_JOBS;
    if (threads)
        return DOUBT_THREADS;
    if (waits_for(WAIT_MEMORY))
        return DOUBT_MEMORY;
    census_begin();
    bool is_quiet = boot.hosts > 1 || census_is_quiet();
    census_end();
    /* The judge learns of news by the alarm, which is deaf to a lane that it is not set for. */
    return is_quiet && !(lanes_all() & ~alarm_lanes(shm.mailbox)) ? DOUBT_NONE : DOUBT_BACKLOG;
}

static bool may_be_judged(void) {
    list_for_each (link, &watches)
        if (watch_at(link)->waiter->reason.deadline)
            return false;
    return settings.deadlock && faces;
}

static void refresh(int64_t now) {
    refreshed_at = now;
    describe_watches();
    if (!may_be_judged()) {
        record_store(own, still_since, 0);
        return;
    }
    record_store(own, doubt, find_doubt(now));
    record_store(own, still_since, max64(own->state.since, helped_at));
}

/* A thread answers at the look after the one at which it heard the call, so it has tried everything since. */
static void answer_roll_call(struct watch *watch, int64_t now) {
    uint64_t roll = record_load(record_at(shm.wait_record, -boot.host_rank), roll);
    if (watch->heard != roll || watch->answered == roll) {
        watch->heard = roll;
        return;
    }
    watch->answered = roll;
    list_for_each (link, &watches)
        if (watch_at(link)->answered != roll)
            return;
    refresh(now);
    /* What the program has printed would be lost with it. */
    if (record_load(own, doubt) == DOUBT_NONE && ftrylockfile(stdout) == 0) {
        fflush(stdout);
        funlockfile(stdout);
    }
    record_store(own, answer, roll);
}

static struct watch *begin(void) {
    struct watch *watch = must_calloc(1, sizeof *watch);
    watch->thread = gettid();
    whereabouts_capture(&watch->stack);
    return watch;
}

static void look(struct watch *watch, const struct waiter *waiter, int64_t now) {
    if (now - watch->looked_at < LOOK_GAP)
        return;
    watch->looked_at = now;
    int cancel_state; /* files are read and written below, and a cancelled thread would keep the lock */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    if (!watch->waiter) {
        watch->waiter = waiter;
        list_append(&watches, &watch->link);
        refreshed_at = 0;
    }
    bool may_change = engine_is_threaded() || record_load(own, doubt) != DOUBT_NONE;
    if (!refreshed_at || (may_change && now - refreshed_at > REFRESH_GAP))
        refresh(now);
    record_store(own, seen_at, now);
    if (may_be_judged()) {
        answer_roll_call(watch, now);
        judge_if_ours_to(now);
    }
    pthread_setcancelstate(cancel_state, NULL);
}

static void end(struct watch *watch) {
    if (watch->waiter) {
        record_store(own, still_since, 0);
        list_remove(&watch->link);
        refreshed_at = 0;
        helped_at = engine_is_threaded() ? clock_nanoseconds() : 0;
        begin_writing();
        own->state.wait_count = 0;
        end_writing();
    }
    free(watch);
}

/* A rank that polls may be computing in between, so it is never taken to be blocked. */
static void note_polling(void) {
    static int64_t since, noted_at;
    static uint64_t events;
    int64_t now = clock_nanoseconds();
    census_begin();
    if (events != census_events() || now - noted_at > RECORD_SILENCE)
        since = now;
    events = census_events();
    census_end();
    noted_at = now;
    if (now - max64(since, record_load(own, seen_at)) < RECORD_SILENCE / 4)
        return;
    struct noted_stack stack;
    engine_unlock();
    whereabouts_capture(&stack);
    engine_lock();
    if (!list_is_empty(&watches))
        return;
    begin_writing();
    own->state = (struct noted_state){.wait_count = 1, .since = since, .waits[0].kind = NOTED_POLLING};
    own->stacks[0] = stack;
    census_begin();
    note_queues(&own->state, NULL);
    census_end();
    end_writing();
    record_store(own, seen_at, now);
}

void diagnose_enter(group_identifier *identify) {
    static const struct wait_watcher watcher = {begin, look, end, note_polling};
    if (identify)
        notes_set_identifier(identify);
    if (!own) {
        own = record_at(shm.wait_record, 0);
        own->rank = boot.rank;
        own->size = boot.size;
        own->host_size = boot.host_size;
        own->process = getpid();
        record_store(own, magic, RECORD_MAGIC);
        wait_set_watcher(&watcher);
        survey_prepare();
    }
    faces++;
    record_store(own, phase, PHASE_INSIDE);
}

void diagnose_leave(void) {
    if (--faces == 0)
        record_store(own, phase, PHASE_AFTER);
}

/* Until it exits, a rank that has left may start again. The priority puts this after our other destructors.
 */
__attribute__((destructor(101))) static void note_exit(void) {
    if (own && own->process == getpid() && record_load(own, phase) == PHASE_AFTER)
        record_store(own, phase, PHASE_ENDED);
}
