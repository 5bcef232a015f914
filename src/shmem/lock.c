/* A queue lock after Mellor-Crummey and Scott, first come, first served. Each waiter watches its own copy of
 * the variable, and is woken by the PE before it, so waiters may sleep without holding up the queue.
 *
 * Uncontended, setting and clearing take one atomic each. All copies are 0 again once the lock is free. */
#include "shmem/lock.h"

#include "base/list.h"
#include "base/pool.h"
#include "base/table.h"
#include "shmem/address.h"
#include "shmem/spin.h"

/* The fields of a copy. They hold a PE's number plus 1, or 0. Only HOME's copy has the queue's tail. */
enum {
    HOME = 0,
    PE_BITS = 15,
    TAIL = (1 << PE_BITS) - 1,
    NEXT = TAIL << PE_BITS,
    GRANTED = 1 << 2 * PE_BITS
};

/* A lock that this PE holds or is queued for. A PE can stand in a queue only once. */
struct lock_claim {
    struct table_entry entry;
    struct list link;
};

static struct table claims;
static struct list all_claims = LIST_EMPTY(all_claims);
static struct pool spare_claims;

static struct table_key key_of(const void *lock) {
    return (struct table_key){.low = (uintptr_t)lock};
}

static bool try_claim(const void *lock) {
    if (table_find(&claims, key_of(lock)))
        return false;
    struct lock_claim *claim = pool_take(&spare_claims, sizeof *claim);
    claim->entry.key = key_of(lock);
    table_insert(&claims, &claim->entry);
    list_append(&all_claims, &claim->link);
    return true;
}

static void drop_claim(struct lock_claim *claim) {
    table_remove(&claims, &claim->entry);
    list_remove(&claim->link);
    pool_give(&spare_claims, claim);
}

static struct lock_claim *claim_on(const void *lock) {
    struct table_entry *entry = table_find(&claims, key_of(lock));
    return entry ? container_of(entry, struct lock_claim, entry) : NULL;
}

void shmem_locks_forget(void) {
    list_for_each (link, &all_claims)
        drop_claim(container_of(link, struct lock_claim, link));
}

ALWAYS_INLINE uint32_t apply(const char *call, void *lock, int pe, enum rma_operation operation,
                             uint32_t operand, uint32_t expected) {
    struct rma_target target;
    if (unlikely((uintptr_t)lock % sizeof operand || !symmetric_reach(lock, sizeof operand, pe, &target)))
        target = shmem_locate_word(call, SHMEM_CTX_DEFAULT, "lock", lock, sizeof operand, pe, SHMEM_WRITE);
    if (operation != RMA_OR)
        return (uint32_t)rma_atomic(target, operation, sizeof operand, operand, expected);
    rma_update(target, operation, sizeof operand, operand); /* a word to a neighbour needs no answer */
    return 0;
}

/* Acquire pairs with the release of the atomic that set the field. */
static uint32_t own_field(const void *lock, uint32_t field) {
    return __atomic_load_n((const uint32_t *)lock, __ATOMIC_ACQUIRE) & field;
}

enum { ANY_TAIL = -1 };

/* Replaces the tail if it is `expected`, and returns the old one. HOME's other fields may change meanwhile.
 */
static int replace_tail(const char *call, void *lock, int expected, int tail) {
    if (unlikely(tutti_shmem.pes > TAIL))
        tutti_shmem_fail(call, "lock", "%p, but locks serve up to %d PEs, and there are %d", lock, TAIL,
                         tutti_shmem.pes);
    uint32_t guess = expected == ANY_TAIL ? 0 : expected;
    for (;;) {
        uint32_t seen = apply(call, lock, HOME, RMA_COMPARE_SWAP, (guess & ~TAIL) | tail, guess);
        int old_tail = seen & TAIL;
        if (seen == guess || (expected != ANY_TAIL && old_tail != expected))
            return old_tail;
        guess = seen;
    }
}

static void await_turn(const char *call, void *lock, int predecessor) {
    if (predecessor >= tutti_shmem.pes || predecessor == tutti_shmem.pe)
        tutti_shmem_fail(call, "lock", "%p, which was not 0 before its first use", lock);
    apply(call, lock, predecessor, RMA_OR, (tutti_shmem.pe + 1) << PE_BITS, 0);
    SHMEM_AWAIT(own_field(lock, GRANTED), call);
    apply(call, lock, tutti_shmem.pe, RMA_AND, ~GRANTED, 0);
}

static void hand_over(const char *call, void *lock) {
    SHMEM_AWAIT(own_field(lock, NEXT), call);
    uint32_t next = apply(call, lock, tutti_shmem.pe, RMA_AND, ~NEXT, 0) & NEXT;
    apply(call, lock, (int)(next >> PE_BITS) - 1, RMA_OR, GRANTED, 0);
}

void tutti_shmem_set_lock(const char *call, void *lock) {
    engine_lock();
    if (unlikely(!try_claim(lock))) {
        if (tutti_shmem.thread_level != SHMEM_THREAD_MULTIPLE)
            tutti_shmem_fail(call, "lock", "%p, which this PE holds already", lock);
        WAIT_UNTIL(try_claim(lock), wait_for_memory("a lock that this PE holds"));
    }
    engine_unlock();
    int tail = replace_tail(call, lock, ANY_TAIL, tutti_shmem.pe + 1);
    if (tail)
        await_turn(call, lock, tail - 1);
}

int tutti_shmem_test_lock(const char *call, void *lock) {
    engine_lock();
    bool is_taken = claim_on(lock) || replace_tail(call, lock, 0, tutti_shmem.pe + 1) != 0;
    if (is_taken)
        tutti_wait_poll();
    else
        try_claim(lock);
    engine_unlock();
    return is_taken;
}

/* Within a host, the atomic that frees the lock also releases the holder's puts, which is the quiet that the
 * standard asks for. */
void tutti_shmem_clear_lock(const char *call, void *lock) {
    engine_lock();
    struct lock_claim *claim = claim_on(lock);
    engine_unlock();
    if (unlikely(!claim))
        tutti_shmem_fail(call, "lock", "%p, which this PE does not hold", lock);
    rma_settle();
    int self = tutti_shmem.pe + 1;
    if (own_field(lock, NEXT) || replace_tail(call, lock, self, 0) != self)
        hand_over(call, lock);
    engine_lock();
    drop_claim(claim);
    wait_wake_threads();
    engine_unlock();
}
