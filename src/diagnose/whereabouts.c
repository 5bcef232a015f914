/* A stack, a digest of it, and the entry point by which it came in.
 *
 * Any correct program may come here, so this loads and names nothing: another thread may be holding the
 * loader's lock in a constructor that waits for this one. And it goes no further than the program's call,
 * since a coroutine's stack need not have a proper end. */
#include "diagnose/whereabouts.h"

#include "base/hash.h"

#include <link.h>
#include <string.h>
#include <unwind.h>

/* A readable part of a loaded object. */
struct part {
    uintptr_t start, end, object;
    bool is_ours;
};

static int look_in_object(struct dl_phdr_info *object, size_t size, void *state) {
    (void)size;
    struct part *part = state;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *header = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + header->p_vaddr;
        if (header->p_type == PT_LOAD && header->p_flags & PF_R && part->start - start < header->p_memsz) {
            *part = (struct part){start, start + header->p_memsz, object->dlpi_addr,
                                  stack_is_our_object(object->dlpi_name)};
            return 1;
        }
    }
    return 0;
}

/* Zeros if there is none. */
static struct part part_around(uintptr_t address) {
    struct part part = {.start = address};
    return dl_iterate_phdr(look_in_object, &part) ? part : (struct part){0};
}

#if defined(__x86_64__)
static bool peek(uintptr_t address, void *to, size_t bytes) {
    return address + bytes <= part_around(address).end && memcpy(to, (const void *)address, bytes);
}

static uintptr_t relative_to(uintptr_t end, const unsigned char *displacement) {
    int32_t distance;
    memcpy(&distance, displacement, sizeof distance);
    return end + (uintptr_t)distance;
}

/* The function of another object that is called by the instruction before `end`, or NULL: through the global
 * offset table, or by way of a stub that jumps through it. */
static void *callee_of(uintptr_t end) {
    unsigned char call[6], stub[11];
    void *callee;
    if (!peek(end - sizeof call, call, sizeof call))
        return NULL;
    uintptr_t target = relative_to(end, call + 2);
    if (memcmp(call, "\xff\x15", 2) != 0) {
        const unsigned char *jump = call[1] == 0xe8 && peek(target, stub, sizeof stub)
                                        ? memmem(stub, sizeof stub - 4, "\xff\x25", 2)
                                        : NULL;
        target = jump ? relative_to(target + (uintptr_t)(jump - stub) + 6, jump + 2) : 0;
    }
    return target && peek(target, (void *)&callee, sizeof callee) ? callee : NULL;
}
#else
static void *callee_of(uintptr_t end) {
    (void)end;
    return NULL;
}
#endif

struct walk {
    struct noted_stack *noted;
    struct part part;
    uintptr_t engine;
};

/* An entry point that ends in a jump has left the stack, but the instruction that called it has not. */
static void note_entry(const struct walk *walk, uintptr_t caller) {
    uintptr_t callee = (uintptr_t)callee_of(caller + 1);
    struct part part = part_around(callee);
    if (!walk->noted->entry && part.is_ours && part.object != walk->engine)
        walk->noted->entry = callee;
}

static _Unwind_Reason_Code note_frame(struct _Unwind_Context *frame, void *state) {
    struct walk *walk = state;
    struct noted_stack *noted = walk->noted;
    uintptr_t address = _Unwind_GetIP(frame) - 1;
    if (address < walk->part.start || address >= walk->part.end) {
        walk->part = part_around(address);
        note_entry(walk, address);
    }
    noted->stack.addresses[noted->stack.depth++] = address;
    noted->digest =
        hash_add(hash_add(noted->digest, address - walk->part.object), walk->part.end - walk->part.start);
    return walk->part.is_ours && noted->stack.depth < STACK_MOST_DEPTH ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void whereabouts_capture(struct noted_stack *noted) {
    struct part engine = part_around((uintptr_t)whereabouts_capture);
    *noted = (struct noted_stack){0};
    _Unwind_Backtrace(note_frame, &(struct walk){noted, engine, engine.object});
}
