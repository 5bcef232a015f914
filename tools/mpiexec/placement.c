/* Decides where ranks run.
 *
 * Unless the user asks for binding, no rank is confined: its threads can spread, and the kernel can part two
 * jobs. But the kernel is slow to part ranks that spin, so a job that fills the machine starts each rank on a
 * CPU of its own. */
#include "mpiexec/placement.h"

#include "base/alloc.h"
#include "base/machine.h"
#include "binding/binding.h"
#include "boot/job.h"
#include "common/prefix.h"
#include "mpiexec/options.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_THREADS_IN_A_CORE = 8 };

static struct cpus allowed;
static int allowed_count;
static int *homes;         /* the allowed CPUs in the order that ranks take them, or NULL */
static int housed;         /* ranks */
static struct cpus *bound; /* for each rank, or NULL */

static bool has_cpu(const struct cpus *cpus, int cpu) {
    return CPU_ISSET_S((size_t)cpu, sizeof *cpus, cpus->sets);
}

static int *list_allowed(void) {
    int *list = must_calloc((size_t)allowed_count, sizeof *list);
    for (int cpu = 0, count = 0; count < allowed_count; cpu++)
        if (has_cpu(&allowed, cpu))
            list[count++] = cpu;
    return list;
}

/* The lowest CPU of the same core. This one fact is far cheaper than hwloc's whole topology. */
static int core_of(int cpu) {
    char text[80];
    snprintf(text, sizeof text, "/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", cpu);
    FILE *file = options.threads_as_cores ? NULL : fopen(text, "re");
    if (!file)
        return cpu;
    long core = fgets(text, sizeof text, file) ? strtol(text, NULL, 10) : cpu;
    fclose(file);
    return core >= 0 && core < MOST_CPUS ? (int)core : cpu;
}

/* Puts one CPU of each core at the front of `list`, and returns how many cores there are. */
static int order_by_core(int *list) {
    bool seen[MOST_CPUS] = {0};
    int cores = 0;
    for (int i = 0; i < allowed_count; i++) {
        int cpu = list[i], core = core_of(cpu);
        if (seen[core])
            continue;
        seen[core] = true;
        list[i] = list[cores];
        list[cores++] = cpu;
    }
    return cores;
}

static void choose_homes(int ranks) {
    if (ranks == 1 || ranks * MOST_THREADS_IN_A_CORE < allowed_count)
        return;
    int *list = list_allowed();
    if (ranks == allowed_count || ranks >= order_by_core(list))
        homes = list;
    housed = ranks;
}

/* hwloc's name for a level, or NULL for the words that name no part of a host. */
static const char *level_named(const char *word, const char *flag) {
    static const char *const levels[][2] = {{"pu", "hwthread hwt thread rr"}, {"core", "core cores"},
                                            {"l1", "l1cache l1dcache"},       {"l2", "l2cache"},
                                            {"l3", "l3cache cache"},          {"numa", "numa numanode"},
                                            {"package", "socket package"},    {"machine", "board machine"},
                                            {NULL, "none slot node host"}};
    for (size_t i = 0; i < count_of(levels); i++)
        if (text_is_one_of(word, levels[i][1]))
            return levels[i][0];
    refuse(EXIT_USAGE, "%s takes none, hwthread, core, l1cache, l2cache, l3cache, numa or socket, not \"%s\"",
           flag, word);
}

/* "[ppr:N:]LEVEL[:MODIFIER]...", of either flag. Hydra gives a width as "core:2", Open MPI as "PE=2". */
static const char *parse_policy(const char *text, const char *flag, struct binding_request *request) {
    struct words words = {0};
    words_split(&words, text, ":,");
    char **word = words.items;
    if (words.count >= 3 && text_is_one_of(*word, "ppr")) {
        request->ranks_at_a_time = text_to_count(word[1], JOB_MOST_RANKS, "ppr");
        word += 2;
    }
    bool has_level = words.count && *text != ':' && !strchr(*word, '=');
    const char *level = has_level ? level_named(*word++, flag) : NULL;
    for (; word && *word; word++) {
        if (text_is_one_of(*word, "hwtcpus"))
            options.threads_as_cores = true;
        else if (strncasecmp(*word, "PE=", 3) == 0)
            options.cores_per_rank = text_to_count(*word + 3, MOST_CPUS, "PE");
        else if (**word >= '0' && **word <= '9')
            request->width = text_to_count(*word, MOST_CPUS, flag);
        else if (!text_is_one_of(*word, "oversubscribe nooversubscribe overload-allowed overload no-overload "
                                        "if-supported span corecpus inherit noinherit"))
            refuse(EXIT_USAGE, "%s does not know \"%s\"", flag, *word);
    }
    return level;
}

/* Without a `bind_level`, the user has asked for nothing that needs the topology. */
static struct binding_request read_request(void) {
    struct binding_request request = {.width = 1};
    request.map_level = parse_policy(options.map_by ?: "", "--map-by", &request);
    request.bind_level = parse_policy(options.bind_to ?: "", "--bind-to", &request);
    const char *core = options.threads_as_cores ? "pu" : "core";
    if (options.cores_per_rank) {
        request.width = options.cores_per_rank;
        request.bind_level = request.bind_level && strcmp(request.bind_level, "pu") == 0 ? "pu" : core;
        if (request.map_level && text_is_one_of(request.map_level, "core pu"))
            request.map_level = NULL;
    }
    request.bind_level = request.bind_level ?: request.map_level;
    return request;
}

