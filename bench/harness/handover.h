/* How far apart the job's CPUs are just now. The host of a virtual machine moves them within seconds, and
 * every small-message figure follows, so only figures taken at a like distance can be compared. */
#pragma once

/* All members call this together. On rank 0 it returns the nanoseconds that a cache line takes to reach a
 * member on another CPU, or 0 if all are on one. */
double handover_measure(void);
