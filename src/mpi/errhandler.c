/* Error handlers: making them, and giving them to objects. */
#include "mpi/errhandler.h"

#include "base/alloc.h"
#include "base/log.h"
#include "base/settings.h"
#include "mpi/comm.h"
#include "mpi/head.h"
#include "mpi/rules.h"

#include <stdlib.h>

struct mpi_errhandler mpi_errors_are_fatal, mpi_errors_abort, mpi_errors_return;
static struct mpi_errhandler *initial = &mpi_errors_are_fatal;

struct mpi_head mpi_null_file = {.errhandler = &mpi_errors_return};

__attribute__((constructor)) static void define_errhandlers(void) {
    handle_define(HANDLE_ERRHANDLER, HANDLE_OF(MPI_ERRORS_ARE_FATAL), &mpi_errors_are_fatal.object);
    handle_define(HANDLE_ERRHANDLER, HANDLE_OF(MPI_ERRORS_ABORT), &mpi_errors_abort.object);
    handle_define(HANDLE_ERRHANDLER, HANDLE_OF(MPI_ERRORS_RETURN), &mpi_errors_return.object);
    mpi_null_file.object.handle = HANDLE_OF(MPI_FILE_NULL);
}

void mpi_errhandlers_configure(void) {
    static const char *const names[] = {"mpi_errors_are_fatal", "mpi_errors_abort", "mpi_errors_return"};
    struct mpi_errhandler *handlers[] = {&mpi_errors_are_fatal, &mpi_errors_abort, &mpi_errors_return};
    int found = settings_find_word(settings.initial_errhandler, names, count_of(names));
    if (found < 0)
        log_fatal("TUTTI_INITIAL_ERRHANDLER is \"%s\", but takes %s, %s or %s", settings.initial_errhandler,
                  names[0], names[1], names[2]);
    initial = handlers[found];
    settings.initial_errhandler = names[found];
}

void mpi_errhandler_release(struct mpi_errhandler *errhandler) {
    if (--errhandler->references > 0 || !errhandler->callback.function)
        return;
    handle_remove(&errhandler->object);
    free(errhandler);
}

void mpi_errhandler_replace(struct mpi_errhandler **held, struct mpi_errhandler *errhandler) {
    struct mpi_errhandler *old = *held;
    *held = mpi_errhandler_hold(errhandler);
    mpi_errhandler_release(old);
}

struct mpi_errhandler *mpi_errhandler_initial(enum handle_kind kind) {
    return kind == HANDLE_FILE   ? mpi_null_file.errhandler
           : kind == HANDLE_COMM ? initial
                                 : &mpi_errors_are_fatal;
}

int mpi_check_errhandler(const struct mpi_errhandler *errhandler, enum handle_kind kind) {
    if (!errhandler->kind || errhandler->kind == kind)
        return MPI_SUCCESS;
    return mpi_error(MPI_ERR_ERRHANDLER, "errhandler was created for %s, not for %s",
                     mpi_kind_noun(errhandler->kind), mpi_kind_noun(kind));
}

static int call_handler(const char *name, const struct mpi_object *subject, int code,
                        const struct mpi_abi *abi) {
    tutti_mpi_note_error("raised by the program");
    tutti_mpi_raise(abi, name, subject->handle, code);
    return MPI_SUCCESS;
}

static int create(enum handle_kind kind, struct mpi_callback callback, struct mpi_errhandler **errhandler) {
    *errhandler = must_malloc(sizeof **errhandler);
    **errhandler = (struct mpi_errhandler){.references = 1, .handles = 1, .kind = kind, .callback = callback};
    handle_add(HANDLE_ERRHANDLER, &(*errhandler)->object);
    return MPI_SUCCESS;
}

static int set(enum handle_kind kind, struct mpi_errhandler **held, struct mpi_errhandler *errhandler) {
    int error = mpi_check_errhandler(errhandler, kind);
    if (!error)
        mpi_errhandler_replace(held, errhandler);
    return error;
}

static int get(struct mpi_errhandler *held, struct mpi_errhandler **errhandler) {
    *errhandler = held;
    if (!handle_is_predefined(held->object.handle))
        mpi_errhandler_hold(held)->handles++;
    return MPI_SUCCESS;
}

