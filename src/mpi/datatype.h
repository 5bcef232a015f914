/* Datatypes: a layout, with what MPI adds to it. */
#pragma once

#include "base/list.h"
#include "layout/layout.h"
#include "mpi/attribute.h"
#include "mpi/error.h"
#include "reduce/builtin.h"

/* The arrays that MPI_Type_get_contents sorts a constructor's numbers into. */
enum recipe_array { RECIPE_INTEGERS, RECIPE_ADDRESSES, RECIPE_LARGE_COUNTS, RECIPE_ARRAYS };

/* The call that made a datatype. */
struct mpi_recipe {
    int combiner;
    int64_t lengths[RECIPE_ARRAYS], type_count;
    int64_t *numbers; /* the arrays, one after another */
    struct mpi_datatype **types;
};

/* Work in progress holds the layout, and never the datatype. */
struct mpi_datatype {
    struct mpi_object object;
    bool committed;
    bool predefined; /* named or not, it cannot be freed */
    struct layout *layout;
    unsigned operations;         /* a bit for each reduce_operation that has a kernel for it */
    enum reduce_type arithmetic; /* and the type of those kernels */
    struct mpi_attributes *attributes;

    struct mpi_datatype *basic; /* the one predefined type that all its data has, or NULL */
    bool is_array;              /* any number of its elements is a plain array of `basic` */
    char *name;                 /* that the program gave it, or NULL */
    struct mpi_recipe recipe;

    int64_t references;          /* recipes that name it, and one while it has a handle */
    int64_t owners;              /* how often the program has still to free its handle */
    atomic_bool meets_user_code; /* a reduction may show its handle to the program's function */
    struct list link;            /* while it outlives its last owner for that reason */
    struct mpi_datatype *next_doomed;
};

/* Defines the predefined handles, in MPI_Init. */
void mpi_datatypes_define(void);

/* For messages: its name, or else what kind of type it is. */
const char *mpi_datatype_describe(const struct mpi_datatype *type);

/* Returns MPI_SUCCESS or the error. `name` is the argument's. */
int mpi_check_committed(const struct mpi_datatype *type, const char *name);

/* No mapping lies this near address 0, so data there comes from a null pointer and not from MPI_BOTTOM. */
enum { MPI_NULL_PAGE_BYTES = 4096 };

/* What a call names a buffer and its two companions, as in {"sendbuf", "sendcount", "sendtype"}. */
struct mpi_span_names {
    const char *buffer, *count, *datatype;
};

COLD int mpi_check_unusual_span(const void *buffer, int64_t count, const struct mpi_datatype *type,
                                const struct mpi_span_names *names);

/* Checks that the type is committed, that the bytes can be counted, and that the buffer exists. */
static inline int mpi_check_span(const void *buffer, int64_t count, const struct mpi_datatype *type,
                                 const struct mpi_span_names *names, struct span *span) {
    int64_t bytes;
    *span = (struct span){(void *)buffer, count, type->layout};
    if (likely(type->committed && buffer && !__builtin_mul_overflow(count, type->layout->size, &bytes)))
        return MPI_SUCCESS;
    return mpi_check_unusual_span(buffer, count, type, names);
}
