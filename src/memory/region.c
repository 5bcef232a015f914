/* Grows the segment, and maps its regions on first use. */
#include "memory/region.h"

#include "base/alloc.h"
#include "base/lock.h"
#include "base/log.h"
#include "boot/boot.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

struct mapping {
    struct table_entry entry;
    char *address;
    int64_t bytes;
};

struct regions *own_regions;

static struct lock mappings_lock;

/* Unlike ftruncate, fallocate never shrinks a file, so ranks may race here. */
static bool grow_segment(const struct regions *regions, int64_t bytes) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < (rlim_t)bytes) {
        errno = EFBIG; /* trying would raise SIGXFSZ */
        return false;
    }
    return TEMP_FAILURE_RETRY(fallocate(regions->file, 0, bytes - 1, 1)) == 0;
}

static char *map(const struct regions *regions, heap_place place, int64_t bytes) {
    char *address = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, regions->file, place);
    return address == MAP_FAILED ? NULL : address;
}

void *region_map_more(struct regions *regions, int64_t bytes) {
    heap_place place = regions->start;
    regions->start += round_up(bytes, 1 << REGION_LEAST_ORDER);
    long long mebibytes = regions->start >> 20;
    if (!grow_segment(regions, place + bytes))
        log_fatal("cannot make %lld MiB of shared memory: %m (see ulimit -f)", mebibytes);
    char *address = map(regions, place, bytes);
    if (!address)
        log_fatal("cannot map %lld MiB of shared memory: %m (see ulimit -v)", mebibytes);
    madvise(address, bytes, MADV_DONTDUMP); /* dumping it would fill every page that nobody has touched */
    return address;
}

void *region_map_fixed(struct regions *regions, int file, int size, int64_t bytes) {
    *regions = (struct regions){file, size, .notes = round_up(bytes, getpagesize())};
    return region_map_more(regions, regions->notes + REGION_NOTES_BYTES);
}

static heap_place region_place(const struct regions *regions, int order, int64_t rank) {
    return regions->start + ((regions->size + rank) << order) -
           ((int64_t)regions->size << REGION_LEAST_ORDER);
}

heap_place region_open(int order) {
    heap_place place = region_place(own_regions, order, boot.host_rank);
    return grow_segment(own_regions, place + (INT64_C(1) << order)) ? place : HEAP_NOWHERE;
}

static void *reach(struct regions *regions, heap_place place) {
    int64_t offset = place - regions->start + ((int64_t)regions->size << REGION_LEAST_ORDER);
    int order = log2_floor((uint64_t)(offset / regions->size));
    heap_place start = region_place(regions, order, (offset >> order) - regions->size);
    struct table_key key = {.low = (uint64_t)start};

    struct table_entry *entry = table_find(&regions->mappings, key);
    if (entry)
        return container_of(entry, struct mapping, entry)->address + (place - start);
    char *address = map(regions, start, INT64_C(1) << order);
    if (!address)
        return NULL;
    struct mapping *mapping =
        must_copy(&(struct mapping){{.key = key}, address, INT64_C(1) << order}, sizeof *mapping);
    table_insert(&regions->mappings, &mapping->entry);
    return address + (place - start);
}

void *region_reach_in(struct regions *regions, heap_place place) {
    lock_take(&mappings_lock);
    void *address = reach(regions, place);
    lock_release(&mappings_lock);
    return address;
}

void region_close_all(struct regions *regions) {
    for (int64_t i = 0; i < regions->mappings.bucket_count; i++) {
        for (struct table_entry *entry = regions->mappings.buckets[i], *next; entry; entry = next) {
            struct mapping *mapping = container_of(entry, struct mapping, entry);
            next = entry->next;
            munmap(mapping->address, (size_t)mapping->bytes);
            free(mapping);
        }
    }
    free(regions->mappings.buckets);
    close(regions->file);
}

void region_discard(heap_place place, int64_t bytes) {
    fallocate(boot.segment, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, place, bytes);
    region_unpin(region_reach(place), bytes);
}

/* UCX intercepts this call. To a shared mapping it does no more than drop the page table's entries. */
void region_unpin(void *address, int64_t bytes) {
    uintptr_t margin = (uintptr_t)address % (uintptr_t)getpagesize();
    madvise((char *)address - margin, (size_t)bytes + margin, MADV_DONTNEED);
}
