/* Puts and gets: every type once, and random shapes against a local model of the neighbour's memory. */
#include "check.h"
#include "types.h"

#include <shmem.h>
#include <string.h>

enum { BYTES = 16384, ROUNDS = 400 };

static _Alignas(16) unsigned char variable[BYTES];
static uint64_t signal_word;
static int me, pes, right, left;

/* In this context the PEs are numbered backwards. */
static shmem_ctx_t reversed;
static int reversed_right;

#define X(name, type)                                                                                        \
    static void test_##name(void *memory) {                                                                  \
        type *remote = memory, local[4] = {1, 2, 3, 4}, got[8] = {0};                                        \
        memset(remote, 0, 16 * sizeof(type));                                                                \
        shmem_barrier_all();                                                                                 \
        shmem_##name##_p(remote, (type)(me + 10), right);                                                    \
        shmem_p(reversed, remote + 1, (type)-1, reversed_right);                                             \
        shmem_put(remote + 2, local, 2, right);                                                              \
        shmem_ctx_##name##_put_nbi(reversed, remote + 4, local + 2, 2, reversed_right);                      \
        shmem_##name##_iput(remote + 6, local, 2, 3, 2, right);                                              \
        shmem_ibput(remote + 10, local, 3, 2, 2, 2, right);                                                  \
        shmem_barrier_all();                                                                                 \
        type expected[16] = {(type)(left + 10), (type)-1, 1, 2, 3, 4, 1, 0, 4, 0, 1, 2, 0, 3, 4, 0};         \
        for (int i = 0; i < 16; i++)                                                                         \
            CHECK(remote[i] == expected[i]);                                                                 \
        CHECK(shmem_##name##_g(remote, right) == (type)(me + 10));                                           \
        CHECK(shmem_g(reversed, (const type *)remote + 1, reversed_right) == (type)-1);                      \
        shmem_get_nbi(got, remote + 3, 1, right);                                                            \
        shmem_iget(reversed, got + 1, remote + 6, 1, 2, 2, reversed_right);                                  \
        shmem_##name##_ibget(got + 3, remote + 10, 2, 3, 2, 2, right);                                       \
        shmem_barrier_all();                                                                                 \
        for (int i = 0; i < 8; i++)                                                                          \
            CHECK(got[i] == (type)("21412340"[i] - '0'));                                                    \
    }
RMA_TYPES(X)
#undef X

