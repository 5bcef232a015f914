/* The reference for every collective, and the calls that are held against it. */
#include "trial.h"

const struct operation_facts operations[OPERATION_COUNT] = {
    [BARRIER] = {"barrier", "barrier", false, false, false},
    [BCAST] = {"bcast", "bcast", true, false, false},
    [GATHER] = {"gather", "gather", true, true, false},
    [GATHERV] = {"gatherv", "gatherv", true, true, true},
    [SCATTER] = {"scatter", "scatter", true, true, false},
    [SCATTERV] = {"scatterv", "scatterv", true, true, true},
    [ALLGATHER] = {"allgather", "allgather", false, true, false},
    [ALLGATHERV] = {"allgatherv", "allgatherv", false, true, true},
    [ALLTOALL] = {"alltoall", "alltoall", false, true, false},
    [ALLTOALLV] = {"alltoallv", "alltoallv", false, true, true},
    [ALLTOALLW] = {"alltoallw", "alltoallv", false, true, true},
    [REDUCE] = {"reduce", "reduce", true, false, false},
    [ALLREDUCE] = {"allreduce", "allreduce", false, false, false},
    [REDUCE_SCATTER_BLOCK] = {"reduce_scatter_block", "reduce_scatter", false, true, false},
    [REDUCE_SCATTER] = {"reduce_scatter", "reduce_scatter", false, true, true},
    [SCAN] = {"scan", "scan", false, false, false},
    [EXSCAN] = {"exscan", "exscan", false, false, false},
};

enum combination { SUM, XOR, COMPOSE };

struct scratch {
    uint64_t *values;
    int room;
};

/* Processes are known by their ids: their ranks, which on an intercommunicator's second side count on. */
struct trial {
    struct plan plan;
    bool two_sided, is_root;
    int rank, size, id;
    int peers, first_peer; /* the processes that ranks name, and the id of the first */
    int root, root_id;
    int unit, grain, length; /* every block is a multiple of `grain` units; `length` is the longest */
    enum combination combination;
    int round;
    int parts[MOST_RANKS], part_first; /* of a reduce-scatter */
    struct image send, receive;
    MPI_Request request;
    struct scratch *scratch; /* while the buffers are being filled */
};

enum { EVERYONE = MOST_RANKS };

static uint64_t draw(const struct trial *t, int purpose, int from, int to) {
    uint64_t seed = t->plan.seed + ((purpose * 128ULL + from) * 128 + to) * 0x9e3779b97f4a7c15U;
    return random_next(&seed) >> 8;
}

static bool is_reduction(const struct trial *t) {
    return t->plan.operation >= REDUCE;
}

/* Data */

static uint64_t value_at(uint64_t base, int index) {
    uint64_t value = (base + index) * 0xd6e8feb86659fd93U;
    return value ^ value >> 32;
}

/* They last until the next call. */
static uint64_t *values_between(const struct trial *t, int from, int to, int length) {
    uint64_t *values = t->scratch->values;
    if (!values || length > t->scratch->room) {
        CHECK(values = realloc(values, (length + 1) * sizeof *values));
        *t->scratch = (struct scratch){values, length};
    }
    uint64_t base = draw(t, 8 + t->round, from, to);
    for (int i = 0; i < length; i++)
        values[i] = value_at(base, i);
    return values;
}

/* The map x -> a x + b, with a in the high half, after another such map. Swapping the two changes it. */
static uint64_t compose(uint64_t first, uint64_t second) {
    uint32_t a = second >> 32 | 1, product = a * (uint32_t)(first >> 32 | 1);
    return (uint64_t)product << 32 | (uint32_t)(a * (uint32_t)first + (uint32_t)second);
}

#define COMPOSER(stride, lead)                                                                               \
    static void compose_##stride##_##lead(void *low, void *high, int *count, MPI_Datatype *type) {           \
        (void)type;                                                                                          \
        for (int i = 0, at = (lead); i < *count; i++, at += (stride))                                        \
            ((uint64_t *)high)[at] = compose(((uint64_t *)low)[at], ((uint64_t *)high)[at]);                 \
    }
