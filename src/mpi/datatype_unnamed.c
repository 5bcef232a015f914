/* Predefined datatypes that a program asks for by their properties: Fortran's kinds. */
#include "base/alloc.h"
#include "base/table.h"
#include "mpi/datatype_make.h"
#include "mpi/rules.h"

#include <float.h>

/* The same question always gets the same handle. */
struct answer {
    struct table_entry entry; /* by the combiner and its two arguments */
    struct mpi_datatype *type;
};

static struct table answers;

/* Where the type is kept, which holds NULL the first time. */
static struct mpi_datatype **answer_to(int combiner, int first, int second) {
    struct answer wanted = {.entry.key = {(uint64_t)combiner, (uint64_t)first << 32 | (uint32_t)second}};
    struct table_entry *entry = table_find(&answers, wanted.entry.key);
    if (!entry)
        table_insert(&answers, entry = must_copy(&wanted, sizeof wanted));
    return &container_of(entry, struct answer, entry)->type;
}

static struct mpi_datatype *make_predefined(const struct mpi_construction *construction,
                                            struct layout *layout) {
    struct mpi_datatype *type = NULL;
    mpi_datatype_make(construction, layout, &type);
    type->committed = type->predefined = type->is_array = true;
    type->basic = type;
    return type;
}

/* Makes Fortran's kind for a precision, which integers lack, and a range, as a twin of a named type. */
static int select_kind(int combiner, int p, int r, MPI_Datatype constant, struct mpi_datatype **newtype) {
    struct mpi_datatype **answer = answer_to(combiner, p, r), *twin = NAMED_TYPE(constant);
    if (!*answer) {
        struct mpi_construction construction = {
            .combiner = combiner, .ingredients = {INGREDIENT(AS_INTEGER, p), INGREDIENT(AS_INTEGER, r)}};
        construction.ingredients[0].length = combiner != MPI_COMBINER_F90_INTEGER;
        *answer = make_predefined(&construction, twin->layout);
        (*answer)->operations = twin->operations;
        (*answer)->arithmetic = twin->arithmetic;
    }
    *newtype = *answer;
    return MPI_SUCCESS;
}

static int select_real_kind(int combiner, int p, int r, struct mpi_datatype **newtype) {
    /* In the order that gfortran's selected_real_kind tries them. */
    static const struct {
        int precision, range;
        MPI_Datatype real, complex;
    } kinds[] = {
        {6, 37, MPI_REAL4, MPI_COMPLEX8},
        {15, 307, MPI_REAL8, MPI_COMPLEX16},
        {LDBL_DIG, 4931, MPI_LONG_DOUBLE, MPI_C_LONG_DOUBLE_COMPLEX},
        {33, 4931, MPI_REAL16, MPI_COMPLEX32},
    };
    if (p == MPI_UNDEFINED && r == MPI_UNDEFINED)
        return mpi_error(MPI_ERR_ARG, "p and r are both MPI_UNDEFINED");
    for (size_t i = 0; i < count_of(kinds); i++)
        if (p <= kinds[i].precision && r <= kinds[i].range)
            return select_kind(combiner, p, r,
                               combiner == MPI_COMBINER_F90_REAL ? kinds[i].real : kinds[i].complex, newtype);
    return mpi_error(MPI_ERR_ARG, "no real kind has precision p = %d and range r = %d", p, r);
}

int tutti_mpi_type_create_f90_real(int p, int r, struct mpi_datatype **newtype) {
    return select_real_kind(MPI_COMBINER_F90_REAL, p, r, newtype);
}

int tutti_mpi_type_create_f90_complex(int p, int r, struct mpi_datatype **newtype) {
    return select_real_kind(MPI_COMBINER_F90_COMPLEX, p, r, newtype);
}

static const struct {
    int range;
    MPI_Datatype integer, real, complex; /* a complex number has two of the real */
} by_width[] = {
    {2, MPI_INTEGER1, MPI_DATATYPE_NULL, MPI_DATATYPE_NULL},
    {4, MPI_INTEGER2, MPI_REAL2, MPI_COMPLEX4},
    {9, MPI_INTEGER4, MPI_REAL4, MPI_COMPLEX8},
    {18, MPI_INTEGER8, MPI_REAL8, MPI_COMPLEX16},
    {38, MPI_INTEGER16, MPI_REAL16, MPI_COMPLEX32},
};

int tutti_mpi_type_create_f90_integer(int r, struct mpi_datatype **newtype) {
    for (size_t i = 0; i < count_of(by_width); i++)
        if (r <= by_width[i].range)
            return select_kind(MPI_COMBINER_F90_INTEGER, 0, r, by_width[i].integer, newtype);
    return mpi_error(MPI_ERR_ARG, "no integer kind has range r = %d", r);
}

int tutti_mpi_type_match_size(int typeclass, int size, struct mpi_datatype **datatype) {
    for (size_t i = 0; i < count_of(by_width); i++) {
        struct mpi_datatype *type = NAMED_TYPE(typeclass == MPI_TYPECLASS_INTEGER ? by_width[i].integer
                                               : typeclass == MPI_TYPECLASS_REAL  ? by_width[i].real
                                                                                  : by_width[i].complex);
        if (type && type->layout->size == size) {
            *datatype = type;
            return MPI_SUCCESS;
        }
    }
    return mpi_error(MPI_ERR_ARG, "no type of this class has size = %d", size);
}
