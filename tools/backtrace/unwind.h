/* The stack of the rank that runs us. */
#pragma once

#include "diagnose/crash_record.h"
#include "diagnose/stack.h"

/* Returns false if the rank has no such memory. */
bool unwind_read(uint64_t address, void *bytes, size_t length);

struct stack unwind_stack(struct stack_reader *reader, const struct crash_record *record);

/* The same for stacks of the same calls, wherever their processes have loaded each object. */
uint64_t unwind_digest(struct stack_reader *reader, const struct stack *stack, int first);
