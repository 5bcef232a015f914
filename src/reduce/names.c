/* The names of the built-in operations and types, for messages. */
#include "reduce/builtin.h"

const char *reduce_operation_name(enum reduce_operation operation) {
    static const char *const names[REDUCE_OPERATION_COUNT] = {
        "sum",         "product",     "min",        "max",         "logical and", "logical or",
        "logical xor", "bitwise and", "bitwise or", "bitwise xor", "minloc",      "maxloc"};
    return names[operation];
}

const char *reduce_type_name(enum reduce_type type) {
    // clang-format off
    static const char *const names[REDUCE_TYPE_COUNT] = {
        "no type",
        "int8", "int16", "int32", "int64", "int128",
        "uint8", "uint16", "uint32", "uint64", "uint128",
        "half", "float", "double", "long double", "quad",
        "half complex", "float complex", "double complex", "long double complex",
        "quad complex",
        "int16 and int32", "int32 and int32", "int64 and int32", "float and int32", "double and int32",
        "long double and int32", "float and float", "double and double"};
    // clang-format on
    return names[type];
}
