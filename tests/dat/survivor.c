/* A member that dies ends nobody else. */
#include "harness.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The loss has no event, only a line on standard error. So that goes through a pipe until the line is there.
 */
static void wait_until_loss_is_told(void) {
    enum { MICROSECONDS = 10000 };
    int ends[2], standard_error = dup(STDERR_FILENO);
    CHECK(pipe2(ends, O_NONBLOCK) == 0 && dup2(ends[1], STDERR_FILENO) >= 0);
    meet();
    char line[1024] = "";
    DAT_EVENT event;
    DAT_COUNT more;
    DAT_RETURN posted = dat_ib_collective_barrier(group, CONTEXT(0), 0), waited;
    bool is_told;
    do {
        is_told = read(ends[0], line, sizeof line - 1) > 0;
        waited = dat_evd_wait(events, MICROSECONDS, 1, &event, &more);
    } while (!is_told && posted == DAT_SUCCESS && DAT_GET_TYPE(waited) == DAT_TIMEOUT_EXPIRED);
    dup2(standard_error, STDERR_FILENO);
    fputs(line, stderr);
    OK(posted);
    FAILS(waited, DAT_TIMEOUT_EXPIRED);
}

void test_survivor(void) {
    open_all(NULL);
    if (rank == 1) {
        meet();
        syscall(SYS_exit_group, 0);
    }
    wait_until_loss_is_told();
    OK(dat_ia_close(adapter, DAT_CLOSE_ABRUPT_FLAG));
    puts("survived");
}
