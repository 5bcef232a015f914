/* What can be done with a stack whether or not the build has libdw. */
#include "diagnose/stack.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

bool stack_is_our_object(const char *path) {
    static const char *const starts[] = {"libtutti", "libmpi.",    "libmpi_",
                                         "libmpich", "libmpifort", "libshmem"};
    for (size_t i = 0; path && i < count_of(starts); i++)
        if (strncmp(basename(path), starts[i], strlen(starts[i])) == 0)
            return true;
    return path && strstr(path, "/lib/tutti/");
}

static bool is_entry_point(const char *function) {
    return function && (strncasecmp(function, "MPI", 3) == 0 || strncmp(function, "shmem", 5) == 0 ||
                        strncmp(function, "dat_", 4) == 0);
}

const char *stack_name_entry(struct stack_reader *reader, uintptr_t address) {
    struct stack_frame frames[STACK_MOST_DEPTH];
    int count = stack_name(reader, &(struct stack){address != 0, {address}}, frames, count_of(frames));
    return count && is_entry_point(frames[count - 1].function) ? frames[count - 1].function : NULL;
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
