/* Reads the command line, in the dialects of the MPI standard, Open MPI and Hydra. */
#include "mpiexec/options.h"

#include "base/alloc.h"
#include "boot/job.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct options options;

/* A flag as it was typed, with its value, and the words that follow. */
struct given {
    const char *flag, *value;
    char **rest;
    struct program *program;
};

static void parse_programs(char **words);

static const char *take_word(struct given *given) {
    if (!*given->rest)
        refuse(EXIT_USAGE, "%s needs a value", given->flag);
    return *given->rest++;
}

static int take_count(struct given *given) {
    return text_to_count(given->value, JOB_MOST_RANKS, given->flag);
}

/* NAME=value, or NAME value. */
static const char *take_assignment(struct given *given) {
    if (given->value[0] == '=' || !given->value[0])
        refuse(EXIT_USAGE, "%s needs a variable's name, not \"%s\"", given->flag, given->value);
    return strchr(given->value, '=') ? given->value : text_format("%s=%s", given->value, take_word(given));
}

/* Hydra's -genv, -genvlist and so on are its -env flags for all programs. */
static struct variables *variables_meant(struct given *given) {
    return given->flag[strspn(given->flag, "-")] == 'g' ? &options.variables : &given->program->variables;
}

static void assign(struct given *given) {
    words_add(&variables_meant(given)->assigned, take_assignment(given));
}

static void export(struct given *given) {
    if (given->value[strcspn(given->value, "=")])
        assign(given);
    else
        words_add(&given->program->variables.listed, given->value);
}

static void pass_listed(struct given *given) {
    variables_meant(given)->only_listed = true;
    words_split(&variables_meant(given)->listed, given->value ?: "", ",");
}

static void set_ranks(struct given *given) {
    given->program->ranks = text_to_count(given->value, HOSTS_MOST_RANKS, given->flag);
}

static void set_ranks_per_host(struct given *given) {
    options.ranks_per_host = given->value ? take_count(given) : 1;
}

static void set_ranks_per_socket(struct given *given) {
    options.map_by = text_format("ppr:%d:socket", take_count(given));
}

static void set_cores_per_rank(struct given *given) {
    options.cores_per_rank = take_count(given);
}

static void set_folder(struct given *given) {
    given->program->folder = given->value;
}

static void set_search_path(struct given *given) {
    given->program->search_path = given->value;
}

static void add_hosts(struct given *given) {
    hosts_add_list(&given->program->hosts, given->value);
}

static void add_host_file(struct given *given) {
    hosts_add_file(&given->program->hosts, given->value);
}

static void add_program_file(struct given *given) {
    struct words lines = text_read_lines(given->value);
    for (int i = 0; i < lines.count; i++) {
        struct words words = {0};
        words_split(&words, lines.items[i], " \t");
        if (words.count)
            parse_programs(words.items);
    }
}

static void set_input(struct given *given) {
    char *end;
    long rank = strtol(given->value, &end, 10);
    if (text_is_one_of(given->value, "none"))
        options.input_rank = -1;
    else if (end > given->value && !*end && rank >= 0 && rank < HOSTS_MOST_RANKS)
        options.input_rank = (int)rank;
    else
        refuse(EXIT_USAGE, "%s takes one rank, or none, not \"%s\"", given->flag, given->value);
}

static void set_timeout(struct given *given) {
    char *end;
    options.timeout = strtod(given->value, &end);
    if (end == given->value || *end || !(options.timeout >= 0))
        refuse(EXIT_USAGE, "%s takes a number of seconds, not \"%s\"", given->flag, given->value);
}

/* Hydra's two words mean our default. */
static void set_universe(struct given *given) {
    if (!text_is_one_of(given->value, "system infinite"))
        words_add(&options.variables.assigned, text_format(JOB_UNIVERSE_VARIABLE "=%d", take_count(given)));
}

static void set_check(struct given *given) {
    (void)given;
    words_add(&options.variables.assigned, "TUTTI_CHECK=on");
}

static void set_profile(struct given *given) {
    if (given->value && !*given->value)
        refuse(EXIT_USAGE, "%s needs a file's name", given->flag);
    words_add(&options.variables.assigned,
              given->value ? text_format("TUTTI_TRACE=%s", given->value) : "TUTTI_PROFILE=on");
}

static void tag_like_open_mpi(struct given *given) {
    (void)given;
    options.tag = "[1,%r]<%s>: ";
}

static void tag_like_hydra(struct given *given) {
    options.tag = given->value ?: "[%r] ";
}

