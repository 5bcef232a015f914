/* How a collective failed, in MPI's words. */
#include "coll/explain.h"
#include "mpi/collective.h"

#include <ctype.h>
#include <stdio.h>

/* These kinds stand for several calls. */
static const char *stem_of(enum coll_kind kind) {
    return kind == COLL_NEIGHBOR    ? "neighbor_*"
           : kind == COLL_ALLTOALLV ? "alltoallv or w"
                                    : coll_kind_name(kind);
}

static void name_blocking(enum coll_kind kind, char *text, size_t room) {
    snprintf(text, room, "MPI_%c%s", toupper(*stem_of(kind)), stem_of(kind) + 1);
}

static void name_nonblocking(enum coll_kind kind, char *text, size_t room) {
    snprintf(text, room, "MPI_I%s", stem_of(kind));
}

static void name_persistent(enum coll_kind kind, char *text, size_t room) {
    name_blocking(kind, text, room);
    snprintf(text + strlen(text), room - strlen(text), "_init");
}

int mpi_collective_error(enum status status, const struct mpi_request *request) {
    struct coll_dialect dialect = {"rank", !request              ? name_blocking
                                           : request->persistent ? name_persistent
                                                                 : name_nonblocking};
    switch (status) {
    case STATUS_OK:
        return MPI_SUCCESS;
    case STATUS_TRUNCATED:
    case STATUS_MISMATCHED:
        return mpi_error(status == STATUS_TRUNCATED ? MPI_ERR_TRUNCATE : MPI_ERR_NOT_SAME, "%s",
                         coll_explain(request ? request->collective : NULL, &dialect).text);
    case STATUS_DECLINED:
        return mpi_error(MPI_ERR_UNSUPPORTED_OPERATION,
                         "no provider serves this collective: see the TUTTI_COLL_* settings");
    default:
        return mpi_error(MPI_ERR_INTERN, "a collective ended with status %d", status);
    }
}
