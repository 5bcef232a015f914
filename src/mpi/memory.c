/* MPI_Alloc_mem. A block comes from the heap that peers map, so that a message or a put takes one copy. */
#include "mpi/memory.h"

#include "base/alloc.h"
#include "base/machine.h"
#include "base/table.h"
#include "memory/heap.h"
#include "mpi/info.h"
#include "mpi/rules.h"

#include <stdlib.h>
#include <string.h>

/* Kept apart from the memory, so that any pointer can be looked up without touching it. */
struct block {
    struct table_entry entry; /* by the address that the program has */
    void *origin;             /* what the heap or malloc gave */
};

static struct table blocks;

static struct table_key key_of(const void *address) {
    return (struct table_key){.low = (uintptr_t)address};
}

int mpi_read_alignment(const struct mpi_info *info, int64_t *alignment) {
    const char *text = mpi_info_find(info, MPI_ALIGNMENT_KEY);
    bool is_given = text && !mpi_info_says(info, MPI_ALIGNMENT_KEY, "");
    int64_t asked = is_given ? mpi_info_number(info, MPI_ALIGNMENT_KEY, 10) : 0;
    if (asked < 0 || (asked & (asked - 1)) != 0)
        return mpi_error(MPI_ERR_INFO_VALUE, MPI_ALIGNMENT_KEY " = \"%s\" is not a power of two", text);
    *alignment = max64(asked, CACHE_LINE);
    return MPI_SUCCESS;
}

/* Returns the aligned address, or NULL. */
static void *obtain(int64_t bytes, int64_t alignment, void **origin) {
    void *base = machine_runs_valgrind() ? NULL : heap_allocate_aligned(bytes, alignment, origin);
    if (base || bytes > machine_free_memory())
        return base;
    return posix_memalign(origin, alignment, max64(bytes, 1)) == 0 ? *origin : NULL;
}

int tutti_mpi_alloc_mem(MPI_Aint size, struct mpi_info *info, void **baseptr) {
    if (size < 0)
        return mpi_error(MPI_ERR_SIZE, "size = %lld is negative", (long long)size);
    int64_t alignment;
    int error = mpi_read_alignment(info, &alignment);
    if (error)
        return error;
    void *origin, *base = obtain(size, alignment, &origin);
    if (!base)
        return mpi_error(MPI_ERR_NO_MEM, "cannot allocate size = %lld bytes; %s", (long long)size,
                         machine_bounds().text);
    *baseptr = base;
    struct block *block = must_malloc(sizeof *block);
    *block = (struct block){.entry.key = key_of(*baseptr), .origin = origin};
    table_insert(&blocks, &block->entry);
    return MPI_SUCCESS;
}

/* Like free, it accepts a null pointer, which other libraries give for a size of 0. */
int tutti_mpi_free_mem(void *base) {
    if (!base)
        return MPI_SUCCESS;
    struct table_entry *entry = table_find(&blocks, key_of(base));
    if (!entry)
        return mpi_error(MPI_ERR_BASE, "base = %p is not from MPI_Alloc_mem, or was freed already", base);
    table_remove(&blocks, entry);
    struct block *block = container_of(entry, struct block, entry);
    if (!heap_free(block->origin))
        free(block->origin);
    free(block);
    return MPI_SUCCESS;
}