static void set_output(struct given *given) {
    struct words choices = {0};
    words_split(&choices, given->value, ",");
    for (int i = 0; i < choices.count; i++) {
        if (text_is_one_of(choices.items[i], "tag"))
            tag_like_open_mpi(given);
        else if (text_is_one_of(choices.items[i], "merge merge-stderr-to-stdout"))
            options.merge_errors = true;
        else
            refuse(EXIT_USAGE, "%s takes tag or merge, not \"%s\"", given->flag, choices.items[i]);
    }
}

/* The old spellings end with their value: -bind-to-core, -bysocket. */
static void bind_by_name(struct given *given) {
    options.bind_to = strrchr(given->flag, '-') + 1;
}

static void map_by_name(struct given *given) {
    options.map_by = strstr(given->flag, "by") + 2;
}

static void set_parameter(struct given *given) {
    const char *assignment = take_assignment(given);
    options.remote_shell = text_after(assignment, "plm_rsh_agent=") ?: text_after(assignment, "plm_ssh_agent=") ?: options.remote_shell;
}

static void show_version(struct given *given) {
    (void)given;
    puts("mpiexec (Tutti) " TUTTI_VERSION);
    exit(EXIT_SUCCESS);
}

static void show_help(struct given *given);

/* A flag calls `apply`, or sets `text` or `on`, or has nothing to do on Tutti. */
static const struct flag {
    const char *names, *value, *meaning; /* --help leaves out those without a meaning */
    void (*apply)(struct given *given);
    const char **text;
    bool *on;
} flags[] = {
    {"n np c", "COUNT", "How many ranks run the program. The default is one a core.", .apply = set_ranks},
    {"wdir wd", "FOLDER", "Where the program runs.", .apply = set_folder},
    {"path", "FOLDERS", "Where to look for the program before PATH.", .apply = set_search_path},
    {"x", "NAME[=VALUE]", "Set a variable for the program.", .apply = export},
    {"env genv", "NAME VALUE", "Set a variable for the program; with g, for all.", .apply = assign},
    {"envlist genvlist", "NAME,...", "Pass on only these variables.", .apply = pass_listed},
    {"envnone genvnone", NULL, "Pass on no variables.", .apply = pass_listed},
    {"configfile app", "FILE", "Read programs and their flags, one a line.", .apply = add_program_file},
    {"tag-output", NULL, "Start each line with [1,RANK]<stdout>: or <stderr>:.", .apply = tag_like_open_mpi},
    {"l prepend-rank", NULL, "Start each line with [RANK].", .apply = tag_like_hydra},
    {"prepend-pattern", "TEXT", "Start each line with TEXT, where %r is the rank.", .apply = tag_like_hydra},
    {"merge-stderr-to-stdout", NULL, "Send the ranks' errors to standard output.",
     .on = &options.merge_errors},
    {"stdin", "RANK|none", "Who reads standard input. The default is rank 0.", .apply = set_input},
    {"timeout", "SECONDS", "End the job, and say what each rank waits for.", .apply = set_timeout},
    {"check", NULL, "Report mismatched calls and types, reliance on buffering, and leftovers.",
     .apply = set_check},
    {"profile", NULL, "End with time by call and by rank, message sizes and traffic.", .apply = set_profile},
    {"trace", "FILE", "Profile, and write a timeline for Perfetto to FILE.", .apply = set_profile},
    {"usize", "COUNT", "MPI_UNIVERSE_SIZE, for programs that spawn.", .apply = set_universe},
    {"bind-to", "LEVEL", "Confine each rank to a hwthread, core, l3cache, numa, socket...",
     .text = &options.bind_to},
    {"map-by", "[ppr:N:]LEVEL[:PE=N]", "Deal ranks over that level, N at a time, with PE cores each.",
     .text = &options.map_by},
    {"cpu-list cpu-set", "CPUS", "Use only these CPUs, as in 0-3,8.", .text = &options.cpu_list},
    {"use-hwthread-cpus", NULL, "Count each hardware thread as a core.", .on = &options.threads_as_cores},
    {"report-bindings", NULL, "Say where each rank runs.", .on = &options.report_bindings},
    {"do-not-launch", NULL, "Check and report, but start nothing.", .on = &options.dry_run},
    {"H host hosts", "HOST[:SLOTS],...", "Where the ranks run. Slots set the default count.",
     .apply = add_hosts},
    {"f hostfile machinefile default-hostfile", "FILE", "The same, one a line.", .apply = add_host_file},
    {"N ppn npernode perhost", "COUNT", "Give each host this many slots.", .apply = set_ranks_per_host},
    {"launcher-exec bootstrap-exec", "COMMAND", "Reach other hosts with this instead of ssh.",
     .text = &options.remote_shell},
    {"iface", "INTERFACE", "The network on which the launcher reaches other hosts.",
     .text = &options.interface},
    {"h help", NULL, "Show this text.", .apply = show_help},
    {"V version info", NULL, "Show the version.", .apply = show_version},

    {"pernode", .apply = set_ranks_per_host},
    {"npersocket", "COUNT", .apply = set_ranks_per_socket},
    {"cpus-per-proc cpus-per-rank", "COUNT", .apply = set_cores_per_rank},
    {"bind-to-core bind-to-socket bind-to-none", .apply = bind_by_name},
    {"bycore bysocket bynode byslot", .apply = map_by_name},
    {"display-map", .on = &options.report_bindings},
    {"output", "CHOICE,...", .apply = set_output},
    {"mca gmca omca prtemca pmixmca gpmixmca", "NAME VALUE", .apply = set_parameter},
    {.names = "oversubscribe nooversubscribe allow-run-as-root envall genvall q quiet v verbose noprefix "
              "enable-x disable-x disable-hostname-propagation pmi-port print-all-exitcodes print-rank-map "
              "display-allocation do-not-resolve novm report-state-on-timeout get-stack-traces "
              "leave-session-attached disable-recovery"},
    {.names = "launcher bootstrap rmk demux topolib localhost membind "
              "prefix launch-agent rank-by tune am personality tmpdir display runtime-options arch soft",
     .value = "VALUE"},
};

