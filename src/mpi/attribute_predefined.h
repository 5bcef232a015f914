/* The attributes that communicators and windows have from the start, which can only be read. */
#pragma once

#include "mpi/argument.h"
#include "mpi/head.h"

bool mpi_key_is_predefined(enum handle_kind owner_kind, int keyval);

/* For such a key: the value, as the caller's language and ABI see it. */
void *mpi_comm_predefined_attribute(int keyval, const struct mpi_abi *abi);
void *mpi_win_predefined_attribute(struct mpi_win_head *win, int keyval, const struct mpi_abi *abi);
