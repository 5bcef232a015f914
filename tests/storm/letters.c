/* Messages of every mode, form, size and kind of buffer, between threads that share communicators and
 * requests.
 *
 * All ranks draw one list of letters, each from a thread of one rank to a thread of another. Every thread
 * goes down the list, and does its part of each. What does not block leaves its request in the rank's tray,
 * for any thread to complete that has passed that letter. So nobody waits for a letter before all earlier
 * ones of its own are started, and the earliest unfinished letter can always finish. */
#include "storm.h"

#include "p2p/forms.h"

#include <pthread.h>

enum { MOST_COMMS = 5, MOST_LETTERS = 256, HANDFUL = 12, SPARE_BYTES = 9 };

struct end {
    int rank, thread;
    enum form form;
    enum buffer_kind kind;
    bool is_large;
};

/* Its place in the list is its tag. */
struct letter {
    struct end from, to;
    enum mode mode;
    int comm, bytes, pattern;
    bool from_anyone;
};

/* One end of a letter that is under way. */
struct errand {
    int tag;
    bool receives;
    struct buffer buffer;
    MPI_Request request;
};

struct office {
    const struct stage *stage;
    MPI_Comm comms[MOST_COMMS];
    struct letter letters[MOST_LETTERS];
    int letter_count;
    pthread_mutex_t tray_lock;
    struct errand tray[2 * MOST_LETTERS];
    int in_tray;
};

static struct end draw_end(struct stage *stage, int forms) {
    struct end end = {.rank = draw(stage, stage->ranks)};
    end.thread = draw(stage, stage->threads);
    end.form = draw(stage, forms);
    end.kind = draw(stage, 2) ? PLAIN : draw(stage, BUFFER_KINDS);
    end.is_large = draw(stage, 4) == 0;
    return end;
}

static struct letter draw_letter(struct stage *stage, int comms) {
    struct letter letter = {.from = draw_end(stage, MATCHED)};
    letter.to = draw_end(stage, FORMS);
    letter.mode = draw(stage, 2) ? STANDARD : draw(stage, MODES);
    letter.comm = draw(stage, comms);
    letter.bytes = draw_bytes(&stage->seed);
    letter.pattern = draw(stage, 1 << 30);
    letter.from_anyone = draw(stage, 3) == 0;
    bool is_to_self = letter.from.rank == letter.to.rank && letter.from.thread == letter.to.thread;
    if ((is_to_self || letter.mode == READY) && letter.to.form != PERSISTENT)
        letter.to.form = NONBLOCKING;
    return letter;
}

static void close_errand(const struct office *office, struct errand *errand, const MPI_Status *status) {
    const struct letter *letter = &office->letters[errand->tag];
    if (errand->request != MPI_REQUEST_NULL)
        MPI_Request_free(&errand->request);
    if (errand->receives) {
        CHECK_STATUS(*status, letter->from.rank, errand->tag, letter->bytes);
        CHECK_BUFFER(errand->buffer, letter->bytes, letter->pattern);
    }
    buffer_spoil(&errand->buffer);
}

static void put_in_tray(struct office *office, struct errand errand) {
    if (errand.buffer.kind & STRIDED && errand.tag % 2)
        MPI_Type_free(&errand.buffer.type);
    pthread_mutex_lock(&office->tray_lock);
    office->tray[office->in_tray++] = errand;
    pthread_mutex_unlock(&office->tray_lock);
}

/* Completes a handful of the errands whose tags are below `passed`, and returns how many. */
static int work_off_tray(struct office *office, int passed, uint64_t *own_seed) {
    struct errand errands[HANDFUL];
    MPI_Request requests[HANDFUL];
    MPI_Status statuses[HANDFUL];
    int count = 0, wanted = 1 + random_below(own_seed, HANDFUL);
    pthread_mutex_lock(&office->tray_lock);
    for (int i = office->in_tray; i-- > 0 && count < wanted;)
        if (office->tray[i].tag < passed) {
            requests[count] = office->tray[i].request;
            statuses[count] = stale_status();
            errands[count++] = office->tray[i];
            office->tray[i] = office->tray[--office->in_tray];
        }
    pthread_mutex_unlock(&office->tray_lock);
    complete_somehow(count, requests, statuses, own_seed);
    for (int i = 0; i < count; i++) {
        errands[i].request = requests[i];
        close_errand(office, &errands[i], &statuses[i]);
    }
    return count;
}

