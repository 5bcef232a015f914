/* A round trip's data when it is any number of live bytes, between odd addresses. They are no doubles, so the
 * kernel writes and checks them by these calls. */
#pragma once

#include "harness/trial.h"

#include <stdint.h>

enum { ODD_OUT_SKEW = 1, ODD_IN_SKEW = 3 };

static inline void odd_prepare(struct trial *trial) {
    trial->words++;
    trial_prepare_round_trip(trial);
    trial->out_blocks = trial->in_blocks = 0;
}

/* Returns where it has written this step's bytes. */
static inline const uint8_t *odd_produce(struct trial *trial) {
    uint8_t *out = (uint8_t *)trial->out + ODD_OUT_SKEW, next = (uint8_t)(long)trial->stamp;
    for (int i = 0, size = trial->size; i < size; i++)
        out[i] = next++;
    return out;
}

static inline uint8_t *odd_in(const struct trial *trial) {
    return (uint8_t *)trial->in + ODD_IN_SKEW;
}

static inline void odd_consume(const struct trial *trial) {
    uint8_t *in = odd_in(trial), next = (uint8_t)(long)trial->stamp, wrong = 0;
    for (int i = 0; i < trial->size; i++)
        wrong |= in[i] ^ next++;
    if (wrong)
        trial_reject(trial, 0);
}
