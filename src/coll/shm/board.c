/* Setting a board up, queueing for it, and giving it back. It lies in the heap of the group's first member.
 */
#include "coll/shm/board.h"

#include "base/alloc.h"
#include "base/machine.h"
#include "memory/heap.h"

#include <sched.h>
#include <stdlib.h>

enum {
    PAGE = 4096,
    SEAT_BYTES = BOARD_DEPTH * BOARD_PAGE_BYTES,
    LINGERING_LOOKS = 256, /* a few context switches' time */
    MOST_BOARDS = 128,     /* that one rank holds; later groups use p2p */
};

/* A rank under Valgrind must not read where it has written: see shuttles_open. */
enum { VOTE_REACHED = 1, VOTE_TO_TRADE = 2 };

static int boards_held;
static struct board *retired; /* ours, until the other members have let go too */

static int64_t header_bytes(const struct board *board) {
    int64_t member_bytes = (int64_t)sizeof(struct seat) + board->slot_count * (int64_t)sizeof(struct slot);
    return (int64_t)sizeof(struct board_header) + board->size * member_bytes;
}

static void free_board(struct board *board) {
    if (board->rank == 0 && board->shared) {
        heap_free(board->shared);
        boards_held--;
    }
    free(board);
}

static void free_retired(void) {
    for (struct board **link = &retired, *board; (board = *link);) {
        /* Acquire pairs with the release in release_board. */
        if (atomic_load_explicit(&board->shared->members, memory_order_acquire) > 0) {
            link = &board->next_retired;
        } else {
            *link = board->next_retired;
            free_board(board);
        }
    }
}

static void release_board(struct board *board) {
    /* Release: our reads of it come before its reuse. Pairs with the acquire in free_retired. */
    if (board->shared)
        atomic_fetch_sub_explicit(&board->shared->members, 1, memory_order_release);
    if (board->rank != 0 || !board->shared) {
        free_board(board);
        return;
    }
    board->next_retired = retired;
    retired = board;
    free_retired();
}

static heap_place allocate(const struct board *board) {
    free_retired();
    if (boards_held == MOST_BOARDS)
        return HEAP_NOWHERE;
    int64_t bytes = round_up(header_bytes(board), PAGE) + (int64_t)board->size * SEAT_BYTES + COPY_SKEW_BYTES;
    struct board_header *shared = heap_allocate(bytes);
    if (!shared)
        return HEAP_NOWHERE;
    boards_held++;
    memset(shared, 0, (size_t)header_bytes(board));
    atomic_init(&shared->members, board->size);
    return heap_place_of(shared, bytes);
}

static void share_place(struct coll_task *task, struct board *board) {
    struct board_setup *setup = &board->setup;
    setup->place = board->rank == 0 ? allocate(board) : HEAP_NOWHERE;
    setup->stage = SETUP_SHARING;
    coll_start_child(task,
                     &(struct coll_call){COLL_BCAST, .group = task->call->group,
                                         .receive.span = span_of_bytes(&setup->place, sizeof setup->place)});
}

static void agree(struct coll_task *task, struct board *board) {
    struct board_setup *setup = &board->setup;
    struct span votes = span_of_bytes(&setup->votes, 1);
    if (setup->place && link_reach(&board->peers[0]->link, setup->place))
        setup->votes = VOTE_REACHED | (board->size == 2 && !machine_runs_valgrind() ? VOTE_TO_TRADE : 0);
    setup->stage = setup->place ? SETUP_AGREEING : SETUP_OVER;
    if (setup->place)
        coll_start_child(task, &(struct coll_call){COLL_ALLREDUCE, true, .group = task->call->group,
                                                   .send.span = votes, .receive.span = votes,
                                                   .reducer = &coll_all_bytes});
}

static void move_in(struct board *board) {
    board->setup.stage = SETUP_OVER;
    if (board->setup.votes & VOTE_REACHED) {
        board->trades = board->setup.votes & VOTE_TO_TRADE;
        board->shared = link_reach(&board->peers[0]->link, board->setup.place);
        board->pages = (char *)board->shared + round_up(header_bytes(board), PAGE) + COPY_SKEW_BYTES;
        board->slots = (struct slot *)&board->shared->seats[board->size];
    } else if (board->rank == 0) {
        heap_free(link_reach(&board->peers[0]->link, board->setup.place));
        boards_held--;
    }
}

/* The first call to hold the board sets it up, over p2p, so that it need not block. */
bool board_set_up(struct coll_task *task) {
    struct board *board = board_of(task);
    while (board->setup.stage != SETUP_OVER) {
        if (board->setup.stage == SETUP_NEW)
            share_place(task, board);
        else if (board->setup.stage == SETUP_SHARING)
            agree(task, board);
        else
            move_in(board);
        if (!coll_is_settled(task))
            return false;
    }
    return true;
}

