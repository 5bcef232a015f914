#pragma once

#include "message/group.h"

/* A group_identifier: the group and the name of the communicator that has this context. */
const struct group *mpi_comm_identify(uint64_t context, const char **name);
