/* All accesses are relaxed: a claim only says who copies. The packets that follow order the data. */
#include "transport/shm/ticket.h"

#include "boot/boot.h"
#include "transport/shm/arena.h"

static struct book {
    _Alignas(CACHE_PAIR) int64_t next_start[SHM_TICKETS];
    int spare[SHM_TICKETS], spare_count, used_count;
} books[SHM_LANES];

static _Atomic int64_t *counter_of(struct ticket ticket) {
    return &ticket.arena->tickets[ticket.number].claimed;
}

struct ticket ticket_take(int lane) {
    struct book *book = &books[lane];
    if (!book->spare_count && book->used_count == SHM_TICKETS)
        return (struct ticket){.number = TICKET_NONE};
    int number = book->spare_count ? book->spare[--book->spare_count] : book->used_count++;
    return (struct ticket){book->next_start[number], number, shm_arena(&shm, lane, boot.host_rank)};
}

void ticket_return(int lane, struct ticket ticket, int64_t bytes) {
    if (ticket.number == TICKET_NONE)
        return;
    struct book *book = &books[lane];
    book->next_start[ticket.number] += bytes;
    book->spare[book->spare_count++] = ticket.number;
}

struct claim ticket_claim(struct ticket ticket, int64_t bytes, int64_t most) {
    int64_t seen = atomic_load_explicit(counter_of(ticket), memory_order_relaxed);
    struct claim claim;
    do {
        claim.offset = max64(seen - ticket.start, 0); /* an earlier message may have left some unclaimed */
        claim.bytes = max64(0, min64(most, bytes - claim.offset));
    } while (claim.bytes && !atomic_compare_exchange_weak_explicit(
                                counter_of(ticket), &seen, ticket.start + claim.offset + claim.bytes,
                                memory_order_relaxed, memory_order_relaxed));
    return claim;
}
