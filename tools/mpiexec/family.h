/* Makes sure that no process outlives mpiexec, however it ends.
 *
 * Nothing can act on its own SIGKILL, so mpiexec is two processes. The one that the user started only passes
 * on signals; its child runs the job. Both adopt orphans, and each clears up if the other is killed. */
#pragma once

#include <signal.h>
#include <stdbool.h>

/* Tells the child that its parent is gone. */
#define FAMILY_ORPHANED SIGRTMIN

/* Returns only in the child, with a signalfd of the signals that concern the job. */
int family_start(void);

/* Likewise with no second process, for a launcher whose parent is one already. */
int family_continue(void);

/* The terminal sends such a signal to the ranks itself. */
bool family_is_from_keyboard(int number, int code);

/* Whether a signal asks us to end the job, as FAMILY_ORPHANED does too. */
bool family_is_request_to_end(int number);

/* What a shell would make of a process's end. */
int family_shell_status(int wait_status);

/* For a rank about to exec. Returns 0 or -1, and is safe after vfork. */
int family_enter(pid_t parent);

/* Like fork, but the child dies with this process. */
pid_t family_fork(void);

/* The wait status of the ended process behind `pidfd`, where the kernel keeps it for others than a parent. */
int family_status_of(int pidfd, int otherwise);

void family_kill_descendants(void);

/* The wait status of a process that is ending, or has ended and has not been reaped. Otherwise 0. */
int family_failure_of(pid_t process);

/* Whether a child of that process has failed, and has not been reaped. */
bool family_has_failed_child(pid_t parent);

/* With nothing left to clear up, signals may end us as they do any program. */
void family_stop_guarding(void);

/* What to add to the news that a signal has killed a rank; mostly nothing. */
const char *family_guess_killer(int number);
