/* Past 2^31, on two ranks: a broadcast of one element of such a size, and a reduction of that many. */
#include "answers.h"
#include "limits/memory.h"

#define WORDS ((INT64_C(1) << 28) + 3)
#define BYTES (WORDS * 8)

static uint64_t word_at(int64_t index) {
    return (uint64_t)index * 0x9e3779b97f4a7c15U;
}

static void check_words(const uint64_t *words, uint64_t mask) {
    for (int64_t i = 0; i < WORDS; i++)
        CHECK_THAT(words[i] == (word_at(i) & mask), "word %lld is wrong", (long long)i);
}

int main(void) {
    int rank = start_with_memory(2 * BYTES + GIBIBYTE), size = size_of(MPI_COMM_WORLD);
    uint64_t *words = map_bytes(BYTES);
    for (int64_t i = 0; rank == 0 && i < WORDS; i++)
        words[i] = word_at(i);

    MPI_Datatype whole;
    MPI_Type_contiguous_c(BYTES, MPI_BYTE, &whole);
    MPI_Type_commit(&whole);
    MPI_Bcast(words, 1, whole, 0, MPI_COMM_WORLD);
    MPI_Type_free(&whole);

    /* Each rank clears another bit of every byte, so the result needs all of them everywhere. */
    uint64_t lowest_bits = 0x0101010101010101;
    for (int64_t i = 0; i < WORDS; i++) {
        CHECK_THAT(words[i] == word_at(i), "word %lld was not broadcast", (long long)i);
        words[i] &= ~(lowest_bits << rank);
    }
    MPI_Allreduce_c(MPI_IN_PLACE, words, BYTES, MPI_UINT8_T, MPI_BAND, MPI_COMM_WORLD);
    check_words(words, ~(lowest_bits * ((1U << size) - 1)));
    MPI_Finalize();
}
