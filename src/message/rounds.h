/* Keeping all lanes moving, whichever of them the program's threads are in. */
#pragma once

#include "message/lane.h"

/* Each may let go of `home`, which the caller holds, for a while. */

/* Makes a pass in the other lanes that nobody else attends to. */
void rounds_make(struct lane *home);

/* Makes one in every lane, and returns whether anything moved. */
bool rounds_make_full(struct lane *home);

/* A bit for `home`, and for each other lane that this thread attends to. */
unsigned rounds_beat(const struct lane *home);

/* Lets the next pass in `home` end with a round. */
static inline void rounds_hurry(struct lane *home) {
    home->until_round = 0;
}
