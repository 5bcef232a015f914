/* The named predefined datatypes, and the operations that each of them takes. */
#include "base/settings.h"
#include "layout/basic.h"
#include "layout/label.h"
#include "mpi/datatype_make.h"
#include "mpi/rules.h"

#include <limits.h>

#define BIT(OPERATION) (1U << REDUCE_##OPERATION)

/* The standard's groups of types. Characters count as integers and all integers take the logical operations,
 * which goes beyond the standard because programs rely on it. */
enum {
    TAKES_NONE = 0,
    TAKES_COMPLEX = BIT(SUM) | BIT(PRODUCT),
    TAKES_REAL = TAKES_COMPLEX | BIT(MINIMUM) | BIT(MAXIMUM),
    TAKES_LOGICAL = BIT(LOGICAL_AND) | BIT(LOGICAL_OR) | BIT(LOGICAL_XOR),
    TAKES_BITS = BIT(BITWISE_AND) | BIT(BITWISE_OR) | BIT(BITWISE_XOR),
    TAKES_INTEGER = TAKES_REAL | TAKES_LOGICAL | TAKES_BITS,
    TAKES_PAIR = BIT(MINIMUM_LOCATION) | BIT(MAXIMUM_LOCATION),
};

#define REDUCE_CHAR (CHAR_MIN < 0 ? REDUCE_INT8 : REDUCE_UINT8)

_Static_assert(sizeof(long) == 8, "the table below is for 64-bit machines");

struct named_type {
    char name[sizeof "MPI_CXX_LONG_DOUBLE_COMPLEX"];
    MPI_Datatype constant;
    unsigned operations;
    enum reduce_type arithmetic;
    struct layout *layout;     /* or, for a pair: */
    MPI_Datatype value, index; /* which come before it */
};

