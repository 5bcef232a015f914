/* The acts that the suites of messages and of datatypes lend. */
#include "storm.h"

#include "datatype/uses.h"
#include "p2p/ordering.h"

int draw_bytes(uint64_t *seed) {
    int odds = random_below(seed, 100);
    if (odds < 50)
        return random_below(seed, 64);
    if (odds < 65)
        return (64 << random_below(seed, 12)) + 8 - random_below(seed, 64);
    return random_below(seed, 64 << random_below(seed, odds < 98 ? 12 : 16));
}

void act_ordering(struct stage *stage) {
    MPI_Comm comms[ORDERING_COMMS] = {stage->comm};
    for (int i = 1; i < ORDERING_COMMS; i++)
        comms[i] = copy_of(stage->comm, &stage->seed);
    int number = draw(stage, 1 << 30), sends = 1 + draw(stage, 8 << draw(stage, 7));
    ordering_check(comms, number, sends, 1 << draw(stage, 8));
    for (int i = 1; i < ORDERING_COMMS; i++)
        MPI_Comm_free(&comms[i]);
}

void act_datatypes(struct stage *stage) {
    for (int left = 1 + draw(stage, 6); left > 0; left--)
        use_random_type(stage->comm, draw(stage, 300), &stage->seed);
}
