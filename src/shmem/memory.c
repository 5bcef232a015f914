/* Each change to the heap opens with a meeting, which is the standard's barrier and also compares the PEs'
 * arguments. Marking a block as taken touches no memory, so a second barrier is needed only after filling
 * one. */
#include "shmem/memory.h"

#include "base/lock.h"
#include "coll/agree.h"
#include "rma/symmetric.h"
#include "rma/symmetric_heap.h"
#include "shmem/state.h"

enum change { ALLOCATE, ALLOCATE_ZEROED, RESIZE, FREE, CHANGES };

struct wish {
    int64_t bytes, alignment;
};

static int64_t clamped(size_t value) {
    return value > INT64_MAX ? INT64_MAX : (int64_t)value;
}

/* Sizes should be equal, but there are programs in which each PE asks for its own share. The largest keeps
 * the heap symmetric for them too. */
static struct wish meet(const char *call, enum change change, const void *block, size_t size,
                        size_t alignment) {
    int64_t subject = (block ? (const char *)block - tutti_symmetric.heap : 0) * CHANGES + change;
    int64_t values[] = {clamped(size), clamped(alignment), subject, -subject};
    rma_flush();
    agree_on(tutti_shmem.world, REDUCE_MAXIMUM, values, count_of(values));
    if (values[2] != -values[3] && block)
        tutti_shmem_fail(call, "ptr", "%p, but another PE passed a different block or is in a different call",
                         block);
    if (values[2] != -values[3])
        tutti_shmem_fail(call, "size", "%zu, but another PE is in a different call on the heap", size);
    return (struct wish){values[0], values[1]};
}

static void *allocate(const char *call, enum change change, size_t size, size_t alignment) {
    shmem_check_started(call);
    if (!size)
        return NULL;
    engine_lock();
    struct wish wish = meet(call, change, NULL, size, alignment);
    void *block = symmetric_allocate(wish.bytes, wish.alignment, change == ALLOCATE_ZEROED);
    if (change == ALLOCATE_ZEROED)
        group_synchronize(tutti_shmem.world);
    engine_unlock();
    return block;
}

void *tutti_shmem_malloc(const char *call, size_t size) {
    return allocate(call, ALLOCATE, size, 1);
}

void *tutti_shmem_calloc(const char *call, size_t count, size_t size) {
    size_t bytes;
    return allocate(call, ALLOCATE_ZEROED, __builtin_mul_overflow(count, size, &bytes) ? SIZE_MAX : bytes, 1);
}

void *tutti_shmem_align(const char *call, size_t alignment, size_t size) {
    if (size && __builtin_popcountll(alignment) != 1)
        tutti_shmem_fail(call, "alignment", "%zu, which is not a power of two", alignment);
    return allocate(call, ALLOCATE, size, alignment);
}

enum memory_result tutti_shmem_try_allocate(const char *call, size_t size, void **block) {
    void *made = tutti_shmem_malloc(call, size);
    if (!made)
        return size ? MEMORY_EXHAUSTED : MEMORY_BAD_LENGTH;
    *block = made;
    return MEMORY_OK;
}

static enum memory_result check_block(const void *block) {
    static const enum memory_result results[] = {[SYMMETRIC_BLOCK_START] = MEMORY_OK,
                                                 [SYMMETRIC_BLOCK_INSIDE] = MEMORY_INSIDE_BLOCK,
                                                 [SYMMETRIC_FREE_SPACE] = MEMORY_ALREADY_FREE,
                                                 [SYMMETRIC_NOT_HEAP] = MEMORY_OUTSIDE_HEAP};
    return results[symmetric_use_of(block)];
}

static enum memory_result resize(const char *call, size_t size, void **block) {
    void *resized = symmetric_resize(*block, meet(call, RESIZE, *block, size, 1).bytes);
    if (!resized)
        return MEMORY_EXHAUSTED;
    if (resized != *block)
        group_synchronize(tutti_shmem.world);
    *block = resized;
    return MEMORY_OK;
}

enum memory_result tutti_shmem_try_resize(const char *call, size_t size, void **block) {
    shmem_check_started(call);
    engine_lock();
    enum memory_result result = size ? check_block(*block) : MEMORY_BAD_LENGTH;
    if (result == MEMORY_OK)
        result = resize(call, size, block);
    engine_unlock();
    return result;
}

enum memory_result tutti_shmem_try_free(const char *call, void *block) {
    shmem_check_started(call);
    engine_lock();
    enum memory_result result = check_block(block);
    if (result == MEMORY_OK) {
        meet(call, FREE, block, 0, 1);
        symmetric_free(block);
    }
    engine_unlock();
    return result;
}

const char *tutti_shmem_memory_problem(enum memory_result result) {
    switch (result) {
    case MEMORY_OK:
        break;
    case MEMORY_BAD_LENGTH:
        return "is not greater than 0";
    case MEMORY_EXHAUSTED:
        return "is more than the machine can give to every PE";
    case MEMORY_OUTSIDE_HEAP:
        return "is not in the symmetric heap";
    case MEMORY_ALREADY_FREE:
        return "is already free";
    case MEMORY_INSIDE_BLOCK:
        return "is not the start of a block";
    }
    return "is in order";
}

static void refuse_bad_block(const char *call, const void *ptr, enum memory_result result) {
    if (result != MEMORY_OK && result != MEMORY_EXHAUSTED)
        tutti_shmem_fail(call, "ptr", "%p, which %s", ptr, tutti_shmem_memory_problem(result));
}

void tutti_shmem_free(const char *call, void *ptr) {
    if (ptr)
        refuse_bad_block(call, ptr, tutti_shmem_try_free(call, ptr));
}

void *tutti_shmem_realloc(const char *call, void *ptr, size_t size) {
    if (!ptr)
        return tutti_shmem_malloc(call, size);
    if (!size) {
        tutti_shmem_free(call, ptr);
        return NULL;
    }
    enum memory_result result = tutti_shmem_try_resize(call, size, &ptr);
    refuse_bad_block(call, ptr, result);
    return result == MEMORY_OK ? ptr : NULL;
}

static bool find(const char *call, const void *address, int pe, struct rma_target *target) {
    shmem_check_started(call);
    enum symmetric_verdict verdict = tutti_symmetric_locate(address, 1, pe, target);
    return verdict == SYMMETRIC_FOUND || verdict == SYMMETRIC_CONSTANT;
}

void *tutti_shmem_ptr(const char *call, const void *dest, int pe) {
    struct rma_target target;
    unsigned seat;
    return find(call, dest, pe, &target) && target.mapped && symmetric_find_seat(pe, &seat) ? target.address
                                                                                            : NULL;
}

int tutti_shmem_addr_accessible(const char *call, const void *addr, int pe) {
    struct rma_target target;
    return find(call, addr, pe, &target);
}
