/* A launcher is told only where each rank goes and what to do with the streams. The usher does the rest. */
#include "mpiexec/launchers.h"

#include "base/alloc.h"
#include "base/settings.h"
#include "common/prefix.h"
#include "hydra/hydra.h"
#include "mpiexec/environment.h"
#include "mpiexec/usher.h"

#include <ctype.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static void add_flag(struct words *command, const char *flag, const char *value) {
    if (!value)
        return;
    words_add(command, flag);
    words_add(command, value);
}

static const char *path_of(int descriptor) {
    return text_format("/proc/%d/fd/%d", getpid(), descriptor);
}

/* Writes the hosts of the first `ranks` ranks, in their order, and returns the file's path. It is in memory,
 * so that nothing is left behind. `write_run` gets each run of ranks on one host. */
static const char *write_hosts(const struct seating *seating, int ranks,
                               void (*write_run)(FILE *file, const struct host *host, int ranks)) {
    FILE *file = fdopen(memfd_create("hosts", MFD_CLOEXEC), "w");
    for (int first = 0, end = 0; file && first < ranks; first = end) {
        while (end < ranks && seating->host_of[end] == seating->host_of[first])
            end++;
        write_run(file, &seating->hosts.items[seating->host_of[first]], end - first);
    }
    if (!file || fflush(file) != 0)
        refuse(EXIT_FAILURE, "cannot write the list of hosts: %m");
    return path_of(fileno(file));
}

static const char *input_rank(void) {
    return options.input_rank < 0 ? "none" : text_format("%d", options.input_rank);
}

/* Slurm */

static void write_for_srun(FILE *file, const struct host *host, int ranks) {
    while (ranks-- > 0)
        fprintf(file, "%s\n", host->name);
}

static bool srun_has_pmix(const char *srun) {
    setenv("TUTTI_JOB_SRUN", srun, 1);
    FILE *list = popen("\"$TUTTI_JOB_SRUN\" --mpi=list 2>&1", "re"); // NOLINT(cert-env33-c)
    unsetenv("TUTTI_JOB_SRUN");
    bool has_pmix = false;
    for (char word[64]; list && fscanf(list, "%63s", word) == 1;)
        has_pmix |= strcmp(word, "pmix") == 0;
    return list && pclose(list) == 0 && has_pmix;
}

static void speak_srun(struct words *command, const struct seating *seating) {
    /* These describe the allocation, and srun would hold the step to them. */
    static const char *const shapes[] = {"SLURM_NTASKS_PER_NODE", "SLURM_NTASKS_PER_SOCKET",
                                         "SLURM_NTASKS_PER_CORE"};
    for (size_t i = 0; i < count_of(shapes); i++)
        unsetenv(shapes[i]);
    unsetenv("SLURM_NNODES");
    unsetenv("SLURM_JOB_NUM_NODES");
    setenv("SLURM_HOSTFILE", write_hosts(seating, seating->size, write_for_srun), 1);
    words_add(command, TUTTI_HAS_PMIX && srun_has_pmix(command->items[0]) ? "--mpi=pmix" : "--mpi=pmi2");
    words_split(command, "--distribution=arbitrary --export=ALL --kill-on-bad-exit=1 --cpu-bind=none --quiet",
                " ");
    if (hosts_in_allocation())
        words_split(command, "--overlap --whole --overcommit", " ");
    add_flag(command, "--ntasks", text_format("%d", seating->size));
    add_flag(command, "--input", input_rank());
    if (options.tag)
        words_add(command, "--label");
}

/* PRRTE */

static void write_for_prterun(FILE *file, const struct host *host, int ranks) {
    while (ranks-- > 0)
        fprintf(file, "%s%s%s\n", host->user ?: "", host->user ? "@" : "", host->name);
}

/* The others pass on our variables by themselves, but for those that belong to a host. */
static void pass_variables(struct words *command) {
    for (char **variable = environ; *variable; variable++) {
        int length = 0;
        while (isalnum((unsigned char)(*variable)[length]) || (*variable)[length] == '_')
            length++;
        const char *name = text_format("%.*s", length, *variable);
        if (length && (*variable)[length] == '=' && !text_after(name, "PMI") && !text_after(name, "PRTE_") &&
            !text_is_one_of(name, "HOSTNAME HOST DISPLAY TMPDIR PWD OLDPWD SHLVL _"))
            add_flag(command, "-x", name);
    }
}

/* Where prterun comes with its own libpmix, the system may have none. */
static void prefer_its_pmix(const char *prterun) {
    char *path = realpath(prterun, NULL);
    const char *library =
        path ? text_format("%.*s../lib/libpmix.so.2", (int)(basename(path) - path), path) : "";
    if (access(library, R_OK) == 0)
        setenv("TUTTI_PMIX_LIBRARY", library, 0);
    free(path);
}

static void speak_prterun(struct words *command, const struct seating *seating) {
    if (!TUTTI_HAS_PMIX)
        refuse(EXIT_FAILURE, "prterun needs PMIx, which this build of Tutti left out");
    prefer_its_pmix(command->items[0]);
    words_split(command, "--allow-run-as-root --bind-to none --map-by seq:oversubscribe", " ");
    add_flag(command, "--hostfile", write_hosts(seating, seating->size, write_for_prterun));
    add_flag(command, "-n", text_format("%d", seating->size));
    add_flag(command, "--stdin", input_rank());
    add_flag(command, "--output", options.tag ? "tag" : NULL);
    if (options.remote_shell)
        setenv("PRTE_MCA_plm_ssh_agent", options.remote_shell, 1);
    if (options.interface)
        setenv("PRTE_MCA_prte_if_include", options.interface, 1);
    pass_variables(command);
}

