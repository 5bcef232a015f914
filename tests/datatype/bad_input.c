/* Bad input gets the standard's class and a message with the argument's value, and changes nothing. */
#include "cases.h"

static void test_constructors(void) {
    MPI_Datatype type, far;
    CHECK_REFUSAL(MPI_Type_contiguous(-1, MPI_INT, &type), MPI_ERR_COUNT, "count = -1");
    CHECK_REFUSAL(MPI_Type_indexed(2, (int[]){1, -4}, (int[]){0, 1}, MPI_INT, &type), MPI_ERR_ARG,
                  "blocklengths[1] = -4");
    CHECK_REFUSAL(MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 8},
                                         (MPI_Datatype[]){MPI_INT, MPI_DATATYPE_NULL}, &type),
                  MPI_ERR_TYPE, "types[1]");
    CHECK_REFUSAL(MPI_Type_create_f90_real(34, 0, &type), MPI_ERR_ARG, "p = 34");
    CHECK_REFUSAL(MPI_Type_create_f90_integer(39, &type), MPI_ERR_ARG, "r = 39");
    CHECK_REFUSAL(MPI_Type_match_size(MPI_TYPECLASS_REAL, 1, &type), MPI_ERR_ARG, "size = 1");

    MPI_Type_create_resized(MPI_INT, 0, INT64_MAX / 2, &far);
    int codes[] = {
        MPI_Type_contiguous_c(INT64_MAX / 2, MPI_INT, &type),
        MPI_Type_contiguous(3, far, &type),
        MPI_Type_vector(2, 1, 3, far, &type),
        MPI_Type_indexed(1, (int[]){1}, (int[]){-3}, far, &type),
        MPI_Type_create_hindexed_block(2, 1, (MPI_Aint[]){INT64_MIN, 8}, MPI_INT, &type),
        MPI_Type_create_resized(MPI_INT, 1, INT64_MAX, &type),
        MPI_Type_create_subarray(1, (int[]){3}, (int[]){1}, (int[]){0}, MPI_ORDER_C, far, &type),
    };
    for (int i = 0; i < COUNT_OF(codes); i++)
        CHECK_REFUSAL(codes[i], MPI_ERR_VALUE_TOO_LARGE, "");
    CHECK(type == MPI_DATATYPE_NULL);
    MPI_Type_free(&far);
}

static int subarray(int ndims, int size, int subsize, int start) {
    MPI_Datatype type;
    return MPI_Type_create_subarray(ndims, &size, &subsize, &start, MPI_ORDER_C, MPI_INT, &type);
}

static int darray(int size, int rank, int distrib, int darg) {
    MPI_Datatype type;
    return MPI_Type_create_darray(size, rank, 1, (int[]){10}, &distrib, &darg, (int[]){2}, MPI_ORDER_C,
                                  MPI_INT, &type);
}

static void test_arrays(void) {
    CHECK_REFUSAL(subarray(0, 4, 1, 0), MPI_ERR_ARG, "ndims = 0");
    CHECK_REFUSAL(subarray(1, -4, 1, 0), MPI_ERR_ARG, "sizes[0] = -4");
    CHECK_REFUSAL(subarray(1, 4, 5, 0), MPI_ERR_ARG, "subsizes[0] = 5");
    CHECK_REFUSAL(subarray(1, 4, 2, 3), MPI_ERR_ARG, "starts[0] = 3");
    CHECK_REFUSAL(darray(2, 2, MPI_DISTRIBUTE_CYCLIC, 1), MPI_ERR_ARG, "rank = 2");
    CHECK_REFUSAL(darray(3, 0, MPI_DISTRIBUTE_CYCLIC, 1), MPI_ERR_ARG, "size = 3");
    CHECK_REFUSAL(darray(2, 0, MPI_DISTRIBUTE_CYCLIC, 0), MPI_ERR_ARG, "dargs[0] = 0");
    CHECK_REFUSAL(darray(2, 0, MPI_DISTRIBUTE_BLOCK, 4), MPI_ERR_ARG, "dargs[0] = 4");
    CHECK_REFUSAL(darray(2, 0, 777, 1), MPI_ERR_ARG, "distribs[0] = 777");
}

