/* Info objects, before, during and after MPI, against a list of pairs. */
#include "model.h"

#include <pthread.h>

enum { KEYS = 12, STEPS = 2000, MANY = 20000 };

struct pairs {
    struct model keys; /* by number, oldest first */
    int values[KEYS];
};

static const char *spell(char text[static 16], int number) {
    snprintf(text, 16, "%%s %d ", number);
    return text;
}

static void check_pairs(MPI_Info info, const struct pairs *pairs) {
    int count;
    char key[MPI_MAX_INFO_KEY], text[16];
    MPI_Info_get_nkeys(info, &count);
    CHECK_EQUAL(count, pairs->keys.size);
    for (int n = 0; n < count; n++) {
        MPI_Info_get_nthkey(info, n, key);
        CHECK_TEXT(key, spell(text, pairs->keys.ranks[n]));
    }
    for (int number = 0; number < KEYS; number++) {
        char value[16] = "none";
        int room = sizeof value, found;
        MPI_Info_get_string(info, spell(key, number), &room, value, &found);
        CHECK_EQUAL(found, model_has(&pairs->keys, number));
        CHECK_TEXT(value, found ? spell(text, pairs->values[number]) : "none");
    }
}

static void change_at_random(uint64_t *seed, MPI_Info info, struct pairs *pairs) {
    char key[16], value[16];
    int number = random_below(seed, KEYS), place = model_find(&pairs->keys, number);
    if (place != MPI_UNDEFINED && random_below(seed, 2)) {
        MPI_Info_delete(info, spell(key, number));
        int *gap = &pairs->keys.ranks[place];
        memmove(gap, gap + 1, (--pairs->keys.size - place) * sizeof *gap);
        return;
    }
    pairs->values[number] = random_below(seed, 1000000);
    MPI_Info_set(info, spell(key, number), spell(value, pairs->values[number]));
    if (place == MPI_UNDEFINED)
        model_add(&pairs->keys, number);
}

static void *test_random_changes(void *argument) {
    uint64_t seed = (uintptr_t)argument;
    struct pairs pairs = {0};
    MPI_Info info, copy;
    MPI_Info_create(&info);
    for (int step = 0; step < STEPS; step++) {
        change_at_random(&seed, info, &pairs);
        if (random_below(&seed, 3) == 0)
            check_pairs(info, &pairs);
        if (random_below(&seed, 10) == 0) {
            MPI_Info_dup(info, &copy);
            MPI_Info_free(&info);
            info = copy;
        }
    }
    MPI_Info_free(&info);
    CHECK(info == MPI_INFO_NULL);
    return NULL;
}

/* These calls are thread-safe whether or not MPI has started. */
static void test_threads(void) {
    pthread_t threads[4];
    for (intptr_t i = 0; i < COUNT_OF(threads); i++)
        CHECK(pthread_create(&threads[i], NULL, test_random_changes, (void *)i) == 0);
    for (int i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
}

static void test_short_buffers(void) {
    MPI_Info info = info_with("key", "value");
    char text[] = "-------";
    int room = 0, found;
    MPI_Info_get_string(info, "key", &room, NULL, &found);
    CHECK(found && room == 6);
    room = 3;
    MPI_Info_get_string(info, "key", &room, text, &found);
    CHECK(room == 6 && memcmp(text, "va\0----", sizeof text) == 0);
    MPI_Info_get_string(info, "Key", &room, text, &found);
    CHECK(!found && room == 6);
    MPI_Info_get(info, "key", 3, text, &found);
    CHECK(found && memcmp(text, "val\0---", sizeof text) == 0);
    MPI_Info_get_valuelen(info, "key", &room, &found);
    CHECK(found && room == 5);
    MPI_Info_set(info, "key", "");
    CHECK_TEXT(value_of(info, "key"), "");
    MPI_Info_free(&info);
}

static void test_longest_texts(void) {
    char key[MPI_MAX_INFO_KEY + 1] = {0}, value[MPI_MAX_INFO_VAL + 2] = {0}, got[MPI_MAX_INFO_KEY];
    memset(key, 'k', sizeof key - 1);
    memset(value, 'v', sizeof value - 1);
    MPI_Info info = info_with(key + 1, value + 1);
    CHECK_CLASS(MPI_Info_set(info, key, "v"), MPI_ERR_INFO_KEY);
    CHECK_CLASS(MPI_Info_set(info, key + 1, value), MPI_ERR_INFO_VALUE);
    MPI_Info_get_nthkey(info, 0, got);
    CHECK_TEXT(got, key + 1);
    CHECK_TEXT(value_of(info, got), value + 1);
    MPI_Info_free(&info);
}

static void test_many_keys(void) {
    MPI_Info info;
    char key[MPI_MAX_INFO_KEY], text[16];
    MPI_Info_create(&info);
    for (int i = 0; i < MANY; i++)
        MPI_Info_set(info, spell(key, i), "");
    for (int i = 0; i < MANY; i += 2)
        MPI_Info_delete(info, spell(key, i));
    for (int n = 0; n < MANY / 2; n++) {
        MPI_Info_get_nthkey(info, n, key);
        CHECK_TEXT(key, spell(text, 2 * n + 1));
    }
    MPI_Info_free(&info);
}

static void test_create_env(void) {
    MPI_Info info;
    MPI_Info_create_env(3, (char *[]){"ocean", "-depth", "4", NULL}, &info);
    CHECK_TEXT(value_of(info, "command"), "ocean");
    CHECK_TEXT(value_of(info, "argv"), "-depth 4");
    MPI_Info_free(&info);
}

int main(void) {
    test_threads();
    test_create_env();
    MPI_Info survivor = info_with("made", "early");
    MPI_Init(NULL, NULL);
    return_errors();
    test_short_buffers();
    test_longest_texts();
    test_many_keys();
    MPI_Finalize();
    test_threads();
    CHECK_TEXT(value_of(survivor, "made"), "early");
    MPI_Info_free(&survivor);
}
