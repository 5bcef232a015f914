/* The tool interface's catalogue: its categories, and finding what is in them by index and by name. */
#include "mpi/rules.h"
#include "mpi/tool.h"

#include <string.h>

/* The general category contains the others. */
static struct tool_entry describe_category(int index) {
    static const struct tool_entry categories[] = {
        [CATEGORY_GENERAL] = {"tutti", "All of Tutti.", -1},
        [CATEGORY_MESSAGES] = {"messages", "Matching and the protocols of messages.", CATEGORY_GENERAL},
        [CATEGORY_COLLECTIVES] = {"collectives", "The choice of providers and algorithms.", CATEGORY_GENERAL},
        [CATEGORY_NETWORK] = {"network", "Traffic between hosts.", CATEGORY_GENERAL},
    };
    return index < (int)count_of(categories) ? categories[index] : (struct tool_entry){0};
}

static const struct {
    const char *noun;
    struct tool_entry (*describe)(int index);
} members[] = {
    [TOOL_CVAR] = {"control variable", tool_describe_cvar},
    [TOOL_PVAR] = {"performance variable", tool_describe_pvar},
    [TOOL_EVENT] = {"event", tool_describe_event},
    [TOOL_CATEGORY] = {"category", describe_category},
};

int tool_count(enum tool_member member) {
    int count = 0;
    while (members[member].describe(count).name)
        count++;
    return count;
}

int tool_check_index(enum tool_member member, int index) {
    if (index >= 0 && members[member].describe(index).name)
        return MPI_SUCCESS;
    return mpi_error(MPI_T_ERR_INVALID_INDEX, "no %s has the index %d", members[member].noun, index);
}

int tool_find_index(enum tool_member member, const char *name, int *index) {
    for (int i = tool_count(member) - 1; i >= 0; i--)
        if (strcmp(members[member].describe(i).name, name) == 0) {
            *index = i;
            return MPI_SUCCESS;
        }
    return mpi_error(MPI_T_ERR_INVALID_NAME, "no %s is called \"%s\"", members[member].noun, name);
}

int tool_answer(enum tool_member member, int index, struct tool_inquiry inquiry) {
    int error = tool_check_index(member, index);
    if (error)
        return error;
    struct tool_entry entry = members[member].describe(index);
    mpi_string_return(entry.name, inquiry.name, inquiry.name_len);
    mpi_string_return(entry.description, inquiry.desc, inquiry.desc_len);
    TOOL_RETURN(inquiry.verbosity, inquiry.abi->export(FAMILY_VERBOSITY, MPI_T_VERBOSITY_USER_BASIC));
    TOOL_RETURN(inquiry.bind, inquiry.abi->export(FAMILY_BIND, MPI_T_BIND_NO_OBJECT));
    return MPI_SUCCESS;
}

/* Stores the first `room` of a category's members, and returns how many it has. */
static int list_members(enum tool_member member, int category, int64_t room, int indices[]) {
    int found = 0;
    for (int i = 0, count = tool_count(member); i < count; i++)
        if ((int)members[member].describe(i).category == category && found++ < room)
            indices[found - 1] = i;
    return found;
}

static int get_members(enum tool_member member, int category, int64_t room, int indices[]) {
    int error = tool_check_index(TOOL_CATEGORY, category);
    if (!error)
        list_members(member, category, room, indices);
    return error;
}

int tutti_mpi_t_category_get_num(int *num_cat) {
    *num_cat = tool_count(TOOL_CATEGORY);
    return MPI_SUCCESS;
}

int tutti_mpi_t_category_get_info(int cat_index, char *name, int *name_len, char *desc, int *desc_len,
                                  int *num_cvars, int *num_pvars, int *num_categories) {
    int error = tool_answer(TOOL_CATEGORY, cat_index,
                            (struct tool_inquiry){name, name_len, desc, desc_len, .abi = NULL});
    if (error)
        return error;
    TOOL_RETURN(num_cvars, list_members(TOOL_CVAR, cat_index, 0, NULL));
    TOOL_RETURN(num_pvars, list_members(TOOL_PVAR, cat_index, 0, NULL));
    TOOL_RETURN(num_categories, list_members(TOOL_CATEGORY, cat_index, 0, NULL));
    return MPI_SUCCESS;
}

int tutti_mpi_t_category_get_num_events(int cat_index, int *num_events) {
    *num_events = list_members(TOOL_EVENT, cat_index, 0, NULL);
    return tool_check_index(TOOL_CATEGORY, cat_index);
}

int tutti_mpi_t_category_get_index(const char *name, int *cat_index) {
    return tool_find_index(TOOL_CATEGORY, name, cat_index);
}

int tutti_mpi_t_category_get_cvars(int cat_index, int64_t len, int indices[]) {
    return get_members(TOOL_CVAR, cat_index, len, indices);
}

int tutti_mpi_t_category_get_pvars(int cat_index, int64_t len, int indices[]) {
    return get_members(TOOL_PVAR, cat_index, len, indices);
}

int tutti_mpi_t_category_get_events(int cat_index, int64_t len, int indices[]) {
    return get_members(TOOL_EVENT, cat_index, len, indices);
}

int tutti_mpi_t_category_get_categories(int cat_index, int64_t len, int indices[]) {
    return get_members(TOOL_CATEGORY, cat_index, len, indices);
}

/* Nothing is ever added. */
int tutti_mpi_t_category_changed(int *update_number) {
    *update_number = 0;
    return MPI_SUCCESS;
}
