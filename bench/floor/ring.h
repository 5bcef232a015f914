/* Two ranks copy data in and out of shared rings, in pieces, both at once. The trial's options say how. */
#pragma once

#include "harness/trial.h"

/* Both call this together. Every passage will be of `bytes`, which lie at the trial's stride. */
void ring_open(const struct trial *trial, size_t bytes);

/* Sends `out` and fills `in`, either of which may be NULL. Given `addend`, `in` gets its sum with what came.
 */
void ring_pass(const void *out, void *in, const double *addend);

/* One cache line's way, with no data. */
void ring_signal(void);
void ring_await_signal(void);

/* A copy by the trial's method that stays in the cache. */
void ring_copy(void *to, const void *from, size_t bytes);
