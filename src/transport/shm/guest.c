/* Meeting a process of another segment. */
#include "transport/shm/guest.h"

#include "base/alloc.h"
#include "base/log.h"
#include "base/machine.h"
#include "base/settings.h"
#include "boot/boot.h"
#include "boot/service.h"
#include "memory/heap.h"
#include "transport/shm/piece.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

struct introduction {
    uint64_t settings_digest;
    int64_t size;
};

struct visited {
    struct shm_segment segment;
    struct table_entry entry;
    int guests;
};

static struct introduction ours;
static struct table visited;

static int64_t introduce(const void *request, int64_t bytes, void *reply, int *descriptor) {
    (void)request, (void)bytes;
    memcpy(reply, &ours, sizeof ours);
    *descriptor = boot.segment;
    return sizeof ours;
}

/* Each process that welcomes guests locks one byte of its segment's file, until the kernel lets go for it.
 * That takes no descriptor, means the same in every namespace, and does not pass to a forked child. */
static struct flock sign_of_life(int rank) {
    return (struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = rank, .l_len = 1};
}

bool guest_has_ended(const struct shm_link *link) {
    struct flock sign = sign_of_life(link->rank);
    return fcntl(link->segment->regions.file, F_GETLK, &sign) == 0 && sign.l_type == F_UNLCK;
}

void guest_welcome(void) {
    if (ours.size)
        return;
    ours = (struct introduction){settings_job_digest(), boot.host_size};
    sched_getaffinity(0, sizeof shm.mailbox->affinity, &shm.mailbox->affinity);
    int cpus = machine_cpus();
    shm.mailbox->most_cpus = cpus < CPU_COUNT(&shm.mailbox->affinity) ? cpus : 0;
    struct flock sign = sign_of_life(boot.host_rank);
    if (fcntl(boot.segment, F_SETLK, &sign) != 0)
        log_fatal("cannot lock a byte of the job's shared memory: %m");
    service_offer(SERVICE_SEGMENT, introduce);
}

struct shm_segment *guest_visit(uint64_t segment, int rank) {
    struct introduction theirs;
    int connection = service_connect(segment, rank), file = -1;
    if (connection < 0)
        return NULL;
    bool agrees =
        service_call(connection, SERVICE_SEGMENT, NULL, 0, &theirs, sizeof theirs, &file) == sizeof theirs &&
        theirs.settings_digest == settings_job_digest();
    close(connection);

    struct table_entry *entry = table_find(&visited, (struct table_key){.low = segment});
    struct visited *known = entry ? container_of(entry, struct visited, entry) : NULL;
    if (file >= 0 && (known || !agrees))
        close(file);
    if (file < 0 || !agrees)
        return NULL;
    if (!known) {
        known = must_calloc(1, sizeof *known);
        shm_map_segment(&known->segment, segment, file, (int)theirs.size);
        known->entry.key.low = segment;
        table_insert(&visited, &known->entry);
    }
    known->guests++;
    return &known->segment;
}

void guest_count_cpus(struct cpu_tally *tally, const struct shm_mailbox *mailbox) {
    CPU_OR(&tally->all, &tally->all, &mailbox->affinity);
    if (mailbox->most_cpus && (!tally->most || mailbox->most_cpus < tally->most))
        tally->most = mailbox->most_cpus;
    tally->count = (int)min64(CPU_COUNT(&tally->all), tally->most ? tally->most : CPU_SETSIZE);
}

/* Returns SHM_GUESTS if the book is full. */
static int take_entry(struct shm_guest *book) {
    int entry = 0;
    /* Acquire pairs with the release in guest_dismiss. */
    while (entry < SHM_GUESTS &&
           atomic_exchange_explicit(&book[entry].state, ENTRY_TAKEN, memory_order_acquire) == ENTRY_TAKEN)
        entry++;
    return entry;
}

void guest_open_ring(struct shm_link *link) {
    struct shm_guest *book = link_arena(link)->guests;
    int entry = take_entry(book);
    link->out.number = link->segment->regions.size + entry;
    if (entry >= SHM_GUESTS || link->out.number >= JOB_MOST_RANKS)
        log_fatal("process %d has met too many others; the limit is %d", link->out.mailbox->pid, entry);
    link->out.ring = heap_allocate(shm.ring_stride);
    if (!link->out.ring)
        log_fatal("out of memory: cannot make a ring to process %d; %s", link->out.mailbox->pid,
                  machine_bounds().text);
    memset(link->out.ring, 0, (size_t)shm.ring_stride);

    struct shm_guest *guest = &book[entry];
    guest->segment = shm.id;
    guest->rank = boot.host_rank;
    /* Release pairs with the acquire in signed_place. */
    atomic_store_explicit(&guest->ring, heap_place_of(link->out.ring, shm.ring_stride), memory_order_release);
}

static struct shm_guest *own_book(void) {
    return shm_arena(&shm, 0, boot.host_rank)->guests;
}

int guest_book_length(void) {
    static int length;
    /* Relaxed: signed_place acquires, and a later entry comes with a bell. */
    while (length < SHM_GUESTS &&
           atomic_load_explicit(&own_book()[length].state, memory_order_relaxed) != ENTRY_NEVER_USED)
        length++;
    return length;
}

static heap_place signed_place(const struct shm_link *link, int entry) {
    const struct shm_guest *guest = &own_book()[entry];
    heap_place place =
        atomic_load_explicit(&guest->ring, memory_order_acquire); /* pairs with guest_open_ring */
    return place && guest->segment == link->segment->id && guest->rank == link->rank ? place : HEAP_NOWHERE;
}

struct shm_ring *guest_ring(const struct shm_link *link, int entry) {
    heap_place place = signed_place(link, entry);
    if (!place)
        return NULL;
    struct shm_ring *ring = link_reach(link, place);
    if (!ring)
        log_fatal("cannot map the ring from process %d: %m (see ulimit -v)", link->out.mailbox->pid);
    return ring;
}

void guest_dismiss(struct shm_link *link) {
    for (int entry = 0, length = guest_book_length(); entry < length; entry++) {
        if (!signed_place(link, entry))
            continue;
        /* Release pairs with the acquire in take_entry, and so puts the first store before the next signer's.
         */
        atomic_store_explicit(&own_book()[entry].ring, HEAP_NOWHERE, memory_order_relaxed);
        atomic_store_explicit(&own_book()[entry].state, ENTRY_FREED, memory_order_release);
    }
    piece_recall(link);
    if (link->out.ring)
        heap_free(link->out.ring);
    struct visited *known = container_of(link->segment, struct visited, segment);
    *link = (struct shm_link){0};
    if (--known->guests > 0)
        return;
    table_remove(&visited, &known->entry);
    shm_unmap_segment(&known->segment);
    free(known);
}
