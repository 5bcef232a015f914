/* Turns the arguments of a collective into the engine's roots and buffers. */
#include "mpi/collective.h"

const struct mpi_direction_names mpi_names_by_direction[] = {
    [DIRECTION_SEND] = {{"sendbuf", "sendcount", "sendtype"},
                        {"sendbuf", "an element of sendcounts", "the send type"},
                        "sendcounts",
                        "sendtypes"},
    [DIRECTION_RECEIVE] = {{"recvbuf", "recvcount", "recvtype"},
                           {"recvbuf", "an element of recvcounts", "the receive type"},
                           "recvcounts",
                           "recvtypes"},
};

int mpi_collective_other_root(struct coll_call *call, int root) {
    bool two_sided = group_is_two_sided(call->group);
    if (root >= 0)
        return mpi_error(MPI_ERR_ROOT, "root = %d is not a rank of a %s of size %d", root,
                         two_sided ? "remote group" : "communicator", call->group->targets->size);
    if (!two_sided)
        return mpi_error(MPI_ERR_ROOT, "root = %s is only for an intercommunicator",
                         root == MPI_ROOT ? "MPI_ROOT" : "MPI_PROC_NULL");
    call->root = root == MPI_ROOT ? COLL_ROOT_HERE : COLL_ROOT_BESIDE;
    return MPI_SUCCESS;
}

int mpi_bad_place(const char *buffer_name, const struct group *group) {
    return mpi_error(MPI_ERR_BUFFER, "%s = MPI_IN_PLACE is not allowed %s", buffer_name,
                     group_is_two_sided(group) ? "on an intercommunicator" : "here");
}

static int describe_block(const struct mpi_direction_names *names, const struct mpi_blocks *blocks,
                          int64_t offset, int64_t count, const struct mpi_datatype *datatype,
                          struct span *block) {
    char *address = address_plus(blocks->buffer, offset);
    bool is_null = (uintptr_t)address < MPI_NULL_PAGE_BYTES;
    int error = mpi_check_span(is_null ? NULL : address, count, datatype, &names->block, block);
    block->address = address;
    return error;
}

/* In a w form, programs leave the type of an empty block null. */
static int describe_typed_block(const struct mpi_direction_names *names, const struct mpi_blocks *blocks,
                                int index, int64_t count, struct span *block) {
    *block = span_of_bytes(NULL, 0);
    if (count == 0)
        return MPI_SUCCESS;
    struct mpi_datatype *datatype;
    int64_t offset = mpi_counts_at(blocks->arrays->displacements, index);
    return mpi_check_handle_at(HANDLE_DATATYPE, blocks->arrays->types, index, names->types, &datatype)
               ?: describe_block(names, blocks, offset, count, datatype, block);
}

static int describe_varied_block(const struct mpi_direction_names *names, const struct mpi_blocks *blocks,
                                 int index, int64_t count, const struct mpi_datatype *datatype,
                                 struct span *block) {
    int64_t displacement = mpi_counts_at(blocks->arrays->displacements, index), offset;
    if (__builtin_mul_overflow(displacement, datatype->layout->extent, &offset) && count > 0)
        return mpi_error(MPI_ERR_ARG, "%s[%d] = %lld makes more than 2^63 bytes",
                         blocks->arrays->displacements_name, index, (long long)displacement);
    return describe_block(names, blocks, offset, count, datatype, block);
}

int mpi_collective_describe_each(const struct mpi_direction_names *names, const struct mpi_blocks *blocks,
                                 int block_count, struct span *spans) {
    const struct mpi_block_arrays *arrays = blocks->arrays;
    struct mpi_datatype *datatype = NULL;
    int error = mpi_check_pointer(arrays->counts.items, names->counts)
                    ?: mpi_check_pointer(arrays->displacements.items, arrays->displacements_name)
                    ?: blocks->shape == BLOCKS_TYPED
                        ? mpi_check_pointer(arrays->types.items, names->types)
                        : mpi_check_handle(HANDLE_DATATYPE, blocks->type, names->whole.datatype, &datatype);
    for (int i = 0; i < block_count && !error; i++) {
        int64_t count;
        error = mpi_check_count_at(arrays->counts, i, names->counts, &count)
                    ?: datatype ? describe_varied_block(names, blocks, i, count, datatype, &spans[i])
                                : describe_typed_block(names, blocks, i, count, &spans[i]);
    }
    return error;
}
