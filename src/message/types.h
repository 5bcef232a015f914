/* For --check, which makes every message an offer: an offer says what types its data has. */
#pragma once

#include "base/settings.h"
#include "layout/label.h"
#include "message/protocol.h"
#include "message/transfer.h"

/* A collective has compared its types before it moves anything. */
static inline types_digest message_types_of(const struct transfer *send) {
    if (likely(!settings.check) || send->envelope.context & CONTEXT_COLLECTIVE)
        return TYPES_ANY;
    return layout_types(send->data.layout, send->bytes);
}

/* Reports it if the receive takes the data for something else. */
COLD void message_check_types(const struct transfer *receive, const struct offer *offer);
