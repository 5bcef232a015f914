/* Plays a round, and then holds each of its searches against the ordering rule. */
#include "ordering.h"

#include "buffer.h"

#include <string.h>

enum { COMMS = ORDERING_COMMS, LONG_COMM = 0, SHORT_MOST = 200, LONG_MOST = 100000 };

struct message {
    int destination, comm, tag, bytes;
    bool synchronous, taken;
};

struct search {
    int comm, source, tag;
    enum { TOOK, SAW, WITHDRAWN, STARVED } outcome;
    MPI_Status status;
    unsigned char *data;
};

struct round {
    const MPI_Comm *comms;
    int rank, ranks;
    int sends, tags;
    uint64_t seed;            /* for this rank's own choices */
    struct message *messages; /* every rank's, since all ranks draw them from one seed */
    struct search *searches;
    MPI_Request *send_requests, *receives; /* a receive has the index of its search */
    int sent, searched, search_limit, incoming;
};

static int most_bytes(int comm) {
    return comm == LONG_COMM ? LONG_MOST : SHORT_MOST;
}

static int draw_comm(uint64_t *seed) {
    return random_below(seed, 30) ? 1 + random_below(seed, COMMS - 1) : LONG_COMM;
}

static void draw_messages(struct round *round, uint64_t seed) {
    for (int i = 0; i < round->ranks * round->sends; i++) {
        struct message *message = &round->messages[i];
        message->destination = random_below(&seed, round->ranks);
        message->comm = draw_comm(&seed);
        message->tag = random_below(&seed, round->tags);
        message->bytes = random_below(&seed, most_bytes(message->comm));
        message->synchronous = random_below(&seed, 8) == 0;
        round->incoming += message->destination == round->rank;
    }
}

static void send_next(struct round *round) {
    int index = round->rank * round->sends + round->sent;
    struct message *message = &round->messages[index];
    (message->synchronous ? MPI_Issend : MPI_Isend)(
        pattern(index), message->bytes, MPI_BYTE, message->destination, message->tag,
        round->comms[message->comm], &round->send_requests[round->sent++]);
}

static void record(struct round *round, struct search search) {
    CHECK(round->searched < round->search_limit);
    round->receives[round->searched] = MPI_REQUEST_NULL;
    round->searches[round->searched++] = search;
}

static void post(struct round *round, struct search search) {
    search.data = malloc(most_bytes(search.comm));
    record(round, search);
    MPI_Irecv(search.data, most_bytes(search.comm), MPI_BYTE, search.source, search.tag,
              round->comms[search.comm], &round->receives[round->searched - 1]);
}

static void look(struct round *round, struct search search) {
    int found;
    search.outcome = SAW;
    MPI_Iprobe(search.source, search.tag, round->comms[search.comm], &found, &search.status);
    if (found)
        record(round, search);
}

static bool take_if_there(struct round *round, struct search search) {
    MPI_Message message;
    int found;
    MPI_Improbe(search.source, search.tag, round->comms[search.comm], &found, &message, &search.status);
    if (found) {
        search.data = malloc(most_bytes(search.comm));
        MPI_Mrecv(search.data, most_bytes(search.comm), MPI_BYTE, &message, MPI_STATUS_IGNORE);
        record(round, search);
        round->incoming--;
    }
    return found;
}

/* Returns whether the receive turned out to have a message. */
static bool withdraw(struct round *round, int index, bool at_end) {
    struct search *search = &round->searches[index];
    if (round->receives[index] == MPI_REQUEST_NULL)
        return false;
    MPI_Cancel(&round->receives[index]);
    MPI_Wait(&round->receives[index], &search->status);
    if (was_cancelled(&search->status))
        search->outcome = at_end ? STARVED : WITHDRAWN;
    return search->outcome == TOOK;
}

static void search_at_random(struct round *round) {
    uint64_t *seed = &round->seed;
    struct search search = {.comm = draw_comm(seed)};
    search.source = random_below(seed, 3) ? random_below(seed, round->ranks) : MPI_ANY_SOURCE;
    search.tag = random_below(seed, 6) ? random_below(seed, round->tags) : MPI_ANY_TAG;
    int choice = random_below(seed, 10);
    if (choice == 0)
        look(round, search);
    else if (choice == 1)
        take_if_there(round, search);
    else
        post(round, search);
}

