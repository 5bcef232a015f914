/* The hints of files. One that is not understood is ignored, as the standard asks. */
#include "mpi/file.h"
#include "mpi/info.h"
#include "mpi/rules.h"
#include "mpi/session.h"

int mpi_file_permissions_hint(const struct mpi_info *info) {
    int64_t permissions = mpi_info_number(info, "file_perm", 8);
    return permissions <= 07777 ? (int)permissions : -1;
}

void mpi_file_take_hints(struct mpi_file *file, const struct mpi_info *info) {
    struct io_hints *hints = &file->io.hints;
    int64_t bytes = mpi_info_number(info, "cb_buffer_size", 10),
            nodes = mpi_info_number(info, "cb_nodes", 10);
    if (bytes > 0)
        hints->buffer_bytes = min64(max64(bytes, IO_LEAST_BUFFER_BYTES), IO_MOST_BUFFER_BYTES);
    if (nodes > 0)
        hints->aggregators = (int)min64(nodes, file->io.group->size);
    if (mpi_info_says(info, "collective_buffering", hints->merges ? "false" : "true"))
        hints->merges = !hints->merges;
}

/* Ranks need not agree on hints, so this needs no meeting. */
int tutti_mpi_file_set_info(struct mpi_file *fh, struct mpi_info *info) {
    mpi_file_take_hints(fh, info);
    return MPI_SUCCESS;
}

int tutti_mpi_file_get_info(struct mpi_file *fh, struct mpi_info **info_used) {
    const struct io_hints *hints = &fh->io.hints;
    struct mpi_info *info = *info_used = mpi_info_new();
    mpi_info_print(info, "filename", "%s", fh->name);
    mpi_info_print(info, "collective_buffering", hints->merges ? "true" : "false");
    mpi_info_print(info, "cb_buffer_size", "%lld", (long long)hints->buffer_bytes);
    mpi_info_print(info, "cb_nodes", "%d", hints->aggregators ?: fh->io.leader_count);
    if (fh->permissions >= 0)
        mpi_info_print(info, "file_perm", "%04o", fh->permissions);
    mpi_session_add_memory_kinds(fh->session, info);
    return MPI_SUCCESS;
}
