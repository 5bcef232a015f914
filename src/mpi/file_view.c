/* Setting views, and finding offsets in them. */
#include "base/hash.h"
#include "coll/groups.h"
#include "mpi/datatype_make.h"
#include "mpi/file.h"
#include "mpi/file_datarep.h"
#include "mpi/rules.h"

static int check_filetype(const struct mpi_file *file, const struct mpi_datatype *filetype,
                          const struct view *view, long long etype_bytes) {
    const struct layout *tile = view->tile;
    const char *name = mpi_datatype_describe(filetype);
    if (tile->size % etype_bytes != 0)
        return mpi_error(MPI_ERR_TYPE, "filetype = %s has %lld bytes, which are not whole etypes of %lld",
                         name, (long long)tile->size, etype_bytes);
    if (tile->size > 0 && (tile->true_lower_bound < 0 || tile->extent < 0))
        return mpi_error(MPI_ERR_TYPE, "filetype = %s has a negative displacement or extent", name);
    if (!view->survey.ascends && !(file->amode & MPI_MODE_RDONLY))
        return mpi_error(MPI_ERR_TYPE, "filetype = %s overlaps itself or goes backwards, in a writable file",
                         name);
    return MPI_SUCCESS;
}

/* Makes the engine's view, and finds how large and how wide an etype is in the file. */
static int lay_out(const struct mpi_file *file, struct mpi_view *view, int64_t displacement,
                   struct view *made, int64_t *etype_extent) {
    struct layout *layout;
    int error = mpi_datarep_layout(view->datarep, view->abi, view->etype, &layout);
    if (error)
        return error;
    int64_t etype_bytes = layout->size;
    *etype_extent = layout->extent;
    layout_release(layout);
    if ((error = mpi_datarep_layout(view->datarep, view->abi, view->filetype, &layout)))
        return error;
    struct view engine_view = view_make(displacement, layout);
    layout_release(layout);
    if ((error = check_filetype(file, view->filetype, &engine_view, etype_bytes))) {
        view_release(&engine_view);
        return error;
    }
    view_release(made);
    *made = engine_view;
    view->etype_bytes = etype_bytes;
    return MPI_SUCCESS;
}

/* MPI_File_set_view is not among the calls that may run the program's extent function. */
int mpi_file_prepare_view(struct mpi_file *file) {
    if (likely(file->view.etype_bytes))
        return MPI_SUCCESS;
    struct mpi_view view = file->view;
    struct view made = view_make(0, &layout_byte);
    int error = lay_out(file, &view, file->io.view.displacement, &made, &(int64_t){0});
    if (error || file->view.etype_bytes) { /* another thread may have been quicker */
        view_release(&made);
        return error;
    }
    view_release(&file->io.view);
    file->io.view = made;
    file->view = view;
    return MPI_SUCCESS;
}

static int check_view(const struct mpi_file *file, long long disp, const struct mpi_view *view,
                      const char *datarep) {
    bool is_sequential = file->amode & MPI_MODE_SEQUENTIAL;
    if (is_sequential && disp != MPI_DISPLACEMENT_CURRENT)
        return mpi_error(MPI_ERR_ARG, "disp = %lld, but a sequential file needs MPI_DISPLACEMENT_CURRENT",
                         disp);
    if (!is_sequential && disp == MPI_DISPLACEMENT_CURRENT)
        return mpi_error(MPI_ERR_ARG, "disp = MPI_DISPLACEMENT_CURRENT needs MPI_MODE_SEQUENTIAL");
    if (!view->datarep)
        return mpi_error(MPI_ERR_UNSUPPORTED_DATAREP, "datarep = \"%.128s\" is not a known representation",
                         datarep);
    if (view->etype->layout->size == 0)
        return mpi_error(MPI_ERR_TYPE, "etype = %s has no data", mpi_datatype_describe(view->etype));
    return mpi_check_committed(view->etype, "etype") ?: mpi_check_committed(view->filetype, "filetype");
}

static int byte_offset(const struct mpi_file *file, int64_t position, int64_t *offset) {
    const struct view *view = &file->io.view;
    if (view->tile->size > 0 && !view_reaches(view, position + 1))
        return mpi_error(MPI_ERR_ARG, "etype number %lld of the view lies past 2^62 bytes",
                         (long long)(position / file->view.etype_bytes));
    *offset = view->tile->size > 0 ? view_offset(view, position) : view->displacement;
    return MPI_SUCCESS;
}