static const struct sized {
    int width;
    __typeof__(shmem_put8) *put, *get;
    __typeof__(shmem_ibput8) *ibput, *ibget;
} sizes[] = {
#define SIZED(bits)                                                                                          \
    { bits / 8, shmem_put##bits, shmem_get##bits, shmem_ibput##bits, shmem_ibget##bits }
    SIZED(8), SIZED(16), SIZED(32), SIZED(64), SIZED(128),
};

static void test_random_shapes(unsigned char *remote) {
    static unsigned char model[BYTES], local[BYTES], got[BYTES], expected[BYTES];
    uint64_t seed = me;
    for (int i = 0; i < BYTES; i++) {
        local[i] = random_below(&seed, 256);
        model[i] = remote[i] = 0;
    }
    shmem_barrier_all();
    for (int round = 0; round < ROUNDS; round++) {
        const struct sized *sized = &sizes[random_below(&seed, COUNT_OF(sizes))];
        int width = sized->width, blocks = random_below(&seed, 5),
            length = random_below(&seed, round % 2 ? 6 : 150);
        int near = length + random_below(&seed, 4), far = length + random_below(&seed, 4);
        int offset = random_below(&seed, 100) * width;
        memset(got, 0, BYTES);
        memset(expected, 0, BYTES);
        for (int i = 0; i < blocks; i++) {
            memcpy(model + offset + i * far * width, local + i * near * width, length * width);
            memcpy(expected + i * near * width, local + i * near * width, length * width);
        }
        if (blocks == 1) {
            sized->put(remote + offset, local, length, right);
            shmem_pe_quiet(&right, 1);
            sized->get(got, remote + offset, length, right);
        } else {
            sized->ibput(remote + offset, local, far, near, length, blocks, right);
            shmem_quiet();
            sized->ibget(got, remote + offset, near, far, length, blocks, right);
        }
        CHECK(memcmp(got, expected, BYTES) == 0);
        shmem_getmem(got, remote, BYTES, right);
        CHECK(memcmp(got, model, BYTES) == 0);
    }
    shmem_barrier_all();
}

/* A block travels round the ring, and is whole whenever its signal has come. */
static void test_signals(int *block) {
    int local[BYTES / sizeof(int)];
    signal_word = 0;
    shmem_barrier_all();
    for (int lap = 1; lap <= 50; lap++) {
        int count = lap * lap;
        for (int i = 0; i < count; i++)
            local[i] = lap + i;
        if (me == 0)
            shmem_put_signal(block, local, count, &signal_word, lap, SHMEM_SIGNAL_SET, right);
        CHECK_EQUAL(shmem_signal_wait_until(&signal_word, SHMEM_CMP_GE, lap), lap);
        CHECK(memcmp(block, local, count * sizeof(int)) == 0);
        if (me != 0)
            shmem_ctx_put32_signal_nbi(reversed, block, local, count, &signal_word, 1, SHMEM_SIGNAL_ADD,
                                       reversed_right);
        shmem_ctx_quiet(reversed); /* the next lap writes over the source */
    }
    shmem_barrier_all();
    shmem_signal_set(&signal_word, 100, right);
    shmem_fence();
    shmem_signal_add(reversed, &signal_word, 5, reversed_right);
    while (shmem_signal_fetch(&signal_word) != 105)
        continue;
    shmem_barrier_all();
}

/* Old programs wait for a put's last word and reset it. A second store of that word would undo the reset. */
static void test_last_word_as_flag(long *block) {
    long local[BYTES / sizeof(long)];
    memset(local, 1, BYTES);
    memset(block, 0, BYTES);
    shmem_barrier_all();
    int laps = shmem_team_n_pes(SHMEM_TEAM_SHARED) == pes ? 3000 : 40;
    for (int lap = 0; lap < laps; lap++) {
        int count = 1 + lap * 7 % 300;
        if (me == 0)
            shmem_put(block + 300 - count, local, count, right);
        shmem_wait_until(&block[299], SHMEM_CMP_NE, 0);
        block[299] = 0;
        shmem_quiet();
        if (me != 0)
            shmem_put(block + 300 - count, local, count, right);
    }
    shmem_barrier_all();
    CHECK_EQUAL(block[299], 0);
}

static shmem_team_t make_reversed_context(void) {
    shmem_team_t team, found;
    CHECK_EQUAL(shmem_team_split_strided(SHMEM_TEAM_WORLD, pes - 1, -1, pes, NULL, 0, &team), 0);
    CHECK(shmem_team_create_ctx(SHMEM_TEAM_INVALID, 0, &reversed) != 0 && reversed == SHMEM_CTX_INVALID);
    CHECK(shmem_ctx_get_team(reversed, &found) != 0 && found == SHMEM_TEAM_INVALID);
    shmem_ctx_quiet(reversed);
    shmem_ctx_destroy(reversed);
    CHECK_EQUAL(shmem_team_create_ctx(team, SHMEM_CTX_SERIALIZED, &reversed), 0);
    CHECK(shmem_ctx_get_team(reversed, &found) == 0 && found == team);
    CHECK(shmem_ctx_get_team(SHMEM_CTX_DEFAULT, &found) == 0 && found == SHMEM_TEAM_WORLD);
    reversed_right = pes - 1 - right;
    return team;
}

int main(void) {
    shmem_init();
    me = shmem_my_pe();
    pes = shmem_n_pes();
    right = (me + 1) % pes;
    left = (me + pes - 1) % pes;
    shmem_team_t team = make_reversed_context();
    shmem_ctx_session_start(reversed, SHMEM_CTX_SESSION_BATCH, NULL, 0);
    shmem_putmem(NULL, NULL, 0, right);
    shmem_getmem(NULL, NULL, 0, right);
    void *places[] = {variable, shmem_malloc(BYTES)};
    for (int i = 0; i < COUNT_OF(places); i++) {
#define X(name, type) test_##name(places[i]);
        RMA_TYPES(X)
        test_random_shapes(places[i]);
        test_signals(places[i]);
        test_last_word_as_flag(places[i]);
    }
    shmem_ctx_session_stop(reversed);
    shmem_team_destroy(team); /* and with it the context */
    shmem_finalize();
}
