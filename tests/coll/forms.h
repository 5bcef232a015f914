/* Calling a collective in any of its three forms. */
#pragma once

#include "answers.h"

#include <stdbool.h>

enum form { BLOCKING, NONBLOCKING, PERSISTENT, FORM_COUNT };

/* As in CALL(form, &request, Bcast, bcast, buffer, ...). A persistent request is not yet started. */
#define CALL(form, request, Name, name, ...)                                                                 \
    (*(request) = MPI_REQUEST_NULL, (form) == BLOCKING ? MPI_##Name(__VA_ARGS__)                             \
                                    : (form) == NONBLOCKING                                                  \
                                        ? MPI_I##name(__VA_ARGS__, request)                                  \
                                        : MPI_##Name##_init(__VA_ARGS__, MPI_INFO_NULL, request))

/* Takes a call that returned `code` to its end, and returns its error class. */
static inline int finish(enum form form, MPI_Request *request, int code) {
    if (code == MPI_SUCCESS && form == PERSISTENT)
        code = MPI_Start(request);
    if (code == MPI_SUCCESS)
        code = MPI_Wait(request, MPI_STATUS_IGNORE);
    if (*request != MPI_REQUEST_NULL)
        MPI_Request_free(request);
    return class_of(code);
}

/* A whole call, and its error class. */
#define RUN(form, ...)                                                                                       \
    ({                                                                                                       \
        MPI_Request request_;                                                                                \
        finish(form, &request_, CALL(form, &request_, __VA_ARGS__));                                         \
    })

/* The world's ranks below `cut`, or the others. */
static inline MPI_Comm part_of_world(int cut) {
    MPI_Comm part;
    MPI_Comm_split(MPI_COMM_WORLD, rank_in(MPI_COMM_WORLD) >= cut, 0, &part);
    return part;
}

/* The world's ranks below `cut`, facing the others. */
static inline MPI_Comm parts_of_world_facing(int cut) {
    MPI_Comm part = part_of_world(cut), both;
    MPI_Intercomm_create(part, 0, MPI_COMM_WORLD, rank_in(MPI_COMM_WORLD) < cut ? cut : 0, 0, &both);
    MPI_Comm_free(&part);
    return both;
}