/* Hydra */

/* Each line costs a connection to its host. Hydra starts over when the lines run out. */
static void write_for_hydra(FILE *file, const struct host *host, int ranks) {
    fprintf(file, "%s:%d%s%s\n", host->name, ranks, host->user ? " user=" : "", host->user ?: "");
}

/* Its patterns have no word for the stream. */
static const char *hydra_pattern(void) {
    const char *stream = options.tag ? strstr(options.tag, "<%s>") : NULL;
    return stream ? text_format("%.*s%s", (int)(stream - options.tag), options.tag, stream + strlen("<%s>"))
                  : options.tag;
}

/* By its descriptor, since the loader would split a path at a blank. */
static void preload_into_hydra(void) {
    const char *path = prefix_path("lib/tutti/" HYDRA_MODULE), *others = getenv("LD_PRELOAD");
    int module = open(path, O_RDONLY | O_CLOEXEC);
    if (module < 0)
        refuse(EXIT_FAILURE, "cannot open %s: %m", path);
    setenv("LD_PRELOAD", others ? text_format("%s:%s", others, path_of(module)) : path_of(module), 1);
    setenv(HYDRA_WARDEN_VARIABLE, prefix_path("bin/mpiexec"), 1);
}

static void speak_hydra(struct words *command, const struct seating *seating) {
    if (options.input_rank < 0 && !freopen("/dev/null", "r", stdin))
        refuse(EXIT_FAILURE, "cannot open /dev/null: %m");
    /* Hydra dies of SIGPIPE if rank 0 ends before it has passed on the input that it already has. */
    if (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 0) == 1)
        setenv(USHER_AWAITS_INPUT, "1", 1);
    if (options.input_rank > 0)
        refuse(EXIT_USAGE, "Hydra gives standard input only to rank 0, not to rank %d", options.input_rank);
    add_flag(command, "-f", write_hosts(seating, seating->period, write_for_hydra));
    add_flag(command, "-launcher", options.remote_shell ? "ssh" : NULL);
    add_flag(command, "-launcher-exec", options.remote_shell);
    add_flag(command, "-iface", options.interface);
    add_flag(command, "-prepend-pattern", hydra_pattern());
    add_flag(command, "-bind-to", "none");
    add_flag(command, "-n", text_format("%d", seating->size));
}

/* Choosing one */

static const struct launcher {
    const char *name, *file, *rank_variable;
    void (*speak)(struct words *command, const struct seating *seating);
} launchers[] = {
    {"srun", "srun", "SLURM_PROCID", speak_srun},
    {"prterun", "prterun", "PMIX_RANK", speak_prterun},
    {"hydra", "mpiexec.hydra", "PMI_RANK", speak_hydra},
};

/* A site may have made another launcher's name a link to us. */
static bool is_another_program(const char *path) {
    struct stat own, other;
    return access(path, X_OK) == 0 && stat(path, &other) == 0 && S_ISREG(other.st_mode) &&
           !(stat("/proc/self/exe", &own) == 0 && own.st_dev == other.st_dev && own.st_ino == other.st_ino);
}

static const char *find(const char *file) {
    if (strchr(file, '/'))
        return is_another_program(file) ? file : NULL;
    struct words folders = {0};
    words_split(&folders, getenv("PATH") ?: "/bin:/usr/bin", ":");
    for (int i = 0; i < folders.count; i++) {
        const char *path = text_format("%s/%s", folders.items[i], file);
        if (is_another_program(path))
            return path;
    }
    return NULL;
}

static const struct launcher *choose_named(const char *named, const char **path) {
    for (const struct launcher *launcher = launchers; launcher < launchers + count_of(launchers);
         launcher++) {
        if (!strcasestr(basename(named), launcher->name))
            continue;
        if (!(*path = find(text_is_one_of(named, launcher->name) ? launcher->file : named)))
            refuse(EXIT_NOT_FOUND, "TUTTI_LAUNCHER is \"%s\", but there is no such launcher here", named);
        return launcher;
    }
    refuse(EXIT_USAGE, "TUTTI_LAUNCHER is \"%s\", but takes srun, prterun, hydra, or a path to one of them",
           named);
}

static const struct launcher *choose_best(const char **path) {
    for (const struct launcher *launcher = launchers; launcher < launchers + count_of(launchers);
         launcher++) {
        bool suits = launcher->speak == speak_srun ? hosts_in_allocation()
                                                   : launcher->speak == speak_hydra || TUTTI_HAS_PMIX;
        if (suits && (*path = find(launcher->file)))
            return launcher;
    }
    refuse(EXIT_NOT_FOUND, "a job on other hosts needs a launcher to reach them, and PATH has none. Install "
                           "Hydra (mpiexec.hydra, "
                           "in the package mpich) or PRRTE (prterun, in Open MPI 5) on every host, or run "
                           "under Slurm's sbatch or salloc");
}

struct words launchers_command(const struct seating *seating) {
    struct words named = {0}, command = {0};
    words_split(&named, settings.launcher, strchr(settings.launcher, '/') ? "\r\n" : " \t\r\n");
    const char *path;
    const struct launcher *launcher = named.count ? choose_named(named.items[0], &path) : choose_best(&path);
    words_add(&command, path);
    launcher->speak(&command, seating);
    usher_add_command(&command, seating, launcher->rank_variable);
    if (launcher->speak == speak_hydra) /* only now, since the usher may have been given LD_PRELOAD */
        preload_into_hydra();
    return command;
}