static void test_too_deep(void) {
    MPI_Datatype type, outer;
    MPI_Type_dup(MPI_CHAR, &type);
    int code = MPI_SUCCESS;
    for (int i = 1; i < 1000000 && code == MPI_SUCCESS; i++) {
        code = MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 3 * i + i % 2},
                                      (MPI_Datatype[]){type, MPI_CHAR}, &outer);
        MPI_Type_free(&type);
        type = outer;
    }
    CHECK_REFUSAL(code, MPI_ERR_VALUE_TOO_LARGE, "deep");
}

static void test_freeing_and_decoding(void) {
    MPI_Datatype type = MPI_INT, stale;
    int number;
    CHECK_REFUSAL(MPI_Type_free(&type), MPI_ERR_TYPE, "MPI_INT");
    CHECK(type == MPI_INT);
    CHECK_REFUSAL(MPI_Type_get_contents(MPI_INT, 0, 0, 0, NULL, NULL, NULL), MPI_ERR_TYPE, "MPI_INT");
    MPI_Type_create_f90_integer(4, &type);
    CHECK_REFUSAL(MPI_Type_free(&type), MPI_ERR_TYPE, "predefined");

    MPI_Type_vector(2, 1, 2, MPI_INT, &type);
    CHECK_REFUSAL(MPI_Type_get_contents(type, 1, 0, 1, &number, NULL, &stale), MPI_ERR_ARG,
                  "max_integers = 1");
    stale = type;
    MPI_Type_free(&type);
    CHECK_REFUSAL(MPI_Type_free(&stale), MPI_ERR_TYPE, "datatype");

    MPI_Type_contiguous_c(2, MPI_INT, &type);
    CHECK_REFUSAL(MPI_Type_get_envelope(type, &number, &number, &number, &number), MPI_ERR_TYPE, "_c form");
    MPI_Type_free(&type);
}

static void test_packing(void) {
    int data[2] = {1, 2}, packed[2] = {0}, position = 1;
    MPI_Comm self = MPI_COMM_SELF;
    CHECK_REFUSAL(MPI_Pack(data, 2, MPI_INT, packed, 8, &position, self), MPI_ERR_TRUNCATE, "outsize = 8");
    CHECK_REFUSAL(MPI_Unpack(packed, 8, &position, data, 2, MPI_INT, self), MPI_ERR_TRUNCATE, "insize = 8");
    CHECK_REFUSAL(MPI_Pack(NULL, 1, MPI_INT, packed, 8, &position, self), MPI_ERR_BUFFER, "inbuf");
    CHECK_REFUSAL(MPI_Pack(data, 1, MPI_INT, NULL, 8, &position, self), MPI_ERR_BUFFER, "outbuf");
    CHECK_REFUSAL(MPI_Pack(data, 1, MPI_INT, packed, 8, &(int){-1}, self), MPI_ERR_ARG, "position = -1");
    CHECK_REFUSAL(MPI_Pack_c(data, INT64_MAX, MPI_INT, packed, 8, &(MPI_Count){0}, self), MPI_ERR_COUNT,
                  "incount");
    CHECK_REFUSAL(MPI_Pack_external("native", data, 1, MPI_INT, packed, 8, &(MPI_Aint){0}),
                  MPI_ERR_UNSUPPORTED_DATAREP, "native");

    MPI_Datatype type;
    MPI_Type_contiguous(1, MPI_INT, &type);
    MPI_Type_set_name(type, "mine");
    CHECK_REFUSAL(MPI_Pack(data, 1, type, packed, 8, &position, self), MPI_ERR_TYPE, "mine is not committed");
    MPI_Type_free(&type);
    CHECK(position == 1 && packed[0] == 0 && packed[1] == 0 && data[0] == 1 && data[1] == 2);
    CHECK_EQUAL(MPI_Pack(NULL, 0, MPI_INT, NULL, 0, &(int){0}, self), MPI_SUCCESS);
}

void test_bad_input(void) {
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    test_constructors();
    test_arrays();
    test_too_deep();
    test_freeing_and_decoding();
    test_packing();
}
