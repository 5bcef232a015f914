/* MPI_Alloc_mem and MPI_Free_mem. */
#include "model.h"

static const MPI_Aint sizes[] = {0, 1, 100, 4095, 4096, 4097, 70000, 3 << 20};

static char *allocate(MPI_Aint size, MPI_Info info, uintptr_t alignment, int fill) {
    char *block;
    CHECK_EQUAL(MPI_Alloc_mem(size, info, &block), MPI_SUCCESS);
    CHECK_EQUAL((uintptr_t)block % alignment, 0);
    return memset(block, fill, size);
}

static void check_and_release(char *block, MPI_Aint size, int fill) {
    CHECK(size == 0 || (block[0] == (char)fill && memcmp(block, block + 1, size - 1) == 0));
    CHECK_EQUAL(MPI_Free_mem(block), MPI_SUCCESS);
}

static void test_blocks_do_not_overlap(void) {
    char *blocks[16] = {0};
    MPI_Aint lengths[COUNT_OF(blocks)];
    uint64_t seed = 6;
    for (int step = 0; step < 100; step++) {
        int i = random_below(&seed, COUNT_OF(blocks));
        if (blocks[i])
            check_and_release(blocks[i], lengths[i], i);
        lengths[i] = sizes[random_below(&seed, COUNT_OF(sizes))];
        blocks[i] = allocate(lengths[i], MPI_INFO_NULL, _Alignof(long double), i);
    }
    for (int i = 0; i < COUNT_OF(blocks); i++)
        if (blocks[i])
            check_and_release(blocks[i], lengths[i], i);
}

static void test_messages(const char *alignment) {
    MPI_Info info = info_with("mpi_minimum_memory_alignment", alignment);
    int me = world_rank(), right = (me + 1) % world_size(), left = (me + world_size() - 1) % world_size();
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        char *sent = allocate(sizes[i], info, atoi(alignment), me);
        char *heard = allocate(sizes[i], info, atoi(alignment), -1);
        MPI_Sendrecv(sent, (int)sizes[i], MPI_CHAR, right, 0, heard, (int)sizes[i], MPI_CHAR, left, 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        check_and_release(sent, sizes[i], me);
        check_and_release(heard, sizes[i], left);
    }
    MPI_Info_free(&info);
}

static void test_refusals(void) {
    char *block = NULL, *foreign = malloc(16);
    CHECK_CLASS(MPI_Alloc_mem((MPI_Aint)1 << 46, MPI_INFO_NULL, &block), MPI_ERR_NO_MEM);
    CHECK_CLASS(MPI_Alloc_mem(INTPTR_MAX, MPI_INFO_NULL, &block), MPI_ERR_NO_MEM);
    CHECK_CLASS(MPI_Alloc_mem(-1, MPI_INFO_NULL, &block), MPI_ERR_SIZE);
    MPI_Info info = info_with("mpi_minimum_memory_alignment", "48");
    CHECK_CLASS(MPI_Alloc_mem(8, info, &block), MPI_ERR_INFO_VALUE);
    MPI_Info_free(&info);
    CHECK(block == NULL);

    CHECK_CLASS(MPI_Free_mem(foreign), MPI_ERR_BASE);
    CHECK_EQUAL(MPI_Free_mem(NULL), MPI_SUCCESS);
    free(foreign);
    for (int i = 2; i < COUNT_OF(sizes); i++) {
        block = allocate(sizes[i], MPI_INFO_NULL, 1, 7);
        CHECK_CLASS(MPI_Free_mem(block + 64), MPI_ERR_BASE);
        check_and_release(block, sizes[i], 7);
        CHECK_CLASS(MPI_Free_mem(block), MPI_ERR_BASE);
    }
}

int main(void) {
    MPI_Init(NULL, NULL);
    return_errors();
    test_blocks_do_not_overlap();
    test_messages("2");
    test_messages(" +1024 ");
    test_messages("2097152");
    test_refusals();
    MPI_Finalize();
}
