/* MPI_Comm_spawn and MPI_Comm_spawn_multiple. The root writes an order, and accepts the children at a port.
 */
#include "base/alloc.h"
#include "boot/spawn.h"
#include "coll/agree.h"
#include "coll/ports.h"
#include "mpi/info.h"
#include "mpi/process.h"
#include "mpi/rules.h"
#include "transport/shm/arena.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

/* One command. Only the root has more of it than the counts. */
struct program {
    const char *command;
    char **arguments; /* or NULL */
    struct mpi_info *info;
    int asked, granted;
};

struct programs {
    struct program *items;
    int count;
};

/* Moves `*text` past a number and the blanks after it. */
static bool take_number(const char **text, int64_t *number) {
    char *end;
    *number = strtoll(*text, &end, 10);
    bool is_number = end > *text && *number >= INT_MIN && *number <= INT_MAX;
    *text = end + strspn(end, MPI_INFO_BLANKS);
    return is_number;
}

/* The largest of first, first + step, ... as far as last that is at most `most`; otherwise a negative one. */
static int64_t largest_of_triplet(int64_t first, int64_t last, int64_t step, int64_t most) {
    int64_t stride = llabs(step), lowest = step > 0 ? first : first - (first - last) / stride * stride;
    int64_t highest = min64(max64(first, last), most);
    return highest < lowest ? -1 : highest - (highest - lowest) % stride;
}

/* The key "soft" lists the counts that will do, as "a", "a:b" or "a:b:c". */
static int lower_to_soft_count(const char *soft, int *count) {
    int64_t best = -1;
    for (const char *at = soft;; at++) {
        int64_t parts[3] = {0, 0, 1};
        int length = 0;
        bool is_sound = take_number(&at, &parts[length++]);
        for (; is_sound && length < 3 && *at == ':'; is_sound = take_number(&at, &parts[length++]))
            at++;
        int64_t first = parts[0], last = parts[length > 1], step = parts[2];
        if (!is_sound || (*at && *at != ',') || step == 0 || (last != first && (last < first) != (step < 0)))
            return mpi_error(MPI_ERR_INFO_VALUE, "soft = \"%s\" is not a list of a, a:b and a:b:c", soft);
        best = max64(best, largest_of_triplet(first, last, step, *count));
        if (!*at)
            break;
    }
    if (best < 0)
        return mpi_error(MPI_ERR_SPAWN, "soft = \"%s\" allows no count from 0 to %d", soft, *count);
    *count = (int)best;
    return MPI_SUCCESS;
}

static int grant(struct programs programs) {
    int room = SHM_GUESTS;
    for (struct program *program = programs.items; program < programs.items + programs.count; program++) {
        const char *soft = mpi_info_find(program->info, "soft");
        program->granted = (int)min64(program->asked, room);
        int error = soft ? lower_to_soft_count(soft, &program->granted) : MPI_SUCCESS;
        if (error)
            return error;
        if (!soft && program->granted < program->asked)
            return mpi_error(MPI_ERR_SPAWN, "maxprocs = %d is too many: one call spawns %d at most",
                             program->asked, SHM_GUESTS);
        room -= program->granted;
    }
    return room < SHM_GUESTS ? MPI_SUCCESS : mpi_error(MPI_ERR_SPAWN, "maxprocs allows no process at all");
}

/* Adds a part of a value without the blanks around it, unless nothing else is there. */
static void add_trimmed(FILE *order, enum job_order_item item, const char *prefix, const char *text,
                        int length) {
    while (length > 0 && strchr(MPI_INFO_BLANKS, text[length - 1]))
        length--;
    int skipped = (int)strspn(text, MPI_INFO_BLANKS);
    if (length > 0)
        spawn_order_add(order, item, "%s%.*s", prefix, length - skipped, text + skipped);
}

static int add_info(FILE *order, const struct mpi_info *info) {
    static const struct {
        const char *key, *prefix;
        enum job_order_item item;
    } keys[] = {{"host", "", ORDER_HOST},
                {"wdir", "", ORDER_FOLDER},
                {"path", "", ORDER_SEARCH_PATH},
                {"mpi_initial_errhandler", "TUTTI_INITIAL_ERRHANDLER=", ORDER_ASSIGNED}};
    for (size_t i = 0; i < count_of(keys); i++) {
        const char *value = mpi_info_find(info, keys[i].key) ?: "";
        add_trimmed(order, keys[i].item, keys[i].prefix, value, (int)strlen(value));
    }
    for (const char *line = mpi_info_find(info, "env") ?: ""; *(line += strspn(line, MPI_INFO_BLANKS));) {
        int length = (int)strcspn(line, "\r\n");
        if (*line == '=' || !memchr(line, '=', (size_t)length))
            return mpi_error(MPI_ERR_INFO_VALUE, "env has the line \"%.*s\", which is not NAME=value", length,
                             line);
        spawn_order_add(order, ORDER_ASSIGNED, "%.*s", length, line);
        line += length;
    }
    return MPI_SUCCESS;
}

static int add_program(FILE *order, const struct program *program, int64_t number) {
    const char *appnum = mpi_info_find(program->info, "appnum"), *rest = appnum;
    if (appnum && (!take_number(&rest, &number) || *rest))
        return mpi_error(MPI_ERR_INFO_VALUE, "appnum = \"%s\" is not a number", appnum);
    spawn_order_add(order, ORDER_PROGRAM, "%s", program->command);
    spawn_order_add(order, ORDER_RANKS, "%d", program->granted);
    spawn_order_add(order, ORDER_NUMBER, "%d", (int)number);
    for (char **argument = program->arguments; argument && *argument; argument++)
        spawn_order_add(order, ORDER_ARGUMENT, "%s", *argument);
    return add_info(order, program->info);
}

