/* The report's tables. Whatever the program named stands last in its line, where its width upsets nothing. */
#include "diagnose/profile/report.h"

#include "base/printable.h"
#include "base/settings.h"
#include "base/stream.h"
#include "boot/boot.h"

#include <inttypes.h>
#include <limits.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

enum { SHOWN_CALLS = 24, SHOWN_COMMS = 8, SHOWN_RANKS = 16, EXTREME_RANKS = 4, BAR_WIDTH = 10 };

struct page {
    FILE *out;
    bool utf8;
    int64_t elapsed, in_calls; /* the sums over all ranks */
    bool has_several_programs;
};

static struct figure figure_of(double value, double step, const char *const *units) {
    struct figure figure;
    const char *const *unit = units;
    for (; unit[1] && value >= (step == 1024 ? step : step - 0.5); unit++)
        value /= step;
    int decimals = unit == units || value >= 99.95 || value == (double)(int64_t)value ? 0
                   : value >= 9.995                                                   ? 1
                                                                                      : 2;
    snprintf(figure.text, sizeof figure.text, "%.*f %s", decimals, value, *unit);
    return figure;
}

struct figure figure_of_bytes(int64_t bytes) {
    return figure_of((double)bytes, 1024, (const char *[]){"B", "KiB", "MiB", "GiB", "TiB", "PiB", NULL});
}

static struct figure figure_of_time(int64_t time) {
    return figure_of((double)time, 1000, (const char *[]){"ns", "us", "ms", "s", NULL});
}

static struct figure bytes_if_any(int64_t bytes) {
    return bytes ? figure_of_bytes(bytes) : (struct figure){"-"};
}

static double percent(int64_t part, int64_t whole) {
    return whole > 0 ? 100.0 * (double)part / (double)whole : 0;
}

static const char *plural(int64_t count) {
    return count == 1 ? "" : "s";
}

static void print_name(const struct page *page, const char *before, const char *name) {
    char shown[PROFILE_NAME_BYTES * PRINTABLE_GROWTH];
    fprintf(page->out, "%s%s", before, printable(shown, name, page->utf8));
}

static void print_bar(const struct page *page, int64_t part, int64_t whole) {
    for (int i = 0; i < BAR_WIDTH; i++) {
        bool is_full = percent(part, whole) * BAR_WIDTH >= 100 * i + 50;
        fputs(page->utf8 ? (is_full ? "█" : "·") : (is_full ? "#" : "."), page->out);
    }
}

static void print_heading(const struct page *page, const struct profile_job *job) {
    int64_t longest = 0;
    for (int rank = 0; rank < boot.size; rank++)
        longest = max64(longest, job->ranks[rank].elapsed);
    print_name(page, "tutti: profile of ", job->ranks->program);
    fprintf(page->out, "%s: %d rank%s on %d host%s, %s, %.1f%% in calls\n",
            page->has_several_programs ? " and others" : "", boot.size, plural(boot.size), boot.hosts,
            plural(boot.hosts), figure_of_time(longest).text, percent(page->in_calls, page->elapsed));
}

static int compare_descending(int64_t a, int64_t b) {
    return (a < b) - (a > b);
}

static int by_time(const void *first, const void *second) {
    const struct profile_tally *a = first, *b = second;
    return (a->size == PROFILE_REST) - (b->size == PROFILE_REST) ?: compare_descending(a->time, b->time);
}

/* Sorts them, and returns how many to show. Any beyond those have been summed in the next. */
static int keep_longest(struct profile_tallies *tallies, int most) {
    qsort(tallies->items, (size_t)tallies->count, sizeof *tallies->items, by_time);
    for (int i = most + 1; i < tallies->count; i++) {
        tallies->items[most].calls += tallies->items[i].calls;
        tallies->items[most].bytes += tallies->items[i].bytes;
        tallies->items[most].time += tallies->items[i].time;
    }
    return tallies->count > most + 1 ? most : tallies->count;
}

static void print_tally(const struct page *page, const struct profile_tally *tally) {
    fprintf(page->out, "%5.1f%% %10" PRId64 " %9s %8s", percent(tally->time, page->elapsed), tally->calls,
            bytes_if_any(tally->bytes).text, figure_of_time(tally->time / boot.size).text);
}

static void print_calls(const struct page *page, struct profile_tallies *calls) {
    if (!calls->count)
        return;
    fputs("\nBy call, with a rank's time in it\n"
          " share      calls     bytes     mean    least     most  rank\n",
          page->out);
    int shown = keep_longest(calls, SHOWN_CALLS);
    for (const struct profile_tally *call = calls->items; call < calls->items + shown; call++) {
        print_tally(page, call);
        fprintf(page->out, " %8s %8s %5d  %s\n",
                call->ranks < boot.size ? "-" : figure_of_time(call->least).text,
                figure_of_time(call->most).text, call->slowest, call->name);
    }
    if (shown < calls->count) {
        print_tally(page, &calls->items[shown]);
        fprintf(page->out, "%26s%d others\n", "", calls->count - shown);
    }
}

