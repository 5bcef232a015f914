/* Moving and reading a file's two pointers, the individual and the shared. */
#include "base/hash.h"
#include "mpi/file.h"
#include "mpi/rules.h"

static int check_positioning(struct mpi_file *file) {
    return mpi_file_check_not_sequential(file) ?: mpi_file_prepare_view(file);
}

/* `*position` is where the pointer is, and then where it is to go. */
static int seek(const struct mpi_file *file, int64_t offset, int whence, int64_t *position) {
    int64_t base = whence == MPI_SEEK_CUR ? *position : 0, sought;
    int error = whence == MPI_SEEK_END ? mpi_file_end(file, &base) : MPI_SUCCESS;
    if (__builtin_add_overflow(offset, base / file->view.etype_bytes, &offset))
        offset = INT64_MAX;
    error = error ?: mpi_file_position_of(file, offset, "the offset that is sought", &sought);
    if (!error)
        *position = sought;
    return error;
}

int tutti_mpi_file_seek(struct mpi_file *fh, int64_t offset, int whence) {
    return check_positioning(fh) ?: seek(fh, offset, whence, &fh->position);
}

int tutti_mpi_file_seek_shared(struct mpi_file *fh, int64_t offset, int whence) {
    int error =
        mpi_file_meet(fh, check_positioning(fh), (int64_t)hash_add(offset, whence), "offset, or whence,");
    if (error)
        return error;
    int64_t position = 0;
    if (fh->io.group->rank == 0) {
        position = pointer_get(&fh->io.shared);
        error = seek(fh, offset, whence, &position);
    }
    error = mpi_file_meet(fh, error, 0, NULL);
    if (!error)
        pointer_set(&fh->io.shared, position);
    return error;
}

int tutti_mpi_file_get_position(struct mpi_file *fh, int64_t *offset) {
    int error = check_positioning(fh);
    if (!error)
        *offset = fh->position / fh->view.etype_bytes;
    return error;
}

int tutti_mpi_file_get_position_shared(struct mpi_file *fh, int64_t *offset) {
    int error = check_positioning(fh);
    if (!error)
        *offset = pointer_get(&fh->io.shared) / fh->view.etype_bytes;
    return error;
}
