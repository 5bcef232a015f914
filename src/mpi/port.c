/* Meeting another job: at a port, or on a socket with MPI_Comm_join. */
#include "base/clock.h"
#include "base/settings.h"
#include "coll/ports.h"
#include "message/engine.h"
#include "mpi/info.h"
#include "mpi/process.h"
#include "mpi/rules.h"

#include <sys/socket.h>

int tutti_mpi_open_port(struct mpi_info *info, struct mpi_string port_name) {
    (void)info;
    mpi_string_print(port_name, "%s", port_open().text);
    return MPI_SUCCESS;
}

static int not_open_here(const char *port_name) {
    return mpi_error(MPI_ERR_PORT, "port_name = \"%.200s\" is not a port that this process has open",
                     port_name);
}

int tutti_mpi_close_port(const char *port_name) {
    return port_close(port_name) ? MPI_SUCCESS : not_open_here(port_name);
}

/* Replaces `*seconds` if the key "timeout" is there. */
static int read_timeout(mpi_handle handle, double *seconds) {
    struct mpi_info *info;
    int error = mpi_check_root_info(handle, "info", &info);
    const char *text = mpi_info_find(info, "timeout");
    if (!text)
        return error;
    *seconds = mpi_info_real(info, "timeout");
    if (*seconds < 0)
        return mpi_error(MPI_ERR_INFO_VALUE, "timeout = \"%s\" is not a number of seconds", text);
    return MPI_SUCCESS;
}

static int find_other_side(bool accepts, const char *port_name, mpi_handle info, struct group_join *join) {
    double seconds = accepts ? 0 : (double)settings.connect_timeout;
    int error = mpi_check_pointer(port_name, "port_name") ?: read_timeout(info, &seconds);
    if (error)
        return error;
    int64_t deadline = seconds > 0 && seconds < 1e9 ? clock_nanoseconds() + (int64_t)(seconds * 1e9) : 0;
    switch ((accepts ? port_accept : port_connect)(port_name, deadline, join)) {
    case PORT_MET:
        return MPI_SUCCESS;
    case PORT_MALFORMED:
        return mpi_error(MPI_ERR_PORT, "port_name = \"%.200s\" is not what Tutti's MPI_Open_port gives",
                         port_name);
    case PORT_CLOSED:
        return accepts ? not_open_here(port_name)
                       : mpi_error(MPI_ERR_PORT, "port_name = \"%.200s\" has been closed", port_name);
    case PORT_TIMED_OUT:
        return mpi_error(MPI_ERR_PORT, "nobody has %s port_name = \"%.200s\" within the time-out of %g s",
                         accepts ? "connected to" : "accepted at", port_name, seconds);
    default:
        return mpi_error(MPI_ERR_PORT, "the %s port_name = \"%.200s\" " MPI_WHY_OUT_OF_REACH,
                         accepts ? "client at" : "owner of", port_name);
    }
}

static int meet(bool accepts, const char *port_name, mpi_handle info, int root, struct mpi_comm *comm,
                struct mpi_comm **newcomm) {
    struct group_join join;
    int error = mpi_connection_begin(comm, root, &join);
    if (error)
        return error;
    if (comm->group->rank == root)
        error = find_other_side(accepts, port_name, info, &join);
    return mpi_connection_end(comm, &join, error, MPI_ERR_PORT, newcomm);
}

int tutti_mpi_comm_accept(const char *port_name, mpi_handle info, int root, struct mpi_comm *comm,
                          struct mpi_comm **newcomm) {
    return meet(true, port_name, info, root, comm, newcomm);
}

int tutti_mpi_comm_connect(const char *port_name, mpi_handle info, int root, struct mpi_comm *comm,
                           struct mpi_comm **newcomm) {
    return meet(false, port_name, info, root, comm, newcomm);
}

/* Two processes that cannot reach each other get MPI_COMM_NULL, and no error. */
int tutti_mpi_comm_join(int fd, struct mpi_comm **intercomm) {
    int type;
    if (getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type}) != 0 || type != SOCK_STREAM)
        return mpi_error(MPI_ERR_ARG, "fd = %d is not a stream socket", fd);
    struct group_join join = {0};
    enum port_outcome outcome = port_meet_by_socket(fd, &join);
    if (outcome == PORT_BROKEN)
        return mpi_error(MPI_ERR_OTHER, "cannot talk on fd = %d: %m", fd);
    if (outcome == PORT_MALFORMED)
        return mpi_error(MPI_ERR_OTHER, "the other end of fd = %d is not in Tutti's MPI_Comm_join", fd);
    struct group *self = engine_self();
    join.members = self->members;
    *intercomm =
        mpi_comm_new(group_join(&join), mpi_comm_self.errhandler ?: mpi_errhandler_initial(HANDLE_COMM));
    group_release(self);
    return MPI_SUCCESS;
}
