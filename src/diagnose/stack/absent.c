/* In a build without libdw, no process can be looked at. */
#include "diagnose/stack.h"

struct stack_reader *stack_reader_open(pid_t process) {
    (void)process;
    return NULL;
}

void stack_reader_close(struct stack_reader *reader) {
    (void)reader;
}

int stack_name(struct stack_reader *reader, const struct stack *stack, struct stack_frame *frames, int most) {
    (void)reader, (void)stack, (void)frames, (void)most;
    return 0;
}
