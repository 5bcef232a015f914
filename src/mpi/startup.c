/* Starting, ending and aborting MPI. */
#include "mpi/startup.h"

#include "base/lock.h"
#include "base/log.h"
#include "base/settings.h"
#include "boot/boot.h"
#include "coll/groups.h"
#include "coll/names.h"
#include "coll/ties.h"
#include "diagnose/crash.h"
#include "diagnose/diagnose.h"
#include "message/engine.h"
#include "message/wait.h"
#include "mpi/buffered.h"
#include "mpi/check.h"
#include "mpi/comm.h"
#include "mpi/comm_identify.h"
#include "mpi/datatype.h"
#include "mpi/group.h"
#include "mpi/info.h"
#include "mpi/op.h"
#include "mpi/process.h"
#include "mpi/rules.h"

#include <pthread.h>
#include <stdio.h>

_Atomic int mpi_unwatched_sends;

/* Of the World model. It publishes nothing, and is atomic so that any thread may ask. */
static _Atomic enum { BEFORE_INIT, INITIALIZED, FINALIZED } world;

static int users, thread_level;
static bool has_run;
static pthread_t main_thread;

int tutti_mpi_bad_phase(void) {
    return mpi_error(MPI_ERR_OTHER, "called %s",
                     world == FINALIZED ? "after MPI_Finalize"
                     : has_run          ? "after the last MPI_Session_finalize"
                                        : "before MPI_Init");
}

void mpi_add_user(int level) {
    engine_start();
    diagnose_enter(mpi_comm_identify);
    if (!has_run) {
        coll_configure();
        mpi_check_begin();
        mpi_errhandlers_configure();
        mpi_datatypes_define();
        mpi_ops_define();
        mpi_groups_define();
        names_open();
        crash_watch();
        has_run = true;
    }
    if (users++ > 0)
        return;
    thread_level = level;
    main_thread = pthread_self();
    handle_set_running(true);
}

static void leave(void) {
    if (users == 1)
        ties_finish();
    diagnose_leave();
    engine_unlock();
    tutti_mpi_anytime_lock(); /* stopping may wait, and no thread may start a session meanwhile */
    if (--users == 0)
        handle_set_running(false);
    engine_stop();
    tutti_mpi_anytime_unlock();
    engine_lock();
}

void mpi_unwatched_send_ended(void) {
    mpi_unwatched_sends--;
    wait_wake_threads();
}

int mpi_remove_user(void) {
    WAIT_UNTIL(users > 1 || mpi_unwatched_sends == 0, wait_for("its buffered or freed sends to be received"));
    int error = MPI_SUCCESS;
    if (users == 1) {
        mpi_check_leftovers();
        error = mpi_check_verdict();
    }
    leave();
    return error;
}

int tutti_mpi_init_thread(int *argc, char ***argv, int required, int *provided) {
    if (world != BEFORE_INIT)
        return mpi_error(MPI_ERR_OTHER, world == INITIALIZED
                                            ? "MPI is initialized already"
                                            : "MPI cannot be initialized again after MPI_Finalize");
    if (required == MPI_THREAD_MULTIPLE)
        engine_enable_threads();
    mpi_add_user(required);
    *provided = thread_level = required;
    main_thread = pthread_self();
    mpi_comms_define();
    mpi_info_env_fill(argc ? *argc : 0, argv ? *argv : NULL);
    mpi_meet_parents();
    world = INITIALIZED;
    return MPI_SUCCESS;
}

int tutti_mpi_init(int *argc, char ***argv) {
    int provided;
    return tutti_mpi_init_thread(argc, argv, MPI_THREAD_SINGLE, &provided);
}

static int clear_attributes(struct mpi_comm *comm) {
    int error = mpi_attributes_clear(comm->object.handle, &comm->attributes);
    if (error)
        tutti_mpi_blame(comm);
    return error;
}

/* A callback's failure is reported, but MPI ends all the same: the other ranks are waiting. */
int tutti_mpi_finalize(void) {
    if (world != INITIALIZED)
        return mpi_error(MPI_ERR_OTHER, "called %s", world == FINALIZED ? "twice" : "without MPI_Init");
    int error = clear_attributes(&mpi_comm_self);
    if (!error)
        error = clear_attributes(&mpi_comm_world);
    mpi_buffers_finalize();
    group_finish(mpi_comm_world.group);
    if (users == 1)
        mpi_check_leftovers();
    if (settings.check) /* all ranks report before any of them fails */
        group_finish(mpi_comm_world.group);
    handle_suspend(&mpi_comm_world.object);
    handle_suspend(&mpi_comm_self.object);
    world = FINALIZED;
    leave();
    return error ?: mpi_check_verdict();
}

/* It ends the whole job, whatever the communicator. */
int tutti_mpi_abort(mpi_handle comm, int errorcode) {
    (void)comm;
    fflush(stdout);
    log_line("MPI_Abort was called with error code %d", errorcode);
    boot_abort(boot_exit_status(errorcode));
}

int tutti_mpi_initialized(int *flag) {
    *flag = world != BEFORE_INIT;
    return MPI_SUCCESS;
}

int tutti_mpi_finalized(int *flag) {
    *flag = world == FINALIZED;
    return MPI_SUCCESS;
}

int tutti_mpi_query_thread(int *provided) {
    *provided = thread_level;
    return MPI_SUCCESS;
}

int tutti_mpi_is_thread_main(int *flag) {
    *flag = pthread_equal(pthread_self(), main_thread) != 0;
    return MPI_SUCCESS;
}
