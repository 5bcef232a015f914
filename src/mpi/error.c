/* The text of each thread's errors. */
#include "mpi/argument.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* A handle that a rule has refused. */
struct refusal {
    enum handle_kind kind;
    mpi_handle handle;
    const char *name; /* of the argument, or NULL if the error is of another sort */
    bool is_element;
    int64_t index;
};

static _Thread_local struct {
    char detail[MPI_MAX_ERROR_STRING]; /* of the error that is on its way to an entry point */
    struct refusal refusal;            /* likewise */
    char line[MPI_MAX_ERROR_STRING];   /* of the last one that got there, */
    int code;                          /* and its code */
} errors;

static const struct {
    const char *noun, *null;
    int code;
} kinds[] = {
    [HANDLE_COMM] = {"a communicator", "MPI_COMM_NULL", MPI_ERR_COMM},
    [HANDLE_DATATYPE] = {"a datatype", "MPI_DATATYPE_NULL", MPI_ERR_TYPE},
    [HANDLE_OP] = {"an operation", "MPI_OP_NULL", MPI_ERR_OP},
    [HANDLE_GROUP] = {"a group", "MPI_GROUP_NULL", MPI_ERR_GROUP},
    [HANDLE_REQUEST] = {"a request", "MPI_REQUEST_NULL", MPI_ERR_REQUEST},
    [HANDLE_MESSAGE] = {"a message", "MPI_MESSAGE_NULL", MPI_ERR_REQUEST},
    [HANDLE_INFO] = {"an info object", "MPI_INFO_NULL", MPI_ERR_INFO},
    [HANDLE_ERRHANDLER] = {"an error handler", "MPI_ERRHANDLER_NULL", MPI_ERR_ERRHANDLER},
    [HANDLE_WIN] = {"a window", "MPI_WIN_NULL", MPI_ERR_WIN},
    [HANDLE_FILE] = {"a file", "MPI_FILE_NULL", MPI_ERR_FILE},
    [HANDLE_SESSION] = {"a session", "MPI_SESSION_NULL", MPI_ERR_SESSION},
    [HANDLE_KEYVAL] = {"an attribute key", "MPI_KEYVAL_INVALID", MPI_ERR_KEYVAL},
};

const char *mpi_kind_noun(enum handle_kind kind) {
    return kinds[kind].noun;
}

void tutti_mpi_note_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(errors.detail, sizeof errors.detail, format, arguments);
    va_end(arguments);
    errors.refusal.name = NULL;
}

const char *mpi_error_noted(void) {
    return errors.detail;
}

int tutti_mpi_bad_spelling(enum handle_kind kind, mpi_handle handle, uint64_t spelling, const char *name) {
    int code = kinds[kind].code;
    if (!mpi_is_running() && !handle_kind_is_timeless(kind))
        return tutti_mpi_bad_phase();
    if (kind == HANDLE_COMM && (handle == HANDLE_OF(MPI_COMM_WORLD) || handle == HANDLE_OF(MPI_COMM_SELF)))
        return mpi_error(code, "%s = %s exists only between MPI_Init and MPI_Finalize", name,
                         handle == HANDLE_OF(MPI_COMM_WORLD) ? "MPI_COMM_WORLD" : "MPI_COMM_SELF");
    if (handle == handle_null(kind))
        return mpi_error(code, "%s = %s is not allowed here", name, kinds[kind].null);
    char subject[128];
    snprintf(subject, sizeof subject, "%s = %#llx", name, (unsigned long long)spelling);
    for (enum handle_kind other = HANDLE_COMM; other <= HANDLE_KEYVAL; other++)
        if (handle_find(other, handle))
            return mpi_error(code, "%s is %s, not %s", subject, kinds[other].noun, kinds[kind].noun);
    if (handle >> HANDLE_KIND_SHIFT == kind)
        return mpi_error(code, "%s is %s that has been freed", subject, kinds[kind].noun);
    return mpi_error(code, "%s is not %s", subject, kinds[kind].noun);
}

static int note_refusal(struct refusal refusal, uint64_t spelling) {
    char element[96];
    snprintf(element, sizeof element, "%s[%lld]", refusal.name, (long long)refusal.index);
    int code = tutti_mpi_bad_spelling(refusal.kind, refusal.handle, spelling,
                                      refusal.is_element ? element : refusal.name);
    errors.refusal = refusal;
    return code;
}

int tutti_mpi_bad_handle(enum handle_kind kind, mpi_handle handle, const char *name) {
    return note_refusal((struct refusal){kind, handle, name, false, 0}, handle);
}

int tutti_mpi_bad_element(enum handle_kind kind, mpi_handle handle, const char *name, int64_t index) {
    return note_refusal((struct refusal){kind, handle, name, true, index}, handle);
}

void tutti_mpi_respell(const struct mpi_abi *abi, const char *name, const void *handles) {
    if (errors.refusal.name && strcmp(errors.refusal.name, name) == 0)
        note_refusal(errors.refusal, abi->load_spelling(handles, errors.refusal.index));
}

const char *mpi_error_conclude(const struct mpi_abi *abi, const char *call, int code) {
    char number[32];
    snprintf(number, sizeof number, "error code %d", abi->export(FAMILY_ERROR, code));
    const char *name = mpi_error_name(code) ?: mpi_error_added_text(code) ?: number;
    mpi_string_print((struct mpi_string){errors.line, sizeof errors.line}, "%s: %s%s%s", call, errors.detail,
                     *errors.detail ? ": " : "", name);
    *errors.detail = '\0';
    errors.refusal.name = NULL;
    errors.code = abi->import(FAMILY_ERROR, abi->export(FAMILY_ERROR, code)); /* the ABI may lack the class */
    return errors.line;
}

const char *mpi_error_latest(int code) {
    return code != MPI_SUCCESS && code == errors.code ? errors.line : NULL;
}
