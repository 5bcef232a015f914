/* Rank 0 asks each other host's first rank, whose service thread reads the records there. A host may never
 * answer, so a thread of its own does the asking. */
#include "diagnose/survey.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/settings.h"
#include "boot/boot.h"
#include "boot/thread.h"
#include "diagnose/judge.h"
#include "diagnose/report.h"
#include "transport/net/connection.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/timerfd.h>
#include <ucontext.h>
#include <unistd.h>

enum { NO_SIGHTINGS = -1, REPORT_STACK_BYTES = 4 << 20 };

struct answer {
    int64_t stillness;
    bool is_next_in_job; /* the first rank of the next host */
    int32_t count;
    struct sighting sightings[SERVICE_MOST_BYTES / sizeof(struct sighting) - 1];
};

struct survey {
    struct sighting *sightings; /* by rank */
    atomic_int hosts_done;      /* a release store, after their sightings */
};

static const struct job_wait_record *host_records(void) {
    return shm.wait_record - boot.host_rank;
}

/* Hosts are numbered in the order of their first ranks, so the search may start at an earlier host's. */
static int first_rank_of(int host, int from) {
    while (boot_host_of(from) != host)
        from++;
    return from;
}

/* With `net_lock`, as a handler has it. */
static bool is_next_host_in_job(void) {
    if (boot.host + 1 == boot.hosts)
        return true;
    const struct connection *next =
        connection_find((struct peer_address){boot.id, (uint64_t)first_rank_of(boot.host + 1, boot.rank)});
    return next && next->received && !next->gone && next->standing == STANDING_IN_JOB;
}

/* The request is the first rank of this host that is wanted, or NO_SIGHTINGS. */
static int64_t answer_survey(const void *request, int64_t bytes, void *reply, int *descriptor) {
    (void)descriptor;
    static struct places places;
    int32_t first = NO_SIGHTINGS;
    memcpy(&first, request, (size_t)min64(bytes, sizeof first));
    struct answer *answer = reply;
    answer->stillness = judge_stillness();
    answer->is_next_in_job = is_next_host_in_job();
    int64_t wanted = first < 0 ? 0 : min64(boot.host_size - first, count_of(answer->sightings));
    int64_t end = clock_nanoseconds() + MILLISECONDS(200); /* naming is slow, and the pulses must go on */
    for (answer->count = 0; answer->count < wanted && (!answer->count || clock_nanoseconds() < end);
         answer->count++)
        sighting_take(&answer->sightings[answer->count], record_at(host_records(), first + answer->count),
                      &places);
    return (char *)&answer->sightings[answer->count] - (char *)answer;
}

static bool ask(int rank, int32_t first, struct answer *answer) {
    return net_call((struct peer_address){boot.id, (uint64_t)rank}, SERVICE_WAITS, &first, sizeof first,
                    answer, sizeof *answer) >= (int64_t)offsetof(struct answer, sightings);
}

/* Connecting to a rank that has left would be taken for its loss, and end the job. But the hosts' first ranks
 * watch each other in a ring, so each can vouch for the next. */
static bool are_other_hosts_still(int64_t patience) {
    struct answer *answer = must_malloc(sizeof *answer);
    bool are_still = true;
    for (int host = 1, rank = 0; host < boot.hosts && are_still; host++)
        are_still = ask(rank = first_rank_of(host, rank), NO_SIGHTINGS, answer) &&
                    answer->stillness >= patience && answer->is_next_in_job;
    free(answer);
    return are_still;
}

static void keep(struct survey *survey, const struct sighting *sighting, int host) {
    if (sighting->rank >= 0 && sighting->rank < boot.size && boot_host_of(sighting->rank) == host)
        survey->sightings[sighting->rank] = *sighting;
}

static struct survey *survey_own_host(void) {
    struct survey *survey = must_malloc(sizeof *survey);
    *survey = (struct survey){must_calloc((size_t)boot.size, sizeof *survey->sightings), 1};
    struct places places = {0};
    for (int rank = 0; rank < boot.host_size; rank++) {
        struct sighting sighting;
        sighting_take(&sighting, record_at(host_records(), rank), &places);
        keep(survey, &sighting, 0);
    }
    places_forget(&places);
    return survey;
}

static void *survey_other_hosts(void *state) {
    struct survey *survey = state;
    struct answer *answer = must_malloc(sizeof *answer);
    bool may_ask = true;
    for (int host = 1, rank = 0; host < boot.hosts && may_ask; host++) {
        rank = first_rank_of(host, rank);
        for (int first = 0; (may_ask = ask(rank, first, answer)) && answer->count > 0; first += answer->count)
            for (int i = 0; i < answer->count; i++)
                keep(survey, &answer->sightings[i], host);
        may_ask = may_ask && answer->is_next_in_job;
        atomic_store_explicit(&survey->hosts_done, host + 1, memory_order_release);
    }
    free(answer);
    return NULL;
}

static void print(const struct survey *survey, const char *heading, const char *ending) {
    static const char unbuffered[] = "\n  With --check, a send waits for its receive, and a collective for "
                                     "all ranks. If the job runs without it,"
                                     "\n  it relies on buffering, which MPI does not promise.";
    int hosts_done = atomic_load_explicit(&survey->hosts_done, memory_order_acquire);
    const struct sighting **by_rank = must_calloc((size_t)boot.size, sizeof(void *));
    for (int rank = 0; rank < boot.size; rank++)
        if (boot.hosts == 1 || (boot_host_of(rank) < hosts_done && survey->sightings[rank].phase))
            by_rank[rank] = &survey->sightings[rank];
    char *lines = report_text(by_rank, boot.size,
                              (struct report_style){"", "no answer from its host", REPORT_USUAL_GROUPS});
    char *text;
    if (asprintf(&text, "tutti: %s%s%s%s\n", heading, lines, settings.check ? unbuffered : "", ending) >= 0) {
        log_write(text);
        free(text);
    }
    free(lines);
    free((void *)by_rank);
}

