/* The input is a host file, then the argument of --host, then Slurm's counts of tasks. No name is looked up.
 */
#include "fuzz.h"

#include "boot/job.h"
#include "common/text.h"
#include "mpiexec/hosts.h"

#include <ctype.h>
#include <sys/mman.h>
#include <unistd.h>

struct reading {
    struct input input;
    bool adds_returns;
    struct hosts hosts;
};

/* It will stand on the command line of ssh. */
static void check_name(const char *name) {
    CHECK(*name && *name != '-');
    for (; *name; name++)
        CHECK(isalnum((unsigned char)*name) || strchr("._-", *name));
}

static void check_hosts(const struct hosts *hosts) {
    CHECK(hosts->count > 0);
    for (const struct host *host = hosts->items; host < hosts->items + hosts->count; host++) {
        if (!host->is_this)
            check_name(host->name);
        check_name(host->user ?: "none");
        CHECK(host->slots >= 0 && host->slots <= JOB_MOST_RANKS);
    }
}

static void read_file(void *state) {
    static FILE *file;
    struct reading *reading = state;
    file = file ?: fdopen(memfd_create("hosts", MFD_CLOEXEC), "w");
    rewind(file);
    for (size_t i = 0; i < reading->input.size; i++) {
        if (reading->adds_returns && reading->input.data[i] == '\n')
            fputc('\r', file);
        fputc(reading->input.data[i], file);
    }
    CHECK(fflush(file) == 0 && ftruncate(fileno(file), ftell(file)) == 0);
    hosts_add_file(&reading->hosts, text_format("/proc/self/fd/%d", fileno(file)));
    check_hosts(&reading->hosts);
}

static void check_file(struct input input) {
    struct reading plain = {.input = input}, windows = {input, .adds_returns = true};
    bool accepted = is_accepted(read_file, &plain);
    CHECK_EQUAL(is_accepted(read_file, &windows), accepted);
    CHECK_EQUAL(windows.hosts.count, plain.hosts.count);
    for (int i = 0; i < plain.hosts.count; i++) {
        CHECK(!strcmp(windows.hosts.items[i].name, plain.hosts.items[i].name));
        CHECK_EQUAL(windows.hosts.items[i].slots, plain.hosts.items[i].slots);
    }
}

static void read_list(void *text) {
    struct hosts hosts = {0};
    hosts_add_list(&hosts, text);
    check_hosts(&hosts);
}

/* With a plain list of nodes, no command is run. */
static void read_allocation(void *text) {
    struct hosts hosts = {0};
    environ = (char *[]){"SLURM_JOB_ID=1", "SLURM_JOB_NODELIST=one two three",
                         text_format("SLURM_TASKS_PER_NODE=%s", (char *)text), NULL};
    hosts_add_allocation(&hosts);
    check_hosts(&hosts);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct input input = {data, size};
    char *text = text_of(input), **former = environ;
    check_file(input);
    is_accepted(read_list, text);
    is_accepted(read_allocation, text);
    environ = former;
    free(text);
    return 0;
}
