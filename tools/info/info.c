/* The `tutti` command. `tutti info` tells what this installation is, and how it is set.
 * `tutti status` is in status.c. */
#include "audit/audit.h"
#include "base/settings.h"
#include "coll/coll.h"
#include "common/prefix.h"
#include "common/text.h"
#include "info/status.h"
#include "reduce/builtin.h"

#include <hwloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char usage[] =
    "Usage: tutti info\n"
    "  or:  tutti status [PID]\n"
    "Tell how Tutti is installed, or what its running jobs are doing.\n"
    "\n"
    "Commands:\n"
    "  info       The version, what was built in, and every setting.\n"
    "  status     What each rank of your jobs on this host waits for, and its queues.\n"
    "             With PID, only the jobs of that process and its descendants.\n"
    "\n"
    "Options:\n"
    "  --help     Print this text.\n"
    "  --version  Print the version.";

static void print_libraries(void) {
    static const struct {
        const char *abi, *soname, *file;
    } libraries[] = {
#define X(abi, soname, file) {abi, soname, file},
        AUDIT_LIBRARIES(X)
#undef X
    };
    printf("\nMPI 5.0 ABIs, and the libraries that mpiexec replaces");
    for (size_t i = 0; i < count_of(libraries); i++) {
        if (i == 0 || strcmp(libraries[i].abi, libraries[i - 1].abi) != 0)
            printf("\n  %-9s", libraries[i].abi);
        bool is_there = access(prefix_path(text_format("lib/tutti/%s", libraries[i].file)), R_OK) == 0;
        printf(" %s%s", libraries[i].soname, is_there ? "" : " (missing)");
    }
    putchar('\n');
}

static void print_dat(void) {
    const char *registry = prefix_path("etc/tutti/dat.conf");
    if (access(registry, R_OK) == 0)
        printf("  uDAPL 2.0 collectives: provider \"tutti\", with DAT_OVERRIDE=%s\n", registry);
    else
        puts("  uDAPL collectives: left out, since libdat2's headers (libdapl-dev) were not found");
}

static void print_fortran(void) {
    puts(access(prefix_path("include/mpi_f08.mod"), R_OK) == 0
             ? "  Fortran: mpif.h, and the modules mpi and mpi_f08"
             : "  Fortran: mpif.h; the modules are left out, since gfortran was not found");
}

static void print_clusters(void) {
    puts(TUTTI_HAS_UCX
             ? "  UCX: between hosts, loaded on demand"
             : "  UCX: left out, since its headers (libucx-dev) were not found; jobs cannot span hosts");
    puts("  PMI-1: for Hydra and srun --mpi=pmi2");
    puts(TUTTI_HAS_PMIX ? "  PMIx: for prterun and srun --mpi=pmix, loaded on demand"
                        : "  PMIx: left out, since its headers (libpmix-dev) were not found");
}

static void print_algorithm(const char *provider, const char *kind, const char *algorithm) {
    static const char *last_provider = "", *last_kind = "";
    bool is_new_provider = strcmp(provider, last_provider) != 0;
    if (is_new_provider || strcmp(kind, last_kind) != 0)
        printf("\n  %-5s %-15s", is_new_provider ? provider : "", kind);
    printf(" %s", algorithm);
    last_provider = provider;
    last_kind = kind;
}

static void print_settings(void) {
    puts("\nSettings");
    const struct setting *setting;
    for (size_t i = 0; (setting = settings_describe(i)); i++) {
        const char *value = getenv(setting->name), *usual = setting->default_value;
        printf("  %s=%s (default: %s)\n      %s\n", setting->name, value && *value ? value : usual,
               *usual ? usual : "empty", setting->meaning);
    }
}

/* Mistakes in the settings come last, where they are seen. */
static int print_info(void) {
    printf("Tutti " TUTTI_VERSION ", in %s\n", prefix_path(""));
    printf("\nBuilt in\n  hwloc " HWLOC_VERSION "\n  reduction kernels: %s on this CPU\n",
           tutti_reduce_instruction_set());
    print_clusters();
    puts(TUTTI_HAS_LIBDW ? "  libdw: source lines in reports, loaded on demand"
                         : "  libdw: left out, since its headers (libdw-dev) were not found");
    print_dat();
    print_fortran();
    print_libraries();
    puts("\nOpenSHMEM 1.6 for C and C++, and 1.4 for Fortran\n  libshmem.so.1");
    printf("\nCollectives: provider, operation, algorithms");
    tutti_coll_list(print_algorithm);
    putchar('\n');
    print_settings();
    fflush(stdout);
    settings_report_unknown();
    settings_load();
    return EXIT_SUCCESS;
}

int main(int count, char **arguments) {
    if ((count == 2 || count == 3) && text_is_one_of(arguments[1], "status"))
        return status_print(count == 3 ? text_to_count(arguments[2], INT32_MAX, "status") : 0);
    const char *command = count == 2 ? arguments[1] : "";
    if (text_is_one_of(command, "info"))
        return print_info();
    if (text_is_one_of(command, "--version version"))
        return puts("Tutti " TUTTI_VERSION) < 0;
    if (text_is_one_of(command, "--help -h help"))
        return puts(usage) < 0;
    fprintf(stderr, "%s\n", usage);
    return EXIT_USAGE;
}