/* Collective: once all ranks have finished with the pointer. */
static int find_current_displacement(struct mpi_file *file, int64_t *displacement) {
    io_settle(&file->io);
    group_synchronize(file->io.group);
    int64_t position = pointer_get(&file->io.shared);
    *displacement = file->io.view.displacement;
    if (position == 0)
        return MPI_SUCCESS;
    return mpi_file_prepare_view(file) ?: byte_offset(file, position, displacement);
}

static int64_t digest_of(const char *datarep, int64_t etype_extent) {
    return (int64_t)hash_bytes((uint64_t)etype_extent, datarep, strlen(datarep));
}

int tutti_mpi_file_set_view(struct mpi_file *fh, int64_t disp, struct mpi_datatype *etype,
                            struct mpi_datatype *filetype, const char *datarep, struct mpi_info *info,
                            const struct mpi_abi *abi) {
    struct mpi_view view = {mpi_datatype_hold(etype), mpi_datatype_hold(filetype), mpi_datarep_find(datarep),
                            abi, 0};
    int error = check_view(fh, disp, &view, datarep);
    if (fh->amode & MPI_MODE_SEQUENTIAL) {
        int current_error = find_current_displacement(fh, &disp);
        error = error ?: current_error;
    }
    struct view made = view_make(disp, &layout_byte);
    int64_t etype_extent = 0;
    if (!error && view.datarep->kind != DATAREP_REGISTERED)
        error = lay_out(fh, &view, disp, &made, &etype_extent);
    error = mpi_file_meet(fh, error, error ? 0 : digest_of(view.datarep->name, etype_extent),
                          "datarep, or the extent of etype,");
    if (!error) {
        struct mpi_view old = fh->view;
        struct view old_made = fh->io.view;
        fh->view = view;
        fh->io.view = made;
        view = old;
        made = old_made;
        fh->position = 0;
        mpi_file_take_hints(fh, info);
        pointer_set(&fh->io.shared, 0);
    }
    view_release(&made);
    mpi_datatype_release(view.etype);
    mpi_datatype_release(view.filetype);
    return error;
}

int tutti_mpi_file_get_view(struct mpi_file *fh, int64_t *disp, struct mpi_datatype **etype,
                            struct mpi_datatype **filetype, struct mpi_string datarep) {
    *disp = fh->io.view.displacement;
    mpi_datatype_lend(*etype = fh->view.etype);
    mpi_datatype_lend(*filetype = fh->view.filetype);
    mpi_string_print(datarep, "%s", fh->view.datarep->name);
    return MPI_SUCCESS;
}

int tutti_mpi_file_get_type_extent(struct mpi_file *fh, struct mpi_datatype *datatype, int64_t *extent,
                                   const struct mpi_abi *abi) {
    struct layout *layout;
    int error = mpi_datarep_layout(fh->view.datarep, abi, datatype, &layout);
    if (error)
        return error;
    *extent = layout->extent;
    layout_release(layout);
    return MPI_SUCCESS;
}

int mpi_file_position_of(const struct mpi_file *file, int64_t offset, const char *name, int64_t *position) {
    if (offset < 0 || __builtin_mul_overflow(offset, file->view.etype_bytes, position) ||
        *position > VIEW_MOST_OFFSET)
        return mpi_error(MPI_ERR_ARG, "%s = %lld is %s", name, (long long)offset,
                         offset < 0 ? "negative" : "past 2^62 bytes");
    return MPI_SUCCESS;
}

int mpi_file_end(const struct mpi_file *file, int64_t *position) {
    int64_t size;
    int error = mpi_file_error(io_size(&file->io, &size), "find the size of", file->name);
    *position = round_up(view_end(&file->io.view, size), file->view.etype_bytes);
    return error;
}

int tutti_mpi_file_get_byte_offset(struct mpi_file *fh, int64_t offset, int64_t *disp) {
    int64_t position;
    return mpi_file_prepare_view(fh)
               ?: mpi_file_position_of(fh, offset, "offset", &position) ?: byte_offset(fh, position, disp);
}
