/* Builds the ranks' environment: the user's, the flags' changes, and what Tutti and other programs look for.
 */
#include "mpiexec/environment.h"

#include "audit/audit.h"
#include "base/settings.h"
#include "boot/foreign.h"
#include "common/prefix.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Programs and scripts tell from the other launchers' variables that they are part of a job. On one host,
 * the same numbers serve for the job and for the host, whose names come last. */
static const char *const size_names[] = {"OMPI_COMM_WORLD_SIZE", "OMPI_UNIVERSE_SIZE", "PMI_SIZE",
                                         "OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS"};
static const char *const rank_names[] = {
    (JOB_RANK_VARIABLE),          "OMPI_COMM_WORLD_RANK",      "PMI_RANK",
    "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_NODE_RANK", "MPI_LOCALRANKID"};
enum { NAMES_FOR_JOB = 3 };

static struct words inherited;

void environment_keep(void) {
    for (char **variable = environ; *variable; variable++)
        words_add(&inherited, *variable);
}

/* `name` ends at its '=', if it has one. */
static char **find(const struct words *environment, const char *name) {
    size_t length = strcspn(name, "=");
    for (int i = environment->count - 1; i >= 0; i--)
        if (strncmp(environment->items[i], name, length) == 0 && environment->items[i][length] == '=')
            return &environment->items[i];
    return NULL;
}

const char *environment_get(const struct words *environment, const char *name) {
    char **found = find(environment, name);
    return found ? strchr(*found, '=') + 1 : NULL;
}

static void put(struct words *environment, char *assignment) {
    char **found = find(environment, assignment);
    if (found)
        *found = assignment;
    else
        words_add(environment, assignment);
}

static void apply(struct words *environment, const struct variables *variables) {
    for (int i = 0; i < variables->listed.count; i++) {
        char **found = find(&inherited, variables->listed.items[i]);
        if (found && !find(environment, *found))
            words_add(environment, *found);
    }
    for (int i = 0; i < variables->assigned.count; i++)
        put(environment, variables->assigned.items[i]);
}

/* Puts `item` first in a list, unless an outer mpiexec or the user has put `mark` there. */
static void prepend(struct words *environment, const char *name, const char *item, const char *separator,
                    const char *mark) {
    const char *list = environment_get(environment, name) ?: "";
    if (!strstr(list, mark))
        put(environment, text_format("%s=%s%s%s", name, item, *list ? separator : "", list));
}

static void swap_libraries(struct words *environment) {
    const char *folder = prefix_path("lib/tutti"), *module = text_format("%s/" AUDIT_MODULE, folder);
    if (strchr(module, ':') || strlen(module) > AUDIT_LONGEST_PATH)
        refuse(EXIT_FAILURE, "the loader cannot use %s; install Tutti at a short path with no colon", module);
    prepend(environment, "LD_AUDIT", module, ":", module);
    prepend(environment, "GLIBC_TUNABLES", AUDIT_TLS_TUNABLE AUDIT_TLS_RESERVE, ":", AUDIT_TLS_TUNABLE);

    const char *suppressions = text_format("--suppressions=%s/valgrind.supp", folder);
    if (!strpbrk(folder, " \t\n")) /* Valgrind knows no quoting */
        prepend(environment, "VALGRIND_OPTS", suppressions, " ", suppressions);
}

/* A bad value is refused here, once, rather than by every rank. */
static void check_settings(const struct words *environment, bool warns) {
    static bool has_warned;
    char **own = environ;
    environ = environment->items;
    settings_load();
    has_warned = has_warned || (warns && settings_report_unknown());
    environ = own;
}

static bool passes_all(const struct program *program) {
    return !options.variables.only_listed && !program->variables.only_listed;
}

static struct words build(const struct program *program, const char *folder) {
    struct words environment = {0};
    for (int i = 0; i < inherited.count && passes_all(program); i++)
        words_add(&environment, inherited.items[i]);
    apply(&environment, &options.variables);
    apply(&environment, &program->variables);
    if (folder)
        put(&environment, text_format("PWD=%s", folder));
    swap_libraries(&environment);
    return environment;
}

struct words environment_of_program(const struct program *program, const char *folder, int size) {
    struct words environment = build(program, folder);
    for (size_t i = 0; i < count_of(size_names); i++)
        put(&environment, text_format("%s=%d", size_names[i], size));
    check_settings(&environment, true);
    return environment;
}

void environment_check(const struct program *program) {
    struct words environment = build(program, NULL);
    check_settings(&environment, false); /* rank 0 will warn */
}

/* By these a rank reaches its launcher. */
static bool is_launchers(const char *variable) {
    return text_after(variable, "PMI_") || text_after(variable, "PMIX_") ||
           text_after(variable, "TUTTI_PMIX_") || text_after(variable, JOB_VARIABLE_PREFIX);
}

struct words environment_of_seat(const struct seat *seat) {
    const struct program *program = &options.programs[seat->program];
    struct words environment = build(program, program->folder);
    for (int i = 0; i < inherited.count && !passes_all(program); i++)
        if (is_launchers(inherited.items[i]))
            put(&environment, inherited.items[i]);
    for (size_t i = 0; i < count_of(size_names); i++)
        put(&environment,
            text_format("%s=%d", size_names[i], i < NAMES_FOR_JOB ? seat->size : seat->host_size));
    for (size_t i = 0; i < count_of(rank_names); i++)
        put(&environment,
            text_format("%s=%d", rank_names[i], i < NAMES_FOR_JOB ? seat->rank : seat->host_rank));
    put(&environment, text_format(FOREIGN_PROGRAM_VARIABLE "=%d", seat->program));
    put(&environment, text_format(FOREIGN_MAPPING_VARIABLE "=%s", seat->mapping));
    return environment;
}

void environment_set_rank(struct words *environment, const char *socket, int rank) {
    static char texts[count_of(rank_names) + 1][64];
    for (size_t i = 0; i < count_of(rank_names); i++)
        snprintf(texts[i], sizeof *texts, "%s=%d", rank_names[i], rank);
    snprintf(texts[count_of(rank_names)], sizeof *texts, JOB_SOCKET_VARIABLE "=%s", socket);
    for (size_t i = 0; i < count_of(texts); i++)
        put(environment, texts[i]);
}
