/* A group's board: shared slots that its members write in turn and read from each other.
 *
 * The group's calls take the board one at a time, in order, and work in numbered rounds. In a round a member
 * may post its slot for that round, and read the others'. It may be a lap of BOARD_DEPTH rounds ahead of the
 * slowest, and has a page for each of those. */
#pragma once

#include "coll/choose.h"
#include "message/message.h"
#include "message/progress.h"

enum {
    BOARD_DEPTH = 8,
    SLOT_LINE_BYTES = 48,
    SLOT_INLINE_BYTES = SLOT_LINE_BYTES + CACHE_LINE,
    BOARD_PAGE_BYTES = 128 << 10
};

struct slot {
    _Alignas(CACHE_PAIR) _Atomic int64_t stamp; /* its round plus 1 */
    uint64_t terms;                             /* its writer's: see board_terms */
    char data[SLOT_INLINE_BYTES];               /* short data, beside the stamp; long data has a page */
};

struct seat {
    _Alignas(CACHE_PAIR) _Atomic int64_t left; /* the member has left all rounds before this */
    _Alignas(CACHE_PAIR) _Atomic uint64_t beacon;
    _Alignas(CACHE_PAIR) _Atomic int cpu; /* on a crowded host, where the member last waited */
};

struct board_header {
    _Alignas(CACHE_PAIR) _Atomic int members;     /* that have not let go of it */
    _Alignas(CACHE_PAIR) _Atomic int64_t stalled; /* the latest round in which a member found no room */
    struct seat seats[];
};

struct board {
    struct board_header *shared; /* NULL until it is set up, and for good if that fails */
    struct slot *slots;
    int64_t slot_count; /* of each member; a power of two */
    char *pages;
    struct peer *const *peers;
    int rank, size;
    bool crowded;
    bool trades; /* its two members swap pages after each lap, to write where they have read: see shuttle.h */
    int64_t round;
    int64_t all_left; /* as far as we know, all have left the rounds before this */
    int patience;     /* looks that a blocking call may still spend on this round, before it waits */
    int64_t lingered; /* the last round that board_linger has given up on, plus 1 */
    int64_t warm_in[BOARD_DEPTH]; /* the round that reuses the pages which we last read a long post from */
    int64_t latest_bytes;         /* of our latest post, which the next is often like */
    struct turns turns;
    struct distance distance; /* to the member halfway round */
    struct board_setup {
        enum { SETUP_NEW, SETUP_SHARING, SETUP_AGREEING, SETUP_OVER } stage;
        int64_t place;
        unsigned char votes;
    } setup;
    struct board *next_retired;
    int64_t left[]; /* what we know of each seat's `left` */
};

static inline struct board *board_of(const struct coll_task *task) {
    return task->call->group->coll->board;
}

void board_join_queue(struct coll_task *task);
bool board_set_up(struct coll_task *task);
bool board_is_set_up(const struct coll_call *call);
bool board_find_room(struct board *board);
void board_expect_post(const struct board *board);
void board_report(struct board *board);
bool board_linger(const struct coll_task *task, int member, int64_t round);

/* For a post of other terms than ours. Returns whether the call can go on. */
COLD bool board_note_mismatch(struct coll_task *task, int member, uint64_t terms, int64_t total);

enum { BOARD_TOTAL_BITS = 64 - SHAPE_BITS };

/* A member's call in one word: its shape, and the bytes that it brings. The same turns that word back into
 * the bytes. */
static inline uint64_t board_terms(const struct coll_task *task, int64_t total) {
    return (uint64_t)total ^ (uint64_t)task->shape << BOARD_TOTAL_BITS;
}

static inline bool board_try_take(struct coll_task *task) {
    struct board *board = board_of(task);
    if (unlikely(!board || !board->shared || board->turns.holder))
        return false;
    turns_join(&board->turns, task);
    return true;
}

static inline bool board_is_held_by(const struct coll_task *task) {
    return board_is_set_up(task->call) && board_of(task)->turns.holder == task;
}

