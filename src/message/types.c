/* Comparing a message's types with its receive's. */
#include "message/types.h"

#include "base/findings.h"

void message_check_types(const struct transfer *receive, const struct offer *offer) {
    types_digest expected = layout_types(receive->data.layout, offer->bytes);
    if (types_match(offer->types, expected))
        return;
    finding(offer->envelope.context, types_sort(offer->types, expected),
            "rank %d sends %lld bytes of %s with tag %d, but they are received as %s", offer->envelope.source,
            (long long)offer->bytes, types_in_words(offer->types).text, offer->envelope.tag,
            types_in_words(expected).text);
}