static const struct binding_module *open_binding(struct binding_request request) {
    void *library = dlopen(prefix_path("lib/tutti/libtutti_binding.so"), RTLD_LAZY);
    const struct binding_module *module = library ? dlsym(library, "binding_module") : NULL;
    if (!module)
        refuse(EXIT_FAILURE, "cannot bind ranks: %s", dlerror());
    request.map_level = request.map_level ?: "machine";
    request.ranks_at_a_time = request.ranks_at_a_time ?: 1;
    request.cpu_list = options.cpu_list;
    const char *problem = module->open(&request);
    if (problem)
        refuse(EXIT_USAGE, "cannot place the ranks: %s", problem);
    return module;
}

/* Makes `allowed` what a rank would get that is bound to the whole machine. */
static void narrow_to_cpu_list(void) {
    open_binding((struct binding_request){.bind_level = "machine", .width = 1})->choose(0, &allowed);
    if (!options.dry_run && sched_setaffinity(0, sizeof allowed, allowed.sets) != 0)
        refuse(EXIT_USAGE, "cannot use the CPUs %s: %m", options.cpu_list);
}

static int default_ranks(const struct binding_request *request, const struct binding_module *module) {
    if (options.program_count > 1)
        return options.ranks_per_host ?: 1;
    if (request->ranks_at_a_time)
        return request->ranks_at_a_time * (module ? module->count_map_objects() : 1);
    if (options.ranks_per_host)
        return options.ranks_per_host;
    if (module && request->width > 1)
        return module->count_places() ?: 1;
    return (int)min64(order_by_core(list_allowed()), machine_cpus());
}

static int count_ranks(const struct binding_request *request, const struct binding_module *module) {
    int64_t ranks = 0;
    for (int i = 0; i < options.program_count; i++) {
        struct program *program = &options.programs[i];
        ranks += program->ranks = program->ranks ?: default_ranks(request, module);
    }
    if (ranks > JOB_MOST_RANKS)
        refuse(EXIT_USAGE, "a host runs at most %d ranks, not %lld", JOB_MOST_RANKS, (long long)ranks);
    return (int)ranks;
}

void placement_report(int rank, const char *name) {
    bool flags[MOST_CPUS];
    for (int cpu = 0; cpu < MOST_CPUS; cpu++)
        flags[cpu] = has_cpu(bound ? &bound[rank] : &allowed, cpu);
    char *list = text_ranges(flags, MOST_CPUS);
    if (bound)
        say("%s is bound to CPUs %s", name, list);
    else if (homes)
        say("%s is not bound: it starts on CPU %d and may use CPUs %s", name, placement_home(rank), list);
    else
        say("%s is not bound: it may use CPUs %s", name, list);
    free(list);
}

static void learn_allowed(void) {
    if (sched_getaffinity(0, sizeof allowed, allowed.sets) != 0)
        refuse(EXIT_FAILURE, "cannot learn which CPUs may be used: %m");
    if (options.cpu_list)
        narrow_to_cpu_list();
    allowed_count = CPU_COUNT_S(sizeof allowed, allowed.sets);
}

static bool binds(const struct binding_request *request) {
    return request->bind_level && !text_is_one_of(options.bind_to ?: "", "none");
}

static bool counts_objects(const struct binding_request *request) {
    return request->ranks_at_a_time && request->map_level;
}

static void place(int ranks, const struct binding_module *binder) {
    if (!binder) {
        choose_homes(ranks);
        return;
    }
    bound = must_calloc((size_t)ranks, sizeof *bound);
    allowed = (struct cpus){0};
    for (int rank = 0; rank < ranks; rank++) {
        binder->choose(rank, &bound[rank]);
        CPU_OR_S(sizeof allowed, allowed.sets, allowed.sets, bound[rank].sets);
    }
}

int placement_plan(void) {
    learn_allowed();
    struct binding_request request = read_request();
    const struct binding_module *module =
        binds(&request) || counts_objects(&request) ? open_binding(request) : NULL;
    int ranks = count_ranks(&request, module);
    place(ranks, binds(&request) ? module : NULL);
    for (int rank = 0; rank < ranks && options.report_bindings; rank++)
        placement_report(rank, text_format("rank %d", rank));
    return ranks;
}

void placement_plan_host(int ranks) {
    learn_allowed();
    struct binding_request request = read_request();
    place(ranks, binds(&request) ? open_binding(request) : NULL);
}

int placement_ranks_per_host(void) {
    struct binding_request request = read_request();
    if (!request.ranks_at_a_time)
        return options.ranks_per_host;
    return request.ranks_at_a_time *
           (counts_objects(&request) ? open_binding(request)->count_map_objects() : 1);
}

bool placement_deals_over_hosts(void) {
    const char *policy = options.map_by ?: "";
    return text_is_one_of(text_format("%.*s", (int)strcspn(policy, ":,"), policy), "node host");
}

/* Ranks that must share a CPU are neighbours, since those most often talk to each other. */
int placement_home(int rank) {
    return homes ? homes[rank * min64(housed, allowed_count) / housed] : -1;
}

int placement_enter(int rank) {
    if (bound)
        return sched_setaffinity(0, sizeof *bound, bound[rank].sets);
    if (!homes)
        return 0;
    struct cpus home = {0};
    CPU_SET_S((size_t)placement_home(rank), sizeof home, home.sets);
    if (sched_setaffinity(0, sizeof home, home.sets) != 0)
        return 0; /* a home is only a hint */
    return sched_setaffinity(0, sizeof allowed, allowed.sets);
}

int placement_cpus(void) {
    return (int)min64(machine_cpus(), CPU_COUNT_S(sizeof allowed, allowed.sets));
}
