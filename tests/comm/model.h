/* The suite's model of a group, a list of world ranks, and checks that hold real objects against it. */
#pragma once

#include "answers.h"

#include <stdbool.h>
#include <unistd.h>

enum { MOST_RANKS = 16 };

struct model {
    int size;
    int ranks[MOST_RANKS];
};

#define CHECK_TEXT(actual, expected)                                                                         \
    CHECK_THAT(strcmp(actual, expected) == 0, "%s is \"%s\", not \"%s\"", #actual, actual, expected)

static inline void return_errors(void) {
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
}

static inline int world_rank(void) {
    return rank_in(MPI_COMM_WORLD);
}

static inline int world_size(void) {
    return size_of(MPI_COMM_WORLD);
}

/* The lowest world rank on the same host. The first call is collective. */
static inline int host_of(int rank) {
    static char names[MOST_RANKS][64];
    if (!names[0][0]) {
        CHECK(gethostname(names[world_rank()], sizeof *names) == 0);
        MPI_Allgather(MPI_IN_PLACE, 0, MPI_BYTE, names, sizeof *names, MPI_BYTE, MPI_COMM_WORLD);
    }
    int first = 0;
    while (strcmp(names[first], names[rank]) != 0)
        first++;
    return first;
}

/* The key's value until the next call, or "(none)". */
static inline const char *value_of(MPI_Info info, const char *key) {
    static char value[MPI_MAX_INFO_VAL + 1];
    int room = sizeof value, found;
    MPI_Info_get_string(info, key, &room, value, &found);
    return found ? value : "(none)";
}

static inline void model_add(struct model *model, int rank) {
    CHECK(model->size < MOST_RANKS);
    model->ranks[model->size++] = rank;
}

static inline int model_find(const struct model *model, int rank) {
    for (int i = 0; i < model->size; i++)
        if (model->ranks[i] == rank)
            return i;
    return MPI_UNDEFINED;
}

static inline bool model_has(const struct model *model, int rank) {
    return model_find(model, rank) != MPI_UNDEFINED;
}

/* The numbers from `first` up to, but without, `end`. */
static inline struct model model_range(int first, int end) {
    struct model model = {0};
    for (int rank = first; rank < end; rank++)
        model_add(&model, rank);
    return model;
}

static inline struct model model_shuffled(uint64_t *seed, int size) {
    struct model model = model_range(0, size);
    for (int i = size - 1; i > 0; i--) {
        int j = random_below(seed, i + 1), swapped = model.ranks[i];
        model.ranks[i] = model.ranks[j];
        model.ranks[j] = swapped;
    }
    return model;
}

/* Some of the numbers below `size`, in any order. */
static inline struct model model_random(uint64_t *seed, int size) {
    struct model model = model_shuffled(seed, size);
    model.size = random_below(seed, size + 1);
    return model;
}

static inline struct model model_slice(const struct model *model, int first, int end) {
    struct model slice = {0};
    for (int i = first; i < end; i++)
        model_add(&slice, model->ranks[i]);
    return slice;
}

/* A color and a key for each world rank, with many ties. */
struct wishes {
    int colors[MOST_RANKS], keys[MOST_RANKS];
};

static inline struct wishes wishes_random(uint64_t *seed) {
    static const int colors[] = {0, 0, 0, 7, INT32_MAX, MPI_UNDEFINED};
    static const int keys[] = {INT32_MIN, -1, 0, 0, 3, INT32_MAX};
    struct wishes wishes;
    for (int i = 0; i < MOST_RANKS; i++) {
        wishes.colors[i] = colors[random_below(seed, COUNT_OF(colors))];
        wishes.keys[i] = keys[random_below(seed, COUNT_OF(keys))];
    }
    return wishes;
}

/* Those that wish for this process's color, sorted by insertion. */
static inline struct model model_split(const struct model *parent, const struct wishes *wishes) {
    int color = wishes->colors[world_rank()];
    struct model child = {0};
    for (int i = 0; i < parent->size && color != MPI_UNDEFINED; i++) {
        int rank = parent->ranks[i];
        if (wishes->colors[rank] != color)
            continue;
        int place = child.size++;
        for (; place > 0 && wishes->keys[child.ranks[place - 1]] > wishes->keys[rank]; place--)
            child.ranks[place] = child.ranks[place - 1];
        child.ranks[place] = rank;
    }
    return child;
}

static inline MPI_Group group_of(const struct model *model) {
    MPI_Group world, group;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, model->size, model->ranks, &group);
    MPI_Group_free(&world);
    return group;
}

