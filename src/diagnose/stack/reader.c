/* Turns addresses into functions, files and lines. */
#include "diagnose/stack/reader.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_INLINED = 16 };

struct demangled {
    struct demangled *next;
    char *text;
};

struct stack_reader *stack_reader_open(pid_t process) {
    struct stack_reader *reader = calloc(1, sizeof *reader);
    if (reader && (reader->session = libdw_begin(process))) {
        reader->process = process;
        return reader;
    }
    free(reader);
    return NULL;
}

void stack_reader_close(struct stack_reader *reader) {
    if (!reader)
        return;
    for (struct demangled *name; (name = reader->names); free(name)) {
        reader->names = name->next;
        free(name->text);
    }
    libdw.dwfl_end(reader->session);
    free(reader);
}

static bool starts_with(const char *text, const char *start) {
    return text && strncmp(text, start, strlen(start)) == 0;
}

static const char *demangle(struct stack_reader *reader, const char *symbol) {
    void *library = starts_with(symbol, "_Z") ? dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_LOCAL) : NULL;
    char *(*convert)(const char *, char *, size_t *, int *) =
        library ? dlsym(library, "__cxa_demangle") : NULL;
    struct demangled *name = convert ? malloc(sizeof *name) : NULL;
    if (!name)
        return symbol;
    *name = (struct demangled){reader->names, convert(symbol, NULL, NULL, NULL)};
    reader->names = name;
    return name->text ?: symbol;
}

static const char *text_of(Dwarf_Die *entry, unsigned name) {
    Dwarf_Attribute attribute;
    return libdw.dwarf_formstring(libdw.dwarf_attr_integrate(entry, name, &attribute));
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    libdw.dwarf_formudata(libdw.dwarf_attr_integrate(entry, name, &attribute), &number);
    return number;
}

/* Only C++'s linkage name says more than the name in the source: it has the class. */
static const char *name_of(struct stack_reader *reader, Dwarf_Die *function) {
    const char *symbol = text_of(function, DW_AT_linkage_name);
    return starts_with(symbol, "_Z") ? demangle(reader, symbol) : text_of(function, DW_AT_name);
}

/* Clang writes no index of addresses, and without one libdw finds nothing, or a neighbour. */
static Dwarf_Die *find_unit(Dwfl_Module *module, uintptr_t address, Dwarf_Addr *bias) {
    Dwarf_Die *unit = libdw.dwfl_module_addrdie(module, address, bias);
    if (unit && libdw.dwarf_haspc(unit, address - *bias) > 0)
        return unit;
    for (unit = NULL; (unit = libdw.dwfl_module_nextcu(module, unit, bias));)
        if (libdw.dwarf_haspc(unit, address - *bias) > 0)
            break;
    return unit;
}

/* Fills `nest` with the function around `address` and those inlined there, outermost first. Modules,
 * namespaces and functions may hold a function without covering its addresses. */
static int find_functions(Dwarf_Die *parent, Dwarf_Addr address, Dwarf_Die *nest, int most) {
    Dwarf_Die entry;
    for (int end = most ? libdw.dwarf_child(parent, &entry) : 1; !end;
         end = libdw.dwarf_siblingof(&entry, &entry)) {
        int tag = libdw.dwarf_tag(&entry);
        bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
        if (is_function && libdw.dwarf_haspc(&entry, address) > 0) {
            *nest = entry;
            return 1 + find_functions(&entry, address, nest + 1, most - 1);
        }
        bool may_hold_one = tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block || tag == DW_TAG_module ||
                            tag == DW_TAG_namespace;
        int found = may_hold_one ? find_functions(&entry, address, nest, most) : 0;
        if (found)
            return found;
    }
    return 0;
}

/* A program calls MPI_Recv, which is an alias of PMPI_Recv, and jumps to full_MPI_Recv past its shortcut. */
static struct stack_frame as_called(struct stack_frame frame) {
    if (frame.is_ours && starts_with(frame.function, "full_MPI"))
        frame.function += strlen("full_");
    if (frame.is_ours && (starts_with(frame.function, "PMPI") || starts_with(frame.function, "pmpi") ||
                          starts_with(frame.function, "pshmem")))
        frame.function++;
    return frame;
}

static struct stack_frame name_by_symbol(struct stack_reader *reader, Dwfl_Module *module,
                                         uintptr_t address) {
    Dwarf_Addr bias = 0;
    libdw.dwfl_module_getelf(module, &bias);
    const char *object = libdw.dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
    return (struct stack_frame){.function = demangle(reader, libdw.dwfl_module_addrname(module, address)),
                                .object = object,
                                .offset = address - bias,
                                .is_ours = stack_is_our_object(object)};
}

static int name_address(struct stack_reader *reader, uintptr_t address, struct stack_frame *frames,
                        int most) {
    Dwfl_Module *module = libdw.dwfl_addrmodule(reader->session, address);
    struct stack_frame frame = module ? name_by_symbol(reader, module, address) : (struct stack_frame){0};
    Dwarf_Addr bias;
    Dwarf_Die *unit = module ? find_unit(module, address, &bias) : NULL, nest[MOST_INLINED];
    Dwarf_Line *line = unit ? libdw.dwarf_getsrc_die(unit, address - bias) : NULL;
    if (line && libdw.dwarf_lineno(line, &frame.line) == 0)
        frame.file = libdw.dwarf_linesrc(line, NULL, NULL);

    Dwarf_Files *files = NULL;
    int depth = line && libdw.dwarf_getsrcfiles(unit, &files, NULL) == 0
                    ? find_functions(unit, address - bias, nest, MOST_INLINED)
                    : 0;
    int count = 0;
    for (; depth > 1 && count < most - 1; depth--) {
        Dwarf_Die *inlined = &nest[depth - 1];
        struct stack_frame inner = frame;
        inner.function = name_of(reader, inlined);
        frames[count++] = as_called(inner);
        frame.file = libdw.dwarf_filesrc(files, number_of(inlined, DW_AT_call_file), NULL, NULL);
        frame.line = (int)number_of(inlined, DW_AT_call_line);
    }
    if (depth > 0)
        frame.function = name_of(reader, &nest[depth - 1]) ?: frame.function;
    frames[count++] = as_called(frame);
    return count;
}

int stack_name(struct stack_reader *reader, const struct stack *stack, struct stack_frame *frames, int most) {
    int count = 0;
    for (int i = 0; reader && i < min64(stack->depth, STACK_MOST_DEPTH) && count < most; i++) {
        count += name_address(reader, stack->addresses[i], frames + count, most - count);
        if (stack_frame_is_main(&frames[count - 1]))
            break;
    }
    return count;
}
