/* Performance variables. They cost the engine nothing: a level is measured when a tool asks for it, and a
 * handle keeps its own distance from a count that runs all the time. */
#include "message/lane.h"
#include "mpi/rules.h"
#include "mpi/tool.h"
#include "transport/net/net.h"

static uint64_t length_of(const struct list *list) {
    uint64_t length = 0;
    for (const struct list *link = list->next; link != list; link = link->next)
        length++;
    return length;
}

static uint64_t sum_over_lanes(uint64_t (*measure)(const struct lane *lane)) {
    uint64_t sum = 0;
    lanes_for_each (lane, main_lane->lock ? lanes_all() : 0) { /* there are none before MPI_Init */
        lane_lock_also(main_lane, lane);
        sum += measure(lane);
        lane_unlock_also(main_lane, lane);
    }
    return sum;
}

static uint64_t posted_in(const struct lane *lane) {
    return length_of(&lane->posted.queue) + (uint64_t)lane->posted.indexed;
}

static uint64_t unexpected_in(const struct lane *lane) {
    return length_of(&lane->arrivals.queue);
}

static uint64_t unexpected_bytes_in(const struct lane *lane) {
    uint64_t bytes = 0;
    list_for_each (link, &lane->arrivals.queue)
        bytes += (uint64_t)container_of(link, struct arrival, link)->cost;
    return bytes;
}

static uint64_t posted_receives(void) {
    return sum_over_lanes(posted_in);
}

static uint64_t unexpected_messages(void) {
    return sum_over_lanes(unexpected_in);
}

static uint64_t unexpected_bytes(void) {
    return sum_over_lanes(unexpected_bytes_in);
}

/* Relaxed, here and below: a count orders nothing. */
static uint64_t network_messages_sent(void) {
    return atomic_load_explicit(&net_counters.messages_sent, memory_order_relaxed);
}

static uint64_t network_bytes_sent(void) {
    return atomic_load_explicit(&net_counters.bytes_sent, memory_order_relaxed);
}

