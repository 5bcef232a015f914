/* A request to the service handler of the memory's owner. Data travels packed. */
#pragma once

#include "boot/service.h"
#include "rma/rma.h"

enum action { PUT, UPDATE, GET, FETCH };

struct order {
    enum action action;
    enum rma_operation operation;
    char *address;
    struct rma_strides strides;
    uint64_t operand, expected;
    char data[]; /* of a put */
};

enum { MOST_DATA = SERVICE_MOST_BYTES - CACHE_PAIR }; /* whole words, so that a long put tears none */
_Static_assert(sizeof(struct order) + MOST_DATA <= SERVICE_MOST_BYTES, "an order must fit a request");
