/* The errors of files, and making them the same on all ranks. */
#include "coll/agree.h"
#include "mpi/file.h"

#include <errno.h>
#include <stdio.h>

static int class_of(int error) {
    switch (error) {
    case ENOENT:
        return MPI_ERR_NO_SUCH_FILE;
    case EEXIST:
        return MPI_ERR_FILE_EXISTS;
    case ENAMETOOLONG:
    case ENOTDIR:
    case EISDIR:
    case ELOOP:
        return MPI_ERR_BAD_FILE;
    case EACCES:
    case EPERM:
        return MPI_ERR_ACCESS;
    case ENOSPC:
        return MPI_ERR_NO_SPACE;
    case EDQUOT:
    case EFBIG:
        return MPI_ERR_QUOTA;
    case EROFS:
        return MPI_ERR_READ_ONLY;
    case EBUSY:
    case ETXTBSY:
        return MPI_ERR_FILE_IN_USE;
    case ENOMEM:
        return MPI_ERR_NO_MEM;
    default:
        return MPI_ERR_IO;
    }
}

static int note(int error, const char *who, const char *verb, const char *filename) {
    errno = error;
    return mpi_error(class_of(error), "%scannot %s \"%.160s\": %m%s", who, verb, filename,
                     error == EFBIG    ? " (see ulimit -f)"
                     : error == ENOMEM ? " (see ulimit -v and -d)"
                                       : "");
}

int mpi_file_error(int error, const char *verb, const char *filename) {
    return error ? note(error, "", verb, filename) : MPI_SUCCESS;
}

int mpi_file_failure(struct io_failure failure, const struct group *group, const char *verb,
                     const char *filename) {
    char who[32] = "";
    if (failure.error && failure.rank != group->rank)
        snprintf(who, sizeof who, "rank %d ", failure.rank);
    return failure.error ? note(failure.error, who, verb, filename) : MPI_SUCCESS;
}

int mpi_file_check_writable(const struct mpi_file *file) {
    if (file->amode & MPI_MODE_RDONLY)
        return mpi_error(MPI_ERR_READ_ONLY, "\"%s\" was opened with MPI_MODE_RDONLY", file->name);
    return MPI_SUCCESS;
}

int mpi_file_check_not_sequential(const struct mpi_file *file) {
    if (file->amode & MPI_MODE_SEQUENTIAL)
        return mpi_error(MPI_ERR_UNSUPPORTED_OPERATION, "\"%s\" was opened with MPI_MODE_SEQUENTIAL",
                         file->name);
    if (file->io.is_stream)
        return mpi_error(MPI_ERR_UNSUPPORTED_OPERATION,
                         "\"%s\" is a pipe or a terminal, which has no offsets", file->name);
    return MPI_SUCCESS;
}

int mpi_file_check_not_split(const struct mpi_file *file) {
    if (file->split)
        return mpi_error(MPI_ERR_IO, "a split collective access to \"%s\" has begun and not ended",
                         file->name);
    return MPI_SUCCESS;
}

int mpi_agree_on_argument(struct group *group, int error, int64_t value, const char *name) {
    int64_t least[] = {error ? (int64_t)group->rank << 32 | error : INT64_MAX, value, ~value};
    agree_on(group, REDUCE_MINIMUM, least, count_of(least));
    if (least[0] != INT64_MAX && (int32_t)least[0] != error)
        return mpi_error((int32_t)least[0], "the call failed on rank %d", (int)(least[0] >> 32));
    if (!error && least[1] != ~least[2])
        return mpi_error(MPI_ERR_NOT_SAME, "%s is not the same on all ranks", name);
    return error;
}

int mpi_file_meet(struct mpi_file *file, int error, int64_t value, const char *name) {
    error = error ?: mpi_file_check_not_split(file);
    io_settle(&file->io);
    return mpi_agree_on_argument(file->io.group, error, value, name);
}