static void survey_free(struct survey *survey) {
    free(survey->sightings);
    free(survey);
}

static void report_deadlock(void) {
    struct survey *survey = survey_own_host();
    print(survey, "deadlock: every rank waits, and none can go on",
          "\n  The job ends here. TUTTI_DEADLOCK=off lets it hang, as for a debugger.");
    survey_free(survey);
}

/* libdw needs more stack than a thread or a coroutine may have. A new thread would not do, since this one may
 * hold the loader's lock; nor swapcontext, of which AddressSanitizer warns. */
void survey_report_deadlock(void) {
    static ucontext_t waiter, reporter;
    static bool has_reported;
    getcontext(&waiter);
    if (has_reported)
        return;
    has_reported = true;
    getcontext(&reporter);
    reporter.uc_stack = (stack_t){.ss_sp = must_malloc(REPORT_STACK_BYTES), .ss_size = REPORT_STACK_BYTES};
    reporter.uc_link = &waiter;
    makecontext(&reporter, report_deadlock, 0);
    setcontext(&reporter);
}

static void explain_doubt(const struct survey *survey, char *text, size_t size) {
    static const char *const doubts[] = {
        [DOUBT_MEMORY] = "waits on memory, which a plain store could change",
        [DOUBT_THREADS] = "has other threads, which may yet call",
        [DOUBT_OTHER_JOBS] = "can be reached by other jobs",
        [DOUBT_BACKLOG] = "has messages under way",
    };
    snprintf(text, size, "\n  The job keeps running, since messages may be under way between its hosts.");
    for (int rank = boot.size; rank-- > 0;) {
        enum doubt doubt = survey->sightings[rank].doubt;
        if (doubt > DOUBT_NONE && doubt < count_of(doubts))
            snprintf(text, size, "\n  The job keeps running, since rank %d %s.", rank, doubts[doubt]);
    }
}

static atomic_bool is_suspecting; /* stays set after a report. Relaxed: it publishes nothing. */

/* The first questions may stir a rank that answers them. Then a later try finds it at rest. */
static bool have_all_waited(const struct survey *survey, int64_t patience) {
    for (int rank = 0; rank < boot.size; rank++)
        if (survey->sightings[rank].phase != PHASE_ENDED && survey->sightings[rank].waited < patience)
            return false;
    return true;
}

static bool report_suspicion(int64_t patience) {
    struct survey *survey = survey_own_host();
    survey_other_hosts(survey);
    bool holds = have_all_waited(survey, patience);
    if (holds) {
        char ending[128];
        explain_doubt(survey, ending, sizeof ending);
        print(survey, "probably deadlocked: every rank has been waiting, and nothing has moved", ending);
    }
    survey_free(survey);
    return holds;
}

static void *follow_suspicion(void *state) {
    int64_t patience = (intptr_t)state;
    if (!are_other_hosts_still(patience) || !report_suspicion(patience))
        atomic_store_explicit(&is_suspecting, false, memory_order_relaxed);
    return NULL;
}

void survey_suspect_deadlock(int64_t patience, int64_t now) {
    static int64_t next_try;
    if (now < next_try || atomic_exchange_explicit(&is_suspecting, true, memory_order_relaxed))
        return;
    next_try = now + patience / 4;
    pthread_t thread;
    if (thread_start(&thread, THREAD_OF_SURVEYS, follow_suspicion, (void *)(intptr_t)patience) == 0)
        pthread_detach(thread);
    else
        atomic_store_explicit(&is_suspecting, false, memory_order_relaxed);
}

static void on_time_out(int timer) {
    service_unwatch(timer);
    static struct survey *survey; /* its thread may go on until the job ends */
    struct timespec limit;
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec += JOB_REPORT_SECONDS - 1;
    survey = survey_own_host();
    pthread_t thread;
    if (thread_start(&thread, THREAD_OF_SURVEYS, survey_other_hosts, survey) == 0 &&
        pthread_timedjoin_np(thread, NULL, &limit) != 0)
        pthread_detach(thread);
    print(survey, "at the time-out:", "");
}

/* A job that a rank starts inherits the variable, but has our launcher or none. */
static void watch_deadline(void) {
    const char *deadline = boot.alone || boot.welcome.size ? NULL : getenv(JOB_DEADLINE_VARIABLE);
    int timer = deadline ? timerfd_create(CLOCK_REALTIME, TFD_CLOEXEC) : -1;
    if (timer < 0)
        return;
    lldiv_t time = lldiv(strtoll(deadline, NULL, 10), MILLISECONDS(1000));
    timerfd_settime(timer, TFD_TIMER_ABSTIME, &(struct itimerspec){.it_value = {time.quot, time.rem}}, NULL);
    service_watch(timer, on_time_out);
}

void survey_prepare(void) {
    if (boot.rank == 0)
        watch_deadline();
    else if (boot.host_rank == 0)
        service_offer(SERVICE_WAITS, answer_survey);
}
