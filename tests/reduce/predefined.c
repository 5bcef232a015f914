/* Every predefined operation on every predefined type: the right result, or MPI_ERR_OP. */
#include "answers.h"

#include <limits.h>
#include <math.h>
#include <stdbool.h>

#ifdef __SIZEOF_FLOAT128__
typedef __float128 quad;
#else
typedef long double quad;
#endif

enum group {
    SIGNED = 1,
    UNSIGNED = 2,
    REAL = 4,
    COMPLEX = 8,
    LOGICAL = 16,
    BYTE = 32,
    PAIR = 64,
    TEXT = 128
};
enum { INTEGER = SIGNED | UNSIGNED, COUNT = 70, WIDEST = 32, UNTOUCHED = 0x5a };

/* A number of any type is stored from a small integer, which all of them hold exactly. */
#define DEFINE_STORE(name, type)                                                                             \
    static void store_##name(void *to, int value) {                                                          \
        type number = (type)value;                                                                           \
        memcpy(to, &number, sizeof number);                                                                  \
    }                                                                                                        \
    static bool equal_##name(const void *a, const void *b) {                                                 \
        type numbers[2];                                                                                     \
        memcpy(&numbers[0], a, sizeof(type));                                                                \
        memcpy(&numbers[1], b, sizeof(type));                                                                \
        return numbers[0] == numbers[1];                                                                     \
    }                                                                                                        \
    static const struct format name = {sizeof(type), store_##name, equal_##name}

struct format {
    int size;
    void (*store)(void *to, int value);
    bool (*equal)(const void *a, const void *b);
};

DEFINE_STORE(i8, int8_t);
DEFINE_STORE(i16, int16_t);
DEFINE_STORE(i32, int32_t);
DEFINE_STORE(i64, int64_t);
DEFINE_STORE(i128, __int128);
DEFINE_STORE(f32, float);
DEFINE_STORE(f64, double);
DEFINE_STORE(f80, long double);
DEFINE_STORE(f128, quad);
#ifdef __FLT16_MANT_DIG__
DEFINE_STORE(f16, _Float16);
#endif

struct type {
    MPI_Datatype handle;
    enum group group;
    const struct format *first, *second; /* the second is an imaginary part or an index */
};

// clang-format off
#define ONE(NAME, group, format) {MPI_##NAME, group, &(format), NULL}
#define TWO(NAME, group, first, second) {MPI_##NAME, group, &(first), &(second)}
static const struct type types[] = {
    ONE(CHAR, CHAR_MIN < 0 ? SIGNED : UNSIGNED, i8), ONE(CHARACTER, CHAR_MIN < 0 ? SIGNED : UNSIGNED, i8),
    ONE(SIGNED_CHAR, SIGNED, i8), ONE(SHORT, SIGNED, i16), ONE(INT, SIGNED, i32), ONE(LONG, SIGNED, i64),
    ONE(LONG_LONG, SIGNED, i64), ONE(AINT, SIGNED, i64), ONE(COUNT, SIGNED, i64), ONE(OFFSET, SIGNED, i64),
    ONE(INT8_T, SIGNED, i8), ONE(INT16_T, SIGNED, i16), ONE(INT32_T, SIGNED, i32), ONE(INT64_T, SIGNED, i64),
    ONE(INTEGER, SIGNED, i32), ONE(INTEGER1, SIGNED, i8), ONE(INTEGER2, SIGNED, i16),
    ONE(INTEGER4, SIGNED, i32), ONE(INTEGER8, SIGNED, i64), ONE(INTEGER16, SIGNED, i128),
    ONE(UNSIGNED_CHAR, UNSIGNED, i8), ONE(UNSIGNED_SHORT, UNSIGNED, i16), ONE(UNSIGNED, UNSIGNED, i32),
    ONE(UNSIGNED_LONG, UNSIGNED, i64), ONE(UNSIGNED_LONG_LONG, UNSIGNED, i64), ONE(UINT8_T, UNSIGNED, i8),
    ONE(UINT16_T, UNSIGNED, i16), ONE(UINT32_T, UNSIGNED, i32), ONE(UINT64_T, UNSIGNED, i64),
    ONE(FLOAT, REAL, f32), ONE(DOUBLE, REAL, f64), ONE(LONG_DOUBLE, REAL, f80), ONE(REAL, REAL, f32),
    ONE(DOUBLE_PRECISION, REAL, f64), ONE(REAL4, REAL, f32), ONE(REAL8, REAL, f64), ONE(REAL16, REAL, f128),
    TWO(C_COMPLEX, COMPLEX, f32, f32), TWO(C_DOUBLE_COMPLEX, COMPLEX, f64, f64),
    TWO(C_LONG_DOUBLE_COMPLEX, COMPLEX, f80, f80), TWO(CXX_FLOAT_COMPLEX, COMPLEX, f32, f32),
    TWO(CXX_DOUBLE_COMPLEX, COMPLEX, f64, f64), TWO(CXX_LONG_DOUBLE_COMPLEX, COMPLEX, f80, f80),
    TWO(COMPLEX, COMPLEX, f32, f32), TWO(DOUBLE_COMPLEX, COMPLEX, f64, f64), TWO(COMPLEX8, COMPLEX, f32, f32),
    TWO(COMPLEX16, COMPLEX, f64, f64), TWO(COMPLEX32, COMPLEX, f128, f128),
#ifdef __FLT16_MANT_DIG__
    ONE(REAL2, REAL, f16), TWO(COMPLEX4, COMPLEX, f16, f16),
#endif
    ONE(C_BOOL, LOGICAL, i8), ONE(CXX_BOOL, LOGICAL, i8), ONE(LOGICAL, LOGICAL, i32),
    ONE(LOGICAL1, LOGICAL, i8), ONE(LOGICAL2, LOGICAL, i16), ONE(LOGICAL4, LOGICAL, i32),
    ONE(LOGICAL8, LOGICAL, i64), ONE(LOGICAL16, LOGICAL, i128),
    ONE(BYTE, BYTE, i8), ONE(PACKED, TEXT, i8), ONE(WCHAR, TEXT, i32),
    TWO(SHORT_INT, PAIR, i16, i32), TWO(2INT, PAIR, i32, i32), TWO(LONG_INT, PAIR, i64, i32),
    TWO(FLOAT_INT, PAIR, f32, i32), TWO(DOUBLE_INT, PAIR, f64, i32), TWO(LONG_DOUBLE_INT, PAIR, f80, i32),
    TWO(2INTEGER, PAIR, i32, i32), TWO(2REAL, PAIR, f32, f32), TWO(2DOUBLE_PRECISION, PAIR, f64, f64),
};

static const struct operation {
    MPI_Op handle;
    int groups;
} operations[] = {
    {MPI_SUM, INTEGER | REAL | COMPLEX}, {MPI_PROD, INTEGER | REAL | COMPLEX},
    {MPI_MIN, INTEGER | REAL}, {MPI_MAX, INTEGER | REAL},
    {MPI_LAND, INTEGER | LOGICAL}, {MPI_LOR, INTEGER | LOGICAL}, {MPI_LXOR, INTEGER | LOGICAL},
    {MPI_BAND, INTEGER | BYTE}, {MPI_BOR, INTEGER | BYTE}, {MPI_BXOR, INTEGER | BYTE},
    {MPI_MINLOC, PAIR}, {MPI_MAXLOC, PAIR}, {MPI_REPLACE, 0}, {MPI_NO_OP, 0},
};
// clang-format on

struct value {
    int first, second;
};

static struct value combine(MPI_Op op, enum group group, struct value low, struct value high) {
    int a = low.first, b = high.first;
    bool below = group == UNSIGNED ? (unsigned)a < (unsigned)b : a < b;
    if (group == PAIR && a == b)
        return low.second < high.second ? low : high;
    if (op == MPI_MIN || op == MPI_MINLOC)
        return below ? low : high;
    if (op == MPI_MAX || op == MPI_MAXLOC)
        return below ? high : low;
    if (op == MPI_SUM)
        return (struct value){a + b, low.second + high.second};
    if (op == MPI_PROD)
        return (struct value){a * b - low.second * high.second, a * high.second + low.second * b};
    int logical = op == MPI_LAND ? a && b : op == MPI_LOR ? a || b : !a != !b;
    return (struct value){op == MPI_BAND   ? a & b
                          : op == MPI_BOR  ? a | b
                          : op == MPI_BXOR ? a ^ b
                                           : logical,
                          0};
}

static struct value value_of(const struct type *type, int rank, int index) {
    uint64_t seed = 1000 * rank + index;
    int first = type->group == LOGICAL ? random_below(&seed, 2) : random_below(&seed, 9) - 4;
    return (struct value){first, type->second ? random_below(&seed, 9) - 4 : 0};
}

/* Where the second number lies; an element is twice that. */
static int half_of(const struct type *type) {
    return type->second && type->second->size > type->first->size ? type->second->size : type->first->size;
}

static char *element(const struct type *type, char *array, long index) {
    return array + index * half_of(type) * (type->second ? 2 : 1);
}

static void store(const struct type *type, char *to, struct value value) {
    type->first->store(to, value.first);
    if (type->second)
        type->second->store(to + half_of(type), value.second);
}

static void fill(const struct type *type, char *array, int rank) {
    for (int i = 0; i < COUNT; i++)
        store(type, element(type, array, i), value_of(type, rank, i));
}

static void check_result(const struct type *type, MPI_Op op, char *result, int ranks) {
    for (int i = 0; i < COUNT; i++) {
        struct value value = value_of(type, 0, i);
        for (int rank = 1; rank < ranks; rank++)
            value = combine(op, type->group, value, value_of(type, rank, i));
        char expected[WIDEST], *got = element(type, result, i);
        store(type, expected, value);
        int half = half_of(type);
        CHECK_THAT(type->first->equal(got, expected) &&
                       (!type->second || type->second->equal(got + half, expected + half)),
                   "element %d of type %d under operation %d", i, MPI_Type_toint(type->handle),
                   MPI_Op_toint(op));
    }
    CHECK_EQUAL(*element(type, result, COUNT), UNTOUCHED);
}

/* Locally at odd addresses, and then over all ranks as one element of a derived type. */
static void check_type(const struct type *type) {
    int rank, size;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Datatype array;
    MPI_Type_contiguous(COUNT, type->handle, &array);
    MPI_Type_commit(&array);
    for (const struct operation *op = operations; op < operations + COUNT_OF(operations); op++) {
        char in[COUNT * WIDEST + 4], inout[COUNT * WIDEST + 4];
        memset(inout, UNTOUCHED, sizeof inout);
        fill(type, in + 1, 0);
        fill(type, inout + 3, 1);
        int code = MPI_Reduce_local(in + 1, inout + 3, COUNT, type->handle, op->handle);
        CHECK_CLASS(code, op->groups & type->group ? MPI_SUCCESS : MPI_ERR_OP);
        if (code != MPI_SUCCESS)
            continue;
        check_result(type, op->handle, inout + 3, 2);
        memset(inout, UNTOUCHED, sizeof inout);
        fill(type, in, rank);
        MPI_Allreduce(in, inout, 1, array, op->handle, MPI_COMM_WORLD);
        check_result(type, op->handle, inout, size);
    }
    MPI_Type_free(&array);
}

static void test_unnamed_types(void) {
    struct type kind = {MPI_DATATYPE_NULL, REAL, &f80, NULL};
    MPI_Type_create_f90_real(18, MPI_UNDEFINED, &kind.handle);
    check_type(&kind);
}

static void test_nan_is_located(void) {
    struct {
        double value;
        int index;
    } low[] = {{NAN, 4}, {1, 1}, {NAN, 9}}, high[] = {{1, 2}, {NAN, 5}, {NAN, 6}};
    MPI_Reduce_local(low, high, 3, MPI_DOUBLE_INT, MPI_MINLOC);
    for (int i = 0; i < 3; i++)
        CHECK(isnan(high[i].value) && high[i].index == 4 + i);
}

static void test_sums_wrap(void) {
    for (int count = 1; count <= 200; count++) {
        for (int shift = 0; shift < 64; shift++) {
            short addends[200], sums[200];
            char memory[sizeof sums + 64];
            for (int i = 0; i < count; i++)
                addends[i] = 16384;
            memcpy(memory + shift, addends, count * sizeof(short));
            MPI_Reduce_local(addends, memory + shift, count, MPI_SHORT, MPI_SUM);
            memcpy(sums, memory + shift, count * sizeof(short));
            for (int i = 0; i < count; i++)
                CHECK_EQUAL(sums[i], -32768);
        }
    }
}

static void test_derived_types(void) {
    MPI_Datatype shifted, gapped, mixed;
    int sums[4] = {1, 2, 3, 4};
    MPI_Type_create_indexed_block(1, 2, (int[]){1}, MPI_INT, &shifted);
    MPI_Type_vector(2, 1, 2, MPI_INT, &gapped);
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 4}, (MPI_Datatype[]){MPI_INT, MPI_FLOAT},
                           &mixed);
    MPI_Datatype *all[] = {&shifted, &gapped, &mixed};
    for (int i = 0; i < COUNT_OF(all); i++) {
        MPI_Type_commit(all[i]);
        CHECK_CLASS(MPI_Reduce_local((int[]){10, 20, 30, 40}, sums, 1, *all[i], MPI_SUM),
                    i ? MPI_ERR_OP : MPI_SUCCESS);
        CHECK(memcmp(sums, (int[]){1, 22, 33, 4}, sizeof sums) == 0);
        MPI_Type_free(all[i]);
    }
}

