/* Records a rank's calls, from the start of its first face to the end of its last. */
#include "diagnose/profile/record.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/lock.h"
#include "base/settings.h"
#include "boot/boot.h"
#include "diagnose/diagnose.h"
#include "diagnose/profile/exits.h"
#include "diagnose/profile/gather.h"
#include "diagnose/profile/trace.h"
#include "message/engine.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Polls that are further apart are slices of their own. */
enum { LONGEST_GAP = 100 * 1000 };

/* Programs make inquiries from any thread, at any thread level, so the engine's lock would not do. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct profile_record record;
static enum { UNOPENED, OPEN, REPORTED } phase;
static int64_t paused_since, paused_for;
static pid_t process;

static _Thread_local struct {
    int number; /* from 1 */
    int64_t spent;
    struct profile_event *latest;
} thread;

int profile_tally_number(struct profile_tallies *tallies, const char *name, int size, int most) {
    for (int i = 0; i < tallies->count; i++)
        if (tallies->items[i].size == size &&
            strncmp(tallies->items[i].name, name, PROFILE_NAME_BYTES - 1) == 0)
            return i + 1;
    if (tallies->count > most)
        return tallies->count;
    bool is_rest = tallies->count == most;
    tallies->items = must_realloc(tallies->items, (size_t)tallies->count + 1, sizeof *tallies->items);
    struct profile_tally *tally = memset(&tallies->items[tallies->count], 0, sizeof *tally);
    snprintf(tally->name, sizeof tally->name, "%s", is_rest ? "" : name);
    tally->size = is_rest ? PROFILE_REST : size;
    return ++tallies->count;
}

void profile_load_add(struct profile_load *load, int most, const struct peer *peer, int64_t sent,
                      int64_t fetched) {
    if (most > 1 && !load->flows)
        load->flows = must_calloc((size_t)most, sizeof *load->flows);
    int rank = peer_is_of_this_job(peer) ? (int)peer_address(peer).rank : PROFILE_OTHER_JOB;
    (load->flows ?: &load->flow)[load->flow_count++] = (struct profile_flow){rank, sent, fetched};
    load->bytes += max64(sent, fetched);
}

void profile_load_free(struct profile_load *load) {
    free(load->flows);
}

static bool is_recording(void) {
    return phase == OPEN && !paused_since;
}

static void close_profile_at_exit(void);

/* The profile is a user of the engine, which so outlasts the faces. */
static void open_profile(const struct profile_visit *visit) {
    engine_lock();
    pthread_mutex_lock(&mutex);
    if (phase == UNOPENED) {
        process = getpid();
        record.start = visit->start;
        paused_since = paused_since ? record.start : 0;
        record.traffic = must_calloc((size_t)boot.size, sizeof *record.traffic);
        record.event_room = settings_want_trace() ? min64(settings.trace_events, INT_MAX) / boot.size : 0;
        record.events = must_calloc((size_t)record.event_room + 1, sizeof *record.events);
    }
    /* The other ranks would not know that there is another report to come to. */
    if (phase == UNOPENED || (phase == REPORTED && visit->call->role == PROFILE_OPENS)) {
        engine_start();
        trace_create();
        phase = OPEN;
    }
    if (visit->call->role == PROFILE_OPENS_ALONE)
        exits_tap(close_profile_at_exit);
    pthread_mutex_unlock(&mutex);
    engine_unlock();
}

static void close_profile_if_last(void) {
    engine_lock();
    pthread_mutex_lock(&mutex);
    bool is_last = phase == OPEN && engine_has_one_user();
    if (is_last) {
        phase = REPORTED;
        record.rank.elapsed = (paused_since ?: clock_nanoseconds()) - record.start - paused_for;
    }
    pthread_mutex_unlock(&mutex);
    if (is_last) {
        diagnose_enter(NULL); /* another rank may be waiting for this one, which is then a deadlock */
        profile_gather(&record);
        diagnose_leave();
        engine_stop();
    }
    engine_unlock();
}

/* For sessions, and for an OpenSHMEM that is ended by its destructor. The rooms' destructors run from the top
 * row down, so this comes after that one and before the network's. */
