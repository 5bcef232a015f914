/* A stack, a digest of it, and the entry point by which it came in. */
#include "diagnose/whereabouts.h"

#include "base/hash.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

enum { MOST_PARTS_TO_ENTRY = 5 }; /* a sanitizer, the engine, an ABI, a tap and the program */

/* A readable part of a loaded object. */
struct part {
    uintptr_t start, end, object;
};

static int look_in_object(struct dl_phdr_info *object, size_t size, void *state) {
    (void)size;
    struct part *part = state;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *header = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + header->p_vaddr;
        if (header->p_type == PT_LOAD && header->p_flags & PF_R && part->start - start < header->p_memsz) {
            *part = (struct part){start, start + header->p_memsz, object->dlpi_addr};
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

/* An entry point that ends in a jump has left the stack, but the instruction that called it has not. */
static void name_entry(struct noted_stack *noted, uintptr_t caller) {
    void *callee = callee_of(caller + 1);
    Dl_info found;
    if (!callee || !dladdr(callee, &found) || found.dli_saddr != callee || !found.dli_sname)
        return;
    const char *name = found.dli_sname + (*found.dli_sname == 'p' || *found.dli_sname == 'P');
    if (strncmp(name, "MPI_", strlen("MPI_")) == 0 || strncmp(name, "shmem_", strlen("shmem_")) == 0)
        snprintf(noted->entry, sizeof noted->entry, "%s", name);
}

void whereabouts_capture(struct noted_stack *noted) {
    *noted = (struct noted_stack){0};
    stack_capture(&noted->stack);
    struct part part = {0};
    for (int i = 0, parts = 0; i < noted->stack.depth; i++) {
        uintptr_t address = noted->stack.addresses[i];
        if (address < part.start || address >= part.end) {
            part = part_around(address);
            if (parts++ < MOST_PARTS_TO_ENTRY && !*noted->entry)
                name_entry(noted, address);
        }
        noted->digest = hash_add(hash_add(noted->digest, address - part.object), part.end - part.start);
    }
}
