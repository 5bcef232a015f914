/* The usher's words are the rank's variable, the seating, the library path, and a command line of mpiexec.
 * Launchers look for their own flags and ':' among a program's words, and some lose blanks and empty words.
 * So each is sent behind a '_', with all but plain characters as %XX. */
#include "mpiexec/usher.h"

#include "base/alloc.h"
#include "boot/mapping.h"
#include "common/prefix.h"
#include "mpiexec/environment.h"
#include "mpiexec/placement.h"
#include "mpiexec/spawn.h"
#include "mpiexec/sponsor.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { INPUT_MILLISECONDS = 2000 };

static void add(struct words *command, const char *word) {
    char *coded = must_malloc(3 * strlen(word) + 2), *end = stpcpy(coded, "_");
    for (const unsigned char *at = (const void *)word; *at; at++)
        end += sprintf(end, isalnum(*at) || strchr("/._=,-", *at) ? "%c" : "%%%02x", *at);
    words_add(command, coded);
}

static void decode(char *word) {
    const char *from = word + (*word == '_');
    for (; *from; from++) {
        bool is_coded = *from == '%' && from[1] && from[2];
        *word++ = (char)(is_coded ? strtol((char[]){from[1], from[2], '\0'}, NULL, 16) : *from);
        from += is_coded ? 2 : 0;
    }
    *word = '\0';
}

static char *write_mapping(const struct seating *seating) {
    const int *host_of = seating->host_of, size = seating->period;
    char *text = must_malloc(sizeof "(vector)" + (size_t)size * sizeof ",(16777216,1,1)"),
         *end = stpcpy(text, "(vector");
    for (int rank = 0; rank < size;) {
        int first = host_of[rank], each = 1, taken = 1;
        while (rank + each < size && host_of[rank + each] == first)
            each++;
        while (rank + taken < size && host_of[rank + taken] == first + taken / each)
            taken++;
        end += sprintf(end, ",(%d,%d,%d)", first, taken / each, each);
        rank += taken / each * each;
    }
    stpcpy(end, ")");
    return text;
}

static struct seat find_seat(int rank, const char *mapping) {
    struct seat seat = {.rank = rank, .mapping = mapping};
    for (int i = 0; i < options.program_count; i++) {
        seat.size += options.programs[i].ranks;
        seat.program += seat.size <= rank;
    }
    int *host_of = rank >= 0 && rank < seat.size ? mapping_parse(mapping, seat.size) : NULL;
    if (!host_of)
        refuse(EXIT_FAILURE, "the launcher has started rank %d, which has no seat in a job of %d", rank,
               seat.size);
    for (int other = 0; other < seat.size; other++) {
        seat.host_size += host_of[other] == host_of[rank];
        seat.host_rank += host_of[other] == host_of[rank] && other < rank;
    }
    free(host_of);
    return seat;
}

static void add_value(struct words *command, const char *flag, const char *value) {
    if (value)
        add(command, text_format("-%s=%s", flag, value));
}

static void add_switch(struct words *command, const char *flag, bool is_on) {
    if (is_on)
        add(command, text_format("-%s", flag));
}

/* `scope` is "g" for all programs. A listed variable is sent with its value, which may not reach us
 * otherwise. */
static void add_variables(struct words *command, const struct variables *variables, const char *scope) {
    const char *flag = text_format("%senv", scope);
    add_switch(command, text_format("%senvnone", scope), variables->only_listed);
    for (int i = 0; i < variables->listed.count; i++) {
        const char *name = variables->listed.items[i];
        add_value(command, text_format("%senvlist", scope), variables->only_listed ? name : NULL);
        if (!variables->only_listed && getenv(name))
            add_value(command, flag, text_format("%s=%s", name, getenv(name)));
    }
    for (int i = 0; i < variables->assigned.count; i++)
        add_value(command, flag, variables->assigned.items[i]);
}

static void add_program(struct words *command, const struct program *program) {
    const char *folder = program->folder;
    add_value(command, "n", text_format("%d", program->ranks));
    add_value(command, "wdir",
              folder && *folder != '/' ? text_format("%s/%s", get_current_dir_name(), folder) : folder);
    add_value(command, "path", program->search_path);
    add_variables(command, &program->variables, "");
    add(command, "--");
    for (int i = 0; i < program->arguments.count; i++)
        add(command, program->arguments.items[i]);
}

void usher_add_command(struct words *command, const struct seating *seating, const char *rank_variable) {
    words_add(command, prefix_path("bin/mpiexec"));
    words_add(command, USHER_FLAG);
    add(command, rank_variable);
    add(command, write_mapping(seating));
    add(command, getenv("LD_LIBRARY_PATH") ?: "");
    add_value(command, "stdin", options.input_rank < 0 ? "none" : text_format("%d", options.input_rank));
    add_value(command, "bind-to", options.bind_to);
    add_value(command, "map-by", options.map_by);
    add_value(command, "cpu-list", options.cpu_list);
    add_value(command, "cpus-per-rank",
              options.cores_per_rank ? text_format("%d", options.cores_per_rank) : NULL);
    add_switch(command, "use-hwthread-cpus", options.threads_as_cores);
    add_switch(command, "report-bindings", options.report_bindings);
    add_switch(command, "merge-stderr-to-stdout", options.merge_errors);
    add_variables(command, &options.variables, "g");
    for (int i = 0; i < options.program_count; i++) {
        if (i > 0)
            add(command, ":");
        add_program(command, &options.programs[i]);
    }
}

void usher_run(char **words) {
    for (char **word = words; *word; word++)
        decode(*word);
    const char *rank = words[0] && words[1] && words[2] ? getenv(*words) : NULL;
    if (!rank)
        refuse(EXIT_USAGE, USHER_FLAG " is for a launcher to start, and none has named a rank");
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    const char *name = text_format("rank %s on %s", rank, host);
    if (strcmp(*words, "PMI_RANK") == 0)
        sponsor_rank(name);
    /* prterun puts its own libraries first on the other hosts, which would then run another UCX. */
    if (*words[2])
        setenv("LD_LIBRARY_PATH", words[2], 1);
    else
        unsetenv("LD_LIBRARY_PATH");
    unsetenv("DYLD_LIBRARY_PATH");
    if (getenv(USHER_AWAITS_INPUT) && strcmp(rank, "0") == 0)
        poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, INPUT_MILLISECONDS);
    unsetenv(USHER_AWAITS_INPUT);
    environment_keep();
    options_parse(words + 3);
    struct seat seat = find_seat((int)strtol(rank, NULL, 10), words[1]);

    placement_plan_host(seat.host_size);
    if (options.report_bindings)
        placement_report(seat.host_rank, name);
    program_invocation_short_name = text_format("mpiexec: %s", name);
    if (placement_enter(seat.host_rank) != 0)
        refuse(EXIT_FAILURE, "cannot bind the rank: %m");
    if (seat.rank != options.input_rank) /* under Hydra, a read would wait for ever */
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    if (options.merge_errors)
        dup2(STDOUT_FILENO, STDERR_FILENO);
    spawn_in_place(&options.programs[seat.program], environment_of_seat(&seat));
}