COMPOSER(1, 0)
COMPOSER(1, 1)
COMPOSER(2, 0)
COMPOSER(2, 1)

static uint64_t *reduction_of(const struct trial *t, int ranks, int length) {
    uint64_t *values = values_between(t, t->first_peer, EVERYONE, length);
    for (int rank = 1; rank < ranks; rank++) {
        uint64_t base = draw(t, 8 + t->round, t->first_peer + rank, EVERYONE);
        for (int i = 0; i < length; i++)
            values[i] = t->combination == SUM   ? values[i] + value_at(base, i)
                        : t->combination == XOR ? values[i] ^ value_at(base, i)
                                                : compose(values[i], value_at(base, i));
    }
    return values;
}

/* Buffers */

static struct shape shape_for(const struct trial *t, int buffer) {
    uint64_t bits = draw(t, 1, t->id, is_reduction(t) ? 0 : buffer);
    if (bits % 3 == 0 || (is_reduction(t) && t->combination != COMPOSE))
        return (struct shape){t->unit, 1, 0, 1};
    return (struct shape){t->unit, 1 + (bits >> 8 & 1), bits >> 9 & 1, bits >> 10 & 1 ? t->grain : 1};
}

static int length_between(const struct trial *t, int from, int to) {
    if (!operations[t->plan.operation].varies)
        return t->length + (t->two_sided && from >= (t->first_peer ? t->size : t->peers) ? t->grain : 0);
    bool swapped = t->plan.in_place && to != EVERYONE && from > to;
    uint64_t bits = swapped ? draw(t, 2, to, from) : draw(t, 2, from, to);
    int grains = t->length / t->grain;
    return bits % 4 == 0 ? 0 : bits % 4 == 1 ? t->length : (int)((bits >> 2) % (grains + 1)) * t->grain;
}

/* How many blocks a rank sends or receives, and between whom block i goes. */
struct route {
    int blocks;
    int from, to;
    bool from_counts, to_counts;
};

static int route_from(struct route route, int block) {
    return route.from + route.from_counts * block;
}

static int route_to(struct route route, int block) {
    return route.to + route.to_counts * block;
}

static struct route outgoing(const struct trial *t) {
    struct route one = {1, t->id, EVERYONE, false, false},
                 each = {t->peers, t->id, t->first_peer, false, true};
    enum operation operation = t->plan.operation;
    if (operation == BARRIER || operation == BCAST || (operation <= GATHERV && t->root < 0))
        return (struct route){0};
    if (operation == SCATTER || operation == SCATTERV)
        return t->is_root ? each : (struct route){0};
    return operation <= ALLGATHERV ? one : each;
}

static struct route incoming(const struct trial *t) {
    enum operation operation = t->plan.operation;
    if (operation == BARRIER)
        return (struct route){0};
    if (operation == BCAST)
        return (struct route){t->root != MPI_PROC_NULL, t->root_id, EVERYONE, false, false};
    if (operation == SCATTER || operation == SCATTERV)
        return (struct route){t->root >= 0, t->root_id, t->id, false, false};
    if (operation <= GATHERV && !t->is_root)
        return (struct route){0};
    return (struct route){t->peers, t->first_peer, operation <= ALLGATHERV ? EVERYONE : t->id, true, false};
}

static void open_route(struct trial *t, struct image *image, struct route route, bool left_out) {
    int lengths[MOST_RANKS];
    for (int i = 0; i < route.blocks; i++)
        lengths[i] = length_between(t, route_from(route, i), route_to(route, i));
    bool scattered = operations[t->plan.operation].varies && (route.from_counts || route.to_counts);
    if (route.blocks > 0 && !left_out)
        image_open(image, shape_for(t, image == &t->send), route.blocks, lengths, scattered);
}

static bool is_scatter(const struct trial *t) {
    return t->plan.operation == SCATTER || t->plan.operation == SCATTERV;
}

