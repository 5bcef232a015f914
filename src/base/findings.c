/* A mistake in a loop is printed once, and a rank prints only so many. */
#include "base/findings.h"

#include "base/hash.h"
#include "base/log.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>

enum { MOST_PRINTED = 32 };

const char *(*findings_group_name)(uint64_t context);

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static uint64_t printed[MOST_PRINTED];
static int printed_count;
static int64_t count;

static bool is_news(uint64_t key) {
    for (int i = 0; i < printed_count; i++)
        if (printed[i] == key)
            return false;
    if (printed_count == MOST_PRINTED)
        return false;
    printed[printed_count++] = key;
    return true;
}

void finding(uint64_t context, uint64_t sort, const char *format, ...) {
    pthread_mutex_lock(&mutex);
    count++;
    if (is_news(hash_add(context, sort))) {
        char text[512];
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(text, sizeof text, format, arguments);
        va_end(arguments);
        const char *name = findings_group_name ? findings_group_name(context) : NULL;
        log_line("check: %s%s%s%s", name ? "on " : "", name ?: "", name ? ", " : "", text);
        if (printed_count == MOST_PRINTED)
            log_line("check: further mistakes are only counted");
    }
    pthread_mutex_unlock(&mutex);
}

int64_t findings_count(void) {
    pthread_mutex_lock(&mutex);
    int64_t so_far = count;
    pthread_mutex_unlock(&mutex);
    return so_far;
}
