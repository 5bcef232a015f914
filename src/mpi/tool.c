/* The tool information interface: its life, its handles, and its one enumeration. */
#include "mpi/tool.h"

#include "base/alloc.h"
#include "base/lock.h"
#include "base/settings.h"
#include "boot/boot.h"
#include "mpi/rules.h"

#include <stdlib.h>

atomic_int tutti_mpi_tool_users;

int tutti_mpi_t_init_thread(int required, int *provided) {
    if (required == MPI_THREAD_MULTIPLE)
        engine_enable_threads(); /* a tool's thread may then read the queues while another communicates */
    if (tutti_mpi_tool_users++ == 0 && boot.size == 0)
        settings_load();
    *provided = required;
    return MPI_SUCCESS;
}

int tutti_mpi_t_finalize(void) {
    tutti_mpi_tool_users--;
    return MPI_SUCCESS;
}

void *tool_object_new(enum tool_kind kind, size_t bytes) {
    struct tool_object *object = must_calloc(1, bytes);
    object->kind = kind;
    handle_add(HANDLE_TOOL, &object->object);
    return object;
}

void tool_object_free(struct tool_object *object) {
    handle_remove(&object->object);
    free(object);
}

void *tool_object_find(enum tool_kind kind, const void *handle) {
    struct tool_object *object = handle_find(HANDLE_TOOL, HANDLE_OF(handle));
    if (object && object->kind == kind)
        return object;
    tutti_mpi_note_error("%p is null, freed, or no handle of the right kind", handle);
    return NULL;
}

static const char *const switch_values[] = {"off", "on"};

static int check_enum(MPI_T_enum enumtype) {
    return enumtype == TOOL_SWITCH_ENUM
               ? MPI_SUCCESS
               : mpi_error(MPI_T_ERR_INVALID_HANDLE, "enumtype = %p is not an enumeration", (void *)enumtype);
}

int tutti_mpi_t_enum_get_info(MPI_T_enum enumtype, int *num, char *name, int *name_len) {
    int error = check_enum(enumtype);
    if (error)
        return error;
    TOOL_RETURN(num, count_of(switch_values));
    mpi_string_return("switch", name, name_len);
    return MPI_SUCCESS;
}

int tutti_mpi_t_enum_get_item(MPI_T_enum enumtype, int indx, int *value, char *name, int *name_len) {
    int error = check_enum(enumtype);
    if (error)
        return error;
    if (indx < 0 || indx >= (int)count_of(switch_values))
        return mpi_error(MPI_T_ERR_INVALID_INDEX, "indx = %d is not an item of the enumeration", indx);
    TOOL_RETURN(value, indx);
    mpi_string_return(switch_values[indx], name, name_len);
    return MPI_SUCCESS;
}
