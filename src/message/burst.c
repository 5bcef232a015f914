#include "message/burst.h"

#include "base/clock.h"
#include "message/message.h"

enum {
    LONGEST_BYTES = 8 << 10, /* a longer message hides a hand-over by itself */
    MESSAGE_NANOSECONDS = 16,
    BYTES_A_NANOSECOND = 16,
    LONGEST_NANOSECONDS = 600, /* before the ring can be full */
};

static bool is_burst(const struct transfer *ended, const struct transfer *later) {
    return later->stage == RECEIVE_POSTED && later->envelope.context == ended->envelope.context &&
           later->envelope.source == ended->envelope.source && ended->bytes > MESSAGE_LINE_BYTES &&
           ended->bytes < LONGEST_BYTES;
}

void tutti_burst_fall_behind(const struct lane *lane, const struct transfer *ended,
                             const struct transfer *later, int count) {
    if (!lane->patience || !is_burst(ended, later))
        return;
    int64_t each = MESSAGE_NANOSECONDS + ended->bytes / BYTES_A_NANOSECOND;
    int64_t until = clock_nanoseconds() + min64(count * each, LONGEST_NANOSECONDS);
    while (clock_nanoseconds() < until)
        cpu_relax();
}
