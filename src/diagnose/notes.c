/* However long the queues are, this looks at a bounded part of them. */
#include "diagnose/notes.h"

#include "base/hash.h"
#include "boot/boot.h"
#include "coll/explain.h"
#include "message/census.h"
#include "message/engine.h"

#include <stdio.h>
#include <string.h>

static group_identifier *identifier;

void notes_set_identifier(group_identifier *identify) {
    identifier = identify;
}

/* Returns the program's group with this context, or NULL. All members give a group the same name. */
static const struct group *note_group(struct noted_message *noted, uint64_t context) {
    const char *name = NULL;
    const struct group *group = identifier ? identifier(context, &name) : NULL;
    if (name && *name)
        snprintf(noted->group, sizeof noted->group, "%s", name);
    else if (group)
        snprintf(noted->group, sizeof noted->group, "communicator #%04x", (unsigned)(context >> 48));
    return group;
}

static int rank_in_job(const struct peer *peer) {
    return peer_is_of_this_job(peer) ? peer_number(peer) : NOTED_OTHER_JOB;
}

static struct noted_message note_message(const struct census_entry *entry) {
    _Static_assert((int)ENVELOPE_ANY == (int)NOTED_ANY, "a pattern needs no translation");
    struct envelope envelope = entry->envelope;
    struct noted_message noted = {NOTED_UNKNOWN, envelope.source, envelope.tag, .bytes = entry->bytes};
    const struct group *group = note_group(&noted, envelope.context);
    if (entry->is_send)
        noted.rank = group ? roster_find(group->targets, entry->peer) : NOTED_UNKNOWN;
    if (entry->peer)
        noted.peer = rank_in_job(entry->peer);
    else if (envelope.source == ENVELOPE_ANY)
        noted.peer = NOTED_ANY;
    else if (group)
        noted.peer = rank_in_job(group->targets->peers[envelope.source]);
    return noted;
}

/* Returns whether they fit. */
static bool note_members(struct rank_run *runs, const struct roster *roster) {
    struct group *world = engine_world();
    bool is_world = roster == world->members;
    group_release(world);
    if (is_world)
        *runs = (struct rank_run){0, 1, roster->size};
    for (int i = 0, run = 0; !is_world && i < roster->size; i++) {
        int rank = rank_in_job(roster->peers[i]);
        while (rank >= 0 && !rank_run_extend(&runs[run], rank))
            if (++run == RECORD_RUNS)
                return false;
    }
    return true;
}

static void note_collective(struct noted_wait *wait, const struct group *group) {
    struct coll_summary call = coll_summarize(group, wait->what);
    wait->kind = NOTED_COLLECTIVE;
    wait->meeting = hash_add(group->context, (uint64_t)call.number);
    wait->signature = call.signature;
    memcpy(wait->arguments, call.arguments, sizeof wait->arguments);
    note_group(&wait->message, group->context);
    /* A rank may have started a nonblocking one, and be waiting for something else. */
    if (!call.blocks || !note_members(wait->members, group->targets))
        memset(wait->members, 0, sizeof wait->members);
}

void note_wait(struct noted_state *state, const struct wait_reason *reason) {
    if (state->wait_count++ >= RECORD_WAITS)
        return;
    struct noted_wait *wait = &state->waits[state->wait_count - 1];
    snprintf(wait->what, sizeof wait->what, "%s", reason->what ?: "");
    if (reason->kind == WAIT_COLLECTIVE) {
        note_collective(wait, reason->group);
    } else if (reason->kind == WAIT_TRANSFER || reason->kind == WAIT_PATTERN) {
        struct census_entry entry = reason->kind == WAIT_TRANSFER
                                        ? census_transfer(reason->transfer)
                                        : (struct census_entry){.envelope = *reason->pattern};
        wait->kind = entry.is_send ? NOTED_SEND : NOTED_RECEIVE;
        wait->message = note_message(&entry);
    } else {
        wait->kind = reason->kind == WAIT_MEMORY ? NOTED_MEMORY : NOTED_OTHER;
    }
}

enum { MOST_COMPARED = 16 }; /* receives, with each unexpected message */

struct walk {
    struct noted_state *state;
    int seen, receive_count;
    struct census_entry receives[MOST_COMPARED];
    enum difference difference;
    struct census_entry near_receive, near_message;
};

/* The messages of collectives are not the program's to post or to receive. */
static bool is_programs(const struct census_entry *entry) {
    return !(entry->envelope.context & (CONTEXT_COLLECTIVE | CONTEXT_SEALED));
}

static bool enqueue(struct walk *walk, struct noted_queue *queue, const struct census_entry *entry) {
    if (is_programs(entry) && queue->length++ < RECORD_QUEUED)
        queue->first[queue->length - 1] = note_message(entry);
    return queue->length < RECORD_MOST_COUNTED && ++walk->seen < 8 * RECORD_MOST_COUNTED;
}

static bool on_posted(const struct census_entry *entry, void *state) {
    struct walk *walk = state;
    if (is_programs(entry) && walk->receive_count < MOST_COMPARED)
        walk->receives[walk->receive_count++] = *entry;
    return enqueue(walk, &walk->state->posted, entry);
}

/* The one part that keeps them from matching, if there is only one. */
static enum difference compare(struct envelope pattern, struct envelope message) {
    if (envelope_matches((struct envelope){pattern.context, pattern.source, ENVELOPE_ANY}, message))
        return envelope_matches(pattern, message) ? DIFFERS_NOT : DIFFERS_IN_TAG;
    if (envelope_matches((struct envelope){message.context, pattern.source, pattern.tag}, message))
        return DIFFERS_IN_GROUP;
    return envelope_matches((struct envelope){pattern.context, ENVELOPE_ANY, pattern.tag}, message)
               ? DIFFERS_IN_SOURCE
               : DIFFERS_NOT;
}

/* The likelier mistakes come first among the differences. */
static bool on_unexpected(const struct census_entry *entry, void *state) {
    struct walk *walk = state;
    for (int i = 0; is_programs(entry) && i < walk->receive_count; i++) {
        enum difference difference = compare(walk->receives[i].envelope, entry->envelope);
        if (difference && (!walk->difference || difference < walk->difference)) {
            walk->difference = difference;
            walk->near_receive = walk->receives[i];
            walk->near_message = *entry;
        }
    }
    return enqueue(walk, &walk->state->unexpected, entry);
}

void note_queues(struct noted_state *state, const struct envelope *probe) {
    struct walk walk = {.state = state};
    if (probe)
        walk.receives[walk.receive_count++].envelope = *probe;
    census_posted(on_posted, &walk);
    walk.seen = 0;
    census_unexpected(on_unexpected, &walk);
    state->difference = walk.difference;
    if (walk.difference) {
        state->near_receive = note_message(&walk.near_receive);
        state->near_message = note_message(&walk.near_message);
    }
}
