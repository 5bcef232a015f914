/* The kernel moves a thread at once when its CPU leaves its affinity, and has no reason to move it back. */
#include "base/affinity.h"

#include "base/machine.h"

static void visit(const struct machine_affinity *wanted) {
    struct machine_affinity allowed = machine_affinity(), both;
    CPU_AND_S(sizeof both, both.sets, allowed.sets, wanted->sets);
    if (sched_setaffinity(0, sizeof both, both.sets) == 0) /* it refuses an empty set */
        sched_setaffinity(0, sizeof allowed, allowed.sets);
}

void affinity_move_to(int cpu) {
    if (cpu < 0 || cpu == sched_getcpu())
        return;
    struct machine_affinity wanted = {0};
    CPU_SET_S(cpu, sizeof wanted, wanted.sets);
    visit(&wanted);
}

void affinity_move_away(void) {
    struct machine_affinity wanted = machine_affinity();
    CPU_CLR_S(sched_getcpu(), sizeof wanted, wanted.sets);
    visit(&wanted);
}
