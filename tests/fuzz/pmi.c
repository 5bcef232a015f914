/* The input is all that a launcher answers over PMI-1. A '|' is not sent, but makes the rest arrive later. */
#include "fuzz.h"

#include "boot/wire.h"

#include <sys/socket.h>
#include <unistd.h>

enum { RANKS = 5, MOST_PACKETS = 48 }; /* so few that neither side's buffer fills */

static void queue_answers(int launcher, const uint8_t *data, size_t size) {
    size_t start = 0;
    for (size_t i = 0, packets = 0; i < size && packets < MOST_PACKETS; i++) {
        if (data[i] != '\n' && data[i] != '|')
            continue;
        size_t length = i - start + (data[i] == '\n');
        CHECK_EQUAL(write(launcher, data + start, length), length);
        start = i + 1;
        packets++;
    }
    shutdown(launcher, SHUT_WR);
}

static void join(void *unused) {
    (void)unused;
    struct wire_job job = wire_pmi1.open();
    CHECK(job.size == RANKS && job.program >= 0);
    for (int rank = 0; rank < RANKS; rank++)
        CHECK(job.node_of[rank] >= 0 && job.node_of[rank] < INT32_MAX);
    free(job.node_of);
    wire_pmi1.put("key", (struct boot_address){"value", 5});
    wire_pmi1.fence();
    free(wire_pmi1.get(0, "key").bytes);
    wire_pmi1.close();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static int offered = -1;
    int ends[2];
    CHECK_EQUAL(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends), 0);
    if (offered != ends[0]) {
        char number[16];
        sprintf(number, "%d", offered = ends[0]);
        setenv("PMI_FD", number, true);
        setenv("PMI_RANK", "1", true);
        sprintf(number, "%d", RANKS);
        setenv("PMI_SIZE", number, true);
    }
    queue_answers(ends[1], data, size);
    is_accepted(join, NULL);
    close(ends[0]);
    close(ends[1]);
    return 0;
}
