/* The built-in operations, and the types that they work on.
 *
 * Results do not depend on the CPU's instruction set, on alignment, or on an element's place in its array:
 * - integer sums and products wrap, and logical operations give 0 or 1;
 * - a NaN goes through minimum and maximum too, and of two NaNs the lower operand's does;
 * - of equal values, such as -0 and +0, minimum and maximum keep the lower operand;
 * - a complex product is (ac - bd, ad + bc) with nothing fused, and a NaN in it is the default one. */
#pragma once

#include "reduce/reduce.h"

enum reduce_operation {
    REDUCE_SUM,
    REDUCE_PRODUCT,
    REDUCE_MINIMUM,
    REDUCE_MAXIMUM,
    REDUCE_LOGICAL_AND,
    REDUCE_LOGICAL_OR,
    REDUCE_LOGICAL_XOR,
    REDUCE_BITWISE_AND,
    REDUCE_BITWISE_OR,
    REDUCE_BITWISE_XOR,
    REDUCE_MINIMUM_LOCATION, /* of pairs; equal values give the smaller index */
    REDUCE_MAXIMUM_LOCATION,
    REDUCE_OPERATION_COUNT
};

// clang-format off
enum reduce_type {
    REDUCE_NO_TYPE,
    REDUCE_INT8, REDUCE_INT16, REDUCE_INT32, REDUCE_INT64, REDUCE_INT128,
    REDUCE_UINT8, REDUCE_UINT16, REDUCE_UINT32, REDUCE_UINT64, REDUCE_UINT128,
    REDUCE_HALF, REDUCE_FLOAT, REDUCE_DOUBLE, REDUCE_LONG_DOUBLE, REDUCE_QUAD,
    REDUCE_HALF_COMPLEX, REDUCE_FLOAT_COMPLEX, REDUCE_DOUBLE_COMPLEX, REDUCE_LONG_DOUBLE_COMPLEX,
    REDUCE_QUAD_COMPLEX,
    /* A value and an index, as a C structure holds them. */
    REDUCE_INT16_INT32, REDUCE_INT32_INT32, REDUCE_INT64_INT32, REDUCE_FLOAT_INT32, REDUCE_DOUBLE_INT32,
    REDUCE_LONG_DOUBLE_INT32, REDUCE_FLOAT_FLOAT, REDUCE_DOUBLE_DOUBLE,
    REDUCE_TYPE_COUNT
};
// clang-format on

const char *reduce_operation_name(enum reduce_operation operation);
const char *reduce_type_name(enum reduce_type type);

/* NULL where an operation has no meaning for a type, or the compiler lacks the type. */
struct reduce_kernels {
    reduce_kernel *of[REDUCE_TYPE_COUNT][REDUCE_OPERATION_COUNT];
};

/* The best for this CPU, from load time on. */
extern struct reduce_kernels reduce_kernels;

/* The name of the instruction set that they use. */
const char *tutti_reduce_instruction_set(void);

/* Locating the minimum or maximum in pairs of any two ordered types, which is slower than a kernel. */
struct reduce_locator {
    struct reduce_callback callback; /* its owner's reference is never released */
    enum reduce_operation operation;
    enum reduce_type value, index;
};

struct reduce_locator reduce_locator_for(enum reduce_operation operation, enum reduce_type value,
                                         enum reduce_type index);
