/* Error handlers, and the way from a failed call to one. */
#include "mpi/errhandler.h"

#include "base/alloc.h"
#include "base/log.h"
#include "base/settings.h"
#include "boot/boot.h"
#include "mpi/comm.h"
#include "mpi/head.h"
#include "mpi/rules.h"
#include "mpi/tool.h"

#include <stdlib.h>

struct mpi_errhandler mpi_errors_are_fatal, mpi_errors_return;
static struct mpi_errhandler errors_abort, *initial = &mpi_errors_are_fatal;

/* It has the handler that new files start with, and that gets the errors of I/O calls without a file. */
static struct mpi_head null_file = {.errhandler = &mpi_errors_return};

/* Where an error goes. It is a copy, so the object and its handler may be freed meanwhile. */
struct recipient {
    mpi_handle subject;
    bool is_fatal;
    struct mpi_callback callback;
};

static _Thread_local struct recipient blamed; /* its `subject` is 0 while there is none */

__attribute__((constructor)) static void define_errhandlers(void) {
    handle_define(HANDLE_ERRHANDLER, HANDLE_OF(MPI_ERRORS_ARE_FATAL), &mpi_errors_are_fatal.object);
    handle_define(HANDLE_ERRHANDLER, HANDLE_OF(MPI_ERRORS_ABORT), &errors_abort.object);
    handle_define(HANDLE_ERRHANDLER, HANDLE_OF(MPI_ERRORS_RETURN), &mpi_errors_return.object);
    null_file.object.handle = HANDLE_OF(MPI_FILE_NULL);
}

void mpi_errhandlers_configure(void) {
    static const char *const names[] = {"mpi_errors_are_fatal", "mpi_errors_abort", "mpi_errors_return"};
    struct mpi_errhandler *handlers[] = {&mpi_errors_are_fatal, &errors_abort, &mpi_errors_return};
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
    return kind == HANDLE_FILE ? null_file.errhandler : kind == HANDLE_COMM ? initial : &mpi_errors_are_fatal;
}

int mpi_check_errhandler(const struct mpi_errhandler *errhandler, enum handle_kind kind) {
    if (!errhandler->kind || errhandler->kind == kind)
        return MPI_SUCCESS;
    return mpi_error(MPI_ERR_ERRHANDLER, "errhandler was created for %s, not for %s",
                     mpi_kind_noun(errhandler->kind), mpi_kind_noun(kind));
}

static struct recipient recipient_of(mpi_handle subject, const struct mpi_errhandler *errhandler) {
    bool is_fatal = errhandler == &mpi_errors_are_fatal || errhandler == &errors_abort;
    return (struct recipient){subject, is_fatal, errhandler->callback};
}

void tutti_mpi_blame(struct mpi_comm *comm) {
    if (!blamed.subject)
        blamed = recipient_of(comm->object.handle, comm->errhandler);
}

void mpi_head_blame(const struct mpi_head *head) {
    if (!blamed.subject)
        blamed = recipient_of(head->object.handle, head->errhandler);
}

/* MPI 4 moved errors without a communicator from MPI_COMM_WORLD to MPI_COMM_SELF. Programs built for the
 * foreign ABIs may expect either. */
static struct mpi_comm *default_comm(const struct mpi_abi *abi) {
    struct mpi_comm *self = handle_find(HANDLE_COMM, HANDLE_OF(MPI_COMM_SELF));
    if (self && !abi->is_standard && self->errhandler == &mpi_errors_are_fatal)
        return handle_find(HANDLE_COMM, HANDLE_OF(MPI_COMM_WORLD));
    return self;
}

static struct mpi_head *find_head(mpi_handle subject) {
    if (handle_is_file(subject))
        return handle_find(HANDLE_FILE, subject) ?: &null_file;
    return handle_find(HANDLE_WIN, subject) ?: handle_find(HANDLE_SESSION, subject);
}

static struct recipient find_recipient(const struct mpi_abi *abi, mpi_handle subject) {
    struct mpi_errhandler *given = handle_find(HANDLE_ERRHANDLER, subject);
    if (given)
        return recipient_of(handle_null(given->kind ?: HANDLE_COMM), given);
    struct mpi_head *head = find_head(subject);
    if (head)
        return recipient_of(head->object.handle, head->errhandler);
    struct mpi_comm *comm = handle_find(HANDLE_COMM, subject) ?: default_comm(abi);
    return comm ? recipient_of(comm->object.handle, comm->errhandler)
                : recipient_of(HANDLE_OF(MPI_COMM_NULL), initial);
}

/* The checks that it shares with the rest of MPI give error classes, which it does not have. */
static int return_to_tool(const struct mpi_abi *abi, const char *call, int code) {
    code = code >= MPI_T_ERR_CANNOT_INIT ? code : MPI_T_ERR_INVALID;
    mpi_error_conclude(abi, call, code);
    return abi->export(FAMILY_ERROR, code);
}

int tutti_mpi_raise(const struct mpi_abi *abi, const char *call, mpi_handle subject, int code) {
    if (subject == HANDLE_OF_TOOLS)
        return return_to_tool(abi, call, code);
    tutti_mpi_anytime_lock();
    const char *line = mpi_error_conclude(abi, call, code);
    struct recipient recipient = blamed.subject ? blamed : find_recipient(abi, subject);
    blamed.subject = 0;
    tutti_mpi_anytime_unlock();

    if (recipient.is_fatal)
        log_failure("%s", line);
    tool_report_error(code, recipient.is_fatal);
    int spelled = abi->export(FAMILY_ERROR, code);
    if (recipient.is_fatal)
        boot_abort(spelled > 0 && spelled < 126 ? spelled : 1); /* shells reserve the higher statuses */
    if (recipient.callback.function)
        recipient.callback.invoker->handle_error(recipient.callback, recipient.subject, code);
    return spelled;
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
    return object ? object : &null_file;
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
