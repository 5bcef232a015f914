/* Groups that have no parent. Their members meet on a context that each works out for itself.
 *
 * A meeting is no group, and uses plain messages only. Each receive names its source, and messages between
 * two peers keep their order, so a meeting never takes what belongs to a later one on the same context. */
#include "coll/groups.h"

#include "base/alloc.h"
#include "base/hash.h"
#include "coll/roster_sets.h"
#include "message/message.h"

#include <stdlib.h>

struct meeting {
    uint64_t context;
    int place, size; /* this process among `peers` */
    struct peer *const *peers;
};

static struct meeting meeting_of(struct peer *const *peers, int size, uint64_t key) {
    struct meeting meeting = {.context = key, .size = size, .peers = peers};
    for (int i = 0; i < size; i++) {
        struct peer_address address = peer_address(peers[i]);
        meeting.context = hash_add(hash_add(meeting.context, address.job), address.rank);
        if (peers[i] == peer_self())
            meeting.place = i;
    }
    return meeting;
}

static void say(const struct meeting *meeting, int place, struct span data) {
    message_send((struct route){meeting->peers[place], {meeting->context, meeting->place, 0}}, data,
                 MANNER_PLAIN);
}

static void hear(const struct meeting *meeting, int place, struct span data) {
    struct receipt receipt;
    message_receive((struct envelope){meeting->context, place, 0}, data, &receipt);
}

/* The speaker's data reaches everyone, down a binomial tree. */
static void announce(const struct meeting *meeting, int speaker, struct span data) {
    int size = meeting->size, offset = (meeting->place - speaker + size) % size;
    int reach = offset ? offset & -offset : 1 << log2_ceil(size);
    if (offset)
        hear(meeting, (speaker + offset - reach) % size, data);
    for (reach /= 2; reach > 0; reach /= 2)
        if (offset + reach < size)
            say(meeting, (speaker + offset + reach) % size, data);
}

struct group *group_meet(struct roster *members, uint64_t key) {
    if (roster_find(members, peer_self()) < 0)
        return NULL;
    struct meeting meeting = meeting_of(members->peers, members->size, key);
    uint64_t context = group_fresh_context();
    roster_count_need(members, 1);
    announce(&meeting, 0, span_of_bytes(&context, sizeof context));
    roster_count_need(members, -1);
    return group_new(context, members, NULL);
}

/* Each member has filled its own one of `items`. All of them reach the listener, up a binomial tree. */
static void collect(const struct meeting *meeting, int listener, void *items, size_t item_bytes) {
    int place = meeting->place, size = meeting->size, held = 1;
    char *own = (char *)items + place * item_bytes;
    for (int reach = 1; !(place & reach) && place + reach < size; reach *= 2) {
        held = (int)min64(2 * reach, size - place);
        hear(meeting, place + reach, span_of_bytes(own + reach * item_bytes, (held - reach) * item_bytes));
    }
    if (place > 0 || listener > 0)
        say(meeting, place > 0 ? place & (place - 1) : listener, span_of_bytes(own, held * item_bytes));
    if (place > 0 && place == listener)
        hear(meeting, 0, span_of_bytes(items, size * item_bytes));
}

/* A join under way. */
struct crossing {
    struct meeting side, leaders;
    int leader;
    bool has_other_leader; /* this is the leader, and it has one */
};

/* All members get what the other side's leader has as `ours`. The leaders speak in turn. */
static void trade(const struct crossing *crossing, struct span ours, struct span theirs) {
    for (int speaker = 0; crossing->has_other_leader && speaker < 2; speaker++)
        announce(&crossing->leaders, speaker, speaker == crossing->leaders.place ? ours : theirs);
    announce(&crossing->side, crossing->leader, theirs);
}

/* The other side's items, one for each of its members, for the caller to free. */
static void *trade_items(const struct crossing *crossing, const void *ours, int their_count,
                         size_t item_bytes) {
    void *theirs = must_calloc(their_count, item_bytes);
    trade(crossing, span_of_bytes(ours, crossing->side.size * item_bytes),
          span_of_bytes(theirs, their_count * item_bytes));
    return theirs;
}

/* Likewise, when each member has only its own. */
static void *trade_own(const struct crossing *crossing, const void *own, int their_count, size_t item_bytes) {
    char *ours = must_calloc(crossing->side.size, item_bytes);
    memcpy(ours + crossing->side.place * item_bytes, own, item_bytes);
    collect(&crossing->side, crossing->leader, ours, item_bytes);
    void *theirs = trade_items(crossing, ours, their_count, item_bytes);
    free(ours);
    return theirs;
}

