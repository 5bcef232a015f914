/* MPI runs while it has a user: the World model, or a session. */
#pragma once

/* Under tutti_mpi_anytime_lock. */
void mpi_add_user(int thread_level);

/* It needs no other process to call anything. The last user waits for this process's own sends. */
int mpi_remove_user(void);

/* The sends under way that the program cannot wait for, since it has freed or buffered them. */
extern _Atomic int mpi_unwatched_sends;

/* In any lane. */
void mpi_unwatched_send_ended(void);