static inline void board_give_back(struct coll_task *task) {
    turns_leave(&board_of(task)->turns, task);
}

/* Like COLL_BEGIN, and takes the board; if there is none to be had, it declines the call. */
#define BOARD_BEGIN(task)                                                                                    \
    COLL_BEGIN(task);                                                                                        \
    if (unlikely(!board_try_take(task))) {                                                                   \
        board_join_queue(task);                                                                              \
        COLL_AWAIT_UNTIL(task, coll_is_settled(task) && board_set_up(task));                                 \
        if (!board_of(task)->shared) {                                                                       \
            board_give_back(task);                                                                           \
            return STATUS_DECLINED;                                                                          \
        }                                                                                                    \
    }

#define BOARD_END(task)                                                                                      \
    }                                                                                                        \
    board_give_back(task);                                                                                   \
    return (task)->outcome

static inline struct slot *board_slot(const struct board *board, int member, int64_t round) {
    return &board->slots[member * board->slot_count + (round & (board->slot_count - 1))];
}

static inline char *board_page(const struct board *board, int member, int64_t round) {
    uint64_t owner = board->trades ? (member ^ (uint64_t)round / BOARD_DEPTH) % 2 : (uint64_t)member;
    return board->pages + (owner * BOARD_DEPTH + (uint64_t)round % BOARD_DEPTH) * BOARD_PAGE_BYTES;
}

/* Where the member's data for this round is, in a call that moves `part` bytes in each. Long parts that are
 * not traded use another stretch of the page in each lap, since lines are quicker to write once they have
 * left the readers' caches; but a crowded host has no cache to spare. */
static inline char *board_data(const struct board *board, int member, int64_t part) {
    if (likely(part <= SLOT_INLINE_BYTES))
        return board_slot(board, member, board->round)->data;
    bool moves_on = part >= DISTANCE_LEAST_BYTES && !board->crowded && !board->trades;
    uint64_t lap = moves_on ? (uint64_t)board->round / BOARD_DEPTH : 0;
    return board_page(board, member, board->round) + (lap << log2_ceil((uint64_t)part)) % BOARD_PAGE_BYTES;
}

/* The part for calls in which all write at the same time, so that nobody gains by an early start. */
static inline int64_t board_whole_part(int64_t total) {
    return min64(total, BOARD_PAGE_BYTES);
}

/* Whether our slot for this round may be written. */
static inline bool board_has_room(struct board *board) {
    return likely(board->round - board->all_left < BOARD_DEPTH) || board_find_room(board);
}

enum { BOARD_ALL = -1, BOARD_NOBODY = -2 };

static inline void board_wake(const struct board *board, int reader) {
    if (unlikely(board->crowded))
        atomic_thread_fence(memory_order_seq_cst); /* pairs with a napper's: see wait_suggest_nap */
    for (int member = 0; member < board->size; member++)
        if (member != board->rank && (reader == BOARD_ALL || member == reader))
            peer_wake(board->peers[member]);
}

/* Shows our slot for this round, and wakes `reader`: a member, all or nobody. */
static inline void board_post_for(const struct coll_task *task, struct board *board, int64_t total,
                                  int reader) {
    struct slot *slot = board_slot(board, board->rank, board->round);
    slot->terms = board_terms(task, total);
    /* Release pairs with the acquire in board_has_post. */
    atomic_store_explicit(&slot->stamp, board->round + 1, memory_order_release);
    board_wake(board, reader);
}

static inline void board_post(const struct coll_task *task, struct board *board, int64_t total) {
    board_post_for(task, board, total, BOARD_ALL);
}

bool board_is_far(struct board *board);

/* Copies to our page, in the way that suits the readers' distance. */
void board_fill(struct board *board, const struct span *data, int64_t offset, char *to, int64_t bytes);

/* Shows that we have read a long post. */
static inline void board_signal(struct board *board) {
    board->warm_in[(uint64_t)board->round % BOARD_DEPTH] = board->round + BOARD_DEPTH;
    distance_signal(&board->shared->seats[board->rank].beacon, (uint64_t)board->round);
}