#define VARIABLE(name, class, category, description)                                                         \
    { {#name, description, CATEGORY_##category}, MPI_T_PVAR_CLASS_##class, name }

static const struct variable {
    struct tool_entry entry;
    int class;
    uint64_t (*measure)(void);
} variables[] = {
    VARIABLE(posted_receives, LEVEL, MESSAGES, "Receives that wait for their message."),
    VARIABLE(unexpected_messages, LEVEL, MESSAGES, "Messages that wait for their receive."),
    VARIABLE(unexpected_bytes, LEVEL, MESSAGES, "The memory that those take, of TUTTI_UNEXPECTED_BUDGET."),
    VARIABLE(network_messages_sent, COUNTER, NETWORK, "Messages that this process has sent to other hosts."),
    VARIABLE(network_bytes_sent, AGGREGATE, NETWORK, "The bytes in those."),
};

/* What the standard calls a performance experiment session. */
struct experiment {
    struct tool_object head;
    struct list handles;
};

struct pvar_handle {
    struct tool_object head;
    struct list link;
    struct experiment *experiment;
    const struct variable *variable;
    bool is_started;
    uint64_t offset; /* its value, less the variable's own while it is started */
};

/* A level is continuous and can only be read. The others can be started, stopped, written and reset. */
static bool is_level(const struct variable *variable) {
    return variable->class == MPI_T_PVAR_CLASS_LEVEL;
}

static uint64_t value_of(const struct pvar_handle *handle) {
    return handle->offset + (handle->is_started ? handle->variable->measure() : 0);
}

struct tool_entry tool_describe_pvar(int index) {
    return index < (int)count_of(variables) ? variables[index].entry : (struct tool_entry){0};
}

int tutti_mpi_t_pvar_get_num(int *num_pvar) {
    *num_pvar = count_of(variables);
    return MPI_SUCCESS;
}

int tutti_mpi_t_pvar_get_index(const char *name, int var_class, int *pvar_index) {
    int index, error = tool_find_index(TOOL_PVAR, name, &index);
    if (error)
        return error;
    if (variables[index].class != var_class)
        return mpi_error(MPI_T_ERR_INVALID_NAME, "%s is of another class", name);
    *pvar_index = index;
    return MPI_SUCCESS;
}

int tutti_mpi_t_pvar_get_info(int pvar_index, char *name, int *name_len, int *verbosity, int *var_class,
                              struct mpi_handles datatype, MPI_T_enum *enumtype, char *desc, int *desc_len,
                              int *bind, int *readonly, int *continuous, int *atomic,
                              const struct mpi_abi *abi) {
    int error = tool_answer(TOOL_PVAR, pvar_index,
                            (struct tool_inquiry){name, name_len, desc, desc_len, verbosity, bind, abi});
    if (error)
        return error;
    const struct variable *variable = &variables[pvar_index];
    tool_return_handle(datatype, HANDLE_OF(MPI_UNSIGNED_LONG_LONG));
    TOOL_RETURN(var_class, abi->export(FAMILY_PVAR_CLASS, variable->class));
    TOOL_RETURN(enumtype, MPI_T_ENUM_NULL);
    TOOL_RETURN(readonly, is_level(variable));
    TOOL_RETURN(continuous, is_level(variable));
    TOOL_RETURN(atomic, !is_level(variable));
    return MPI_SUCCESS;
}

int tutti_mpi_t_pvar_session_create(MPI_T_pvar_session *session) {
    struct experiment *experiment = tool_object_new(TOOL_EXPERIMENT, sizeof *experiment);
    list_init(&experiment->handles);
    *session = tool_handle_of(&experiment->head);
    return MPI_SUCCESS;
}

int tutti_mpi_t_pvar_session_free(MPI_T_pvar_session *session) {
    struct experiment *experiment = tool_object_find(TOOL_EXPERIMENT, *session);
    if (!experiment)
        return MPI_T_ERR_INVALID_SESSION;
    list_for_each (link, &experiment->handles)
        tool_object_free(&container_of(link, struct pvar_handle, link)->head);
    tool_object_free(&experiment->head);
    *session = MPI_T_PVAR_SESSION_NULL;
    return MPI_SUCCESS;
}

int tutti_mpi_t_pvar_handle_alloc(MPI_T_pvar_session session, int pvar_index, void *obj_handle,
                                  MPI_T_pvar_handle *handle, int *count) {
    (void)obj_handle;
    struct experiment *experiment = tool_object_find(TOOL_EXPERIMENT, session);
    int error = experiment ? tool_check_index(TOOL_PVAR, pvar_index) : MPI_T_ERR_INVALID_SESSION;
    if (error)
        return error;
    struct pvar_handle *made = tool_object_new(TOOL_PVAR_HANDLE, sizeof *made);
    made->experiment = experiment;
    made->variable = &variables[pvar_index];
    made->is_started = is_level(made->variable);
    list_append(&experiment->handles, &made->link);
    *handle = tool_handle_of(&made->head);
    *count = 1;
    return MPI_SUCCESS;
}

/* A level is refused with `level_error`, unless that is MPI_SUCCESS. */
static int find(MPI_T_pvar_session session, MPI_T_pvar_handle handle, int level_error,
                struct pvar_handle **found) {
    const struct experiment *experiment = tool_object_find(TOOL_EXPERIMENT, session);
    if (!experiment)
        return MPI_T_ERR_INVALID_SESSION;
    if (!(*found = tool_object_find(TOOL_PVAR_HANDLE, handle)))
        return MPI_T_ERR_INVALID_HANDLE;
    if ((*found)->experiment != experiment)
        return mpi_error(MPI_T_ERR_INVALID_HANDLE, "handle belongs to another session");
    if (level_error && is_level((*found)->variable))
        return mpi_error(level_error, "%s is a level, which can only be read",
                         (*found)->variable->entry.name);
    return MPI_SUCCESS;
}

int tutti_mpi_t_pvar_handle_free(MPI_T_pvar_session session, MPI_T_pvar_handle *handle) {
    struct pvar_handle *found;
    int error = find(session, *handle, MPI_SUCCESS, &found);
    if (error)
        return error;
    list_remove(&found->link);
    tool_object_free(&found->head);
    *handle = MPI_T_PVAR_HANDLE_NULL;
    return MPI_SUCCESS;
}

static void start(struct pvar_handle *handle) {
    handle->offset -= handle->is_started ? 0 : handle->variable->measure();
    handle->is_started = true;
}

static void stop(struct pvar_handle *handle) {
    handle->offset = value_of(handle);
    handle->is_started = false;
}

static void reset(struct pvar_handle *handle) {
    handle->offset -= value_of(handle);
}

/* To one handle, or to all of the session's but its levels. */
static int apply(void (*action)(struct pvar_handle *), MPI_T_pvar_session session, MPI_T_pvar_handle handle,
                 int level_error) {
    struct experiment *experiment = tool_object_find(TOOL_EXPERIMENT, session);
    if (experiment && handle == MPI_T_PVAR_ALL_HANDLES) {
        list_for_each (link, &experiment->handles) {
            struct pvar_handle *each = container_of(link, struct pvar_handle, link);
            if (!is_level(each->variable))
                action(each);
        }
        return MPI_SUCCESS;
    }
    struct pvar_handle *found;
    int error = find(session, handle, level_error, &found);
    if (!error)
        action(found);
    return error;
}

int tutti_mpi_t_pvar_start(MPI_T_pvar_session session, MPI_T_pvar_handle handle) {
    return apply(start, session, handle, MPI_T_ERR_PVAR_NO_STARTSTOP);
}

int tutti_mpi_t_pvar_stop(MPI_T_pvar_session session, MPI_T_pvar_handle handle) {
    return apply(stop, session, handle, MPI_T_ERR_PVAR_NO_STARTSTOP);
}

int tutti_mpi_t_pvar_reset(MPI_T_pvar_session session, MPI_T_pvar_handle handle) {
    return apply(reset, session, handle, MPI_T_ERR_PVAR_NO_WRITE);
}

int tutti_mpi_t_pvar_read(MPI_T_pvar_session session, MPI_T_pvar_handle handle, void *buf) {
    struct pvar_handle *found;
    int error = find(session, handle, MPI_SUCCESS, &found) ?: mpi_check_pointer(buf, "buf");
    if (!error)
        *(unsigned long long *)buf = value_of(found);
    return error;
}

int tutti_mpi_t_pvar_readreset(MPI_T_pvar_session session, MPI_T_pvar_handle handle, void *buf) {
    struct pvar_handle *found;
    int error = find(session, handle, MPI_T_ERR_PVAR_NO_ATOMIC, &found) ?: mpi_check_pointer(buf, "buf");
    if (!error)
        found->offset -= *(unsigned long long *)buf = value_of(found);
    return error;
}

int tutti_mpi_t_pvar_write(MPI_T_pvar_session session, MPI_T_pvar_handle handle, const void *buf) {
    struct pvar_handle *found;
    int error = find(session, handle, MPI_T_ERR_PVAR_NO_WRITE, &found) ?: mpi_check_pointer(buf, "buf");
    if (!error)
        found->offset += *(const unsigned long long *)buf - value_of(found);
    return error;
}