static bool works_in_place(const struct trial *t) {
    return t->plan.in_place && (t->is_root || !operations[t->plan.operation].rooted);
}

static void fill_movement(struct trial *t) {
    struct route out = outgoing(t), in = incoming(t);
    struct image *source = t->send.data ? &t->send : &t->receive;
    for (int i = 0; i < out.blocks; i++) {
        int block = source == &t->receive && !out.to_counts ? t->rank : i;
        image_put(source, block, values_between(t, t->id, route_to(out, i), image_length(source, block)));
    }
    for (int i = 0; t->receive.data && i < in.blocks; i++) {
        int length = image_length(&t->receive, i);
        const uint64_t *values = values_between(t, route_from(in, i), route_to(in, i), length);
        if (t->plan.operation == BCAST && t->is_root)
            image_put(&t->receive, i, values);
        else
            image_expect(&t->receive, i, length, values);
    }
}

static int vector_length(const struct trial *t) {
    return operations[t->plan.operation].has_blocks ? t->length * t->size : t->length;
}

static int result_length(const struct trial *t) {
    return operations[t->plan.operation].has_blocks ? t->parts[t->rank] : t->length;
}

static void open_reduction(struct trial *t) {
    int total = vector_length(t), left = total;
    for (int rank = 0; rank < t->size; rank++) {
        int even = left / (t->size - rank), drawn = (int)(draw(t, 3, rank, 0) % 4) * even / 2;
        t->parts[rank] = t->plan.operation == REDUCE_SCATTER && rank < t->size - 1 ? drawn : even;
        if (rank == t->rank && operations[t->plan.operation].has_blocks)
            t->part_first = total - left;
        left -= t->parts[rank];
    }
    bool rooted = t->plan.operation == REDUCE;
    if (!works_in_place(t) && (!rooted || t->root >= 0))
        image_open(&t->send, shape_for(t, 0), 1, &total, false);
    if (!rooted || t->is_root)
        image_open(&t->receive, shape_for(t, 0), 1, (int[]){works_in_place(t) ? total : result_length(t)},
                   false);
}

static void fill_reduction(struct trial *t) {
    enum operation operation = t->plan.operation;
    struct image *source = works_in_place(t) ? &t->receive : &t->send;
    if (source->data)
        image_put(source, 0, values_between(t, t->id, EVERYONE, vector_length(t)));
    int ranks = operation == SCAN ? t->rank + 1 : operation == EXSCAN ? t->rank : t->peers;
    if (t->receive.data && ranks > 0)
        image_expect(&t->receive, 0, result_length(t),
                     reduction_of(t, ranks, t->part_first + result_length(t)) + t->part_first);
}

static void fill(struct trial *t) {
    struct scratch scratch = {0};
    t->scratch = &scratch;
    t->round++;
    image_clear(&t->send);
    image_clear(&t->receive);
    if (is_reduction(t))
        fill_reduction(t);
    else
        fill_movement(t);
    t->scratch = NULL;
    free(scratch.values);
}

/* Calls */

#define CALL_AS_PLANNED(...) CALL(t->plan.form, &t->request, __VA_ARGS__, comm)
#define WHOLE(image) (image).counts[0], (image).type
#define VARIED(image) (image).counts, (image).displacements, (image).type
#define TYPED(image) (image).counts, (image).byte_displacements, (image).types

