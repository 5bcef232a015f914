/* Reading and changing a loaded program or library. */
#pragma once

#include <link.h>

/* The first segment of this type that holds `inside`, if that is given; or NULL. */
const Elf64_Phdr *object_segment(const struct dl_phdr_info *object, Elf64_Word type, const void *inside);

/* An item of the dynamic section, or 0. */
uintptr_t object_value(const struct dl_phdr_info *object, Elf64_Sxword tag);
void *object_address(const struct dl_phdr_info *object, Elf64_Sxword tag);

/* Gives some bytes the protection that the loader left them with, and `added`. Failure is fatal. */
void object_protect(const struct dl_phdr_info *object, void *start, size_t bytes, int added);

/* They will not run at exit. */
void object_drop_destructors(const struct dl_phdr_info *object);
