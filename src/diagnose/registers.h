/* The registers of a thread, by DWARF's numbers. */
#pragma once

#include <stdint.h>
#include <string.h>
#include <sys/ucontext.h>

#if defined(__x86_64__)
enum { REGISTER_COUNT = 17, REGISTER_OF_STACK = 7 };
#elif defined(__aarch64__)
enum { REGISTER_COUNT = 32, REGISTER_OF_STACK = 31, REGISTER_OF_LINK = 30 };
#else
enum { REGISTER_COUNT = 1, REGISTER_OF_STACK = 0 }; /* all zeros, which give no backtrace */
#endif

struct registers {
    uint64_t counter, values[REGISTER_COUNT];
};

static inline struct registers registers_of(const mcontext_t *context) {
    struct registers registers = {0};
#if defined(__x86_64__)
    static const int order[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    for (int i = 0; i < REGISTER_COUNT; i++)
        registers.values[i] = (uint64_t)context->gregs[order[i]];
    registers.counter = (uint64_t)context->gregs[REG_RIP];
#elif defined(__aarch64__)
    memcpy(registers.values, context->regs, sizeof context->regs);
    registers.values[REGISTER_OF_STACK] = context->sp;
    registers.counter = context->pc;
#else
    (void)context;
#endif
    return registers;
}
