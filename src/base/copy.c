/* Long copies, where memcpy is not the quickest way. */
#include "base/copy.h"

#include <stdlib.h>

void copy_expect(const char *to, int64_t bytes) {
    for (int64_t at = 0; at < bytes; at += CACHE_LINE)
        cpu_prefetch_to_write(to + at);
}

#if defined(__x86_64__)
#include <immintrin.h>

enum { STRANDS = 3 };

__attribute__((target("avx2"))) static inline void copy_line(char *to, const char *from) {
    for (int i = 0; i < CACHE_LINE; i += sizeof(__m256i))
        _mm256_store_si256((__m256i *)(to + i), _mm256_loadu_si256((const __m256i *)(from + i)));
}

/* The CPU prefetches only so far ahead in each page, so several strands keep more lines on their way. */
__attribute__((target("avx2"))) static void copy_by_vectors(char *to, const char *from, int64_t bytes) {
    int64_t done = -(intptr_t)to & (CACHE_LINE - 1);
    int64_t strand = bytes >= COPY_STRANDED_BYTES ? (bytes - done) / STRANDS & -CACHE_LINE : 0;
    memcpy(to, from, CACHE_LINE);
    for (int64_t end = done + strand; done < end; done += CACHE_LINE)
#pragma GCC unroll 3
        for (int i = 0; i < STRANDS; i++)
            copy_line(to + done + i * strand, from + done + i * strand);
    for (done += (STRANDS - 1) * strand; done + CACHE_LINE <= bytes; done += CACHE_LINE) {
        if (done + COPY_AHEAD_BYTES < bytes)
            cpu_prefetch_to_write(to + done + COPY_AHEAD_BYTES);
        copy_line(to + done, from + done);
    }
    memcpy(to + bytes - CACHE_LINE, from + bytes - CACHE_LINE, CACHE_LINE);
}

/* memcpy uses the string move, which on Zen 3 and 4 is seven times slower when the target lies a few bytes
 * further into its page than the source, as a block from malloc does. */
void copy_long(void *to, const void *from, int64_t bytes) {
    /* Programs do shift data by puts to themselves. */
    bool are_apart = llabs((intptr_t)to - (intptr_t)from) >= bytes;
    if (are_apart && __builtin_cpu_is("amdfam19h") && __builtin_cpu_supports("avx2"))
        copy_by_vectors(to, from, bytes);
    else
        memmove(to, from, (size_t)bytes);
}

/* Zen 5, which that extension tells apart, takes whole lines for a string move without fetching them. */
static bool is_string_move_blind(const void *to, const void *from, int64_t bytes) {
    enum { PAGE = 4096, MOST_BYTES = 256 << 10 }; /* more is better sent to memory */
    bool lies_just_ahead = ((uintptr_t)to - (uintptr_t)from - 1) % PAGE < CACHE_LINE - 1;
    return bytes > COPY_LONG_BYTES && bytes <= MOST_BYTES && !lies_just_ahead && __builtin_cpu_is("amd") &&
           __builtin_cpu_supports("avx512vp2intersect");
}

void copy_far(void *to, const void *from, int64_t bytes) {
    if (is_string_move_blind(to, from, bytes)) {
        __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(bytes) : : "memory");
        return;
    }
    char *target = to;
    const char *source = from;
    int64_t done = min64(-(intptr_t)to & (CACHE_LINE - 1), bytes);
    copy_bytes(to, from, done);
    for (; done + CACHE_LINE <= bytes; done += CACHE_LINE)
        for (int i = 0; i < CACHE_LINE; i += sizeof(__m128i))
            _mm_stream_si128((__m128i *)(target + done + i),
                             _mm_loadu_si128((const __m128i *)(source + done + i)));
    copy_bytes(target + done, source + done, bytes - done);
}

void copy_far_end(void) {
    _mm_sfence();
}

#else

void copy_long(void *to, const void *from, int64_t bytes) {
    memmove(to, from, (size_t)bytes);
}

void copy_far(void *to, const void *from, int64_t bytes) {
    memcpy(to, from, (size_t)bytes);
}

void copy_far_end(void) {}

#endif