static void show_help(struct given *given) {
    (void)given;
    puts("Usage: mpiexec [FLAG]... PROGRAM [ARGUMENT]... [: [FLAG]... PROGRAM [ARGUMENT]...]...\n"
         "Runs an MPI job: on this host by itself, and on several through srun, prterun or Hydra.\n"
         "A program built for Open MPI or MPICH runs on Tutti too.\n");
    for (const struct flag *flag = flags; flag->meaning; flag++) {
        struct words names = {0};
        words_split(&names, flag->names, " ");
        for (int i = 0; i < names.count; i++)
            printf("%s%s%s", i ? ", " : "  ", strlen(names.items[i]) > 2 ? "--" : "-", names.items[i]);
        printf("%s%s\n        %s\n", flag->value ? " " : "", flag->value ?: "", flag->meaning);
    }
    puts("\nA flag takes one dash or two, and its value may follow '='. Flags of Open MPI and Hydra that\n"
         "Tutti has no need of, such as --oversubscribe and --mca, are accepted and do nothing.\n"
         "MPIEXEC_TIMEOUT is the default for --timeout. `tutti info` lists the library's settings.");
    exit(EXIT_SUCCESS);
}

static const struct flag *find_flag(const char *name, size_t length) {
    for (const struct flag *flag = flags; flag < flags + count_of(flags); flag++)
        for (const char *at = flag->names; at; at = text_after(strchrnul(at, ' '), " "))
            if (strcspn(at, " ") == length && strncmp(at, name, length) == 0)
                return flag;
    return NULL;
}

/* Returns the words after the flag and its values. */
static char **parse_flag(char **words, struct program *program) {
    const char *name = text_after(*words, "--") ?: *words + 1, *end = strchrnul(name, '=');
    const struct flag *flag = find_flag(name, (size_t)(end - name));
    struct given given = {text_format("%.*s", (int)(end - *words), *words), NULL, words + 1, program};
    if (!flag)
        refuse(EXIT_USAGE, "unknown flag %s; --help lists the flags", given.flag);
    if (flag->value)
        given.value = *end ? end + 1 : take_word(&given);
    else if (*end)
        refuse(EXIT_USAGE, "%s takes no value", given.flag);

    if (flag->apply)
        flag->apply(&given);
    if (flag->text)
        *flag->text = given.value;
    if (flag->on)
        *flag->on = true;
    return given.rest;
}

/* Returns the words from the next ':' on. */
static char **parse_program(char **words) {
    struct program program = {0};
    int programs_before = options.program_count;
    while (*words && **words == '-' && strcmp(*words, "--") != 0)
        words = parse_flag(words, &program);
    if (*words && strcmp(*words, "--") == 0)
        words++;
    for (; *words && strcmp(*words, ":") != 0; words++)
        words_add(&program.arguments, *words);

    if (!options.hosts.count && programs_before == 0)
        options.hosts = program.hosts;
    if (program.arguments.count) {
        options.programs = must_realloc(options.programs, (size_t)options.program_count + 1, sizeof program);
        options.programs[options.program_count++] = program;
    }
    if (options.program_count == programs_before)
        refuse(EXIT_USAGE, "no program to run; --help shows the usage");
    return words;
}

static void parse_programs(char **words) {
    while (*(words = parse_program(words)))
        words++;
}

void options_parse(char **arguments) {
    struct given timeout = {.flag = "MPIEXEC_TIMEOUT", .value = getenv("MPIEXEC_TIMEOUT")};
    if (timeout.value && *timeout.value)
        set_timeout(&timeout);
    parse_programs(arguments);
}
