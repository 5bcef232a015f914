/* When a child of a proxy is killed, Hydra ends the job only on the hosts that have called in so far. One
 * that comes later starts its ranks, which wait for ever, while the first proxy has exited as if all were
 * well.
 *
 * So each proxy runs under a warden, which fails unless it has been reassured (FOREIGN_WARDEN_VARIABLE). To
 * the job's mpiexec, that is a remote shell that has failed. */
#pragma once

/* Runs the proxy's command, and returns the exit status. */
int warden_run(char **command);
