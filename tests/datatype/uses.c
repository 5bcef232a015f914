/* Holds a datatype against its type map: bounds, packing, counting and messages. */
#include "uses.h"

#include "model.h"

#include <string.h>

enum { GUARD = 64, UNTOUCHED = 0xa5, MOST_BYTES = 1 << 20 };

/* `count` elements in memory of their own, with guard bytes around them. */
struct array {
    int count, bytes; /* of data */
    int *places;      /* in the memory, of each byte of data */
    size_t room;
    unsigned char *memory;
    void *address;
    bool overlaps;
};

static struct array array_make(const struct model *model, int count) {
    struct bounds bounds = model_bounds(model);
    MPI_Aint reach = count ? (count - 1) * bounds.extent : 0;
    MPI_Aint origin = GUARD - bounds.true_lower - (reach < 0 ? reach : 0);
    struct array array = {.count = count, .room = bounds.true_extent + labs(reach) + 2 * GUARD};
    array.memory = calloc(array.room, 1);
    array.address = (void *)((uintptr_t)array.memory + origin);
    array.places = malloc((count * bounds.size + 1) * sizeof *array.places);
    for (int i = 0; i < count * model->count; i++) {
        const struct entry *entry = &model->entries[i % model->count];
        for (int byte = 0; byte < entry->size; byte++) {
            int place = (int)(origin + i / model->count * bounds.extent + entry->displacement + byte);
            array.places[array.bytes++] = place;
            array.overlaps |= array.memory[place];
            array.memory[place] = 1;
        }
    }
    return array;
}

static void array_free(struct array *array) {
    free(array->memory);
    free(array->places);
}

/* Fills the array with noise, and returns its packed form. */
static unsigned char *array_fill(struct array *array, uint64_t seed) {
    unsigned char *packed = malloc(array->bytes + 1);
    for (int i = 0; i < array->bytes; i++)
        array->memory[array->places[i]] = random_next(&seed) >> 56;
    for (int i = 0; i < array->bytes; i++)
        packed[i] = array->memory[array->places[i]];
    return packed;
}

static void array_clear(struct array *array) {
    memset(array->memory, UNTOUCHED, array->room);
}

/* The first `bytes` have arrived, and nothing else has changed. Leaves the array clear. */
static void array_check(struct array *array, const unsigned char *packed, int bytes) {
    for (int i = 0; i < bytes; i++) {
        CHECK_EQUAL(array->memory[array->places[i]], packed[i]);
        array->memory[array->places[i]] = UNTOUCHED;
    }
    CHECK(array->memory[0] == UNTOUCHED && memcmp(array->memory, array->memory + 1, array->room - 1) == 0);
}

static void check_bounds(const struct model *model) {
    struct bounds expected = model_bounds(model), got;
    MPI_Count size;
    MPI_Type_size_c(model->type, &size);
    MPI_Type_get_extent(model->type, &got.lower, &got.extent);
    MPI_Type_get_true_extent(model->type, &got.true_lower, &got.true_extent);
    CHECK_EQUAL(size, expected.size);
    CHECK_EQUAL(got.lower, expected.lower);
    CHECK_EQUAL(got.extent, expected.extent);
    CHECK_EQUAL(got.true_lower, expected.true_lower);
    CHECK_EQUAL(got.true_extent, expected.true_extent);
}

static void check_counting(const struct model *model) {
    int size = (int)model_bounds(model).size, bytes = 0, elements = 0, got;
    MPI_Status status;
    for (int i = 0; i < 2 * model->count; i++) {
        const struct entry *entry = &model->entries[i % model->count];
        if (entry->kind != DATA)
            continue;
        MPI_Status_set_elements(&status, MPI_BYTE, bytes + 1);
        MPI_Get_elements(&status, model->type, &got);
        CHECK_EQUAL(got, entry->size == 1 ? elements + 1 : MPI_UNDEFINED);
        bytes += entry->size;
        MPI_Status_set_elements(&status, model->type, ++elements);
        MPI_Get_count(&status, MPI_BYTE, &got);
        CHECK_EQUAL(got, bytes);
        MPI_Get_elements(&status, model->type, &got);
        CHECK_EQUAL(got, elements);
        MPI_Get_count(&status, model->type, &got);
        CHECK_EQUAL(got, bytes % size ? MPI_UNDEFINED : bytes / size);
    }
}

