/* Giving strings to the program. */
#include "mpi/argument.h"

#include <stdarg.h>
#include <stdio.h>

int mpi_string_print(struct mpi_string string, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(string.text, string.capacity, format, arguments);
    va_end(arguments);
    return (int)min64(length, string.capacity - 1);
}

void mpi_string_return(const char *text, char *buffer, int *length) {
    if (length)
        *length = snprintf(buffer, buffer && *length > 0 ? *length : 0, "%s", text) + 1;
}
