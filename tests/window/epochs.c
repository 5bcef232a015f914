/* Draws each epoch's calls, makes those of this rank, and applies all to the model. */
#include "epochs.h"

enum { SLICES = 3, SLICE_BYTES = 400000, WINDOW_BYTES = SLICES * SLICE_BYTES, MOST_PENDING = 1024 };

enum element { BYTE, INT, LONG, DOUBLE, ELEMENTS };
static const MPI_Datatype element_types[] = {MPI_UINT8_T, MPI_UINT32_T, MPI_UINT64_T, MPI_DOUBLE};
static const int element_bytes[] = {1, 4, 8, 8};

enum call { PUT, GET, ACCUMULATE, GET_ACCUMULATE, FETCH_AND_OP, COMPARE_AND_SWAP };
enum sync { FENCE, NEIGHBOURS, LOCK_EACH, LOCK_ALL, SYNCS };

/* `count` of `type` are elements at `places`, which count elements. */
struct shape {
    MPI_Datatype type;
    int count, *places, reach;
};

/* A call of ours, whose buffers have to last until the epoch ends. */
struct pending {
    char *operands, *results, *expected;
    int result_bytes;
};

struct program {
    MPI_Comm comm;
    int rank, size;
    uint64_t *seed;
    struct window window;
    char *models; /* each rank's window */
    struct pending pending[MOST_PENDING];
    int pending_count;
};

/* For a multiple of 4 elements, or else a plain array. It reaches no more than three times as far. */
static struct shape random_shape(struct program *p, enum element element, int length, bool is_needed) {
    MPI_Datatype basic = element_types[element], inner;
    struct shape shape = {basic, length, malloc(length * sizeof(int)), 3 * length};
    int kind = length % 4 ? 0 : random_below(p->seed, 6), half = length / 2;
    for (int i = 0; i < length; i++)
        shape.places[i] = kind == 0   ? i
                          : kind == 1 ? 3 * i
                          : kind == 2 ? i + i / half
                          : kind == 3 ? 2 * (length - 1 - i)
                          : kind == 4 ? i / 4 * 11 + i % 4 / 2 * 5 + i % 2 * 2
                                      : i + length;
    if (kind == 0 || !is_needed)
        return shape;
    shape.count = kind == 4 ? length / 4 : 1;
    MPI_Datatype type;
    if (kind == 1) {
        MPI_Type_vector(length, 1, 3, basic, &type);
    } else if (kind == 2) {
        MPI_Type_vector(2, half, half + 1, basic, &type);
    } else if (kind == 4) {
        MPI_Type_create_indexed_block(4, 1, shape.places, basic, &inner);
        MPI_Type_create_resized(inner, 0, 11 * element_bytes[element], &type);
        MPI_Type_free(&inner);
    } else {
        MPI_Type_create_indexed_block(length, 1, shape.places, basic, &type);
    }
    MPI_Type_commit(&type);
    shape.type = type;
    return shape;
}

static void free_shape(struct shape *shape, enum element element) {
    if (shape->type != element_types[element])
        MPI_Type_free(&shape->type);
    free(shape->places);
}

/* Doubles are small whole numbers, so that their sums do not depend on order. */
static void store_random(struct program *p, enum element element, char *to) {
    uint64_t bits = random_next(p->seed) >> 8;
    double number = (double)(bits % 100);
    memcpy(to, element == DOUBLE ? (void *)&number : &bits, element_bytes[element]);
}

static void model_update(enum element element, MPI_Op op, char *target, const char *operand) {
    int bytes = element_bytes[element];
    if (op == MPI_REPLACE) {
        memcpy(target, operand, bytes);
    } else if (op != MPI_NO_OP && element == DOUBLE) {
        double old, new;
        memcpy(&old, target, bytes);
        memcpy(&new, operand, bytes);
        new = op == MPI_SUM ? old + new : old > new ? old : new;
        memcpy(target, &new, bytes);
    } else if (op != MPI_NO_OP) {
        uint64_t old = 0, new = 0;
        memcpy(&old, target, bytes);
        memcpy(&new, operand, bytes);
        new = op == MPI_SUM ? old + new : old > new ? old : new;
        memcpy(target, &new, bytes);
    }
}

