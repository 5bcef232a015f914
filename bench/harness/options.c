/* Reads the command line, and says how it is written. */
#include "harness/options.h"

#include "harness/company.h"
#include "harness/hosts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Noreturn void options_explain(const char *command, const struct kernel *const lists[]) {
    printf("usage: %s [--seconds S] [--hosts A,B] [--beside FILE] KERNEL[/SIZE][/OPTION]...\n\n"
           "  --hosts       give each of these its own CPUs, and see that the data crosses the link\n"
           "  --beside      run at the same time as a second job that names this file, which starts empty\n"
           "  SIZE          such as 8, 40k or 12M; in bytes unless the kernel says otherwise\n"
           "  live          write all data before sending it, and read it after\n"
           "  mapped        take the buffers from memory that peers can map, not from malloc\n"
           "  static        take them from a static array\n"
           "  alternating   in a reduction or a gather, use two destinations in turn\n"
           "  persistent    in an MPI collective or a halo, use persistent requests\n"
           "  multiple      start MPI with MPI_THREAD_MULTIPLE, for all the cases\n"
           "  shared        give all threads one communicator\n"
           "  movsb, nt     in a bare ring, copy by x86's string move, or by its non-temporal stores\n"
           "  wide          or in pieces of 32 KiB, not 8\n"
           "  iKERNEL       an MPI collective's nonblocking form, and MPI_Wait\n\n",
           command);
    for (; *lists; lists++)
        for (const struct kernel *kernel = *lists; kernel->name; kernel++)
            printf("  %-22s%s\n", kernel->name, kernel->meaning);
    exit(2);
}

struct options options_parse(const char *command, char **words, const struct kernel *const lists[]) {
    struct options options = {.seconds = 0.5};
    for (; words[0] && words[1]; words += 2) {
        if (strcmp(words[0], "--seconds") == 0)
            options.seconds = strtod(words[1], NULL);
        else if (strcmp(words[0], "--hosts") == 0)
            hosts_settle(words[1]);
        else if (strcmp(words[0], "--beside") == 0)
            company_join(words[1]);
        else
            break;
    }
    options.cases = words;
    if (!*options.cases || **options.cases == '-' || !(options.seconds > 0))
        options_explain(command, lists);
    return options;
}

struct options options_parse_with_ranks(const char *command, char **words,
                                        const struct kernel *const lists[]) {
    long ranks = words[0] ? strtol(words[0], NULL, 10) : 0;
    if (ranks < 1 || ranks > MOST_RANKS)
        options_explain(command, lists);
    team_size = (int)ranks;
    return options_parse(command, words + 1, lists);
}