static int await_children(FILE *order, const char *port, bool names_hosts, struct group_join *join) {
    struct spawn_failure failure = {"a child " MPI_WHY_OUT_OF_REACH};
    int launcher = spawn_order_give(order, &failure);
    if (launcher >= 0) {
        if (port_accept_child(port, launcher, names_hosts, join) == PORT_INTERRUPTED)
            spawn_read_failure(launcher, &failure);
        close(launcher);
    }
    return join->other_leader ? MPI_SUCCESS : mpi_error(MPI_ERR_SPAWN, "%s", failure.text);
}

static int start_children(struct programs programs, const char *port, struct group_join *join) {
    FILE *order = spawn_order_new(port);
    if (!order)
        return mpi_error(MPI_ERR_SPAWN, "cannot write down what to start: %m");
    int error = grant(programs);
    bool names_hosts = false;
    for (int i = 0; i < programs.count && !error; i++) {
        error = programs.items[i].granted ? add_program(order, &programs.items[i], i) : MPI_SUCCESS;
        names_hosts |= mpi_info_find(programs.items[i].info, "host") != NULL;
    }
    if (!error)
        return await_children(order, port, names_hosts, join);
    fclose(order);
    return error;
}

/* The root's counts decide how many codes there are, on every rank. */
static void fill_codes(struct group *group, int root, struct programs programs, int error, int *codes,
                       const struct mpi_abi *abi) {
    agree_with_root(group, root, &programs.count, sizeof programs.count);
    struct program *items = programs.items ?: must_calloc((size_t)programs.count + 1, sizeof *items);
    agree_with_root(group, root, items, programs.count * (int64_t)sizeof *items);
    for (int i = 0; codes && i < programs.count; i++)
        for (int process = 0; process < items[i].asked; process++)
            *codes++ =
                !error && process < items[i].granted ? MPI_SUCCESS : abi->export(FAMILY_ERROR, MPI_ERR_SPAWN);
    if (items != programs.items)
        free(items);
}

/* `error` is the root's, from its own arguments. It still takes part, so that the others do not wait for it.
 */
static int spawn(struct programs programs, int error, int root, struct mpi_comm *comm,
                 struct mpi_comm **intercomm, int *codes, const struct mpi_abi *abi) {
    struct group_join join;
    int common_error = mpi_connection_begin(comm, root, &join);
    if (common_error)
        return common_error;
    if (error) {
        programs.count = 0;
    } else if (comm->group->rank == root) {
        struct port_name port = port_open();
        error = start_children(programs, port.text, &join);
        port_close(port.text);
    }
    error = mpi_connection_end(comm, &join, error, MPI_ERR_SPAWN, intercomm);
    fill_codes(comm->group, root, programs, error, codes, abi);
    return error;
}

static int check_program(const struct program *program, const char *command, const char *maxprocs) {
    if (program->asked < 0)
        return mpi_error(MPI_ERR_ARG, "%s = %d is negative", maxprocs, program->asked);
    return mpi_check_pointer(program->command, command);
}

int tutti_mpi_comm_spawn(const char *command, char *argv[], int maxprocs, mpi_handle info, int root,
                         struct mpi_comm *comm, struct mpi_comm **intercomm, int *array_of_errcodes,
                         const struct mpi_abi *abi) {
    if (comm->group->rank != root)
        return spawn((struct programs){0}, MPI_SUCCESS, root, comm, intercomm, array_of_errcodes, abi);
    struct program program = {command, argv, .asked = maxprocs};
    int error =
        check_program(&program, "command", "maxprocs") ?: mpi_check_root_info(info, "info", &program.info);
    return spawn((struct programs){&program, 1}, error, root, comm, intercomm, array_of_errcodes, abi);
}

static int read_programs(int count, char *commands[], char **arguments[], const int *maxprocs,
                         struct mpi_handles infos, struct programs *programs) {
    if (count <= 0)
        return mpi_error(MPI_ERR_ARG, "count = %d is not positive", count);
    int error = mpi_check_pointer(commands, "array_of_commands") ?: mpi_check_pointer(maxprocs, "array_of_maxprocs")
                    ?: mpi_check_pointer(infos.items, "array_of_info");
    *programs = (struct programs){must_calloc((size_t)count, sizeof *programs->items), count};
    for (int i = 0; i < count && !error; i++) {
        struct program *program = &programs->items[i];
        *program = (struct program){commands[i], arguments ? arguments[i] : NULL, .asked = maxprocs[i]};
        error = check_program(program, "an element of array_of_commands", "an element of array_of_maxprocs");
        if (!error && mpi_handles_at(infos, i) != HANDLE_OF(MPI_INFO_NULL))
            error = mpi_check_handle_at(HANDLE_INFO, infos, i, "array_of_info", &program->info);
    }
    return error;
}

int tutti_mpi_comm_spawn_multiple(int count, char *array_of_commands[], char **array_of_argv[],
                                  const int *array_of_maxprocs, struct mpi_handles array_of_info, int root,
                                  struct mpi_comm *comm, struct mpi_comm **intercomm, int *array_of_errcodes,
                                  const struct mpi_abi *abi) {
    struct programs programs = {0};
    int error = MPI_SUCCESS;
    if (comm->group->rank == root)
        error = read_programs(count, array_of_commands, array_of_argv, array_of_maxprocs, array_of_info,
                              &programs);
    error = spawn(programs, error, root, comm, intercomm, array_of_errcodes, abi);
    free(programs.items);
    return error;
}
