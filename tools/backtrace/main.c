/* Prints the backtrace of the failing rank that runs it; diagnose/crash_record.h has their agreement.
 *
 * Of a host's ranks with the same stack, the first prints and names the others. The death of any rank ends
 * the job, so all wait until each report is out. */
#include "backtrace/unwind.h"
#include "base/clock.h"
#include "base/hash.h"
#include "base/printable.h"
#include "base/stream.h"
#include "common/text.h"
#include "diagnose/ledger.h"
#include "diagnose/report/ranks.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    PATIENCE_NANOSECONDS = 50 * 1000 * 1000, /* for one more rank to fail */
    MOST_FRAMES = 4 * STACK_MOST_DEPTH,
    MOST_TEXT = 1024,
};

static struct crash_record record;
static struct ledger *ledger;

/* Reporters share it while they work. */
static void lock_ledger(short kind) {
    ledger_lock(CRASH_SEGMENT_FILE, record.ledger_place, LEDGER_LOCK_OF_REPORTERS, kind);
}

static bool is_same_place(const struct stack_frame *one, const struct stack_frame *other) {
    return one->object == other->object && one->offset == other->offset && one->line == other->line;
}

/* Recursion is told once. */
static void write_frames(FILE *text, const struct stack_frame *frames, int count, bool is_full) {
    for (int i = 0, next; i < count; i = next) {
        for (next = i + 1; next < count && is_same_place(&frames[i], &frames[next]);)
            next++;
        char place[MOST_TEXT], shown[PRINTABLE_GROWTH * MOST_TEXT];
        stack_frame_describe(&frames[i], place, sizeof place);
        fprintf(text, "  %s", printable(shown, place, true));
        if (next - i > 1)
            fprintf(text, " (%d times)", next - i);
        fputc('\n', text);
    }
    bool reaches_main = count > 0 && stack_frame_is_main(&frames[count - 1]);
    if (reaches_main && !frames[count - 1].file)
        fputs("  (compile with -g for source lines)\n", text);
    else if (!reaches_main && is_full)
        fputs("  and more\n", text);
}

/* Where to start: Tutti's own frames help with a signal, but not with an error that it has explained. */
static int first_of_interest(const struct stack_frame *frames, int count) {
    if (record.was_interrupted)
        return 0;
    int first = 0;
    while (first < count && frames[first].is_ours)
        first++;
    return first;
}

/* Returns NULL if an error's stack cannot be read. */
static char *describe_stack(struct stack_reader *reader, const struct stack *stack) {
    static struct stack_frame frames[MOST_FRAMES];
    int count = stack_name(reader, stack, frames, MOST_FRAMES), first = first_of_interest(frames, count);
    if (!record.signal && first == count)
        return NULL;
    char *lines = NULL;
    size_t length;
    FILE *text = must_open_memstream(&lines, &length);
    write_frames(text, frames + first, count - first, stack->depth == STACK_MOST_DEPTH);
    fclose(text);
    return lines;
}

static void wait_for_others(int64_t since) {
    for (int seen = ledger_count(ledger);
         seen < record.host_size && clock_nanoseconds() < since + PATIENCE_NANOSECONDS; usleep(2000)) {
        int count = ledger_count(ledger);
        since = count > seen ? clock_nanoseconds() : since;
        seen = count;
    }
}

static int compare_ranks(const void *one, const void *other) {
    int a = *(const int *)one, b = *(const int *)other;
    return (a > b) - (a < b);
}

/* This rank, and those that have the same stack, each once. */
static char *describe_ranks(uint64_t digest) {
    static int ranks[JOB_MOST_RANKS + 1];
    int found = 0, count = 0;
    ranks[found++] = record.rank;
    for (int i = 0, entries = ledger_count(ledger); i < entries; i++)
        ranks[found++] = ledger_rank_with(ledger, i, digest);
    qsort(ranks, (size_t)found, sizeof *ranks, compare_ranks);
    for (int i = 0; i < found; i++)
        if (ranks[i] >= 0 && (count == 0 || ranks[i] != ranks[count - 1]))
            ranks[count++] = ranks[i];

    char *text;
    size_t length;
    FILE *out = must_open_memstream(&text, &length);
    fputs(count > 1 ? "ranks " : "rank ", out);
    ranks_write(out, ranks, count);
    fclose(out);
    return text;
}

static void report(struct stack_reader *reader, const struct stack *stack, uint64_t digest) {
    int64_t start = clock_nanoseconds();
    char *lines = describe_stack(reader, stack), host[HOST_NAME_MAX + 1] = "";
    if (!lines)
        return;
    wait_for_others(start);
    gethostname(host, HOST_NAME_MAX);
    char *ranks = describe_ranks(digest);
    char *text = text_format("tutti: %s on %s %s%s\n%s", ranks, host,
                             record.signal ? "got " : "failed in the call from", record.cause, lines);
    fputs(text, stderr); /* in one piece, among other ranks' lines */
    free(text);
    free(ranks);
    free(lines);
}

static void limit_time(void) {
    sigset_t alarm_only;
    sigemptyset(&alarm_only);
    sigaddset(&alarm_only, SIGALRM);
    signal(SIGALRM, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &alarm_only, NULL);
    alarm(CRASH_MOST_SECONDS);
}

int main(int count, char **arguments) {
    if (count != 2 || !unwind_read(strtoull(arguments[1], NULL, 16), &record, sizeof record))
        refuse(EXIT_USAGE, "a rank runs this program when it fails; it is not a command");
    limit_time();
    lock_ledger(F_RDLCK);
    static struct ledger own;
    ledger = ledger_open(CRASH_SEGMENT_FILE, record.ledger_place) ?: &own;
    struct stack_reader *reader = stack_reader_open(getppid());
    if (!reader)
        return EXIT_FAILURE;

    struct stack stack = unwind_stack(reader, &record);
    /* Which instruction meets the end of a stack depends on where that stack began. */
    uint64_t digest = hash_add(unwind_digest(reader, &stack, record.is_overflow), (uint64_t)record.signal);
    ledger_enter(ledger, record.rank, digest);
    if (ledger_claim(ledger, digest))
        report(reader, &stack, digest);
    stack_reader_close(reader);
    lock_ledger(F_UNLCK);
    lock_ledger(F_WRLCK);
    return EXIT_SUCCESS;
}
