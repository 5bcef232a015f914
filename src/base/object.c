#include "base/object.h"

#include "base/log.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

const Elf64_Phdr *object_segment(const struct dl_phdr_info *object, Elf64_Word type, const void *inside) {
    for (const Elf64_Phdr *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum; part++)
        if (part->p_type == type &&
            (!inside || (uintptr_t)inside - object->dlpi_addr - part->p_vaddr < part->p_memsz))
            return part;
    return NULL;
}

static Elf64_Dyn *find_item(const struct dl_phdr_info *object, Elf64_Sxword tag) {
    const Elf64_Phdr *segment = object_segment(object, PT_DYNAMIC, NULL);
    Elf64_Dyn *item = segment ? (Elf64_Dyn *)(object->dlpi_addr + segment->p_vaddr) : NULL;
    for (; item && item->d_tag != DT_NULL; item++)
        if (item->d_tag == tag)
            return item;
    return NULL;
}

uintptr_t object_value(const struct dl_phdr_info *object, Elf64_Sxword tag) {
    const Elf64_Dyn *item = find_item(object, tag);
    return item ? item->d_un.d_val : 0;
}

/* The loader has added the object's base, unless its dynamic section is read-only. */
void *object_address(const struct dl_phdr_info *object, Elf64_Sxword tag) {
    uintptr_t value = object_value(object, tag);
    return (void *)(value < object->dlpi_addr ? value + object->dlpi_addr : value);
}

static uintptr_t page_of(uintptr_t address) {
    return address & -(uintptr_t)getpagesize();
}

/* What the loader left the word's page with. It seals only the pages that are wholly within the RELRO part.
 */
static int protection_of(const struct dl_phdr_info *object, const void *word) {
    const Elf64_Phdr *sealed = object_segment(object, PT_GNU_RELRO, word);
    if (sealed && (uintptr_t)word < page_of(object->dlpi_addr + sealed->p_vaddr + sealed->p_memsz))
        return PROT_READ;
    Elf64_Word flags = object_segment(object, PT_LOAD, word)->p_flags;
    return PROT_READ | (flags & PF_W ? PROT_WRITE : 0) | (flags & PF_X ? PROT_EXEC : 0);
}

void object_protect(const struct dl_phdr_info *object, void *start, size_t bytes, int added) {
    uintptr_t page = page_of((uintptr_t)start);
    if (mprotect((void *)page, (uintptr_t)start + bytes - page, protection_of(object, start) | added) != 0)
        log_fatal("cannot change %s in memory: mprotect: %m",
                  *object->dlpi_name ? object->dlpi_name : program_invocation_name);
}

void object_drop_destructors(const struct dl_phdr_info *object) {
    Elf64_Dyn *item = find_item(object, DT_FINI_ARRAYSZ);
    if (!item)
        return;
    object_protect(object, item, sizeof *item, PROT_WRITE);
    item->d_un.d_val = 0;
    object_protect(object, item, sizeof *item, 0);
}
