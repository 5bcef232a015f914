/* Fortran's array sections as buffers.
 *
 * A buffer with a count and a datatype of its own gets a datatype that finds its data in place. The others,
 * such as a reduction's two, get a copy. */
#include "base/lock.h"
#include "layout/signature.h"
#include "mpi/datatype_make.h"
#include "mpi/fortran.h"
#include "mpi/request.h"
#include "mpi/rules.h"

struct fortran_stand_in {
    struct fortran_stand_in *next;
    struct mpi_datatype *datatype; /* or else: */
    struct span section;
    int64_t element_bytes;
    char *copy, *original; /* only an output has the second, to tell what MPI has changed */
};

static struct fortran_stand_in *add_stand_in(struct fortran_stand_in **list, struct fortran_stand_in made) {
    made.next = *list;
    return *list = must_copy(&made, sizeof made);
}

static int64_t bytes_below(const struct fortran_section *section, int dimension) {
    int64_t bytes = 1;
    for (int i = 0; i < dimension; i++)
        bytes *= section->dimensions[i].count;
    return bytes;
}

/* Where the section has the byte that would be at `position` in one run. */
static int64_t offset_of(const struct fortran_section *section, int64_t position) {
    int64_t offset = 0;
    for (int i = 0; i < section->rank; position /= section->dimensions[i++].count)
        offset += position % section->dimensions[i].count * section->dimensions[i].stride;
    return offset;
}

/* The first `bytes`: so many whole steps of the last dimension, then of the one before, and so on.
 * Nothing here can overflow, since the section is in memory. */
static struct layout *leading_part(const struct fortran_section *section, int64_t bytes) {
    struct layout *steps[count_of(section->dimensions)], *whole = layout_hold(&layout_byte), *made = NULL;
    struct layout_block blocks[count_of(steps)];
    for (int i = 0; i < section->rank; i++) {
        struct fortran_dimension dimension = section->dimensions[i];
        int64_t rest = i + 1 < section->rank ? bytes % (whole->size * dimension.count) : bytes;
        struct layout *inner = whole;
        layout_vector(rest / inner->size, 1, dimension.stride, inner, &steps[i]);
        layout_vector(dimension.count, 1, dimension.stride, inner, &whole);
        layout_release(inner);
        blocks[section->rank - 1 - i] = (struct layout_block){offset_of(section, bytes - rest), 1, steps[i]};
    }
    layout_blocks(blocks, section->rank, &made);
    layout_release(whole);
    for (int i = 0; i < section->rank; i++)
        layout_release(steps[i]);
    return made;
}

struct runs {
    const struct fortran_section *section;
    struct layout_block *blocks;
    int64_t count, capacity;
};

static void add_run(struct runs *runs, int64_t position, int64_t bytes) {
    int64_t longest = runs->section->dimensions[0].count;
    for (int64_t piece; bytes > 0; position += piece, bytes -= piece) {
        piece = min64(bytes, longest - position % longest);
        if (runs->count == runs->capacity)
            runs->blocks =
                must_realloc(runs->blocks, runs->capacity = 2 * runs->count + 16, sizeof *runs->blocks);
        runs->blocks[runs->count++] =
            (struct layout_block){offset_of(runs->section, position), piece, &layout_byte};
    }
}

static void add_loop(struct runs *runs, int64_t origin, struct loop loop) {
    const struct pattern *body = loop.body;
    for (int64_t i = 0, start = origin + loop.offset; i < loop.count; i++, start += loop.stride) {
        if (!body)
            add_run(runs, start, loop.size);
        for (int64_t j = 0; body && j < body->count; j++)
            add_loop(runs, start, pattern_entry(body, j));
    }
}

/* Data with gaps or in another order is followed run by run. */
static struct layout *scattered_part(const struct fortran_section *section, const struct layout *data) {
    struct runs runs = {.section = section};
    struct layout *made = NULL;
    add_loop(&runs, 0, data->plan);
    layout_blocks(runs.blocks, runs.count, &made);
    free(runs.blocks);
    return made;
}

/* Whether each partition is the one before, moved by the same distance. */
static bool divides_evenly(const struct fortran_section *section, int partitions, int64_t bytes) {
    for (int i = 0; i < section->rank && bytes % bytes_below(section, i) == 0; i++)
        if (bytes * partitions <= bytes_below(section, i + 1))
            return true;
    return false;
}

/* `data` is one partition's, and the next one's begins `step` bytes later. */
static int check_fit(const struct fortran_section *section, const struct layout *data, int partitions,
                     int64_t step) {
    int64_t bytes = bytes_below(section, section->rank), reach = data->true_lower_bound + data->true_extent;
    if (data->true_lower_bound < 0 || reach > bytes || (partitions > 1 && step > bytes / partitions))
        return mpi_error(
            MPI_ERR_BUFFER,
            "%s is an array section of %lld bytes, and the count and the datatype reach outside it",
            section->name, (long long)bytes);
    if (partitions > 1 && (reach > step || !divides_evenly(section, partitions, step)))
        return mpi_error(MPI_ERR_BUFFER, "%s is an array section whose %d partitions differ in shape",
                         section->name, partitions);
    return MPI_SUCCESS;
}

static struct layout *layout_within(const struct fortran_section *section, const struct layout *data,
                                    int64_t step) {
    bool is_leading = data->dense && data->true_lower_bound == 0;
    struct layout *bytes = is_leading ? leading_part(section, data->size) : scattered_part(section, data);
    struct layout *made = NULL;
    layout_resized(bytes, 0, offset_of(section, max64(step, 0)), &made);
    layout_release(bytes);
    signature_release(made->signature);
    made->signature = signature_hold(data->signature);
    return made;
}

