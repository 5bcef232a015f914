/* Introduces the ranks' variables to each other, and finds what the inline translation does not. */
#include "rma/symmetric.h"

#include "base/alloc.h"
#include "base/log.h"
#include "base/settings.h"
#include "boot/boot.h"
#include "coll/agree.h"
#include "memory/image.h"
#include "rma/served.h"
#include "rma/symmetric_heap.h"

#include <stdlib.h>

struct symmetric tutti_symmetric;

static struct group *host;

/* These last as long as the process, like the mappings. */
static const struct image *image;
static uint64_t *digests; /* of each rank's executable, or NULL if all run ours */
static bool serving;

static bool runs_our_program(int rank) {
    return !digests || digests[rank] == image->digest;
}

static void find_seats(void) {
    struct symmetric *all = &tutti_symmetric;
    all->seats = must_calloc((size_t)boot.size, sizeof *all->seats);
    all->ranks_of_seats = must_calloc((size_t)boot.host_size, sizeof *all->ranks_of_seats);
    for (int rank = 0, seat = 0; seat < boot.host_size; rank++) {
        if (boot_host_of(rank) == boot.host) {
            all->ranks_of_seats[seat] = rank;
            all->seats[rank] = (uint16_t)++seat;
        }
    }
}

static unsigned count_in_place(void) {
    int seat = 0;
    while (seat < boot.host_size && tutti_symmetric.ranks_of_seats[seat] == seat)
        seat++;
    return (unsigned)seat;
}

static struct group *ranks_of_host(struct group *world) {
    if (boot.hosts == 1)
        return group_hold(world);
    struct roster *members = roster_new(boot.host_size);
    for (int seat = 0; seat < boot.host_size; seat++)
        members->peers[seat] = world->members->peers[tutti_symmetric.ranks_of_seats[seat]];
    struct group *group = group_subset(world, members);
    roster_release(members);
    return group;
}

static void compare_programs(struct group *world) {
    int64_t extremes[] = {(int64_t)image->digest, (int64_t)~image->digest};
    agree_on(world, REDUCE_MAXIMUM, extremes, count_of(extremes));
    if (extremes[0] != ~extremes[1])
        digests = agree_to_share(world, &image->digest, sizeof image->digest);
}

/* Returns whether all of this host's ranks with our program are mapped. */
static bool map_statics(const heap_place *places) {
    char **statics_of = tutti_symmetric.statics_of = must_calloc((size_t)host->size, sizeof *statics_of);
    bool all_mapped = true;
    for (int seat = 0; seat < host->size; seat++) {
        bool is_alike = runs_our_program(tutti_symmetric.ranks_of_seats[seat]);
        if (seat == host->rank)
            statics_of[seat] = image->variables.start;
        else if (is_alike && places[seat])
            statics_of[seat] = image_map_peer(places[seat]);
        all_mapped &= statics_of[seat] || !is_alike;
    }
    return all_mapped;
}

static void share_statics(struct group *world) {
    image = image_describe();
    tutti_symmetric.statics = image->variables.start;
    tutti_symmetric.statics_bytes = (uint64_t)(image->variables.end - image->variables.start);
    heap_place ours = HEAP_NOWHERE;
    if (host->size > 1 && !(ours = image_share()) && settings.verbose)
        log_line(
            "peers reach this rank's variables by messages, since it has started a thread or lacks memory");
    compare_programs(world);
    heap_place *places = agree_to_share(host, &ours, sizeof ours);
    serving = !agree_on_least(host, map_statics(places)) || boot.hosts > 1;
    free(places);
}

/* All of the heap's addresses, so that a peer that has seen it grow need not wait for us. */
static void expose(void) {
    served_set_base(SERVED_VARIABLES, tutti_symmetric.statics);
    served_set_base(SERVED_HEAP, tutti_symmetric.heap);
    for (const struct image_part *part = image->parts; part < image->parts + image->part_count; part++)
        if (part->writable)
            served_expose(part->start, part->end - part->start);
    if (boot.hosts > 1 && tutti_symmetric.heap_stride)
        served_expose(tutti_symmetric.heap, (int64_t)tutti_symmetric.heap_stride);
    if (boot.hosts > 1)
        peer_listen_to_other_hosts();
}

void symmetric_start(struct group *world) {
    if (!image)
        find_seats();
    host = ranks_of_host(world);
    if (!image)
        share_statics(world);
    symmetric_heap_start((struct heap_sharers){world, host});
    if (serving)
        expose();
    tutti_symmetric.mailboxes = shm.mailboxes;
    tutti_symmetric.in_place = count_in_place();
    tutti_symmetric.ranks = (unsigned)world->size;
    group_synchronize(world);
}

void symmetric_stop(void) {
    tutti_symmetric.in_place = tutti_symmetric.ranks = 0;
    symmetric_heap_stop();
    group_release(host);
    served_withdraw(tutti_symmetric.heap);
    for (int i = 0; i < image->part_count; i++)
        served_withdraw(image->parts[i].start);
}

struct group *symmetric_host(void) {
    return host;
}

static enum symmetric_verdict serve_from(int rank, enum served_base base, uint64_t offset,
                                         struct rma_target *target) {
    *target =
        rma_served(peer_known((struct peer_address){boot.id, (uint64_t)rank}), served_offset(base, offset));
    return SYMMETRIC_FOUND;
}

static const struct image_part *part_at(uintptr_t address) {
    for (const struct image_part *part = image->parts; part < image->parts + image->part_count; part++)
        if (address >= (uintptr_t)part->start && address < (uintptr_t)part->end)
            return part;
    return NULL;
}

enum symmetric_verdict tutti_symmetric_locate(const void *address, uint64_t bytes, int rank,
                                              struct rma_target *target) {
    if ((unsigned)rank >= tutti_symmetric.ranks)
        return SYMMETRIC_NO_RANK;
    if (symmetric_reach(address, bytes, rank, target))
        return SYMMETRIC_FOUND;
    uint64_t offset = (uintptr_t)address - (uintptr_t)tutti_symmetric.heap;
    if (symmetric_fits(offset, bytes, tutti_symmetric.heap_bytes))
        return serve_from(rank, SERVED_HEAP, offset, target);
    if (offset < tutti_symmetric.heap_bytes)
        return SYMMETRIC_OVERRUN;
    const struct image_part *part = part_at((uintptr_t)address);
    if (!part)
        return SYMMETRIC_PRIVATE;
    if (bytes > (uint64_t)(part->end - (const char *)address))
        return SYMMETRIC_OVERRUN;
    if (!runs_our_program(rank))
        return SYMMETRIC_OTHER_PROGRAM;
    if (!part->writable) { /* our own constants are as good as that rank's */
        *target = (struct rma_target){(char *)address, {shm.mailbox}, .mapped = true};
        return SYMMETRIC_CONSTANT;
    }
    return serve_from(rank, SERVED_VARIABLES, (uint64_t)((const char *)address - image->variables.start),
                      target);
}