/* Posts the part of `data` that starts at `offset`. */
ALWAYS_INLINE void board_write(const struct coll_task *task, struct board *board, const struct span *data,
                               int64_t offset, int64_t part, int reader) {
    int64_t total = span_bytes(data);
    char *to = board_data(board, board->rank, part);
    if (likely(total < DISTANCE_LEAST_BYTES))
        message_pack(data, to, total);
    else
        board_fill(board, data, offset, to, min64(total - offset, part));
    board_post_for(task, board, total, reader);
    board->latest_bytes = total;
}

/* Copies as much as fits `data` of the part that the member wrote of its `total`. */
ALWAYS_INLINE void board_read(struct board *board, int member, int64_t total, const struct span *data,
                              int64_t offset, int64_t part) {
    int64_t bytes = min64(total, span_bytes(data));
    const char *from = board_data(board, member, part);
    if (likely(total < DISTANCE_LEAST_BYTES)) {
        message_unpack(data, from, bytes);
        return;
    }
    span_unpack(data, offset, from, min64(bytes - offset, part));
    board_signal(board);
}

/* Most posts come within a microsecond, and a tight loop sees them soonest. */
static inline bool board_has_post(const struct coll_task *task, struct board *board, int member,
                                  int64_t round) {
    const struct slot *slot = board_slot(board, member, round);
    /* Acquire pairs with the release in board_post_for. */
    while (atomic_load_explicit(&slot->stamp, memory_order_acquire) != round + 1) {
        if (!coll_may_watch(task) || board->patience <= 0)
            return false;
        board->patience--;
        cpu_relax();
    }
    return true;
}

/* The bytes that the member brings to this round's call, once its post has been accepted. */
static inline int64_t board_total_of(const struct coll_task *task, const struct board *board, int member) {
    return (int64_t)board_terms(task, (int64_t)board_slot(board, member, board->round)->terms);
}

/* Whether the call can go on with the member's post, when we bring `total` ourselves. */
static inline bool board_accepts(struct coll_task *task, const struct board *board, int member, int64_t round,
                                 int64_t total) {
    uint64_t terms = board_slot(board, member, round)->terms;
    return likely(terms == board_terms(task, total)) || board_note_mismatch(task, member, terms, total);
}

/* Whether all others have posted in `round`. `*member`, which starts at 0, keeps the place between looks. */
static inline bool board_has_all_posts(struct coll_task *task, struct board *board, int64_t round,
                                       int64_t total, int *member) {
    for (; *member < board->size; ++*member) {
        if (*member == board->rank)
            continue;
        bool has_posted =
            board_has_post(task, board, *member, round) ||
            (task->call->group->crowded && coll_may_watch(task) && board_linger(task, *member, round));
        if (!has_posted || !board_accepts(task, board, *member, round, total))
            return false;
    }
    return true;
}

static inline void board_next_round(const struct coll_task *task, struct board *board) {
    board->round++;
    /* Taking our next slot's line now overlaps that with the way back to the program and in again. */
    cpu_prefetch_to_write(board_slot(board, board->rank, board->round));
    if (unlikely(board->latest_bytes > SLOT_LINE_BYTES))
        board_expect_post(board);
    board->patience = task->lane->patience;
    task->lane->events++;
}

/* Leaves a round in which every member saw every other's post. Each then knows that all have left the earlier
 * rounds, so nothing needs saying. */
static inline void board_leave_together(const struct coll_task *task, struct board *board) {
    board->all_left = board->round;
    board_next_round(task, board);
}

/* The member posts only when it is done with all earlier rounds. Knowing so saves a look at its seat. */
static inline void board_note_post(struct board *board, int member) {
    board->left[member] = board->round;
}

/* Leaves any other round. A report twice a lap is enough for a writer never to wait in vain. */
static inline void board_leave(const struct coll_task *task, struct board *board) {
    board_next_round(task, board);
    if (board->round % (BOARD_DEPTH / 2) == 0)
        board_report(board);
}
