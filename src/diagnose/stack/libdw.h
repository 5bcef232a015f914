/* elfutils' libdw, loaded on demand: it and its compression libraries would slow the start of every job. */
#pragma once

#include <elfutils/libdwfl.h>
#include <stdbool.h>

// clang-format off
#define LIBDW_FUNCTIONS(X)                                                                                   \
    X(dwarf_attr_integrate) X(dwarf_diename) X(dwarf_filesrc) X(dwarf_formstring) X(dwarf_formudata)         \
    X(dwarf_child) X(dwarf_siblingof) X(dwarf_getsrc_die) X(dwarf_getsrcfiles) X(dwarf_haspc)                \
    X(dwarf_lineno) X(dwarf_linesrc) X(dwarf_tag) X(dwfl_addrmodule) X(dwfl_attach_state) X(dwfl_begin)      \
    X(dwfl_end) X(dwfl_frame_pc) X(dwfl_getthread_frames) X(dwfl_linux_proc_find_elf)                        \
    X(dwfl_linux_proc_report) X(dwfl_module_addrdie) X(dwfl_module_addrname) X(dwfl_module_build_id)         \
    X(dwfl_module_getelf) X(dwfl_module_info) X(dwfl_module_nextcu) X(dwfl_report_end)                       \
    X(dwfl_thread_state_register_pc) X(dwfl_thread_state_registers)
// clang-format on

extern struct libdw {
#define X(name) __typeof__(name) *name;
    LIBDW_FUNCTIONS(X)
#undef X
} libdw;

/* Fills `libdw`, and starts a session on the objects of `process`. Returns NULL if either fails. */
Dwfl *libdw_begin(pid_t process);
