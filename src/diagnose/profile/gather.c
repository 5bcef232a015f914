/* Brings the ranks' records to rank 0 through the engine, which works under any launcher and needs no shared
 * file system. Rank 0 holds one other rank's record at a time. */
#include "diagnose/profile/gather.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "boot/boot.h"
#include "coll/groups.h"
#include "diagnose/profile/report.h"
#include "diagnose/profile/trace.h"
#include "message/engine.h"
#include "message/message.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { PROFILE_CONSTANT = 0x70726f00, CLOCK_ROUNDS = 16 };

static struct group *group;

/* Synchronous, so that nothing piles up at rank 0. */
static void give(int rank, const void *data, size_t bytes) {
    message_send(route_to(group, rank, 0), span_of_bytes(data, (int64_t)bytes), MANNER_SYNCHRONOUS);
}

static void *take(int rank, void *data, size_t bytes) {
    message_receive(pattern_from(group, rank, 0), span_of_bytes(data, (int64_t)bytes), &(struct receipt){0});
    return data;
}

static void *take_array(int rank, int64_t count, size_t size) {
    return take(rank, must_calloc((size_t)count + 1, size), (size_t)count * size);
}

static void keep_if_heavy(struct profile_pair heaviest[PROFILE_HEAVIEST], struct profile_pair pair) {
    int place = PROFILE_HEAVIEST;
    while (place > 0 && pair.bytes > heaviest[place - 1].bytes)
        place--;
    if (place < PROFILE_HEAVIEST) {
        memmove(heaviest + place + 1, heaviest + place, (size_t)(PROFILE_HEAVIEST - 1 - place) * sizeof pair);
        heaviest[place] = pair;
    }
}

/* A rank does not know what the others have put to it or fetched from it, until they tell it. */
static void complete(struct profile_record *own) {
    struct profile_traffic *ours = own->traffic, *theirs = must_calloc((size_t)boot.size, sizeof *theirs);
    group_run_essential(&(struct coll_call){.kind = COLL_ALLTOALL,
                                            .group = group,
                                            .send.span = span_of_bytes(ours, sizeof *ours),
                                            .receive.span = span_of_bytes(theirs, sizeof *theirs)});
    struct profile_rank *line = &own->rank;
    *line = (struct profile_rank){.rank = boot.rank, .elapsed = line->elapsed, .in_calls = line->in_calls};
    memset(own->heaviest, 0, sizeof own->heaviest);
    for (int rank = 0; rank < boot.size; rank++) {
        int64_t sent = ours[rank].sent + theirs[rank].fetched;
        line->sent += sent;
        line->received += ours[rank].fetched + theirs[rank].sent;
        line->cells[rank / profile_cell_ranks(boot.size)] += sent;
        keep_if_heavy(own->heaviest, (struct profile_pair){boot.rank, rank, sent});
    }
    snprintf(line->program, sizeof line->program, "%s", program_invocation_short_name);
    gethostname(line->host, sizeof line->host - 1);
    free(theirs);
}

static void tell_clock(void) {
    for (int i = 0; i < CLOCK_ROUNDS; i++) {
        take(0, NULL, 0);
        give(0, &(int64_t){clock_nanoseconds()}, sizeof(int64_t));
    }
}

/* How far the rank's clock is ahead of ours, to within half of the shortest round trip. */
static int64_t compare_clock(int rank) {
    int64_t shortest = INT64_MAX, lead = 0;
    for (int i = 0; i < CLOCK_ROUNDS; i++) {
        int64_t asked = clock_nanoseconds(), theirs;
        give(rank, NULL, 0);
        take(rank, &theirs, sizeof theirs);
        int64_t trip = clock_nanoseconds() - asked;
        if (trip < shortest) {
            shortest = trip;
            lead = theirs - (asked + trip / 2);
        }
    }
    return lead;
}