struct access {
    enum call call;
    enum element element;
    MPI_Op op;
    int origin, target, offset;
    bool by_request;
    struct shape from, at, into;
    struct pending buffers;
};

static void make_call(struct program *p, const struct access *access) {
    const struct shape *from = &access->from, *at = &access->at, *into = &access->into;
    char *operands = access->buffers.operands, *results = access->buffers.results;
    int target = access->target;
    MPI_Aint disp = p->window.starts[target] + access->offset;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Win win = p->window.win;
#define EITHER_FORM(Plain, Requesting, ...)                                                                  \
    (access->by_request ? MPI_##Requesting(__VA_ARGS__, &request) : MPI_##Plain(__VA_ARGS__))
    if (access->call == PUT)
        EITHER_FORM(Put, Rput_c, operands, from->count, from->type, target, disp, at->count, at->type, win);
    else if (access->call == GET)
        EITHER_FORM(Get_c, Rget, results, into->count, into->type, target, disp, at->count, at->type, win);
    else if (access->call == ACCUMULATE)
        EITHER_FORM(Accumulate, Raccumulate_c, operands, from->count, from->type, target, disp, at->count,
                    at->type, access->op, win);
    else if (access->call == GET_ACCUMULATE)
        EITHER_FORM(Get_accumulate_c, Rget_accumulate, operands, from->count, from->type, results,
                    into->count, into->type, target, disp, at->count, at->type, access->op, win);
    else if (access->call == FETCH_AND_OP)
        MPI_Fetch_and_op(operands, results, at->type, target, disp, access->op, win);
    else
        MPI_Compare_and_swap(operands, operands + 8, results, at->type, target, disp, win);
    if (request != MPI_REQUEST_NULL) {
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        CHECK(memcmp(results, access->buffers.expected, access->buffers.result_bytes) == 0);
    }
}

static int random_length(struct program *p, enum element element) {
    int most = SLICE_BYTES / element_bytes[element] / 4, odds = random_below(p->seed, 40);
    return odds == 0   ? most - 4 * random_below(p->seed, most / 8)
           : odds < 4  ? 4 + 4 * random_below(p->seed, 600)
           : odds < 20 ? 4 + 4 * random_below(p->seed, 6)
                       : 1 + random_below(p->seed, 20);
}

static void run_access(struct program *p, struct access access) {
    enum element element = access.element;
    enum call call = access.call;
    int bytes = element_bytes[element], length = call >= FETCH_AND_OP ? 1 : random_length(p, element);
    bool is_ours = access.origin == p->rank;
    access.by_request = random_below(p->seed, 4) == 0;
    access.offset += bytes * random_below(p->seed, 8);
    access.from = random_shape(p, element, length, is_ours);
    access.at = random_shape(p, element, length, is_ours);
    access.into = random_shape(p, element, length, is_ours);
    int room = access.into.reach * bytes + 16;
    struct pending buffers = access.buffers =
        (struct pending){calloc(room, 1), calloc(room, 1), calloc(room, 1), room};

    for (int i = 0; i < length; i++) {
        char *operand = buffers.operands + access.from.places[i] * bytes;
        char *cell = p->models + access.target * WINDOW_BYTES + access.offset + access.at.places[i] * bytes;
        store_random(p, element, operand);
        if (call != PUT && call != ACCUMULATE)
            memcpy(buffers.expected + access.into.places[i] * bytes, cell, bytes);
        if (call == COMPARE_AND_SWAP && random_below(p->seed, 2))
            memcpy(operand + 8, cell, bytes);
        if (call != COMPARE_AND_SWAP || memcmp(operand + 8, cell, bytes) == 0)
            model_update(element, access.op, cell, operand);
    }
    if (is_ours) {
        make_call(p, &access);
        CHECK(p->pending_count < MOST_PENDING);
        p->pending[p->pending_count++] = buffers;
    } else {
        free(buffers.operands), free(buffers.results), free(buffers.expected);
    }
    free_shape(&access.from, element), free_shape(&access.at, element), free_shape(&access.into, element);
}

/* The last slice holds doubles, and the others integers of any width and alignment. */
static void run_slice(struct program *p, int target, int slice) {
    struct access access = {.element = slice == SLICES - 1 ? DOUBLE : random_below(p->seed, DOUBLE),
                            .origin = random_below(p->seed, p->size),
                            .target = target,
                            .offset = slice * SLICE_BYTES + (slice == 0 ? random_below(p->seed, 2) : 0)};
    int use = random_below(p->seed, 4);
    if (use < 2) {
        access.call = use ? PUT : GET;
        access.op = use ? MPI_REPLACE : MPI_NO_OP;
        run_access(p, access);
    } else if (use == 2) {
        access.call = ACCUMULATE;
        access.op = MPI_SUM;
        for (access.origin = 0; access.origin < p->size; access.origin++)
            run_access(p, access);
    } else {
        static const MPI_Op ops[] = {MPI_SUM, MPI_MAX, MPI_REPLACE, MPI_NO_OP};
        for (int left = 1 + random_below(p->seed, 6); left > 0; left--) {
            access.call = ACCUMULATE + random_below(p->seed, access.element == DOUBLE ? 3 : 4);
            access.op = ops[random_below(p->seed, access.call == ACCUMULATE ? 3 : 4)];
            access.op = access.call == COMPARE_AND_SWAP ? MPI_REPLACE : access.op;
            run_access(p, access);
        }
    }
}

static void check_results(struct program *p) {
    for (; p->pending_count > 0; p->pending_count--) {
        struct pending *done = &p->pending[p->pending_count - 1];
        CHECK(memcmp(done->results, done->expected, done->result_bytes) == 0);
        free(done->operands), free(done->results), free(done->expected);
    }
}

static void run_target(struct program *p, enum sync sync, int target) {
    int choice = random_below(p->seed, 6);
    if (sync == LOCK_EACH)
        MPI_Win_lock(choice % 2 ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, target, 0, p->window.win);
    for (int slice = 0; slice < SLICES; slice++)
        run_slice(p, target, slice);
    if (sync == LOCK_EACH)
        MPI_Win_unlock(target, p->window.win);
    else if (sync != LOCK_ALL || choice >= 4)
        return;
    else if (choice < 2)
        (choice ? MPI_Win_flush : MPI_Win_flush_local)(target, p->window.win);
    else
        (choice == 2 ? MPI_Win_flush_all : MPI_Win_flush_local_all)(p->window.win);
    if (sync == LOCK_EACH || choice >= 2 || target == 0)
        check_results(p);
}

static void run_epoch(struct program *p, MPI_Group all) {
    enum sync sync = random_below(p->seed, SYNCS);
    int assertion = random_below(p->seed, 2) ? MPI_MODE_NOCHECK : 0;
    if (sync == FENCE) {
        MPI_Win_fence(MPI_MODE_NOPRECEDE, p->window.win);
    } else if (sync == NEIGHBOURS) {
        MPI_Win_post(all, assertion, p->window.win);
        if (assertion)
            MPI_Barrier(p->comm);
        MPI_Win_start(all, assertion, p->window.win);
    } else {
        MPI_Barrier(p->comm);
        if (sync == LOCK_ALL)
            MPI_Win_lock_all(assertion, p->window.win);
    }
    for (int target = 0; target < p->size; target++)
        run_target(p, sync, target);
    if (sync == FENCE) {
        MPI_Win_fence(MPI_MODE_NOSUCCEED, p->window.win);
    } else if (sync == NEIGHBOURS) {
        MPI_Win_complete(p->window.win);
        check_results(p);
        MPI_Win_wait(p->window.win);
    } else {
        if (sync == LOCK_ALL)
            MPI_Win_unlock_all(p->window.win);
        MPI_Barrier(p->comm);
    }
    check_results(p);
    CHECK(memcmp(p->window.memory, p->models + p->rank * WINDOW_BYTES, WINDOW_BYTES) == 0);
}

void run_random_epochs(MPI_Comm comm, enum flavor flavor, int epochs, uint64_t *seed) {
    struct program program = {comm, .seed = seed, .window = open_window_on(comm, flavor, WINDOW_BYTES)};
    MPI_Group all;
    MPI_Comm_rank(comm, &program.rank);
    MPI_Comm_size(comm, &program.size);
    MPI_Comm_group(comm, &all);
    program.models = calloc(program.size, WINDOW_BYTES);
    for (int epoch = 0; epoch < epochs; epoch++)
        run_epoch(&program, all);
    free(program.models);
    close_window(&program.window);
    MPI_Group_free(&all);
}
