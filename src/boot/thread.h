/* The threads that the library starts for itself. */
#pragma once

#include <pthread.h>

/* Their names, by which a look at /proc tells them from the program's. */
#define THREAD_OF_SERVICE "tutti-service"
#define THREAD_OF_SURVEYS "tutti-survey"

/* As pthread_create, but the thread takes none of the signals that are meant for the program. */
int thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *state);