/* Frees the group. */
static inline void check_group(MPI_Group group, const struct model *model) {
    int size, rank;
    MPI_Group_size(group, &size);
    MPI_Group_rank(group, &rank);
    CHECK_EQUAL(size, model->size);
    CHECK_EQUAL(rank, model_find(model, world_rank()));
    CHECK_EQUAL(group == MPI_GROUP_EMPTY, size == 0);

    MPI_Group world;
    struct model all = model_range(0, size), translated;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_translate_ranks(group, size, all.ranks, world, translated.ranks);
    for (int i = 0; i < size; i++)
        CHECK_EQUAL(translated.ranks[i], model->ranks[i]);
    MPI_Group_free(&world);
    MPI_Group_free(&group);
    CHECK(group == MPI_GROUP_NULL);
}

/* Checks who answers at each rank, by messages and by a collective. */
static inline void check_traffic(MPI_Comm comm, const struct model *targets) {
    int me = world_rank(), heard[MOST_RANKS];
    MPI_Request sends[MOST_RANKS];
    for (int i = 0; i < targets->size; i++)
        MPI_Isend(&me, 1, MPI_INT, i, 0, comm, &sends[i]);
    for (int i = 0; i < targets->size; i++) {
        MPI_Recv(&heard[i], 1, MPI_INT, i, MPI_ANY_TAG, comm, MPI_STATUS_IGNORE);
        CHECK_EQUAL(heard[i], targets->ranks[i]);
        heard[i] = -1;
    }
    for (int i = 0; i < targets->size; i++)
        MPI_Wait(&sends[i], MPI_STATUS_IGNORE);
    MPI_Allgather(&me, 1, MPI_INT, heard, 1, MPI_INT, comm);
    for (int i = 0; i < targets->size; i++)
        CHECK_EQUAL(heard[i], targets->ranks[i]);
}

/* `others` is NULL for an intracommunicator. */
static inline void check_comm(MPI_Comm comm, const struct model *members, const struct model *others) {
    bool exists = model_has(members, world_rank()) && (!others || others->size > 0);
    CHECK_EQUAL(comm != MPI_COMM_NULL, exists);
    if (!exists)
        return;
    int is_inter, remote_size;
    MPI_Group group;
    MPI_Comm_test_inter(comm, &is_inter);
    CHECK_EQUAL(is_inter, others != NULL);
    CHECK_EQUAL(size_of(comm), members->size);
    CHECK_EQUAL(rank_in(comm), model_find(members, world_rank()));
    MPI_Comm_group(comm, &group);
    check_group(group, members);
    if (others) {
        MPI_Comm_remote_size(comm, &remote_size);
        CHECK_EQUAL(remote_size, others->size);
        MPI_Comm_remote_group(comm, &group);
        check_group(group, others);
    }
    check_traffic(comm, others ? others : members);
}

static inline void check_and_free(MPI_Comm comm, const struct model *members, const struct model *others) {
    check_comm(comm, members, others);
    if (comm != MPI_COMM_NULL)
        MPI_Comm_free(&comm);
    CHECK(comm == MPI_COMM_NULL);
}

static inline int comparison_of(MPI_Comm first, MPI_Comm second) {
    int result;
    MPI_Comm_compare(first, second, &result);
    return result;
}