/* Ranks of one job know each other already. */
static void name_others(const struct crossing *crossing, struct roster *others) {
    struct peer_address *ours = must_calloc(crossing->side.size, sizeof *ours);
    for (int i = 0; i < crossing->side.size; i++)
        ours[i] = peer_address(crossing->side.peers[i]);
    struct peer_address *theirs = trade_items(crossing, ours, others->size, sizeof *theirs);
    for (int i = 0; i < others->size; i++)
        others->peers[i] = peer_known(theirs[i]);
    free(theirs);
    free(ours);
}

/* Returns whether all members of both sides have said yes. */
static bool agree(const struct crossing *crossing, bool yes) {
    bool *votes = must_calloc(crossing->side.size, sizeof *votes), others_agree = false;
    votes[crossing->side.place] = yes;
    collect(&crossing->side, crossing->leader, votes, sizeof *votes);
    bool side_agrees = !memchr(votes, false, crossing->side.size);
    free(votes);
    trade(crossing, span_of_bytes(&side_agrees, sizeof(bool)), span_of_bytes(&others_agree, sizeof(bool)));
    announce(&crossing->side, crossing->leader, span_of_bytes(&side_agrees, sizeof(bool)));
    return side_agrees && others_agree;
}

/* Returns whether everyone has reached everyone. Nobody goes on before, so no first message comes too soon.
 */
static bool reach_others(const struct crossing *crossing, struct roster *others) {
    struct peer_card own = peer_publish(), *cards = trade_own(crossing, &own, others->size, sizeof own);
    peers_forget_ended();
    int size = others->size, reached = 0;
    while (reached < size && (others->peers[reached] = peer_reach(&cards[reached])))
        peer_pin(others->peers[reached++], 1);
    free(cards);
    others->size = reached;
    roster_count_need(others, 1);
    bool is_whole = agree(crossing, reached == size);
    roster_count_need(others, -1);
    for (int i = 0; i < reached; i++)
        peer_pin(others->peers[i], -1);
    return is_whole;
}

struct side_head {
    uint64_t context; /* its share of the group's */
    uint64_t job;     /* of all its members, or 0 */
    int64_t size;     /* 0 if there is no other side */
};

static uint64_t common_job(const struct roster *members) {
    uint64_t job = peer_address(peer_self()).job;
    for (int i = 0; i < members->size; i++)
        if (peer_address(members->peers[i]).job != job)
            return 0;
    return job;
}

static struct group *cross(const struct crossing *crossing, struct group_join *join) {
    struct roster *members = join->members;
    struct side_head ours = {group_fresh_context(), common_job(members), members->size}, theirs = {0};
    announce(&crossing->side, crossing->leader, span_of_bytes(&ours.context, sizeof ours.context));
    trade(crossing, span_of_bytes(&ours, sizeof ours), span_of_bytes(&theirs, sizeof theirs));
    if (theirs.size == 0)
        return NULL;
    struct roster *others = roster_new((int)theirs.size);
    if (ours.job && ours.job == theirs.job)
        name_others(crossing, others);
    else
        join->is_out_of_reach = !reach_others(crossing, others);
    bool is_sound = !join->is_out_of_reach && roster_count_common(members, others) == 0;
    struct group *group = is_sound ? group_new(ours.context ^ theirs.context, members, others) : NULL;
    roster_release(others);
    return group;
}

struct group *group_join(struct group_join *join) {
    struct crossing crossing = {meeting_of(join->members->peers, join->members->size, join->key),
                                .leader = join->leader};
    crossing.has_other_leader =
        crossing.side.place == join->leader && join->other_leader && join->other_leader != peer_self();
    if (!crossing.has_other_leader)
        return cross(&crossing, join);
    bool is_first = peer_precedes(peer_self(), join->other_leader);
    struct roster *leaders = roster_new(2);
    leaders->peers[!is_first] = peer_self();
    leaders->peers[is_first] = join->other_leader;
    crossing.leaders = meeting_of(leaders->peers, 2, join->leaders_key);
    roster_count_need(leaders, 1);
    struct group *group = cross(&crossing, join);
    roster_count_need(leaders, -1);
    roster_release(leaders);
    return group;
}
