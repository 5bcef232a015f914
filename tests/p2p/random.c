/* Random programs against the standard's ordering rule, with queues both short and deep. */
#include "harness.h"
#include "ordering.h"

TEST(random_programs_follow_the_ordering_rule) {
    static const int tag_counts[] = {1, 3, 20, 400};
    MPI_Comm comms[ORDERING_COMMS];
    for (int comm = 0; comm < ORDERING_COMMS; comm++)
        MPI_Comm_dup(WORLD, &comms[comm]);
    for (int number = 0; number < 96; number++)
        ordering_check(comms, number, number % 8 == 7 || number < 4 ? 2000 : 1 + number,
                       tag_counts[number / 3 % 4]);
    for (int comm = 0; comm < ORDERING_COMMS; comm++)
        MPI_Comm_free(&comms[comm]);
}