static int call_movement(struct trial *t, MPI_Comm comm) {
    void *from = works_in_place(t) && !is_scatter(t) ? MPI_IN_PLACE : t->send.data;
    void *to = works_in_place(t) && is_scatter(t) ? MPI_IN_PLACE : t->receive.data;
    switch (t->plan.operation) {
    case BCAST:
        return CALL_AS_PLANNED(Bcast, bcast, to, WHOLE(t->receive), t->root);
    case GATHER:
        return CALL_AS_PLANNED(Gather, gather, from, WHOLE(t->send), to, WHOLE(t->receive), t->root);
    case GATHERV:
        return CALL_AS_PLANNED(Gatherv, gatherv, from, WHOLE(t->send), to, VARIED(t->receive), t->root);
    case SCATTER:
        return CALL_AS_PLANNED(Scatter, scatter, from, WHOLE(t->send), to, WHOLE(t->receive), t->root);
    case SCATTERV:
        return CALL_AS_PLANNED(Scatterv, scatterv, from, VARIED(t->send), to, WHOLE(t->receive), t->root);
    case ALLGATHER:
        return CALL_AS_PLANNED(Allgather, allgather, from, WHOLE(t->send), to, WHOLE(t->receive));
    case ALLGATHERV:
        return CALL_AS_PLANNED(Allgatherv, allgatherv, from, WHOLE(t->send), to, VARIED(t->receive));
    case ALLTOALL:
        return CALL_AS_PLANNED(Alltoall, alltoall, from, WHOLE(t->send), to, WHOLE(t->receive));
    case ALLTOALLV:
        return CALL_AS_PLANNED(Alltoallv, alltoallv, from, VARIED(t->send), to, VARIED(t->receive));
    case ALLTOALLW:
        return CALL_AS_PLANNED(Alltoallw, alltoallw, from, TYPED(t->send), to, TYPED(t->receive));
    default:
        return CALL(t->plan.form, &t->request, Barrier, barrier, comm);
    }
}

static int call_reduction_with(struct trial *t, MPI_Comm comm, MPI_Op op) {
    void *from = works_in_place(t) ? MPI_IN_PLACE : t->send.data, *to = t->receive.data;
    MPI_Datatype type = t->receive.data ? t->receive.type : t->send.type;
    switch (t->plan.operation) {
    case REDUCE:
        return CALL_AS_PLANNED(Reduce, reduce, from, to, t->length, type, op, t->root);
    case ALLREDUCE:
        return CALL_AS_PLANNED(Allreduce, allreduce, from, to, t->length, type, op);
    case REDUCE_SCATTER_BLOCK:
        return CALL_AS_PLANNED(Reduce_scatter_block, reduce_scatter_block, from, to, t->parts[0], type, op);
    case REDUCE_SCATTER:
        return CALL_AS_PLANNED(Reduce_scatter, reduce_scatter, from, to, t->parts, type, op);
    case SCAN:
        return CALL_AS_PLANNED(Scan, scan, from, to, t->length, type, op);
    default:
        return CALL_AS_PLANNED(Exscan, exscan, from, to, t->length, type, op);
    }
}

static int call_reduction(struct trial *t, MPI_Comm comm) {
    if (t->combination != COMPOSE)
        return call_reduction_with(t, comm, t->combination == SUM ? MPI_SUM : MPI_BXOR);
    static MPI_User_function *const composers[2][2] = {{compose_1_0, compose_1_1},
                                                       {compose_2_0, compose_2_1}};
    struct shape shape = shape_for(t, 0);
    MPI_Op op;
    MPI_Op_create(composers[shape.stride - 1][shape.lead], false, &op);
    int code = call_reduction_with(t, comm, op);
    MPI_Op_free(&op);
    return code;
}

/* Trials */

struct plan plan_draw(enum operation operation, int bytes, uint64_t *seed) {
    struct plan plan = {.operation = operation, .bytes = bytes};
    plan.form = random_below(seed, FORM_COUNT);
    plan.in_place = random_below(seed, 2);
    plan.root = random_below(seed, 1 << 20);
    plan.seed = random_next(seed);
    return plan;
}

static bool is_two_sided(MPI_Comm comm) {
    int flag;
    MPI_Comm_test_inter(comm, &flag);
    return flag;
}

bool operation_applies(enum operation operation, MPI_Comm comm) {
    return operation < SCAN || !is_two_sided(comm);
}