static void check_packing(const struct model *model, struct array *array) {
    unsigned char *expected = array_fill(array, 1), *packed = malloc(array->bytes + 1);
    int position = 0;
    packed[array->bytes] = UNTOUCHED;
    MPI_Pack(array->address, array->count, model->type, packed, array->bytes, &position, MPI_COMM_SELF);
    CHECK_EQUAL(position, array->bytes);
    CHECK(memcmp(packed, expected, array->bytes) == 0 && packed[array->bytes] == UNTOUCHED);
    if (!array->overlaps) {
        array_clear(array);
        position = 0;
        MPI_Unpack(packed, array->bytes, &position, array->address, array->count, model->type, MPI_COMM_SELF);
        array_check(array, expected, array->bytes);
    }
    free(expected);
    free(packed);
}

/* The model's basic types keep their sizes in external32, so each number's bytes are just reversed. */
static void check_external32(const struct model *model, struct array *array) {
    unsigned char *native = array_fill(array, 2), *portable = malloc(array->bytes + 1);
    MPI_Aint position = 0;
    MPI_Pack_external("external32", array->address, array->count, model->type, portable, array->bytes,
                      &position);
    CHECK_EQUAL(position, array->bytes);
    for (int i = 0, start = 0; start < array->bytes; i++) {
        const struct entry *entry = &model->entries[i % model->count];
        for (int byte = 0; byte < entry->size; byte++)
            CHECK_EQUAL(portable[start + byte], native[start + (byte ^ (entry->alignment - 1))]);
        start += entry->size;
    }
    if (!array->overlaps) {
        array_clear(array);
        position = 0;
        MPI_Unpack_external("external32", portable, array->bytes, &position, array->address, array->count,
                            model->type);
        array_check(array, native, array->bytes);
    }
    free(native);
    free(portable);
}

/* The same signature in another layout: a flat structure with random gaps. */
static struct model twin_of(const struct model *model, uint64_t *seed) {
    struct model twin = {.is_derived = true, .entries = malloc((model->count + 1) * sizeof *twin.entries)};
    int *lengths = malloc((model->count + 1) * sizeof *lengths);
    MPI_Aint *places = malloc((model->count + 1) * sizeof *places), next = 0;
    MPI_Datatype *types = malloc((model->count + 1) * sizeof(MPI_Datatype));
    for (int i = 0; i < model->count; i++) {
        struct entry entry = model->entries[i];
        if (entry.kind != DATA)
            continue;
        lengths[twin.count] = 1;
        types[twin.count] = entry.basic;
        places[twin.count] = entry.displacement = next;
        twin.entries[twin.count++] = entry;
        next += entry.size + (random_below(seed, 3) ? 0 : random_below(seed, 9));
    }
    MPI_Type_create_struct(twin.count, lengths, places, types, &twin.type);
    MPI_Type_commit(&twin.type);
    free(lengths);
    free(places);
    free(types);
    return twin;
}

/* Around the ring, with `count` elements in the message. */
static void check_message(MPI_Comm comm, const struct model *from, struct array *sent, const struct model *to,
                          struct array *received, int count) {
    int rank, size, got;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    int source = (rank + size - 1) % size, bytes = count * (int)model_bounds(from).size;
    unsigned char *expected = array_fill(sent, source);
    free(array_fill(sent, rank));
    array_clear(received);
    MPI_Status status;
    MPI_Sendrecv(sent->address, count, from->type, (rank + 1) % size, 0, received->address, received->count,
                 to->type, source, 0, comm, &status);
    MPI_Get_count(&status, to->type, &got);
    CHECK_EQUAL(got, bytes ? count : 0);
    array_check(received, expected, bytes);
    free(expected);
}

static void check_type(MPI_Comm comm, const struct model *model, int count, uint64_t *seed) {
    struct model twin = twin_of(model, seed);
    struct array array = array_make(model, count), other = array_make(&twin, count);
    check_packing(model, &array);
    check_external32(model, &array);
    check_message(comm, model, &array, &twin, &other, count);
    if (!array.overlaps)
        check_message(comm, &twin, &other, model, &array, count - random_below(seed, count / 2 + 1));
    array_free(&array);
    array_free(&other);
    model_free(&twin);
}

void use_random_type(MPI_Comm comm, int round, uint64_t *seed) {
    struct model model = model_random(seed, 1 + round % 4);
    MPI_Type_commit(&model.type);
    check_bounds(&model);
    check_counting(&model);

    /* Most messages are short; some cross many pieces, and some the limit of eager sends. */
    struct bounds bounds = model_bounds(&model);
    int wanted = random_below(seed, round % 25 == 0 ? 200000 : round % 5 == 0 ? 20000 : 200);
    long count = round % 3 + wanted / (bounds.size + 1), most = MOST_BYTES / (labs(bounds.extent) + 1) + 1;
    if (bounds.true_extent < MOST_BYTES)
        check_type(comm, &model, bounds.size == 0 ? 2 : (int)(count < most ? count : most), seed);
    model_free(&model);
}
