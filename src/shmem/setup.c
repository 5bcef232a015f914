/* Starting and ending the face, any number of times. */
#include "shmem/setup.h"

#include "base/hash.h"
#include "base/lock.h"
#include "base/log.h"
#include "boot/boot.h"
#include "coll/coll.h"
#include "diagnose/crash.h"
#include "diagnose/diagnose.h"
#include "message/engine.h"
#include "rma/symmetric.h"
#include "shmem/collective.h"
#include "shmem/environment.h"
#include "shmem/lock.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { FACE_CONSTANT = 0x73686d00 };

static struct group *new_world(void) {
    struct group *all = engine_world();
    struct group *world =
        group_new(hash_add(all->context, FACE_CONSTANT + tutti_shmem.starts), all->members, NULL);
    group_release(all);
    return world;
}

static bool is_exiting_well;

/* A forked child is no PE. After a failure the other PEs may never come, and the launcher ends them. */
static void note_exit(int status, void *process) {
    is_exiting_well = status == 0 && (intptr_t)process == getpid();
}

static void start(void) {
    if (tutti_shmem.starts == 0)
        on_exit(note_exit, (void *)(intptr_t)getpid());
    engine_start();
    diagnose_enter(NULL);
    coll_configure();
    shmem_environment_read();
    tutti_shmem.world = new_world();
    tutti_shmem.starts++;
    tutti_shmem.pe = boot.rank;
    tutti_shmem.pes = boot.size;
    tutti_shmem.crowded = boot_is_crowded();
    symmetric_start(tutti_shmem.world);
    shmem_teams_start(tutti_shmem.world);
    crash_watch();
}

static void stop(void) {
    shmem_locks_forget();
    symmetric_stop();
    shmem_teams_stop();
    tutti_shmem.world = NULL;
    tutti_shmem.pes = 0;
    diagnose_leave();
    engine_stop();
}

/* A later call can raise the thread level, but not lower it. */
static void initialize(int thread_level) {
    engine_lock();
    if (thread_level == SHMEM_THREAD_MULTIPLE)
        engine_enable_threads();
    if (tutti_shmem.depth == 0 || thread_level > tutti_shmem.thread_level)
        tutti_shmem.thread_level = thread_level;
    if (tutti_shmem.depth == 0)
        start();
    tutti_shmem.depth++;
    engine_unlock();
}

/* The highest level that needs no lock. */
void tutti_shmem_init(const char *call) {
    (void)call;
    initialize(SHMEM_THREAD_SERIALIZED);
}

int tutti_shmem_init_thread(const char *call, int requested, int *provided) {
    if (requested < SHMEM_THREAD_SINGLE || requested > SHMEM_THREAD_MULTIPLE)
        log_fatal("%s: requested is %d, which is not a SHMEM_THREAD_ level", call, requested);
    initialize(requested);
    tutti_shmem_query_thread(call, provided);
    return 0;
}

void tutti_shmem_finalize(const char *call) {
    shmem_check_started(call);
    tutti_shmem_barrier_all(call);
    engine_lock();
    if (--tutti_shmem.depth == 0)
        stop();
    engine_unlock();
}

/* A destructor runs after the program's own exit handlers, which may still call us. */
__attribute__((destructor)) static void finalize_at_exit(void) {
    while (is_exiting_well && tutti_shmem.depth > 0)
        tutti_shmem_finalize("exit");
}

void tutti_shmem_start_pes(const char *call) {
    if (tutti_shmem.depth == 0)
        tutti_shmem_init(call);
}

void tutti_shmem_global_exit(const char *call, int status) {
    fflush(NULL);
    if (status != 0)
        log_line("%s was called with status %d", call, status);
    boot_abort(boot_exit_status(status));
}
