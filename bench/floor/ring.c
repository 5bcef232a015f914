/* A ring stays in the second-level cache. Its reader gives space back a quarter at a time. */
#include "floor/ring.h"

#include "harness/flag.h"

#include <string.h>
#if defined(__x86_64__)
#include <emmintrin.h>
#endif

enum { NARROW_BYTES = 8192, WIDE_BYTES = 32768, RING_PIECES = 32, RETURN_PIECES = RING_PIECES / 4 };

static struct side {
    _Alignas(4096) char pieces[RING_PIECES * WIDE_BYTES];
    struct flag filled[RING_PIECES];
    struct flag taken, signals;
} * mine, *theirs;

static struct {
    size_t bytes, piece_bytes, stride;
    bool string_move, non_temporal;
    long pieces_put, pieces_taken, signals_given, signals_taken;
} ring;

void ring_open(const struct trial *trial, size_t bytes) {
    if (team_size != 2)
        fail("%s takes 2 ranks, not %d", trial->name, team_size);
    struct side *sides = team_share(2 * sizeof *sides);
    mine = &sides[team_rank];
    theirs = &sides[1 - team_rank];
    ring = (__typeof__(ring)){
        .bytes = bytes,
        .piece_bytes = trial->wide ? WIDE_BYTES : NARROW_BYTES,
        .stride = trial->stride,
        .string_move = trial->string_move,
        .non_temporal = trial->non_temporal,
    };
}

void ring_copy(void *to, const void *from, size_t bytes) {
#if defined(__x86_64__)
    if (ring.string_move) {
        __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(bytes) : : "memory");
        return;
    }
#endif
    memcpy(to, from, bytes);
}

/* Between CPUs that share no cache, memory can be a shorter way than the writer's cache. */
static void fill_piece(char *piece, const char *from, size_t bytes) {
    size_t done = 0;
#if defined(__x86_64__)
    if (ring.non_temporal) {
        for (; done + sizeof(__m128i) <= bytes; done += sizeof(__m128i))
            _mm_stream_si128((__m128i *)(piece + done), _mm_loadu_si128((const __m128i *)(from + done)));
        _mm_sfence(); /* a release store alone does not order these */
    }
#endif
    ring_copy(piece + done, from + done, bytes - done);
}

static inline void copy_words(double *restrict to, size_t to_stride, const double *restrict from,
                              size_t from_stride, size_t bytes) {
    for (size_t i = 0; i < bytes / sizeof(double); i++)
        to[i * to_stride] = from[i * from_stride];
}

static void add_words(double *restrict sum, const double *left, const double *right, size_t bytes) {
    for (size_t i = 0; i < bytes / sizeof(double); i++)
        sum[i] = left[i] + right[i];
}

static size_t bytes_from(size_t offset) {
    return ring.bytes - offset < ring.piece_bytes ? ring.bytes - offset : ring.piece_bytes;
}

static void put_piece(const char *out, size_t offset) {
    long slot = ring.pieces_put++ % RING_PIECES;
    void *piece = mine->pieces + slot * ring.piece_bytes;
    const void *from = out + offset * ring.stride;
    flag_await(&theirs->taken, ring.pieces_put - RING_PIECES);
    if (ring.stride == 1)
        fill_piece(piece, from, bytes_from(offset));
    else if (ring.stride == 2) /* as a constant, it lets the compiler use vectors */
        copy_words(piece, 1, from, 2, bytes_from(offset));
    else
        copy_words(piece, 1, from, ring.stride, bytes_from(offset));
    flag_raise(&mine->filled[slot], ring.pieces_put);
}

static void take_piece(char *in, const double *addend, size_t offset) {
    long slot = ring.pieces_taken++ % RING_PIECES;
    const void *piece = theirs->pieces + slot * ring.piece_bytes;
    void *to = in + offset * ring.stride;
    flag_await(&theirs->filled[slot], ring.pieces_taken);
    if (addend)
        add_words(to, piece, addend + offset / sizeof(double), bytes_from(offset));
    else if (ring.stride == 1)
        ring_copy(to, piece, bytes_from(offset));
    else if (ring.stride == 2)
        copy_words(to, 2, piece, 1, bytes_from(offset));
    else
        copy_words(to, ring.stride, piece, 1, bytes_from(offset));
    if (ring.pieces_taken % RETURN_PIECES == 0)
        flag_raise(&mine->taken, ring.pieces_taken);
}

/* A side that does both writes a few pieces ahead of its reading, so that neither waits for the other. */
void ring_pass(const void *out, void *in, const double *addend) {
    size_t lead = out && in ? RETURN_PIECES * ring.piece_bytes : 0;
    for (size_t offset = 0; offset < ring.bytes + lead; offset += ring.piece_bytes) {
        if (out && offset < ring.bytes)
            put_piece(out, offset);
        if (in && offset >= lead)
            take_piece(in, addend, offset - lead);
    }
}

void ring_signal(void) {
    flag_raise(&mine->signals, ++ring.signals_given);
}

void ring_await_signal(void) {
    flag_await(&theirs->signals, ++ring.signals_taken);
}