/* Takes what no receive fits, until every message is accounted for, and withdraws the receives left over. */
static void drain(struct round *round) {
    int *indices = calloc(round->search_limit, sizeof *indices), done;
    MPI_Status *statuses = calloc(round->search_limit, sizeof *statuses);
    while (round->incoming > 0) {
        for (int comm = 0; comm < COMMS; comm++)
            while (take_if_there(round, (struct search){comm, MPI_ANY_SOURCE, .tag = MPI_ANY_TAG}))
                continue;
        MPI_Testsome(round->searched, round->receives, &done, indices, statuses);
        for (int i = 0; done != MPI_UNDEFINED && i < done; i++, round->incoming--)
            round->searches[indices[i]].status = statuses[i];
    }
    for (int i = 0; i < round->searched; i++)
        CHECK(!withdraw(round, i, true));
    MPI_Waitall(round->sends, round->send_requests, MPI_STATUSES_IGNORE);
    free(indices);
    free(statuses);
}

static int oldest_fit(const struct round *round, const struct search *search, int source) {
    if (search->source != MPI_ANY_SOURCE && search->source != source)
        return -1;
    for (int i = source * round->sends; i < (source + 1) * round->sends; i++) {
        const struct message *message = &round->messages[i];
        if (!message->taken && message->destination == round->rank && message->comm == search->comm &&
            (search->tag == MPI_ANY_TAG || search->tag == message->tag))
            return i;
    }
    return -1;
}

static void check_search(struct round *round, const struct search *search) {
    if (search->outcome == STARVED)
        for (int source = 0; source < round->ranks; source++)
            CHECK_EQUAL(oldest_fit(round, search, source), -1);
    if (search->outcome >= WITHDRAWN)
        return;
    int source = search->status.MPI_SOURCE;
    CHECK(source >= 0 && source < round->ranks);
    int index = oldest_fit(round, search, source);
    CHECK(index >= 0);
    struct message *message = &round->messages[index];
    CHECK_STATUS(search->status, source, message->tag, message->bytes);
    if (search->outcome == TOOK) {
        CHECK(!memcmp(search->data, pattern(index), message->bytes));
        message->taken = true;
    }
}

/* Sends run ahead, or receives do, or neither: so each queue in turn grows deep. */
static void play(struct round *round, int style) {
    if (style == 0)
        while (round->sent < round->sends)
            send_next(round);
    if (style == 1)
        for (int i = 0; i < round->sends; i++)
            search_at_random(round);
    MPI_Barrier(round->comms[0]);
    for (int step = 0; step < round->sends; step++) {
        if (round->sent < round->sends)
            send_next(round);
        if (style != 1 || step % 4 == 0)
            search_at_random(round);
        if (round->searched > 0 && random_below(&round->seed, 16) == 0)
            round->incoming -= withdraw(round, random_below(&round->seed, round->searched), false);
    }
}

void ordering_check(const MPI_Comm comms[ORDERING_COMMS], int number, int sends, int tags) {
    struct round round = {comms, .sends = sends, .tags = tags};
    MPI_Comm_rank(comms[0], &round.rank);
    MPI_Comm_size(comms[0], &round.ranks);
    round.seed = (uint64_t)number * 1000 + round.rank;
    round.search_limit = (round.ranks + 2) * sends;
    round.messages = calloc(round.ranks * sends, sizeof *round.messages);
    round.searches = calloc(round.search_limit, sizeof *round.searches);
    round.receives = calloc(round.search_limit, sizeof *round.receives);
    round.send_requests = calloc(sends, sizeof *round.send_requests);
    draw_messages(&round, number);
    play(&round, number % 3);
    drain(&round);
    for (int i = 0; i < round.searched; i++) {
        check_search(&round, &round.searches[i]);
        free(round.searches[i].data);
    }
    free(round.messages);
    free(round.searches);
    free(round.receives);
    free(round.send_requests);
    MPI_Barrier(comms[0]);
}
