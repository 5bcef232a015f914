/* Gives libdw the rank's registers and memory. */
#include "backtrace/unwind.h"

#include "base/hash.h"
#include "diagnose/stack/reader.h"

#include <unistd.h>

struct walk {
    struct registers registers;
    bool starts_at_return; /* the counter is just past a call, not at an instruction that failed */
    struct stack stack;
};

bool unwind_read(uint64_t address, void *bytes, size_t length) {
    return pread(CRASH_MEMORY_FILE, bytes, length, (off_t)address) == (ssize_t)length;
}

static bool read_word(Dwfl *session, Dwarf_Addr address, Dwarf_Word *word, void *walk) {
    (void)session, (void)walk;
    return unwind_read(address, word, sizeof *word);
}

static pid_t next_thread(Dwfl *session, void *walk, void **thread) {
    (void)session;
    bool is_first = !*thread;
    *thread = walk;
    return is_first ? getppid() : 0;
}

static bool set_registers(Dwfl_Thread *thread, void *argument) {
    const struct walk *walk = argument;
    libdw.dwfl_thread_state_register_pc(thread, walk->registers.counter);
    return libdw.dwfl_thread_state_registers(thread, 0, REGISTER_COUNT, walk->registers.values);
}

static int add_frame(Dwfl_Frame *frame, void *argument) {
    struct walk *walk = argument;
    Dwarf_Addr address;
    bool was_running;
    if (!libdw.dwfl_frame_pc(frame, &address, &was_running))
        return DWARF_CB_ABORT;
    walk->stack.addresses[walk->stack.depth++] = address - (!was_running || walk->starts_at_return);
    walk->starts_at_return = false;
    return walk->stack.depth < STACK_MOST_DEPTH ? DWARF_CB_OK : DWARF_CB_ABORT;
}

/* After a call through a bad pointer there are no tables to go by, but nothing has run since the call. */
static void undo_call(struct walk *walk) {
    struct registers *registers = &walk->registers;
    walk->stack.addresses[walk->stack.depth++] = registers->counter;
    walk->starts_at_return = true;
#if defined(__aarch64__)
    registers->counter = registers->values[REGISTER_OF_LINK];
#else
    unwind_read(registers->values[REGISTER_OF_STACK], &registers->counter, sizeof registers->counter);
    registers->values[REGISTER_OF_STACK] += sizeof registers->counter;
#endif
}

struct stack unwind_stack(struct stack_reader *reader, const struct crash_record *record) {
    static const Dwfl_Thread_Callbacks callbacks = {
        .next_thread = next_thread, .memory_read = read_word, .set_initial_registers = set_registers};
    static struct walk walk; /* the session keeps its address */
    walk = (struct walk){.registers = record->registers, .starts_at_return = !record->was_interrupted};
    if (!libdw.dwfl_addrmodule(reader->session, walk.registers.counter))
        undo_call(&walk);
    if (libdw.dwfl_attach_state(reader->session, NULL, reader->process, &callbacks, &walk))
        libdw.dwfl_getthread_frames(reader->session, reader->process, add_frame, &walk);
    return walk.stack;
}

uint64_t unwind_digest(struct stack_reader *reader, const struct stack *stack, int first) {
    uint64_t digest = 0;
    for (int i = first; i < stack->depth; i++) {
        Dwfl_Module *module = libdw.dwfl_addrmodule(reader->session, stack->addresses[i]);
        Dwarf_Addr start = stack->addresses[i];
        const char *object =
            module ? libdw.dwfl_module_info(module, NULL, &start, NULL, NULL, NULL, NULL, NULL) : "";
        digest = hash_add(hash_bytes(digest, object, strlen(object)), stack->addresses[i] - start);
    }
    return digest;
}
