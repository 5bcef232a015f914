/* A thread's stack, as addresses and as places in the source.
 *
 * Addresses are cheap, and can be copied to another process of this user. Naming them loads libdw and reads
 * the objects' debugging information from local files, so do it only when there is something to report. This
 * module needs only base/, and the commands link it too. Calls on one reader come one at a time. */
#pragma once

#include "base/compiler.h"

#include <sys/types.h>

enum { STACK_MOST_DEPTH = 64 };

struct stack {
    int32_t depth;
    uintptr_t addresses[STACK_MOST_DEPTH]; /* innermost first; each lies within its call instruction */
};

/* Whether the object at this path, which may be NULL, is one of Tutti's libraries. */
bool stack_is_our_object(const char *path);

/* Its texts last until its reader is closed. */
struct stack_frame {
    const char *function; /* or NULL */
    const char *file;     /* or NULL, if the object was built without -g */
    int line;
    const char *object; /* the path of the program or library, or NULL */
    uintptr_t offset;   /* of the address in `object`, as addr2line takes it */
    bool is_ours;       /* `object` is one of Tutti's libraries */
};

struct stack_reader;

/* For the stacks of a live process, which may be this one, with the objects that it has loaded by now.
 * Returns NULL if libdw is left out or not installed, or if the process cannot be looked at. */
struct stack_reader *stack_reader_open(pid_t process);
void stack_reader_close(struct stack_reader *reader);

/* Fills `frames`, innermost first, and returns how many. An inlined call is a frame of its own. It
 * stops at main: what lies beyond tells nothing, and is slow to name. */
int stack_name(struct stack_reader *reader, const struct stack *stack, struct stack_frame *frames, int most);

/* The entry point at an address, such as "MPI_Recv", or NULL. */
const char *stack_name_entry(struct stack_reader *reader, uintptr_t address);

/* The innermost call from the program into Tutti. `call` is the entry point, such as "MPI_Recv", or NULL if
 * it has left the stack by a tail call. Returns false if the stack holds no such call. */
bool stack_find_call(struct stack_reader *reader, const struct stack *stack, const char **call,
                     struct stack_frame *caller);

/* Writes "solve at heat.c:42", or what is known of that: "solve in /usr/bin/heat+0x1a2b". */
void stack_frame_describe(const struct stack_frame *frame, char *text, size_t size);

bool stack_frame_is_main(const struct stack_frame *frame);
