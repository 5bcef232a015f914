/* What a program may ask about its ABI, and about Fortran's types in it. */
#include "mpi/info.h"
#include "mpi/rules.h"

#include <stdio.h>
#include <string.h>

int tutti_mpi_abi_get_version(int *abi_major, int *abi_minor, const struct mpi_abi *abi) {
    *abi_major = abi->is_standard ? MPI_ABI_VERSION : -1;
    *abi_minor = abi->is_standard ? MPI_ABI_SUBVERSION : -1;
    return MPI_SUCCESS;
}

int tutti_mpi_abi_get_info(struct mpi_info **info) {
    *info = mpi_info_new();
    mpi_info_print(*info, "mpi_aint_size", "%zu", sizeof(MPI_Aint));
    mpi_info_print(*info, "mpi_count_size", "%zu", sizeof(MPI_Count));
    mpi_info_print(*info, "mpi_offset_size", "%zu", sizeof(MPI_Offset));
    return MPI_SUCCESS;
}

/* Fortran's datatypes and its .TRUE. are built in as gfortran has them, so they count as set already. */
int tutti_mpi_abi_get_fortran_info(struct mpi_info **info, const struct mpi_abi *abi) {
    static const char *const optional_types[] = {
        "logical1", "logical2", "logical4",  "logical8",  "logical16",      "integer1", "integer2",
        "integer4", "integer8", "integer16", "real2",     "real4",          "real8",    "real16",
        "complex4", "complex8", "complex16", "complex32", "double_complex",
    };
    if (abi->version < 5) /* each build of its library names other types */
        return MPI_SUCCESS;
    *info = mpi_info_new();
    mpi_info_print(*info, "mpi_logical_size", "%zu", sizeof(int));
    mpi_info_print(*info, "mpi_integer_size", "%zu", sizeof(int));
    mpi_info_print(*info, "mpi_real_size", "%zu", sizeof(float));
    mpi_info_print(*info, "mpi_double_precision_size", "%zu", sizeof(double));
    for (size_t i = 0; i < count_of(optional_types); i++) {
        char key[MPI_MAX_INFO_KEY];
        snprintf(key, sizeof key, "mpi_%s_supported", optional_types[i]);
        mpi_info_print(*info, key, "true");
    }
    return MPI_SUCCESS;
}

int tutti_mpi_abi_get_fortran_booleans(int logical_size, void *logical_true, void *logical_false,
                                       int *is_set) {
    if (logical_size < 1 || logical_size > 16 || (logical_size & (logical_size - 1)) != 0)
        return mpi_error(MPI_ERR_ARG, "logical_size = %d is not 1, 2, 4, 8 or 16", logical_size);
    int error =
        mpi_check_pointer(logical_true, "logical_true") ?: mpi_check_pointer(logical_false, "logical_false");
    if (error)
        return error;
    memset(logical_false, 0, logical_size);
    char *bytes = memset(logical_true, 0, logical_size);
    bytes[__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? 0 : logical_size - 1] = 1;
    *is_set = true;
    return MPI_SUCCESS;
}

int tutti_mpi_abi_set_fortran_info(struct mpi_info *info) {
    (void)info;
    return mpi_error(MPI_ERR_ABI, "Fortran's types are set already; MPI_Abi_get_fortran_info gives them");
}

int tutti_mpi_abi_set_fortran_booleans(int logical_size, void *logical_true, void *logical_false) {
    (void)logical_size, (void)logical_true, (void)logical_false;
    return mpi_error(MPI_ERR_ABI, "Fortran's booleans are set already, to 1 and 0");
}
