/* Growing and freeing a hash table. */
#include "base/table.h"

#include "base/alloc.h"

#include <stdlib.h>

void table_grow(struct table *table) {
    struct table grown = {.bucket_count = max64(64, table->bucket_count * 2)};
    grown.buckets = must_calloc((size_t)grown.bucket_count, sizeof(void *));
    grown.shift = 64 - log2_floor((uint64_t)grown.bucket_count);
    for (int64_t i = 0; i < table->bucket_count; i++) {
        for (struct table_entry *entry = table->buckets[i], *next; entry; entry = next) {
            next = entry->next;
            table_insert(&grown, entry);
        }
    }
    free(table->buckets);
    *table = grown;
}

void table_free(struct table *table) {
    for (int64_t i = 0; i < table->bucket_count; i++) {
        for (struct table_entry *entry = table->buckets[i], *next; entry; entry = next) {
            next = entry->next;
            free(entry);
        }
    }
    free(table->buckets);
    *table = (struct table){0};
}