/* Of a window, a file or a session. Only a file can be null here. */
static struct mpi_head *head_of(void *object) {
    return object ? object : &mpi_null_file;
}

int tutti_mpi_comm_create_errhandler(struct mpi_callback comm_errhandler_fn,
                                     struct mpi_errhandler **errhandler) {
    return create(HANDLE_COMM, comm_errhandler_fn, errhandler);
}

int tutti_mpi_comm_set_errhandler(struct mpi_comm *comm, struct mpi_errhandler *errhandler) {
    lane_lock_also(main_lane, comm->lane); /* where tutti_mpi_blame may be reading it */
    int error = set(HANDLE_COMM, &comm->errhandler, errhandler);
    lane_unlock_also(main_lane, comm->lane);
    return error;
}

int tutti_mpi_comm_get_errhandler(struct mpi_comm *comm, struct mpi_errhandler **errhandler) {
    return get(comm->errhandler, errhandler);
}

int tutti_mpi_comm_call_errhandler(struct mpi_comm *comm, int errorcode, const struct mpi_abi *abi) {
    return call_handler("MPI_Comm_call_errhandler", &comm->object, errorcode, abi);
}

int tutti_mpi_win_create_errhandler(struct mpi_callback win_errhandler_fn,
                                    struct mpi_errhandler **errhandler) {
    return create(HANDLE_WIN, win_errhandler_fn, errhandler);
}

int tutti_mpi_win_set_errhandler(struct mpi_win *win, struct mpi_errhandler *errhandler) {
    return set(HANDLE_WIN, &head_of(win)->errhandler, errhandler);
}

int tutti_mpi_win_get_errhandler(struct mpi_win *win, struct mpi_errhandler **errhandler) {
    return get(head_of(win)->errhandler, errhandler);
}

int tutti_mpi_win_call_errhandler(struct mpi_win *win, int errorcode, const struct mpi_abi *abi) {
    return call_handler("MPI_Win_call_errhandler", &head_of(win)->object, errorcode, abi);
}

int tutti_mpi_file_create_errhandler(struct mpi_callback file_errhandler_fn,
                                     struct mpi_errhandler **errhandler) {
    return create(HANDLE_FILE, file_errhandler_fn, errhandler);
}

int tutti_mpi_file_set_errhandler(struct mpi_file *file, struct mpi_errhandler *errhandler) {
    return set(HANDLE_FILE, &head_of(file)->errhandler, errhandler);
}

int tutti_mpi_file_get_errhandler(struct mpi_file *file, struct mpi_errhandler **errhandler) {
    return get(head_of(file)->errhandler, errhandler);
}

int tutti_mpi_file_call_errhandler(struct mpi_file *fh, int errorcode, const struct mpi_abi *abi) {
    return call_handler("MPI_File_call_errhandler", &head_of(fh)->object, errorcode, abi);
}

int tutti_mpi_session_create_errhandler(struct mpi_callback session_errhandler_fn,
                                        struct mpi_errhandler **errhandler) {
    return create(HANDLE_SESSION, session_errhandler_fn, errhandler);
}

int tutti_mpi_session_set_errhandler(struct mpi_session *session, struct mpi_errhandler *errhandler) {
    return set(HANDLE_SESSION, &head_of(session)->errhandler, errhandler);
}

int tutti_mpi_session_get_errhandler(struct mpi_session *session, struct mpi_errhandler **errhandler) {
    return get(head_of(session)->errhandler, errhandler);
}

int tutti_mpi_session_call_errhandler(struct mpi_session *session, int errorcode, const struct mpi_abi *abi) {
    return call_handler("MPI_Session_call_errhandler", &head_of(session)->object, errorcode, abi);
}

int tutti_mpi_errhandler_free(struct mpi_errhandler **errhandler) {
    if (!handle_is_predefined((*errhandler)->object.handle)) {
        if ((*errhandler)->handles == 0)
            return mpi_error(MPI_ERR_ERRHANDLER, "errhandler is an error handler that has been freed");
        (*errhandler)->handles--;
        mpi_errhandler_release(*errhandler);
    }
    *errhandler = NULL;
    return MPI_SUCCESS;
}