static void test_bad_input(void) {
    char text[MPI_MAX_ERROR_STRING];
    double number = 0;
    MPI_Error_string(MPI_Reduce_local(&(double){1}, &number, 1, MPI_DOUBLE, MPI_BXOR), text, &(int){0});
    CHECK_THAT(strstr(text, "MPI_BXOR") && strstr(text, "MPI_DOUBLE"), "%s", text);
    CHECK_CLASS(MPI_Reduce_local(MPI_IN_PLACE, &number, 1, MPI_DOUBLE, MPI_SUM), MPI_ERR_BUFFER);
    CHECK_CLASS(MPI_Reduce_local(&number, NULL, 1, MPI_DOUBLE, MPI_SUM), MPI_ERR_BUFFER);
    CHECK_CLASS(MPI_Reduce_local(NULL, NULL, 0, MPI_DOUBLE, MPI_SUM), MPI_SUCCESS);
    MPI_Op op = MPI_SUM;
    CHECK_CLASS(MPI_Op_free(&op), MPI_ERR_OP);
    CHECK(op == MPI_SUM);
    CHECK_CLASS(MPI_Op_create(NULL, 1, &op), MPI_ERR_ARG);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    for (int i = 0; i < COUNT_OF(types); i++)
        check_type(&types[i]);
    test_unnamed_types();
    test_nan_is_located();
    test_sums_wrap();
    test_derived_types();
    test_bad_input();
    MPI_Finalize();
    return 0;
}
