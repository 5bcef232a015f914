/* What the tests of single cases share. */
#pragma once

#include "answers.h"

void test_decoding(void);
void test_external32(void);
void test_bad_input(void);

#define CHECK_BOUNDS(type, expected_size, expected_lower, expected_extent)                                   \
    do {                                                                                                     \
        MPI_Count size_, lower_, extent_;                                                                    \
        MPI_Type_size_c(type, &size_);                                                                       \
        MPI_Type_get_extent_c(type, &lower_, &extent_);                                                      \
        CHECK_EQUAL(size_, expected_size);                                                                   \
        CHECK_EQUAL(lower_, expected_lower);                                                                 \
        CHECK_EQUAL(extent_, expected_extent);                                                               \
    } while (0)

static inline MPI_Datatype struct_of_two(MPI_Datatype first, MPI_Aint first_at, MPI_Datatype second,
                                         MPI_Aint second_at) {
    MPI_Datatype type;
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){first_at, second_at},
                           (MPI_Datatype[]){first, second}, &type);
    MPI_Type_commit(&type);
    return type;
}
