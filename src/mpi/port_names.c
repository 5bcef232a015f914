/* Publishing a port under a service's name. */
#include "coll/names.h"
#include "mpi/rules.h"

#include <errno.h>
#include <string.h>

_Static_assert(NAMES_VALUE_BYTES >= MPI_MAX_PORT_NAME, "any port's name can be published");

int tutti_mpi_publish_name(const char *service_name, struct mpi_info *info, const char *port_name) {
    (void)info;
    struct name_value value = {0};
    if (!memccpy(value.text, port_name, '\0', sizeof value.text))
        return mpi_error(MPI_ERR_PORT, "port_name = \"%.40s...\" is longer than MPI_MAX_PORT_NAME",
                         port_name);
    errno = names_publish(service_name, &value);
    if (errno == EADDRINUSE)
        return mpi_error(MPI_ERR_SERVICE, "service_name = \"%s\" is published already", service_name);
    return errno ? mpi_error(MPI_ERR_SERVICE, "cannot publish service_name = \"%s\": %m", service_name)
                 : MPI_SUCCESS;
}

int tutti_mpi_unpublish_name(const char *service_name, struct mpi_info *info, const char *port_name) {
    (void)info;
    if (names_withdraw(service_name, port_name))
        return MPI_SUCCESS;
    return mpi_error(MPI_ERR_SERVICE, "this process has not published service_name = \"%s\" for this port",
                     service_name);
}

int tutti_mpi_lookup_name(const char *service_name, struct mpi_info *info, struct mpi_string port_name) {
    (void)info;
    struct name_value value;
    if (!names_look_up(service_name, &value))
        return mpi_error(MPI_ERR_NAME, "service_name = \"%s\" is not published in this job or on this host",
                         service_name);
    mpi_string_print(port_name, "%s", value.text);
    return MPI_SUCCESS;
}
