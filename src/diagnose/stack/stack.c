/* What can be done with a stack whether or not the build has libdw. */
#include "diagnose/stack.h"

#include <execinfo.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

NOINLINE void stack_capture(struct stack *stack) {
    void *returns[STACK_MOST_DEPTH + 1];
    stack->depth = (int32_t)max64(0, backtrace(returns, count_of(returns)) - 1);
    for (int i = 0; i < stack->depth; i++)
        stack->addresses[i] = (uintptr_t)returns[i + 1] - 1;
}

static bool is_entry_point(const char *function) {
    return function && (strncasecmp(function, "MPI", 3) == 0 || strncmp(function, "shmem", 5) == 0 ||
                        strncmp(function, "dat_", 4) == 0);
}

bool stack_find_call(struct stack_reader *reader, const struct stack *stack, const char **call,
                     struct stack_frame *caller) {
    struct stack_frame frames[2 * STACK_MOST_DEPTH];
    int count = stack_name(reader, stack, frames, count_of(frames));
    for (int i = 1; i < count; i++) {
        if (frames[i - 1].is_ours && !frames[i].is_ours) {
            *call = is_entry_point(frames[i - 1].function) ? frames[i - 1].function : NULL;
            *caller = frames[i];
            return true;
        }
    }
    return false;
}

void stack_frame_describe(const struct stack_frame *frame, char *text, size_t size) {
    const char *function = frame->function ?: "??";
    if (frame->file)
        snprintf(text, size, "%s at %s:%d", function, frame->file, frame->line);
    else if (frame->object)
        snprintf(text, size, "%s in %s+0x%" PRIxPTR, function, frame->object, frame->offset);
    else
        snprintf(text, size, "%s", function);
}

bool stack_frame_is_main(const struct stack_frame *frame) {
    return frame->function && strcmp(frame->function, "main") == 0;
}
