/* Gives each test host CPUs of its own, and watches its link. */
#include "harness/hosts.h"

#include "harness/team.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int host_count, my_host = -1;
static cpu_set_t share;

void hosts_settle(const char *names) {
    char mine[HOST_NAME_MAX + 1] = "";
    gethostname(mine, sizeof mine - 1);
    for (char *rest = strdupa(names); rest; host_count++)
        if (strcmp(strsep(&rest, ","), mine) == 0)
            my_host = host_count;
    if (my_host < 0)
        fail("this host, %s, is not among %s", mine, names);

    sched_getaffinity(0, sizeof share, &share);
    int each = CPU_COUNT(&share) / host_count, seen = 0;
    if (each == 0)
        fail("%d hosts need as many CPUs, and a launcher that binds no rank", host_count);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &share) && seen++ / each != my_host)
            CPU_CLR(cpu, &share);
    sched_setaffinity(0, sizeof share, &share);
}

bool hosts_are_settled(void) {
    return host_count > 0;
}

/* Each device has a line "NAME: 8 counts of what came in, 8 of what went out", and each 8 begin with bytes.
 */
double hosts_traffic(void) {
    if (!host_count)
        return 0;
    FILE *devices = fopen("/proc/self/net/dev", "r");
    if (!devices)
        fail("cannot read the network's counters: %m");
    double bytes = 0;
    for (char line[512]; fgets(line, sizeof line, devices);) {
        char *next = strchr(line, ':');
        if (!next || strstr(line, " lo:"))
            continue;
        for (int column = 0; column <= 8; column++) {
            double count = strtod(next + 1, &next);
            bytes += column % 8 == 0 ? count : 0;
        }
    }
    fclose(devices);
    return bytes;
}

void hosts_check(const char *name, double before, double least) {
    if (!host_count)
        return;
    if (team_rank * host_count / team_size != my_host)
        fail("%s: the launcher put this rank on host %d", name, my_host);
    cpu_set_t cpus;
    sched_getaffinity(0, sizeof cpus, &cpus);
    if (!CPU_EQUAL(&cpus, &share))
        fail("%s: the library has changed this rank's CPUs", name);
    double crossed = hosts_traffic() - before;
    if (crossed < least)
        fail("%s: only %.0f bytes crossed the link, of at least %.0f", name, crossed, least);
}