#define TYPE(NAME, layout, GROUP, ARITHMETIC)                                                                \
    { "MPI_" #NAME, MPI_##NAME, TAKES_##GROUP, REDUCE_##ARITHMETIC, &layout_##layout, NULL, NULL }
#define EXTENSION(NAME, layout, GROUP, ARITHMETIC)                                                           \
    { "MPIX_" #NAME, MPI_##NAME, TAKES_##GROUP, REDUCE_##ARITHMETIC, &layout_##layout, NULL, NULL }
#define PAIR(NAME, VALUE, INDEX, ARITHMETIC)                                                                 \
    { "MPI_" #NAME, MPI_##NAME, TAKES_PAIR, REDUCE_##ARITHMETIC, NULL, MPI_##VALUE, MPI_##INDEX }

static const struct named_type named_types[] = {
    TYPE(BYTE, byte, BITS, UINT8),
    TYPE(PACKED, byte, NONE, NO_TYPE),
    TYPE(LB, lower_marker, NONE, NO_TYPE),
    TYPE(UB, upper_marker, NONE, NO_TYPE),
    TYPE(AINT, number8, INTEGER, INT64),
    TYPE(COUNT, number8, INTEGER, INT64),
    TYPE(OFFSET, number8, INTEGER, INT64),

    TYPE(CHAR, byte, INTEGER, CHAR),
    TYPE(WCHAR, wchar, NONE, NO_TYPE),
    TYPE(SIGNED_CHAR, byte, INTEGER, INT8),
    TYPE(SHORT, number2, INTEGER, INT16),
    TYPE(INT, number4, INTEGER, INT32),
    TYPE(LONG, long, INTEGER, INT64),
    TYPE(LONG_LONG_INT, number8, INTEGER, INT64),
    TYPE(UNSIGNED_CHAR, byte, INTEGER, UINT8),
    TYPE(UNSIGNED_SHORT, number2, INTEGER, UINT16),
    TYPE(UNSIGNED, number4, INTEGER, UINT32),
    TYPE(UNSIGNED_LONG, unsigned_long, INTEGER, UINT64),
    TYPE(UNSIGNED_LONG_LONG, number8, INTEGER, UINT64),
    TYPE(INT8_T, byte, INTEGER, INT8),
    TYPE(INT16_T, number2, INTEGER, INT16),
    TYPE(INT32_T, number4, INTEGER, INT32),
    TYPE(INT64_T, number8, INTEGER, INT64),
    TYPE(UINT8_T, byte, INTEGER, UINT8),
    TYPE(UINT16_T, number2, INTEGER, UINT16),
    TYPE(UINT32_T, number4, INTEGER, UINT32),
    TYPE(UINT64_T, number8, INTEGER, UINT64),
    TYPE(FLOAT, number4, REAL, FLOAT),
    TYPE(DOUBLE, number8, REAL, DOUBLE),
    TYPE(LONG_DOUBLE, long_double, REAL, LONG_DOUBLE),
    TYPE(C_BOOL, logical1, LOGICAL, UINT8),
    TYPE(C_COMPLEX, complex8, COMPLEX, FLOAT_COMPLEX),
    TYPE(C_DOUBLE_COMPLEX, complex16, COMPLEX, DOUBLE_COMPLEX),
    TYPE(C_LONG_DOUBLE_COMPLEX, long_double_complex, COMPLEX, LONG_DOUBLE_COMPLEX),

    TYPE(CXX_BOOL, logical1, LOGICAL, UINT8),
    TYPE(CXX_FLOAT_COMPLEX, complex8, COMPLEX, FLOAT_COMPLEX),
    TYPE(CXX_DOUBLE_COMPLEX, complex16, COMPLEX, DOUBLE_COMPLEX),
    TYPE(CXX_LONG_DOUBLE_COMPLEX, long_double_complex, COMPLEX, LONG_DOUBLE_COMPLEX),

    TYPE(CHARACTER, byte, INTEGER, CHAR),
    TYPE(INTEGER, number4, INTEGER, INT32),
    TYPE(INTEGER1, byte, INTEGER, INT8),
    TYPE(INTEGER2, number2, INTEGER, INT16),
    TYPE(INTEGER4, number4, INTEGER, INT32),
    TYPE(INTEGER8, number8, INTEGER, INT64),
    TYPE(INTEGER16, number16, INTEGER, INT128),
    TYPE(REAL, number4, REAL, FLOAT),
    TYPE(DOUBLE_PRECISION, number8, REAL, DOUBLE),
    TYPE(REAL2, number2, REAL, HALF),
    TYPE(REAL4, number4, REAL, FLOAT),
    TYPE(REAL8, number8, REAL, DOUBLE),
    TYPE(REAL16, number16, REAL, QUAD),
    TYPE(COMPLEX, complex8, COMPLEX, FLOAT_COMPLEX),
    TYPE(DOUBLE_COMPLEX, complex16, COMPLEX, DOUBLE_COMPLEX),
    TYPE(COMPLEX4, complex4, COMPLEX, HALF_COMPLEX),
    TYPE(COMPLEX8, complex8, COMPLEX, FLOAT_COMPLEX),
    TYPE(COMPLEX16, complex16, COMPLEX, DOUBLE_COMPLEX),
    TYPE(COMPLEX32, complex32, COMPLEX, QUAD_COMPLEX),
    TYPE(LOGICAL, logical4, LOGICAL, UINT32),
    TYPE(LOGICAL1, logical1, LOGICAL, UINT8),
    TYPE(LOGICAL2, logical2, LOGICAL, UINT16),
    TYPE(LOGICAL4, logical4, LOGICAL, UINT32),
    TYPE(LOGICAL8, logical8, LOGICAL, UINT64),
    TYPE(LOGICAL16, logical16, LOGICAL, UINT128),

    /* Only the foreign ABIs name these. */
    EXTENSION(C_FLOAT16, number2, REAL, HALF),
    EXTENSION(C_FLOAT16_COMPLEX, complex4, COMPLEX, HALF_COMPLEX),
    EXTENSION(BFLOAT16, number2, NONE, NO_TYPE),

    PAIR(SHORT_INT, SHORT, INT, INT16_INT32),
    PAIR(2INT, INT, INT, INT32_INT32),
    PAIR(LONG_INT, LONG, INT, INT64_INT32),
    PAIR(FLOAT_INT, FLOAT, INT, FLOAT_INT32),
    PAIR(DOUBLE_INT, DOUBLE, INT, DOUBLE_INT32),
    PAIR(LONG_DOUBLE_INT, LONG_DOUBLE, INT, LONG_DOUBLE_INT32),
    PAIR(2INTEGER, INTEGER, INTEGER, INT32_INT32),
    PAIR(2REAL, REAL, REAL, FLOAT_FLOAT),
    PAIR(2DOUBLE_PRECISION, DOUBLE_PRECISION, DOUBLE_PRECISION, DOUBLE_DOUBLE),
};

static struct mpi_datatype objects[count_of(named_types)];

/* As a C structure of the two would lie. */
static struct layout *pair_layout(const struct mpi_datatype *value, const struct mpi_datatype *index) {
    int64_t index_offset = round_up(value->layout->size, index->layout->outline.alignment);
    struct layout_block blocks[] = {{0, 1, value->layout}, {index_offset, 1, index->layout}};
    struct layout *layout = NULL;
    layout_blocks(blocks, count_of(blocks), &layout);
    return layout;
}

/* For --check, types match if they are the same numbers. Bytes and packed data match anything. */
static struct layout *layout_of(const struct named_type *row) {
    if (!row->layout)
        return pair_layout(NAMED_TYPE(row->value), NAMED_TYPE(row->index));
    if (!settings.check || !row->layout->size || row->constant == MPI_BYTE || row->constant == MPI_PACKED)
        return row->layout;
    return layout_with_label(row->layout, row->name, row->arithmetic);
}

static unsigned operations_with_kernels(enum reduce_type arithmetic) {
    unsigned operations = 0;
    for (int operation = 0; operation < REDUCE_OPERATION_COUNT; operation++)
        operations |= (unsigned)(reduce_kernels.of[arithmetic][operation] != NULL) << operation;
    return operations;
}

void mpi_datatypes_define(void) {
    for (size_t i = 0; i < count_of(named_types); i++) {
        const struct named_type *row = &named_types[i];
        objects[i] = (struct mpi_datatype){
            .committed = true,
            .predefined = true,
            .layout = layout_of(row),
            .operations = row->operations & operations_with_kernels(row->arithmetic),
            .arithmetic = row->arithmetic,
            .basic = &objects[i],
            .is_array = true,
            .recipe.combiner = MPI_COMBINER_NAMED,
            .references = 1,
        };
        handle_define(HANDLE_DATATYPE, HANDLE_OF(row->constant), &objects[i].object);
    }
}

const char *mpi_datatype_standard_name(const struct mpi_datatype *type) {
    return type->recipe.combiner == MPI_COMBINER_NAMED ? named_types[type - objects].name : "";
}

/* There are no unnamed pairs. The standard leaves them open, and mpi4py fails on those that it is given. */
int tutti_mpi_type_get_value_index(struct mpi_datatype *value_type, struct mpi_datatype *index_type,
                                   struct mpi_datatype **pair_type) {
    for (size_t i = 0; i < count_of(named_types) && !*pair_type; i++)
        if (HANDLE_OF(named_types[i].value) == value_type->object.handle &&
            HANDLE_OF(named_types[i].index) == index_type->object.handle)
            *pair_type = &objects[i];
    return MPI_SUCCESS;
}