/* An intercommunicator is one from parts_of_world_facing. */
static void find_places(struct trial *t, MPI_Comm comm) {
    t->two_sided = is_two_sided(comm);
    t->id = t->rank = rank_in(comm);
    t->peers = t->size = size_of(comm);
    t->root = t->root_id = t->plan.root % t->size;
    if (t->two_sided) {
        MPI_Comm_remote_size(comm, &t->peers);
        t->id = rank_in(MPI_COMM_WORLD);
        t->first_peer = t->id == t->rank ? t->size : 0;
        t->root_id = t->plan.root % (t->size + t->peers);
        t->root = t->root_id - t->first_peer;
        if (t->root < 0 || t->root >= t->peers)
            t->root = t->root_id == t->id ? MPI_ROOT : MPI_PROC_NULL;
        t->plan.in_place = false;
    }
    t->is_root = t->root_id == t->id;
    CHECK(t->size <= MOST_RANKS && t->peers <= MOST_RANKS);
}

static void choose_units(struct trial *t) {
    uint64_t bits = draw(t, 0, 0, 0);
    int bytes = t->plan.bytes;
    t->unit = bytes % 8 == 0 || bytes > 8192 ? 8 : bytes % 4 == 0 ? 4 : 1;
    t->length = (bytes + t->unit - 1) / t->unit;
    t->grain = t->length % 3 == 0 && !is_reduction(t) ? 3 : 1;
    t->combination = t->unit == 8 && bits % 2 ? COMPOSE : bits % 3 ? SUM : XOR;
    /* The two sides of a reduce-scatter must have vectors of one length. */
    if (t->two_sided && is_reduction(t) && operations[t->plan.operation].has_blocks)
        t->length = (t->length + t->size + t->peers - 1) / (t->size + t->peers) * t->peers;
}

struct trial *trial_open(MPI_Comm comm, struct plan plan) {
    struct trial *t = calloc(1, sizeof *t);
    CHECK(t);
    t->plan = plan;
    find_places(t, comm);
    choose_units(t);
    image_open_unused(&t->send);
    image_open_unused(&t->receive);
    if (is_reduction(t)) {
        open_reduction(t);
    } else {
        open_route(t, &t->send, outgoing(t), works_in_place(t) && !is_scatter(t));
        open_route(t, &t->receive, incoming(t), works_in_place(t) && is_scatter(t));
    }
    if (plan.form != PERSISTENT)
        fill(t);
    CHECK_EQUAL(is_reduction(t) ? call_reduction(t, comm) : call_movement(t, comm), MPI_SUCCESS);
    image_free_type(&t->send);
    image_free_type(&t->receive);
    return t;
}

void trial_start(struct trial *t) {
    fill(t);
    MPI_Start(&t->request);
}

MPI_Request *trial_request(struct trial *t) {
    return &t->request;
}

void trial_finish(struct trial *t) {
    MPI_Wait(&t->request, MPI_STATUS_IGNORE);
    if (is_reduction(t) && works_in_place(t))
        image_tolerate(&t->receive, result_length(t));
    long offset;
    bool send_differs = image_differs(&t->send, &offset);
    CHECK_THAT(!send_differs && !image_differs(&t->receive, &offset),
               "%s of %d bytes, form %d, in place %d, root %d, combination %d, seed %llu: byte %ld of the %s "
               "buffer is wrong at rank %d of %d",
               operations[t->plan.operation].name, t->plan.bytes, t->plan.form, t->plan.in_place, t->root,
               t->combination, (unsigned long long)t->plan.seed, offset, send_differs ? "send" : "receive",
               t->rank, t->size);
}

void trial_close(struct trial *t) {
    if (t->plan.form == PERSISTENT)
        MPI_Request_free(&t->request);
    image_close(&t->send);
    image_close(&t->receive);
    free(t);
}

void trial_run(MPI_Comm comm, struct plan plan) {
    struct trial *t = trial_open(comm, plan);
    if (plan.form == PERSISTENT) {
        trial_start(t);
        trial_finish(t);
        trial_start(t);
    }
    trial_finish(t);
    trial_close(t);
}