static void print_comms(const struct page *page, struct profile_tallies *comms) {
    if (comms->count < 2)
        return;
    fputs("\nBy communicator, for the calls that name one\n"
          " share      calls     bytes     mean    ranks\n",
          page->out);
    bool is_full = comms->count > PROFILE_MOST_COMMS;
    int shown = keep_longest(comms, SHOWN_COMMS);
    for (const struct profile_tally *comm = comms->items; comm < comms->items + shown; comm++) {
        print_tally(page, comm);
        fprintf(page->out, " %8d", comm->size);
        print_name(page, "  ", *comm->name ? comm->name : "(no name)");
        fputc('\n', page->out);
    }
    if (shown < comms->count) {
        print_tally(page, &comms->items[shown]);
        if (is_full)
            fprintf(page->out, "%11sothers; only the first %d are told apart\n", "", PROFILE_MOST_COMMS);
        else
            fprintf(page->out, "%11s%d others\n", "", comms->count - shown);
    }
}

static int64_t outside(const struct profile_rank *rank) {
    return max64(rank->elapsed - rank->in_calls, 0);
}

static int by_time_outside(const void *a, const void *b) {
    return compare_descending(outside(a), outside(b));
}

static void print_rank(const struct page *page, const struct profile_rank *rank) {
    fprintf(page->out, "%6d %9s %9s  ", rank->rank, figure_of_time(outside(rank)).text,
            figure_of_time(rank->in_calls).text);
    print_bar(page, rank->in_calls, rank->elapsed);
    fprintf(page->out, " %9s %9s", bytes_if_any(rank->sent).text, bytes_if_any(rank->received).text);
    if (page->has_several_programs)
        print_name(page, "  ", rank->program);
    if (boot.hosts > 1)
        print_name(page, "  ", rank->host);
    fputc('\n', page->out);
}

static void print_imbalance(const struct page *page, const struct profile_rank *ranks) {
    const struct profile_rank *busiest = ranks;
    for (int i = 1; i < boot.size; i++)
        busiest = outside(&ranks[i]) > outside(busiest) ? &ranks[i] : busiest;
    int64_t mean = max64(page->elapsed - page->in_calls, 0) / boot.size;
    fprintf(page->out, "Imbalance: rank %d was outside for %s, %.2f times the mean of %s.\n", busiest->rank,
            figure_of_time(outside(busiest)).text, percent(outside(busiest), mean) / 100,
            figure_of_time(mean).text);
}

static void print_ranks(const struct page *page, struct profile_rank *ranks) {
    bool shows_all = boot.size <= SHOWN_RANKS;
    if (!shows_all)
        qsort(ranks, (size_t)boot.size, sizeof *ranks, by_time_outside);
    fprintf(page->out, "\nBy rank%s\n  rank   outside  in calls                  sent  received\n",
            shows_all ? "" : ", from the most time outside calls to the least");
    for (int i = 0; i < boot.size; i++) {
        if (shows_all || i < EXTREME_RANKS || i >= boot.size - EXTREME_RANKS)
            print_rank(page, &ranks[i]);
        else if (i == EXTREME_RANKS)
            fprintf(page->out, "   ... %d more\n", boot.size - 2 * EXTREME_RANKS);
    }
    if (boot.size > 1)
        print_imbalance(page, ranks);
}

static void print_sizes(const struct page *page, const struct profile_job *job) {
    const char *heading = "\nSizes\n     up to    messages   one-sided collectives       files\n";
    for (int size = 0; size < PROFILE_SIZE_CLASSES - 1; size++) {
        int kinds = PROFILE_KINDS;
        while (kinds > 0 && !job->sizes[kinds - 1][size])
            kinds--;
        if (!kinds)
            continue;
        fprintf(page->out, "%s%10s", heading, figure_of_bytes(size ? INT64_C(1) << (size - 1) : 0).text);
        for (int kind = 0; kind < kinds; kind++)
            fprintf(page->out, " %11.0" PRId64, job->sizes[kind][size]); /* 0 stays blank */
        fputc('\n', page->out);
        heading = "";
    }
}

static void print_trace(const struct page *page, const struct trace_outcome *trace) {
    char shown[PATH_MAX * PRINTABLE_GROWTH];
    printable(shown, trace->path, page->utf8);
    if (trace->error) {
        fprintf(page->out, "\nThe timeline could not be written to %s: %s\n", shown, strerror(trace->error));
        return;
    }
    fprintf(page->out, "\nThe timeline, for ui.perfetto.dev, has %" PRId64 " event%s: %s\n", trace->events,
            plural(trace->events), shown);
    if (trace->lost_calls)
        fprintf(page->out,
                "It is full, and lacks %" PRId64 " later call%s. Raise TUTTI_TRACE_EVENTS from %" PRId64
                ".\n",
                trace->lost_calls, plural(trace->lost_calls), settings.trace_events);
}

static void print_page(struct page *page, struct profile_job *job) {
    for (const struct profile_rank *rank = job->ranks; rank < job->ranks + boot.size; rank++) {
        page->elapsed += rank->elapsed;
        page->in_calls += rank->in_calls;
        page->has_several_programs |= strcmp(rank->program, job->ranks->program) != 0;
    }
    print_heading(page, job);
    print_calls(page, &job->calls);
    print_comms(page, &job->comms);
    print_ranks(page, job->ranks);
    print_sizes(page, job);
    profile_draw_matrix(page->out, job, page->utf8);
    if (job->trace.path)
        print_trace(page, &job->trace);
}

/* It is written at once, so that another job's report does not come between its lines. */
void profile_report(struct profile_job *job) {
    char *text;
    size_t length;
    struct page page = {.out = must_open_memstream(&text, &length), .utf8 = printable_locale_is_utf8()};
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), programs = uselocale(plain);
    print_page(&page, job);
    uselocale(programs);
    freelocale(plain);
    fclose(page.out);
    fwrite(text, 1, length, stderr);
    fflush(stderr);
    free(text);
}