static void receive_letter(struct office *office, int tag) {
    const struct letter *letter = &office->letters[tag];
    const struct end *to = &letter->to;
    MPI_Comm comm = office->comms[letter->comm];
    int source = letter->from_anyone ? MPI_ANY_SOURCE : letter->from.rank;
    struct errand errand = {tag, true, buffer_blank(to->kind, letter->bytes + tag % 2 * SPARE_BYTES),
                            MPI_REQUEST_NULL};
    if (to->form == NONBLOCKING || to->form == PERSISTENT) {
        errand.request = start_receive_on(comm, to->form, to->is_large, &errand.buffer, source, tag);
        put_in_tray(office, errand);
    } else {
        MPI_Status status = stale_status();
        receive_on(comm, to->form, to->is_large, &errand.buffer, source, tag, &status);
        close_errand(office, &errand, &status);
    }
    if (letter->mode == READY) {
        MPI_Request go_ahead;
        MPI_Isend(NULL, 0, MPI_BYTE, letter->from.rank, MOST_LETTERS + tag, comm, &go_ahead);
        MPI_Request_free(&go_ahead);
    }
}

static void send_letter(struct office *office, int tag) {
    const struct letter *letter = &office->letters[tag];
    const struct end *from = &letter->from;
    MPI_Comm comm = office->comms[letter->comm];
    struct errand errand = {tag, false, .buffer = buffer_filled(from->kind, letter->bytes, letter->pattern)};
    if (letter->mode == READY)
        MPI_Recv(NULL, 0, MPI_BYTE, letter->to.rank, MOST_LETTERS + tag, comm, MPI_STATUS_IGNORE);
    errand.request =
        start_send_on(comm, letter->mode, from->form, from->is_large, &errand.buffer, letter->to.rank, tag);
    if (from->form == BLOCKING)
        close_errand(office, &errand, NULL);
    else
        put_in_tray(office, errand);
}

static void go_down_list(void *shared, int thread) {
    struct office *office = shared;
    int me = office->stage->rank;
    uint64_t own_seed = office->stage->own_seed + 1000 * (uint64_t)thread;
    int laziness = 2 << random_below(&own_seed, 8);
    for (int tag = 0; tag < office->letter_count; tag++) {
        const struct letter *letter = &office->letters[tag];
        if (letter->to.rank == me && letter->to.thread == thread)
            receive_letter(office, tag);
        if (letter->from.rank == me && letter->from.thread == thread)
            send_letter(office, tag);
        if (random_below(&own_seed, laziness) == 0)
            work_off_tray(office, tag + 1, &own_seed);
        dawdle(&own_seed);
    }
}

void act_letters(struct stage *stage) {
    struct office office = {stage, {stage->comm}, .tray_lock = PTHREAD_MUTEX_INITIALIZER};
    int comms = 1 + draw(stage, MOST_COMMS);
    for (int i = 1; i < comms; i++)
        office.comms[i] = copy_of(stage->comm, &stage->seed);
    office.letter_count = 1 + draw(stage, MOST_LETTERS);
    for (int tag = 0; tag < office.letter_count; tag++)
        office.letters[tag] = draw_letter(stage, comms);
    in_threads(stage->threads, go_down_list, &office);

    /* What is left has outlived its thread, and now its communicator. */
    for (int i = 1; i < comms; i++)
        MPI_Comm_free(&office.comms[i]);
    while (work_off_tray(&office, MOST_LETTERS, &stage->own_seed) > 0)
        continue;
}
