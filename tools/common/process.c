#include "common/process.h"

#include <stdio.h>
#include <string.h>

char *process_file(pid_t process, const char *name) {
    static char text[1 << 16];
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", process, name);
    FILE *file = fopen(path, "re");
    size_t length = file ? fread(text, 1, sizeof text - 1, file) : 0;
    if (file)
        fclose(file);
    text[length - (length > 0 && text[length - 1] == '\n')] = '\0';
    return text;
}

/* The name may hold anything, even a newline, but what follows it has no ")". */
char *process_facts(pid_t process) {
    char *text = process_file(process, "stat"), *name_end = strrchr(text, ')');
    return name_end ? name_end + strlen(") ") : text;
}