__attribute__((destructor)) static void close_profile_at_exit(void) {
    if (phase == OPEN && process == getpid() && engine_has_one_user()) /* or exit may hold the lock */
        close_profile_if_last();
}

void profile_begin(struct profile_visit *visit) {
    visit->spent_before = thread.spent;
    visit->previous = thread.latest;
    thread.latest = NULL;
    visit->start = clock_nanoseconds();
}

void profile_count(struct profile_visit *visit, const struct profile_load *load) {
    if (!load->exists)
        return;
    pthread_mutex_lock(&mutex);
    if (is_recording()) {
        record.sizes[load->kind][load->bytes ? log2_ceil((uint64_t)load->bytes) + 1 : 0]++;
        const struct profile_flow *flows = load->flows ?: &load->flow;
        for (const struct profile_flow *flow = flows; flow < flows + load->flow_count; flow++) {
            if (flow->rank == PROFILE_OTHER_JOB) {
                record.with_other_jobs += flow->sent + flow->fetched;
            } else {
                record.traffic[flow->rank].sent += flow->sent;
                record.traffic[flow->rank].fetched += flow->fetched;
            }
        }
        visit->peer = load->flow_count == 1 && !visit->bytes ? flows->rank + 1 : 0;
        visit->bytes += load->bytes;
    }
    pthread_mutex_unlock(&mutex);
}

static void add_to(struct profile_tally *tally, const struct profile_visit *visit, int64_t time) {
    tally->calls++;
    tally->bytes += visit->bytes;
    tally->time += time;
}

static void add_event(const struct profile_visit *visit, int64_t end) {
    struct profile_event *event = visit->previous;
    if (event && visit->call->role == PROFILE_POLLS && event->call == visit->call->tally &&
        event->comm == visit->comm && visit->start - event->end < LONGEST_GAP) {
        event->end = end;
        event->calls++;
    } else if (record.event_count < record.event_room) {
        thread.number = thread.number ?: ++record.threads;
        event = &record.events[record.event_count++];
        *event = (struct profile_event){visit->start,       end,         visit->bytes, 1,
                                        visit->call->tally, visit->comm, visit->peer,  thread.number};
    } else {
        event = NULL;
        if (record.lost_calls++ == 0)
            record.first_loss = visit->start;
    }
    thread.latest = event;
}

/* The time of a call that a callback makes is its own, and not that of the call around it too. */
static void add_call(const struct profile_visit *visit, int64_t end) {
    struct profile_call *call = visit->call;
    int64_t time = end - visit->start - (thread.spent - visit->spent_before);
    thread.spent += time;
    record.rank.in_calls = max64(record.rank.in_calls, thread.spent);
    call->tally = call->tally ?: profile_tally_number(&record.calls, call->name, 0, INT_MAX);
    add_to(&record.calls.items[call->tally - 1], visit, time);
    if (visit->comm)
        add_to(&record.comms.items[visit->comm - 1], visit, time);
    if (settings_want_trace())
        add_event(visit, end);
}

void profile_end(struct profile_visit *visit, bool succeeded) {
    int64_t end = clock_nanoseconds();
    if (succeeded && (visit->call->role == PROFILE_OPENS || visit->call->role == PROFILE_OPENS_ALONE))
        open_profile(visit);
    pthread_mutex_lock(&mutex);
    if (is_recording())
        add_call(visit, end);
    pthread_mutex_unlock(&mutex);
    if (visit->call->role == PROFILE_CLOSES)
        close_profile_if_last();
}

int profile_comm(const char *name, int size) {
    pthread_mutex_lock(&mutex);
    int number =
        is_recording() ? profile_tally_number(&record.comms, name ?: "", size, PROFILE_MOST_COMMS) : 0;
    pthread_mutex_unlock(&mutex);
    return number;
}

void profile_control(int level) {
    pthread_mutex_lock(&mutex);
    if (level == 0 && !paused_since) {
        paused_since = clock_nanoseconds();
    } else if (level > 0 && paused_since) {
        paused_for += phase == UNOPENED ? 0 : clock_nanoseconds() - paused_since;
        paused_since = 0;
    }
    pthread_mutex_unlock(&mutex);
}
