/* Receiving a burst of messages from one peer.
 *
 * A reader that has caught up polls the very line that its writer is about to fill, which costs that one a
 * hand-over for each message. Behind a reader that stays back, many lines travel at once. */
#pragma once

#include "message/lane.h"

enum { BURST_LEAST = 4, BURST_MOST = 16 };

/* For a caller that has waited for one receive, and must yet wait for another, `count` places later. If they
 * look like a burst, it idles for about as long as the sender needs for those between. */
void tutti_burst_fall_behind(const struct lane *lane, const struct transfer *ended,
                             const struct transfer *later, int count);
