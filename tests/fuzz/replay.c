/* Stands in for libFuzzer in ordinary builds: fuzz_TARGET FILE... tries each file, and seeded changes to it.
 */
#include "fuzz.h"

enum { MOST_BYTES = 1 << 16, VARIATIONS = 500, MOST_CHANGES = 4 };

/* In a block of just its size, so that a sanitizer sees a read past its end. */
static void try(const uint8_t *data, size_t size) {
    uint8_t *copy = malloc(size ?: 1);
    LLVMFuzzerTestOneInput(memcpy(copy, data, size), size);
    free(copy);
}

static size_t change(uint8_t *data, size_t size, uint64_t *seed) {
    int at = random_below(seed, (int)size), other = random_below(seed, (int)size),
        way = random_below(seed, 8);
    if (way == 0)
        return at + 1;
    data[at] = way < 3 ? data[other] : way < 6 ? data[at] ^ 1 << other % 8 : random_below(seed, 256);
    return size;
}

int main(int argc, char **argv) {
    static uint8_t original[MOST_BYTES], varied[MOST_BYTES];
    CHECK_THAT(argc > 1, "name the files to try");
    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "rb");
        CHECK_THAT(file, "cannot read %s", argv[i]);
        size_t size = fread(original, 1, sizeof original, file);
        fclose(file);
        try(original, size);
        uint64_t seed = size;
        for (int variation = 0; size > 0 && variation < VARIATIONS; variation++) {
            size_t varied_size = size;
            memcpy(varied, original, size);
            for (int changes = 1 + random_below(&seed, MOST_CHANGES); changes > 0; changes--)
                varied_size = change(varied, varied_size, &seed);
            try(varied, varied_size);
        }
    }
}
