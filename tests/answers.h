/* MPI's everyday answers as values, and checks of the errors that calls return. */
#pragma once

#include "check.h"

#include <mpi.h>
#include <string.h>

static inline int rank_in(MPI_Comm comm) {
    int rank;
    MPI_Comm_rank(comm, &rank);
    return rank;
}

static inline int size_of(MPI_Comm comm) {
    int size;
    MPI_Comm_size(comm, &size);
    return size;
}

static inline int remote_size_of(MPI_Comm comm) {
    int size;
    MPI_Comm_remote_size(comm, &size);
    return size;
}

static inline MPI_Info info_with(const char *key, const char *value) {
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, key, value);
    return info;
}

static inline int class_of(int code) {
    int class = -1;
    MPI_Error_class(code, &class);
    return class;
}

/* It lasts until this thread's next call. */
static inline const char *text_of(int code) {
    static _Thread_local char text[MPI_MAX_ERROR_STRING];
    MPI_Error_string(code, text, &(int){0});
    return text;
}

/* The call returns an error of that class, whose message has those words. */
#define CHECK_REFUSAL(call, class, words)                                                                    \
    do {                                                                                                     \
        int code_ = (call);                                                                                  \
        CHECK_THAT(class_of(code_) == (class) && strstr(text_of(code_), words),                              \
                   "%s gave class %d and \"%s\", not class %d and \"%s\"", #call, class_of(code_),           \
                   text_of(code_), class, words);                                                            \
    } while (0)

#define CHECK_CLASS(call, class) CHECK_REFUSAL(call, class, "")