bool board_is_set_up(const struct coll_call *call) {
    const struct board *board = call->group->coll->board;
    return board && board->shared;
}

/* In a short cycle of slots, a reader's prefetching takes lines from under their writer. */
static int64_t slots_for(int members) {
    enum { MOST = 32, ALL = 512 };
    return max64(BOARD_DEPTH, min64(MOST, ALL >> log2_ceil((uint64_t)members)));
}

static struct board *new_board(const struct group *group) {
    struct board *board = must_isolate(sizeof *board + (size_t)group->size * sizeof *board->left);
    *board = (struct board){.peers = group->members->peers,
                            .rank = group->rank,
                            .size = group->size,
                            .crowded = group->crowded,
                            .slot_count = slots_for(group->size)};
    return board;
}

void board_join_queue(struct coll_task *task) {
    struct coll_state *state = task->call->group->coll;
    if (!state->board) {
        state->board = new_board(task->call->group);
        state->release_board = release_board;
    }
    turns_join(&state->board->turns, task);
}

bool board_find_room(struct board *board) {
    int64_t least = board->round;
    for (int member = 0; member < board->size && board->round - least < BOARD_DEPTH; member++) {
        if (member == board->rank)
            continue;
        int64_t *left = &board->left[member];
        if (board->round - *left >= BOARD_DEPTH / 2) /* acquire pairs with the release in board_report */
            *left =
                max64(*left, atomic_load_explicit(&board->shared->seats[member].left, memory_order_acquire));
        least = min64(least, *left);
    }
    if (board->round - least < BOARD_DEPTH) {
        board->all_left = least;
        return true;
    }
    /* Relaxed: it is as timely as an alarm, and board_report reads it as one. */
    if (board->crowded && atomic_load_explicit(&board->shared->stalled, memory_order_relaxed) < board->round)
        atomic_store_explicit(&board->shared->stalled, board->round, memory_order_relaxed);
    return false;
}

static bool has_posted(const struct board *board, int member, int64_t round) {
    /* Acquire pairs with the release in board_post_for. */
    return atomic_load_explicit(&board_slot(board, member, round)->stamp, memory_order_acquire) == round + 1;
}

/* On a crowded host, yielding helps only if a member that has yet to post is waiting for this CPU. If none
 * is, this watches for a while, and returns whether `member` has posted. Relaxed: the CPU numbers are only
 * hints. */
bool board_linger(const struct coll_task *task, int member, int64_t round) {
    struct board *board = board_of(task);
    struct seat *seats = board->shared->seats;
    int cpu = sched_getcpu();
    if (atomic_load_explicit(&seats[board->rank].cpu, memory_order_relaxed) != cpu)
        atomic_store_explicit(&seats[board->rank].cpu, cpu, memory_order_relaxed);
    if (task->lane != main_lane || board->size < peer_count() || board->lingered == round + 1)
        return false; /* another thread, or a rank outside the group, may want the CPU */
    for (int other = member; other < board->size; other++)
        if (atomic_load_explicit(&seats[other].cpu, memory_order_relaxed) == cpu &&
            !has_posted(board, other, round))
            return false;
    for (int looks = 0; looks < LINGERING_LOOKS; looks++, cpu_relax())
        if (has_posted(board, member, round))
            return true;
    board->lingered = round + 1;
    return false;
}

bool board_is_far(struct board *board) {
    struct seat *across = &board->shared->seats[(board->rank + board->size / 2) % board->size];
    return !board->crowded && distance_is_far(&board->distance, &across->beacon);
}

void board_fill(struct board *board, const struct span *data, int64_t offset, char *to, int64_t bytes) {
    bool is_warm = board->trades && board->warm_in[board->round % BOARD_DEPTH] == board->round;
    distance_pack(!is_warm && board_is_far(board), data, offset, to, bytes);
}

void board_expect_post(const struct board *board) {
    if (board->latest_bytes <= SLOT_INLINE_BYTES)
        cpu_prefetch_to_write(board_slot(board, board->rank, board->round)->data + SLOT_LINE_BYTES);
    else if (board->latest_bytes < DISTANCE_LEAST_BYTES && !board->crowded)
        copy_expect(board_page(board, board->rank, board->round),
                    min64(board->latest_bytes, COPY_LONG_BYTES));
}

void board_report(struct board *board) {
    /* Release: our reads come before the slots' reuse. Pairs with the acquire in board_find_room. */
    atomic_store_explicit(&board->shared->seats[board->rank].left, board->round, memory_order_release);
    if (board->crowded) {                          /* where members nap, and waking one in vain is dear */
        atomic_thread_fence(memory_order_seq_cst); /* pairs with a napper's */
        if (atomic_load_explicit(&board->shared->stalled, memory_order_relaxed) < board->round)
            return;
    }
    board_wake(board, BOARD_ALL);
}