static int describe(struct fortran_stand_in **list, const struct fortran_section *section, int partitions,
                    int64_t *count, mpi_handle *datatype) {
    struct mpi_datatype *type = handle_find(HANDLE_DATATYPE, *datatype), *made;
    struct layout *data;
    int64_t step;
    if (!type || !type->committed || *count <= 0 || type->layout->size == 0 ||
        __builtin_mul_overflow(*count, type->layout->extent, &step) ||
        layout_vector(1, *count, 0, type->layout, &data) != STATUS_OK)
        return MPI_SUCCESS;
    /* The recipe gives the basic types and their order, which is all that a file's representation asks. */
    struct mpi_construction recipe =
        CONSTRUCTION(MPI_COMBINER_CONTIGUOUS, true, &type, 1, INGREDIENT(AS_COUNT, *count));
    int error = check_fit(section, data, partitions, step)
                    ?: mpi_datatype_make(&recipe, layout_within(section, data, step), &made);
    layout_release(data);
    if (error)
        return error;
    made->committed = true;
    made->is_array = false;
    add_stand_in(list, (struct fortran_stand_in){.datatype = made});
    *count = 1;
    *datatype = made->object.handle;
    return MPI_SUCCESS;
}

int tutti_fortran_section_describe(struct fortran_stand_in **list, const struct fortran_section *section,
                                   int partitions, int64_t *count, mpi_handle *datatype) {
    engine_lock();
    int error = describe(list, section, partitions, count, datatype);
    engine_unlock();
    return error;
}

static void copy_in(const struct fortran_stand_in *stand_in) {
    int64_t bytes = span_bytes(&stand_in->section);
    span_pack(&stand_in->section, 0, stand_in->copy, bytes);
    if (stand_in->original)
        memcpy(stand_in->original, stand_in->copy, bytes);
}

/* Elements that MPI has not changed are left alone: the program, or another request, may own them. */
static void copy_out(const struct fortran_stand_in *stand_in) {
    const char *copy = stand_in->copy;
    char *original = stand_in->original;
    int64_t bytes = original ? span_bytes(&stand_in->section) : 0, size = stand_in->element_bytes;
    for (int64_t first = 0, end = 0; first < bytes; first = end += size) {
        while (end < bytes && memcmp(copy + end, original + end, size) != 0)
            end += size;
        if (end > first) {
            span_unpack(&stand_in->section, first, copy + first, end - first);
            memcpy(original + first, copy + first, end - first);
        }
    }
}

void *tutti_fortran_section_gather(struct fortran_stand_in **list, const struct fortran_section *section,
                                   bool is_output) {
    int64_t bytes = bytes_below(section, section->rank);
    engine_lock();
    struct span span = {section->address, 1, leading_part(section, bytes)};
    engine_unlock();
    struct fortran_stand_in *made =
        add_stand_in(list, (struct fortran_stand_in){.section = span,
                                                     .element_bytes = section->element_bytes,
                                                     .copy = must_malloc(bytes),
                                                     .original = is_output ? must_malloc(bytes) : NULL});
    copy_in(made);
    return made->copy;
}

static void free_stand_ins(struct fortran_stand_in *list) {
    for (struct fortran_stand_in *next; list; list = next) {
        next = list->next;
        if (list->datatype)
            tutti_mpi_type_free(&list->datatype);
        else
            layout_release(list->section.layout);
        free(list->copy);
        free(list->original);
        free(list);
    }
}

/* A request's own class, with the copying around it. */
struct copying_class {
    struct request_class class;
    const struct request_class *inner;
    struct fortran_stand_in *copies;
};

static struct copying_class *class_of(const struct mpi_request *request) {
    return container_of(request->class, struct copying_class, class);
}

static void for_each(const struct fortran_stand_in *list, void (*copy)(const struct fortran_stand_in *)) {
    for (; list; list = list->next)
        if (list->copy)
            copy(list);
}

static int start_copying(struct mpi_request *request) {
    for_each(class_of(request)->copies, copy_in);
    return class_of(request)->inner->start(request);
}

static int report_copying(struct mpi_request *request, struct mpi_status *status) {
    const struct copying_class *class = class_of(request);
    int error = class->inner->report ? class->inner->report(request, status) : MPI_SUCCESS;
    for_each(class->copies, copy_out);
    return error;
}

static int release_copying(struct mpi_request *request) {
    struct copying_class *class = class_of(request);
    request->class = class->inner;
    int error = request->class->release ? request->class->release(request) : MPI_SUCCESS;
    free_stand_ins(class->copies);
    free(class);
    return error;
}

static void keep_with(struct mpi_request *request, struct fortran_stand_in *copies) {
    struct copying_class *class = must_malloc(sizeof *class);
    *class = (struct copying_class){*request->class, request->class, copies};
    class->class.start = start_copying;
    class->class.report = report_copying;
    class->class.release = release_copying;
    request->class = &class->class;
}

/* A call's stand-ins are all copies or all datatypes, unless it blocks. */
void tutti_fortran_sections_end(struct fortran_stand_in *list, mpi_handle request) {
    engine_lock();
    struct mpi_request *keeper = list->copy ? handle_find(HANDLE_REQUEST, request) : NULL;
    if (keeper) {
        keep_with(keeper, list);
    } else {
        for_each(list, copy_out);
        free_stand_ins(list);
    }
    engine_unlock();
}
