/* Reads a case's name, and writes and checks its data. */
#include "harness/trial.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Room for the buffers of a `static` case. */
static struct {
    _Alignas(LINE_PAIR) char bytes[4 << 20];
    size_t used;
} statics;

static bool word_is(const char *word, size_t length, const char *text) {
    return strlen(text) == length && strncmp(word, text, length) == 0;
}

static int parse_size(const char *name, const char *word, size_t length) {
    char *unit;
    double size = strtod(word, &unit);
    if (*unit == 'k' || *unit == 'M')
        size *= *unit++ == 'k' ? 1e3 : 1e6;
    if (unit != word + length || !(size >= 0 && length > 0 && size <= INT_MAX))
        fail("%s: \"%.*s\" is neither an option nor a size such as 8, 40k or 12M", name, (int)length, word);
    return (int)size;
}

static const struct kernel *find_kernel(const char *word, size_t length, const struct kernel *const lists[]) {
    for (; *lists; lists++)
        for (const struct kernel *kernel = *lists; kernel->name; kernel++)
            if (word_is(word, length, kernel->name))
                return kernel;
    return NULL;
}

static bool *find_option(struct trial *trial, const char *word, size_t length) {
    const struct {
        const char *name;
        bool *is_set;
    } options[] = {
        {"live", &trial->live},
        {"mapped", &trial->mapped},
        {"static", &trial->is_static},
        {"alternating", &trial->alternating},
        {"persistent", &trial->persistent},
        {"multiple", &trial->multiple},
        {"shared", &trial->shared},
        {"movsb", &trial->string_move},
        {"nt", &trial->non_temporal},
        {"wide", &trial->wide},
    };
    for (size_t i = 0; i < sizeof options / sizeof *options; i++)
        if (word_is(word, length, options[i].name))
            return options[i].is_set;
    return NULL;
}

struct trial trial_parse(const char *name, const struct kernel *const lists[]) {
    struct trial trial = {.name = name, .size = sizeof(double), .stride = 1, .operations = 1, .terms = 1};
    size_t length = strcspn(name, "/");
    trial.kernel = find_kernel(name, length, lists);
    trial.nonblocking = !trial.kernel && *name == 'i';
    if (trial.nonblocking)
        trial.kernel = find_kernel(name + 1, length - 1, lists);
    if (!trial.kernel)
        fail("%s: no such kernel; --help lists them", name);

    for (const char *word = name + length; *word++ == '/'; word += length) {
        length = strcspn(word, "/");
        bool *option = find_option(&trial, word, length);
        if (option)
            *option = true;
        else
            trial.size = parse_size(name, word, length);
    }
    trial.words = (int)((trial.size + sizeof(double) - 1) / sizeof(double));
    return trial;
}

static void *allocate_static(size_t bytes) {
    char *buffer = statics.bytes + statics.used;
    statics.used += whole_line_pairs(bytes);
    return statics.used <= sizeof statics.bytes ? buffer : NULL;
}

/* Never zero bytes: untouched zeroed pages are all one page, which would flatter every copy. */
static double *allocate_blocks(const struct trial *trial, int blocks) {
    size_t span =
        trial->places ? (size_t)trial->places[trial->words - 1] + 1 : (size_t)trial->words * trial->stride;
    size_t bytes = sizeof(double) * (blocks * span + 1);
    double *buffer = trial->is_static ? allocate_static(bytes) : team_allocate(bytes, trial->mapped);
    if (!buffer)
        fail("%s: no memory for %zu bytes", trial->name, bytes);
    return memset(buffer, 0xc5, bytes);
}

void *trial_array(size_t count, size_t size) {
    void *array = calloc(count + 1, size);
    if (!array)
        fail("no memory for %zu times %zu bytes", count, size);
    return array;
}

void trial_allocate(struct trial *trial, int out_blocks, int in_blocks) {
    if (trial->words == 0)
        fail("%s: this kernel needs some data to check", trial->name);
    trial->out_blocks = out_blocks;
    trial->in_blocks = in_blocks;
    trial->out = allocate_blocks(trial, out_blocks);
    trial->in = allocate_blocks(trial, in_blocks);
    trial->other_in = trial->alternating ? allocate_blocks(trial, in_blocks) : NULL;
    trial->origins = trial_array(in_blocks, sizeof *trial->origins);
}

void trial_release(struct trial *trial) {
    if (trial->kernel->finish)
        trial->kernel->finish();
    double *buffers[] = {trial->other_in, trial->in, trial->out};
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++)
        if (buffers[i] && !trial->is_static)
            team_free(buffers[i], trial->mapped);
    statics.used = 0;
    free(trial->origins);
    free(trial->places);
}

void trial_prepare_empty(struct trial *trial) {
    trial->words = 1;
    trial_allocate(trial, 0, 0);
}

void trial_prepare_pair(struct trial *trial, int blocks, bool both_ways) {
    if (team_size != 2)
        fail("%s takes 2 ranks, not %d", trial->name, team_size);
    trial_allocate(trial, both_ways || team_rank == 0 ? blocks : 0, both_ways || team_rank == 1 ? blocks : 0);
    for (int block = 0; block < trial->in_blocks; block++)
        trial_expect(trial, block, 1 - team_rank, block);
}

void trial_prepare_exchange(struct trial *trial) {
    trial_prepare_pair(trial, 1, true);
}

void trial_prepare_round_trip(struct trial *trial) {
    trial->operations = 2;
    trial_prepare_exchange(trial);
}

void trial_write_all(struct trial *trial) {
    double *out = trial->out, first = trial->stamp + (double)RANK_WEIGHT * team_rank;
    int words = trial->out_blocks * trial->words;
    ptrdiff_t stride = trial->stride;
    if (trial->places)
        for (int i = 0; i < words; i++)
            out[trial->places[i]] = first + i;
    else
        for (int i = 0; i < words; i++)
            out[i * stride] = first + i;
    trial->body_stamp = trial->stamp;
}

void trial_check_all(const struct trial *trial) {
    double terms = trial->terms;
    ptrdiff_t stride = trial->stride;
    for (int block = 0; block < trial->in_blocks; block++) {
        const double *in = trial_block(trial, trial->in, block);
        double first = trial->origins[block] + terms * trial->body_stamp;
        long wrong = in[0] != trial->origins[block] + terms * trial->stamp;
        if (trial->places)
            for (int i = 1; i < trial->words; i++)
                wrong |= in[trial->places[i]] != first + terms * i ? 1 : 0;
        else
            for (int i = 1; i < trial->words; i++)
                wrong |= in[i * stride] != first + terms * i ? 1 : 0;
        if (wrong)
            trial_reject(trial, block);
    }
}

void trial_reject(const struct trial *trial, int block) {
    fail("%s: wrong data in block %d at step %.0f", trial->name, block, trial->stamp);
}
