/* What the kernel says of memory. */
#pragma once

#include "check.h"

#include <string.h>

/* Reads a line such as "Pss:  1234 kB" from a file under /proc. */
static inline int64_t proc_bytes(const char *path, const char *label) {
    FILE *file = fopen(path, "r");
    char line[256];
    int64_t bytes = -1;
    while (file && bytes < 0 && fgets(line, sizeof line, file))
        if (!strncmp(line, label, strlen(label)))
            bytes = atoll(line + strlen(label)) * 1024;
    CHECK_THAT(bytes >= 0, "%s has no %s", path, label);
    fclose(file);
    return bytes;
}
