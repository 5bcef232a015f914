/* The life of a datatype: making, committing, naming and freeing it. */
#include "base/alloc.h"
#include "mpi/datatype_make.h"
#include "mpi/head.h"
#include "mpi/rules.h"

#include <stdlib.h>

/* Freed types whose handles still work, since a reduction under way may pass one to the program. */
static struct list lingering = LIST_EMPTY(lingering);

static enum recipe_array array_for(const struct mpi_ingredient *ingredient, bool large) {
    if (ingredient->kind == AS_INTEGER)
        return RECIPE_INTEGERS;
    if (large)
        return RECIPE_LARGE_COUNTS;
    return ingredient->kind == AS_COUNT ? RECIPE_INTEGERS : RECIPE_ADDRESSES;
}

static struct mpi_recipe write_recipe(const struct mpi_construction *construction) {
    const struct mpi_ingredient *first = construction->ingredients, *end = first + MOST_INGREDIENTS;
    struct mpi_recipe recipe = {.combiner = construction->combiner, .type_count = construction->type_count};
    int64_t total = 0;
    for (const struct mpi_ingredient *ingredient = first; ingredient < end; ingredient++)
        total += ingredient->length;
    int64_t *next = recipe.numbers = must_realloc(NULL, total, sizeof *next);
    for (enum recipe_array array = 0; array < RECIPE_ARRAYS; array++) {
        for (const struct mpi_ingredient *ingredient = first; ingredient < end; ingredient++) {
            if (array_for(ingredient, construction->large) != array)
                continue;
            for (int64_t i = 0; i < ingredient->length; i++)
                *next++ = mpi_counts_at(ingredient->values, i);
            recipe.lengths[array] += ingredient->length;
        }
    }
    recipe.types = must_copy(construction->types, recipe.type_count * sizeof(struct mpi_datatype *));
    for (int64_t i = 0; i < recipe.type_count; i++)
        recipe.types[i]->references++;
    return recipe;
}

/* Types without data, such as the markers of bounds, mix with any other. */
static struct mpi_datatype *common_basic(const struct mpi_recipe *recipe) {
    struct mpi_datatype *basic = NULL;
    for (int64_t i = 0; i < recipe->type_count; i++) {
        const struct mpi_datatype *part = recipe->types[i];
        if (part->layout->size == 0)
            continue;
        if (!part->basic || (basic && part->basic != basic))
            return NULL;
        basic = part->basic;
    }
    return basic;
}

static bool is_array(const struct mpi_datatype *type) {
    int combiner = type->recipe.combiner;
    if (!type->basic)
        return false;
    if (combiner == MPI_COMBINER_DUP || combiner == MPI_COMBINER_CONTIGUOUS)
        return type->recipe.types[0]->is_array;
    return type->layout->dense && type->basic->layout->dense;
}

int mpi_datatype_make(const struct mpi_construction *construction, struct layout *layout,
                      struct mpi_datatype **made) {
    if (!layout)
        return mpi_error(MPI_ERR_VALUE_TOO_LARGE,
                         "the new datatype's size or bounds do not fit 64 bits, or its irregular parts nest "
                         "more than %d deep",
                         LAYOUT_MOST_DEPTH);
    struct mpi_datatype *type = *made = must_calloc(1, sizeof *type);
    type->layout = layout;
    type->recipe = write_recipe(construction);
    type->basic = common_basic(&type->recipe);
    type->is_array = is_array(type);
    type->references = type->owners = 1;
    handle_add(HANDLE_DATATYPE, &type->object);
    return MPI_SUCCESS;
}

/* Drops a reference, and returns the stack of doomed types, with this one on top if that was its last. */
static struct mpi_datatype *drop(struct mpi_datatype *type, struct mpi_datatype *doomed) {
    if (--type->references > 0)
        return doomed;
    type->next_doomed = doomed;
    return type;
}

/* Without recursion, since types can nest to any depth. */
void mpi_datatype_release(struct mpi_datatype *type) {
    struct mpi_datatype *doomed = drop(type, NULL);
    while (doomed) {
        type = doomed;
        doomed = type->next_doomed;
        for (int64_t i = 0; i < type->recipe.type_count; i++)
            doomed = drop(type->recipe.types[i], doomed);
        layout_release(type->layout);
        free(type->recipe.numbers);
        free(type->recipe.types);
        free(type->name);
        free(type);
    }
}

static void take_handle_away(struct mpi_datatype *type) {
    mpi_attributes_discard(&type->attributes);
    handle_remove(&type->object);
    mpi_datatype_release(type);
}

/* No two derived types share a layout, so any other reference to it is work in progress. */
static void retire(struct mpi_datatype *type) {
    if (type->meets_user_code && type->layout->references > 1)
        list_append(&lingering, &type->link);
    else
        take_handle_away(type);
}

