/* The way from a failed call to its error handler. */
#include "base/log.h"
#include "boot/boot.h"
#include "mpi/comm.h"
#include "mpi/error.h"
#include "mpi/head.h"
#include "mpi/rules.h"
#include "mpi/tool.h"

/* Where an error goes. It is a copy, so the object and its handler may be freed meanwhile. */
struct recipient {
    mpi_handle subject;
    bool is_fatal;
    struct mpi_callback callback;
};

static _Thread_local struct recipient blamed; /* its `subject` is 0 while there is none */

static struct recipient recipient_of(mpi_handle subject, const struct mpi_errhandler *errhandler) {
    bool is_fatal = errhandler == &mpi_errors_are_fatal || errhandler == &mpi_errors_abort;
    return (struct recipient){subject, is_fatal, errhandler->callback};
}

static void blame(struct recipient recipient) {
    if (!blamed.subject)
        blamed = recipient;
}

void tutti_mpi_blame(struct mpi_comm *comm) {
    blame(recipient_of(comm->object.handle, comm->errhandler));
}

void mpi_head_blame(const struct mpi_head *head) {
    blame(recipient_of(head->object.handle, head->errhandler));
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
        return handle_find(HANDLE_FILE, subject) ?: &mpi_null_file;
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
                : recipient_of(HANDLE_OF(MPI_COMM_NULL), mpi_errhandler_initial(HANDLE_COMM));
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
