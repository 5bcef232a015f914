/* mpicc, oshcc and their kin: run the compiler with the flags for Tutti's headers and libraries. */
#include "base/settings.h"
#include "common/prefix.h"
#include "common/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum part { COMPILER = 1, COMPILE_FLAGS = 2, ARGUMENTS = 4, LINK_FLAGS = 8, WHOLE = 15 };

/* The questions that build systems put to MPICH's and Open MPI's wrappers. */
static const struct query {
    const char *names, *meaning;
    int parts;
    const char *folder, *text;
} queries[] = {
    {"-show -showme -link-info -link_info", "Print the command instead of running it.", .parts = WHOLE},
    {"-compile-info -compile_info", "Print it without the link flags.", .parts = WHOLE & ~LINK_FLAGS},
    {"-showme:command", "Print the compiler.", .parts = COMPILER},
    {"-showme:compile -show-compile-info", "Print the flags for compiling.", .parts = COMPILE_FLAGS},
    {"-showme:link -show-link-info", "Print the flags for linking.", .parts = LINK_FLAGS},
    {"-showme:incdirs", "Print the headers' folder.", .folder = "include"},
    {"-showme:libdirs", "Print the libraries' folder.", .folder = "lib"},
    {"-showme:libs", "Print the libraries' names.", .text = WRAPPER_LIBRARIES},
    {"-showme:version", "Print Tutti's version.", .text = "Tutti " TUTTI_VERSION},
};

/* What may name the compiler, strongest first. Users' scripts set the last two for other MPIs. */
static const char compiler_flag[] = WRAPPER_FLAG "=";
static const char *const variables[] = {"TUTTI_" WRAPPER_SUFFIX, "OMPI_" WRAPPER_SUFFIX,
                                        "MPICH_" WRAPPER_SUFFIX};

static struct {
    struct words command; /* as in "ccache gcc" */
    const char *named_by;
} compiler;

static void consider_compiler(const char *command, const char *named_by) {
    if (command && !compiler.command.count) {
        words_split(&compiler.command, command, " \t\r\n");
        compiler.named_by = named_by;
    }
}

static void choose_compiler(const char *from_flag) {
    consider_compiler(from_flag, compiler_flag);
    for (size_t i = 0; i < count_of(variables); i++)
        consider_compiler(getenv(variables[i]), variables[i]);
    consider_compiler(settings.WRAPPER_SETTING, variables[0]);
}

static _Noreturn void show_help(void) {
    printf("Usage: " WRAPPER_NAME " [FLAG]... FILE...\n"
           "Compiles and links " WRAPPER_PURPOSE ". It runs the compiler with the flags for\n"
           "Tutti's headers and libraries, and hands it every argument but these.\n\n"
           "Options:\n  %sCOMMAND\n        Run this compiler.\n",
           compiler_flag);
    for (const struct query *query = queries; query < queries + count_of(queries); query++) {
        struct words names = {0};
        words_split(&names, query->names, " ");
        for (int i = 0; i < names.count; i++)
            printf("%s%s%s", i ? ", " : "  ", text_after(names.items[i], "-showme") ? "-" : "",
                   names.items[i]);
        printf("\n        %s\n", query->meaning);
    }
    printf("  --help, --showme:help\n"
           "        Show this text. Beside other arguments, --help is the compiler's.\n\n"
           "Environment:\n"
           "The first of %s, %s and %s that is set names the compiler, as in \"ccache gcc\".\n"
           "`tutti info` shows the default.\n",
           variables[0], variables[1], variables[2]);
    exit(EXIT_SUCCESS);
}

static const struct query *find_query(const char *argument) {
    const char *name = argument + (text_after(argument, "--") != NULL);
    for (const struct query *query = queries; query < queries + count_of(queries); query++)
        if (text_is_one_of(name, query->names))
            return query;
    if (text_is_one_of(name, "-showme:help"))
        show_help();
    if (text_after(name, "-showme:"))
        refuse(EXIT_USAGE, "unknown flag %s; --help lists them", argument);
    return NULL;
}

/* Link flags would draw a warning where nothing is linked, and turn `mpicc -v` into a link. */
static bool links(const struct words *arguments) {
    static const char *const early_stops[] = {"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only"};
    bool has_input = false;
    for (int i = 0; i < arguments->count; i++) {
        const char *word = arguments->items[i];
        for (size_t j = 0; j < count_of(early_stops); j++)
            if (strcmp(word, early_stops[j]) == 0 && !(i > 0 && text_after(arguments->items[i - 1], "-X")))
                return false;
        has_input |= word[0] != '-' || !word[1] || text_after(word, "-l") || text_after(word, "-Wl,");
    }
    return has_input;
}

static struct words assemble(int parts, const struct words *arguments) {
    struct words command = {0};
    for (int i = 0; parts & COMPILER && i < compiler.command.count; i++)
        words_add(&command, compiler.command.items[i]);
    if (parts & COMPILE_FLAGS) {
        words_add(&command, text_format("-I%s", prefix_path("include")));
        words_split(&command, WRAPPER_COMPILE_FLAGS, " ");
    }
    for (int i = 0; parts & ARGUMENTS && i < arguments->count; i++)
        words_add(&command, arguments->items[i]);
    if (parts & LINK_FLAGS) {
        words_add(&command, text_format("-L%s", prefix_path("lib")));
        words_split(&command, "-Xlinker -rpath -Xlinker", " "); /* -Wl would cut a path at its commas */
        words_add(&command, prefix_path("lib"));
        words_split(&command, WRAPPER_LINK_FLAGS, " ");
    }
    return command;
}

/* Quoted so that a shell reads the word back, and CMake too: it wants -I"a b". */
static void print_word(const char *word) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%";
    if (*word && !word[strspn(word, plain)]) {
        fputs(word, stdout);
        return;
    }
    int flag_length = text_after(word, "-I") || text_after(word, "-L") ? 2 : 0;
    printf("%.*s\"", flag_length, word);
    for (word += flag_length; *word; word++)
        printf("%s%c", strchr("\"\\$`", *word) ? "\\" : "", *word);
    putchar('"');
}

static void answer(const struct query *query, const struct words *arguments) {
    int parts = query->parts;
    if (parts == WHOLE && arguments->count && !links(arguments))
        parts &= ~LINK_FLAGS;
    struct words words = assemble(parts, arguments);
    if (query->folder)
        words_add(&words, prefix_path(query->folder));
    for (int i = 0; i < words.count; i++) {
        fputs(i ? " " : "", stdout);
        print_word(words.items[i]);
    }
    puts(query->text ?: "");
}

int main(int count, char **given) {
    settings_load();
    if (count == 2 && strcmp(given[1], "--help") == 0)
        show_help();
    const struct query *query = NULL;
    const char *from_flag = NULL;
    struct words arguments = {0};
    for (int i = 1; i < count; i++) {
        const struct query *found = find_query(given[i]);
        if (found)
            query = found;
        else if (text_after(given[i], compiler_flag))
            from_flag = text_after(given[i], compiler_flag);
        else
            words_add(&arguments, given[i]);
    }
    choose_compiler(from_flag);
    if (query) {
        answer(query, &arguments);
        return EXIT_SUCCESS;
    }
    struct words command = assemble(links(&arguments) ? WHOLE : WHOLE & ~LINK_FLAGS, &arguments);
    /* Were the compiler itself a wrapper of ours, it would otherwise run itself for ever. */
    unsetenv(compiler.named_by);
    execvp(command.items[0], command.items);
    int status = errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
    refuse(status, "cannot run the compiler %s: %m; %s names another", command.items[0], compiler.named_by);
}
