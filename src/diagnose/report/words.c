/* The sentences of a report. */
#include "diagnose/report/words.h"

#include "base/stream.h"
#include "diagnose/report/ranks.h"

#include <inttypes.h>
#include <string.h>

struct writer {
    FILE *out;
    struct graph *graph;
    int rank;
    bool is_relative;
};

static void write_peer(const struct writer *writer, const struct noted_message *message) {
    int size = writer->graph->size;
    if (message->peer == NOTED_ANY) {
        fputs("any rank", writer->out);
    } else if (message->peer < 0) {
        fprintf(writer->out, message->rank < 0 ? "a rank" : "rank %d", message->rank);
        fputs(message->peer == NOTED_OTHER_JOB ? " of another job" : " of its communicator", writer->out);
    } else if (writer->is_relative) {
        int ahead = (int)(((int64_t)message->peer - writer->rank + size) % size);
        fprintf(writer->out, ahead ? "rank r%+d" : "rank r", ahead > size / 2 ? ahead - size : ahead);
    } else {
        fprintf(writer->out, "rank %d", message->peer);
        if (message->rank >= 0 && message->rank != message->peer)
            fprintf(writer->out, " (%d in the communicator)", message->rank);
    }
}

static void write_envelope(const struct writer *writer, const struct noted_message *message) {
    write_peer(writer, message);
    fprintf(writer->out, message->tag == NOTED_ANY ? ", any tag" : ", tag %d", message->tag);
    if (*message->group)
        fprintf(writer->out, ", on %s", message->group);
}

static void write_message(const struct writer *writer, const struct noted_message *message, const char *way) {
    fprintf(writer->out, "%" PRId64 " byte%s %s ", message->bytes, message->bytes == 1 ? "" : "s", way);
    write_envelope(writer, message);
}

static void write_collective(const struct writer *writer, const struct noted_wait *wait, const char *call) {
    const struct absentees *absentees = graph_absentees(writer->graph, wait);
    if (!strcasestr(call, wait->what))
        fprintf(writer->out, " for a%s %s", *wait->what && strchr("ae", *wait->what) ? "n" : "", wait->what);
    if (*wait->arguments)
        fprintf(writer->out, " (%s)", wait->arguments);
    if (*wait->message.group)
        fprintf(writer->out, " on %s", wait->message.group);
    if (!absentees->count)
        return;
    fprintf(writer->out, ", which rank%s ", absentees->count > 1 ? "s" : "");
    ranks_write(writer->out, absentees->ranks, absentees->count);
    fprintf(writer->out, " %s not in", absentees->count > 1 ? "are" : "is");
}

static void write_wait(const struct writer *writer, const struct noted_wait *wait,
                       const struct place *place) {
    /* OpenSHMEM gives the name of the call as its reason. */
    bool is_named = wait->kind == NOTED_MEMORY && strncmp(wait->what, "shmem_", strlen("shmem_")) == 0;
    const char *call = is_named ? wait->what : place->call;
    if (*call)
        fprintf(writer->out, " in %s", call);
    if (wait->kind == NOTED_RECEIVE) {
        fputs(" for a message from ", writer->out);
        write_envelope(writer, &wait->message);
    } else if (wait->kind == NOTED_SEND) {
        fputs(" to send ", writer->out);
        write_message(writer, &wait->message, "to");
    } else if (wait->kind == NOTED_COLLECTIVE) {
        write_collective(writer, wait, call);
    } else if (*wait->what && !is_named) {
        fprintf(writer->out, " for %s", wait->what);
    }
    if (*place->caller)
        fprintf(writer->out, "\n    called from %s", place->caller);
}

static bool is_same(const struct noted_message *one, const struct noted_message *other) {
    return one->peer == other->peer && one->tag == other->tag && strcmp(one->group, other->group) == 0;
}

/* Whether the first line says it already. */
static bool is_awaited(const struct noted_state *state, const struct noted_message *receive) {
    return state->waits[0].kind == NOTED_RECEIVE && is_same(&state->waits[0].message, receive);
}

static void write_queue(const struct writer *writer, const struct noted_queue *queue, const char *name,
                        const char *lead) {
    for (int i = 0; i < min64(queue->length, RECORD_QUEUED); i++) {
        fprintf(writer->out, "\n    %s: %s", name, lead);
        write_message(writer, &queue->first[i], "from");
    }
    if (queue->length > RECORD_QUEUED)
        fprintf(writer->out, "\n    %s: %s%d more", name,
                queue->length >= RECORD_MOST_COUNTED ? "at least " : "", queue->length - RECORD_QUEUED);
}

static void write_queues(const struct writer *writer, const struct noted_state *state) {
    if (state->posted.length != 1 || !is_awaited(state, state->posted.first))
        write_queue(writer, &state->posted, "posted", "a receive of up to ");
    if (state->unexpected.length != 1 || !state->difference)
        write_queue(writer, &state->unexpected, "unexpected", "");
    if (!state->difference)
        return;
    fputs("\n    unexpected, and nearly a match: ", writer->out);
    write_message(writer, &state->near_message, "from");
    fprintf(writer->out, "; only the %s differs",
            state->difference == DIFFERS_IN_TAG     ? "tag"
            : state->difference == DIFFERS_IN_GROUP ? "communicator"
                                                    : "source");
    if (!is_awaited(state, &state->near_receive)) {
        fputs(" from the receive from ", writer->out);
        write_envelope(writer, &state->near_receive);
    }
}

static void write_waits(const struct writer *writer, const struct sighting *sighting) {
    const struct noted_state *state = &sighting->state;
    for (int i = 0; i < min64(state->wait_count, RECORD_WAITS); i++) {
        if (i > 0)
            fputs("\n    and another thread", writer->out);
        write_wait(writer, &state->waits[i], &sighting->places[i]);
    }
    if (state->wait_count > RECORD_WAITS)
        fprintf(writer->out, "\n    and %d more threads wait", state->wait_count - RECORD_WAITS);
    if (sighting->silent)
        fputs("\n    it shows no sign of life: it may be stopped, or in a debugger", writer->out);
    write_queues(writer, state);
}

char *words_for_rank(struct graph *graph, int rank, bool is_relative) {
    const struct sighting *sighting = graph->by_rank[rank];
    char *text;
    size_t length;
    struct writer writer = {must_open_memstream(&text, &length), graph, rank, is_relative};
    if (sighting->state.wait_count > 0)
        write_waits(&writer, sighting);
    else
        fputs(sighting->phase == PHASE_INSIDE
                  ? "not waiting in MPI or OpenSHMEM (computing, or blocked elsewhere)"
              : sighting->phase == PHASE_AFTER ? "past MPI_Finalize or shmem_finalize"
              : sighting->phase == PHASE_ENDED ? "ended"
                                               : "MPI_Init or shmem_init not yet called",
              writer.out);
    fclose(writer.out);
    return text;
}
