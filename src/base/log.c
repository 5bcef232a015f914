#include "base/log.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { MOST_TEXT = 2048 };

void (*log_failure_instead)(const char *text);

static char prefix[32] = "tutti: ";

void log_set_rank(int rank) {
    snprintf(prefix, sizeof prefix, "tutti: rank %d: ", rank);
}

void log_write(const char *text) {
    size_t length = strlen(text);
    for (ssize_t done = 0, more = 0; more >= 0 && (size_t)done < length; done += more)
        more = TEMP_FAILURE_RETRY(write(STDERR_FILENO, text + done, length - (size_t)done));
}

static void write_line(const char *text) {
    char line[sizeof prefix + MOST_TEXT];
    snprintf(line, sizeof line, "%s%s\n", prefix, text);
    log_write(line);
}

static __attribute__((format(printf, 2, 0))) void print(void (*instead)(const char *text), const char *format,
                                                        va_list arguments) {
    char text[MOST_TEXT];
    vsnprintf(text, sizeof text, format, arguments);
    (instead ?: write_line)(text);
}

void log_line(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print(NULL, format, arguments);
    va_end(arguments);
}

void log_failure(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print(log_failure_instead, format, arguments);
    va_end(arguments);
}

void log_fatal(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fflush(stdout);
    print(log_failure_instead, format, arguments);
    va_end(arguments);
    _exit(1); /* not exit: the program's exit handlers may call back into a broken engine */
}

void log_wait_until_read(void) {
    for (int pipe = STDOUT_FILENO; pipe <= STDERR_FILENO; pipe++)
        for (int tries = 0, unread; tries < 100 && ioctl(pipe, FIONREAD, &unread) == 0 && unread > 0; tries++)
            usleep(5000);
}