/* For each host, what its clock showed when the job's first rank began. */
static int64_t *find_origins(const struct profile_record *own) {
    int64_t *origins = must_calloc((size_t)boot.hosts, sizeof *origins), first = own->start;
    for (int rank = 1, next_host = 1; rank < boot.size; rank++) {
        if (boot_host_of(rank) == next_host)
            origins[next_host++] = compare_clock(rank);
        int64_t start;
        take(rank, &start, sizeof start);
        first = min64(first, start - origins[boot_host_of(rank)]);
    }
    for (int host = 0; host < boot.hosts; host++)
        origins[host] += first;
    return origins;
}

static void give_record(const struct profile_record *own) {
    if (boot.host > 0 && boot.host_rank == 0)
        tell_clock();
    give(0, &own->start, sizeof own->start);
    give(0, own, sizeof *own);
    give(0, own->calls.items, (size_t)own->calls.count * sizeof *own->calls.items);
    give(0, own->comms.items, (size_t)own->comms.count * sizeof *own->comms.items);
    give(0, own->events, (size_t)own->event_count * sizeof *own->events);
}

static void add_tallies(struct profile_tallies *sums, const struct profile_tallies *added, int rank,
                        int most) {
    for (const struct profile_tally *tally = added->items; tally < added->items + added->count; tally++) {
        int number = profile_tally_number(sums, tally->name, tally->size, most);
        struct profile_tally *sum = &sums->items[number - 1];
        sum->calls += tally->calls;
        sum->bytes += tally->bytes;
        sum->time += tally->time;
        sum->least = sum->ranks++ ? min64(sum->least, tally->time) : tally->time;
        if (tally->time >= sum->most) {
            sum->most = tally->time;
            sum->slowest = rank;
        }
    }
}

static void add_record(struct profile_job *job, const struct profile_record *record, int64_t origin) {
    int rank = record->rank.rank;
    job->ranks[rank] = record->rank;
    add_tallies(&job->calls, &record->calls, rank, INT_MAX);
    add_tallies(&job->comms, &record->comms, rank, PROFILE_MOST_COMMS);
    for (int kind = 0; kind < PROFILE_KINDS; kind++)
        for (int size = 0; size < PROFILE_SIZE_CLASSES; size++)
            job->sizes[kind][size] += record->sizes[kind][size];
    for (int i = 0; i < PROFILE_HEAVIEST; i++)
        keep_if_heavy(job->heaviest, record->heaviest[i]);
    job->with_other_jobs += record->with_other_jobs;
    trace_add(record, origin);
}

static void report(const struct profile_record *own) {
    int64_t *origins = find_origins(own);
    struct profile_job job = {.ranks = must_calloc((size_t)boot.size, sizeof *job.ranks)};
    add_record(&job, own, origins[0]);
    for (int rank = 1; rank < boot.size; rank++) {
        struct profile_record record;
        take(rank, &record, sizeof record);
        record.calls.items = take_array(rank, record.calls.count, sizeof *record.calls.items);
        record.comms.items = take_array(rank, record.comms.count, sizeof *record.comms.items);
        record.events = take_array(rank, record.event_count, sizeof *record.events);
        add_record(&job, &record, origins[boot_host_of(rank)]);
        free(record.calls.items);
        free(record.comms.items);
        free(record.events);
    }
    job.trace = trace_finish();
    profile_report(&job);
    free(job.calls.items);
    free(job.comms.items);
    free(job.ranks);
    free(origins);
}

void profile_gather(struct profile_record *own) {
    static uint64_t reports;
    fflush(stdout); /* so that the report comes last */
    struct group *world = engine_world();
    group = group_new(hash_add(world->context, PROFILE_CONSTANT + reports++), world->members, NULL);
    group->brief = true;
    complete(own);
    if (boot.rank == 0)
        report(own);
    else
        give_record(own);
    group_synchronize(group);
    group_release(group);
    group_release(world);
}
