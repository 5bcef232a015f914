/* Puts taps in the place of a library's entry points. The loader has bound some references to those already,
 * and will look the others up in the library's symbols, so both are changed. */
#include "diagnose/tap.h"

#include "base/alloc.h"
#include "base/log.h"
#include "base/object.h"
#include "base/settings.h"
#include "base/table.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

struct detour {
    struct table_entry entry; /* by the entry point's address */
    uintptr_t wrapper;
};

struct rebinding {
    struct table detours;
    const struct detour *each;
    size_t count;
};

static bool profile_is_wanted(void) {
    if (!getenv("TUTTI_PROFILE") && !getenv("TUTTI_TRACE"))
        return false;
    settings_load();
    return settings_want_profile();
}

static const struct detour *find_detour(const struct rebinding *rebinding, uintptr_t address) {
    return (const struct detour *)table_find(&rebinding->detours, (struct table_key){0, address});
}

/* A slot may be a variable that is shorter than an address. */
__attribute__((no_sanitize("address"))) static void
rebind_references(const struct rebinding *rebinding, const struct dl_phdr_info *object, int list, int size) {
    const Elf64_Rela *relocations = object_address(object, list);
    for (size_t i = 0, count = object_value(object, size) / sizeof *relocations; i < count; i++) {
        uintptr_t *slot = (uintptr_t *)(object->dlpi_addr + relocations[i].r_offset);
        if (!ELF64_R_SYM(relocations[i].r_info) || (uintptr_t)slot % sizeof *slot)
            continue;
        const struct detour *detour = find_detour(rebinding, *slot);
        if (detour) {
            object_protect(object, slot, sizeof *slot, PROT_WRITE);
            *slot = detour->wrapper;
            object_protect(object, slot, sizeof *slot, 0);
        }
    }
}

/* Only the hash table knows: the last symbol ends the chain that starts last. */
static size_t count_symbols(const struct dl_phdr_info *object) {
    const struct {
        uint32_t bucket_count, first_symbol, filter_words, filter_shift;
        uint64_t filter[];
    } *hash = object_address(object, DT_GNU_HASH);
    const uint32_t *buckets = (const uint32_t *)(hash->filter + hash->filter_words);
    const uint32_t *chains = buckets + hash->bucket_count;
    int64_t last = hash->first_symbol;
    for (uint32_t i = 0; i < hash->bucket_count; i++)
        last = max64(last, buckets[i]);
    while (!(chains[last - hash->first_symbol] & 1))
        last++;
    return (size_t)last + 1;
}

static void rebind_symbols(const struct rebinding *rebinding, const struct dl_phdr_info *library) {
    Elf64_Sym *symbols = object_address(library, DT_SYMTAB);
    size_t count = count_symbols(library);
    object_protect(library, symbols, count * sizeof *symbols, PROT_WRITE);
    for (size_t i = 0; i < count; i++) {
        const struct detour *detour = find_detour(rebinding, library->dlpi_addr + symbols[i].st_value);
        if (detour && symbols[i].st_shndx != SHN_UNDEF)
            symbols[i].st_value = detour->wrapper - library->dlpi_addr;
    }
    object_protect(library, symbols, count * sizeof *symbols, 0);
}

static bool has_entry_point(const struct rebinding *rebinding, const struct dl_phdr_info *object) {
    for (size_t i = 0; i < rebinding->count; i++)
        if (object_segment(object, PT_LOAD, (const void *)rebinding->each[i].entry.key.low))
            return true;
    return false;
}

static int rebind_object(struct dl_phdr_info *object, size_t size, void *argument) {
    const struct rebinding *rebinding = argument;
    (void)size;
    if (object_value(object, DT_GNU_HASH) && has_entry_point(rebinding, object))
        rebind_symbols(rebinding, object);
    rebind_references(rebinding, object, DT_RELA, DT_RELASZ);
    rebind_references(rebinding, object, DT_JMPREL, DT_PLTRELSZ);
    return 0;
}

static void *loaded(void *result) {
    if (!result)
        log_fatal("cannot tap the program's calls: %s", dlerror());
    return result;
}

static const struct link_map *library_at(const void *address) {
    Dl_info unused;
    void *library = NULL;
    dladdr1(address, &unused, &library, RTLD_DL_LINKMAP);
    return library;
}

static const struct tap *load_taps(const char *name) {
    const char *engine = library_at(load_taps)->l_name;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s/tutti/tap/%s.so", (int)(strrchr(engine, '/') - engine), engine, name);
    return loaded(dlsym(loaded(dlopen(path, RTLD_NOW)), "tutti_taps"));
}

/* `scope` is where the entry points are looked up, as for dlsym. */
static void install(const struct tap *taps, void *scope) {
    struct table detours = {0};
    size_t count = 0;
    while (taps[count].entry)
        count++;

    struct detour *each = must_calloc(count, sizeof *each);
    for (size_t i = 0; i < count; i++) {
        *taps[i].original = loaded(dlsym(scope, taps[i].entry));
        each[i].entry.key.low = (uintptr_t)*taps[i].original;
        each[i].wrapper = (uintptr_t)taps[i].wrapper;
        table_insert(&detours, &each[i].entry);
    }
    dl_iterate_phdr(rebind_object, &(struct rebinding){detours, each, count});
    free(detours.buckets);
    free(each);
}

void tutti_tap_install(const void *inside, const char *name) {
    if (unlikely(profile_is_wanted()))
        install(load_taps(name), loaded(dlopen(library_at(inside)->l_name, RTLD_LAZY | RTLD_NOLOAD)));
}

void tap_c_library(const struct tap *taps) {
    install(taps, RTLD_DEFAULT);
}

bool tap_is_in_engine(const void *code) {
    return library_at(code) == library_at(load_taps);
}