/* Looks at more types than each free can add, so that the list stays as short as the work in progress. */
static void revisit_lingering(void) {
    for (int i = 0; i < 2 && !list_is_empty(&lingering); i++) {
        struct mpi_datatype *type = container_of(lingering.next, struct mpi_datatype, link);
        list_remove(&type->link);
        retire(type);
    }
}

mpi_handle mpi_datatype_lend(struct mpi_datatype *type) {
    if (type->predefined || type->owners++ > 0)
        return type->object.handle;
    if (handle_find(HANDLE_DATATYPE, type->object.handle) == type) {
        list_remove(&type->link);
    } else {
        type->references++;
        handle_add(HANDLE_DATATYPE, &type->object);
    }
    return type->object.handle;
}

int tutti_mpi_type_free(struct mpi_datatype **datatype) {
    struct mpi_datatype *type = *datatype;
    if (type->predefined)
        return mpi_error(MPI_ERR_TYPE, "datatype = %s is predefined, and cannot be freed",
                         mpi_datatype_describe(type));
    if (type->owners == 0)
        return mpi_error(MPI_ERR_TYPE, "datatype = %s has been freed", mpi_datatype_describe(type));
    int code = type->owners == 1 ? mpi_attributes_clear(type->object.handle, &type->attributes) : MPI_SUCCESS;
    if (code != MPI_SUCCESS)
        return code;
    revisit_lingering();
    if (--type->owners == 0)
        retire(type);
    *datatype = NULL;
    return MPI_SUCCESS;
}

int tutti_mpi_type_dup(struct mpi_datatype *oldtype, struct mpi_datatype **newtype) {
    struct layout *layout = NULL;
    layout_vector(1, 1, 0, oldtype->layout, &layout);
    struct mpi_datatype *copy;
    int code = mpi_datatype_make(
        &(struct mpi_construction){.combiner = MPI_COMBINER_DUP, .types = &oldtype, .type_count = 1}, layout,
        &copy);
    if (code != MPI_SUCCESS)
        return code;
    copy->committed = oldtype->committed;
    code = mpi_attributes_copy(oldtype->object.handle, oldtype->attributes, &copy->attributes);
    if (code == MPI_SUCCESS) {
        *newtype = copy;
    } else {
        mpi_attributes_clear(copy->object.handle, &copy->attributes);
        take_handle_away(copy);
    }
    return code;
}

/* A layout has its plan from the start. */
int tutti_mpi_type_commit(struct mpi_datatype **datatype) {
    if (!(*datatype)->committed) /* other threads may be reading one that is */
        (*datatype)->committed = true;
    return MPI_SUCCESS;
}

static const char *name_of(const struct mpi_datatype *type) {
    return type->name ? type->name : mpi_datatype_standard_name(type);
}

int tutti_mpi_type_set_name(struct mpi_datatype *datatype, const char *type_name) {
    mpi_name_set(&datatype->name, type_name);
    return MPI_SUCCESS;
}

int tutti_mpi_type_get_name(struct mpi_datatype *datatype, struct mpi_string type_name, int *resultlen) {
    *resultlen = mpi_string_print(type_name, "%s", datatype ? name_of(datatype) : "MPI_DATATYPE_NULL");
    return MPI_SUCCESS;
}

const char *mpi_datatype_describe(const struct mpi_datatype *type) {
    if (*name_of(type))
        return name_of(type);
    return type->predefined ? "(an unnamed predefined type)" : "(an unnamed derived type)";
}

int mpi_check_committed(const struct mpi_datatype *type, const char *name) {
    if (type->committed)
        return MPI_SUCCESS;
    return mpi_error(MPI_ERR_TYPE, "%s = %s is not committed", name, mpi_datatype_describe(type));
}

int mpi_check_unusual_span(const void *buffer, int64_t count, const struct mpi_datatype *type,
                           const struct mpi_span_names *names) {
    const struct layout *layout = type->layout;
    int64_t bytes;
    if (!type->committed)
        return mpi_check_committed(type, names->datatype);
    if (__builtin_mul_overflow(count, layout->size, &bytes))
        return mpi_error(MPI_ERR_COUNT, "%s = %lld elements of %lld bytes are more than 64 bits can count",
                         names->count, (long long)count, (long long)layout->size);
    if (!buffer && bytes > 0 && layout->true_lower_bound < MPI_NULL_PAGE_BYTES)
        return mpi_error(MPI_ERR_BUFFER, "%s is a null pointer, with %s = %lld", names->buffer, names->count,
                         (long long)count);
    return MPI_SUCCESS;
}
