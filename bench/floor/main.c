/* Runs the bare loops on forked processes, bound to the CPUs in turn:
 *
 *     floor 2 line-ring ring/600k/live */
#include "floor/kernels.h"
#include "harness/measure.h"

#include <stdlib.h>

enum { PAGE = 4096, BUFFER_BYTES = 256 << 20 };

static struct {
    pthread_barrier_t gate;
    double values[MOST_RANKS];
} * team;

/* This rank's share of memory that is mapped before the fork, so an address in it means the same to all. */
static struct {
    char *start;
    size_t used;
} buffers;

double team_max(double value) {
    team->values[team_rank] = value;
    pthread_barrier_wait(&team->gate);
    for (int rank = 0; rank < team_size; rank++)
        if (team->values[rank] > value)
            value = team->values[rank];
    pthread_barrier_wait(&team->gate);
    return value;
}

void *team_allocate(size_t bytes, bool mapped) {
    if (!mapped)
        return malloc(bytes);
    char *block = buffers.start + buffers.used;
    buffers.used += (bytes + PAGE - 1) / PAGE * PAGE;
    return buffers.used <= BUFFER_BYTES ? block : NULL;
}

void team_free(void *buffer, bool mapped) {
    if (mapped)
        buffers.used = (char *)buffer - buffers.start; /* they are freed in reverse order */
    else
        free(buffer);
}

static const struct kernel *const kernels[] = {line_kernels, copy_kernels, collective_kernels, solo_kernels,
                                               NULL};
static struct options options;

static void run_member(void) {
    buffers.start += (size_t)team_rank * BUFFER_BYTES;
    measure_cases(options, kernels);
}

int main(int argc, char **argv) {
    (void)argc;
    options = options_parse_with_ranks("floor RANKS", argv + 1, kernels);
    buffers.start = team_share_before_fork((size_t)team_size * BUFFER_BYTES);
    team = team_share_before_fork(sizeof *team);
    gate_init(&team->gate);
    return team_fork(run_member);
}
