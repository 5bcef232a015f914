/* Lends chunks, and takes them back only when they are needed. So a busy link goes round its whole share, and
 * finds each chunk gone from both sides' own caches, which makes writing it much quicker. */
#include "transport/shm/piece.h"

#include "boot/boot.h"

/* A stalled receiver keeps no more than this. */
enum { SHARE = SHM_CHUNKS / 4 };

enum { CLOSE_SHARE_BYTES = 256 << 10 };

static struct piece_pool {
    _Alignas(CACHE_PAIR) struct {
        uint64_t packet; /* the position of the packet of its last piece */
        int64_t used;
        int next; /* in its link's loans */
    } chunks[SHM_CHUNKS];
    int spare[SHM_CHUNKS], spare_count, touched_count;
    struct shm_link *borrowers[SHM_CHUNKS];
    int borrower_count;
} pools[SHM_LANES];

/* The oldest chunk only, so that the order of reuse stays the same. */
static void take_oldest(struct piece_pool *pool, struct shm_link *link) {
    pool->spare[pool->spare_count++] = link->oldest_loan;
    link->oldest_loan = pool->chunks[link->oldest_loan].next;
    link->loans--;
}

static bool take_back(struct piece_pool *pool, struct shm_link *link) {
    if (!link->loans)
        return false;
    uint64_t packet = pool->chunks[link->oldest_loan].packet;
    if (packet >= link->returned) /* a look is a miss, and most often the last one tells enough */
        link->returned = ring_consumed(link);
    if (packet >= link->returned)
        return false;
    take_oldest(pool, link);
    return true;
}

static void take_back_from_all(struct piece_pool *pool) {
    int kept = 0;
    for (int i = 0; i < pool->borrower_count; i++) {
        struct shm_link *link = pool->borrowers[i];
        while (take_back(pool, link)) {
        }
        link->lending = link->loans > 0;
        if (link->lending)
            pool->borrowers[kept++] = link;
    }
    pool->borrower_count = kept;
}

/* Returns 0, or why not. */
static int lend_chunk(struct piece_pool *pool, struct shm_link *link, int64_t share) {
    while (link->loans >= share)
        if (!take_back(pool, link))
            return PIECE_LATER;
    /* One share is enough to go round, however many peers there are; a crowded host has no cache to spare. */
    if ((!pool->spare_count && (pool->touched_count >= SHARE || boot_is_crowded())) ||
        pool->borrower_count == SHM_CHUNKS)
        take_back_from_all(pool);
    if (!pool->spare_count && pool->touched_count == SHM_CHUNKS)
        return link->loans ? PIECE_LATER : PIECE_NONE;

    int chunk = pool->spare_count ? pool->spare[--pool->spare_count] : pool->touched_count++;
    pool->chunks[chunk].used = 0;
    *(link->loans++ ? &pool->chunks[link->newest_loan].next : &link->oldest_loan) = chunk;
    link->newest_loan = chunk;
    if (!link->lending)
        pool->borrowers[pool->borrower_count++] = link;
    link->lending = true;
    return 0;
}

int piece_lend(struct shm_link *link, int64_t bytes, bool is_close_behind) {
    struct piece_pool *pool = &pools[link->lane];
    bool fits = link->loans && pool->chunks[link->newest_loan].used + bytes <= shm.chunk_bytes;
    int64_t share = is_close_behind ? min64(SHARE, CLOSE_SHARE_BYTES / shm.chunk_bytes) : SHARE;
    int refusal = fits ? 0 : lend_chunk(pool, link, share);
    if (refusal)
        return refusal;
    int chunk = link->newest_loan;
    int64_t offset = chunk * shm.chunk_bytes + pool->chunks[chunk].used;
    pool->chunks[chunk].used += round_up(bytes, CACHE_PAIR);
    pool->chunks[chunk].packet = link->out.tail;
    return (int)offset;
}

void piece_recall(struct shm_link *link) {
    struct piece_pool *pool = &pools[link->lane];
    while (link->loans)
        take_oldest(pool, link);
    if (link->lending)
        take_back_from_all(pool);
}
