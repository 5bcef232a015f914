/* A hash table with two-word keys, whose entries live inside the items. All zeros is an empty table. */
#pragma once

#include "base/compiler.h"

struct table_key {
    uint64_t high, low;
};

struct table_entry {
    struct table_entry *next, **link; /* `link` points here */
    struct table_key key;
};

struct table {
    struct table_entry **buckets;
    int64_t size, bucket_count;
    int shift;
};

void table_grow(struct table *table);

/* Empties a table whose entries each start a block from malloc. */
void table_free(struct table *table);

static inline struct table_entry **table_bucket(const struct table *table, struct table_key key) {
    /* Consecutive keys share a cache line of buckets, and the product's high bits spread the lines evenly. */
    enum { IN_LINE = CACHE_LINE / sizeof *table->buckets };
    uint64_t line = (key.high + key.low / IN_LINE) * 0x9e3779b97f4a7c15U >> table->shift;
    return &table->buckets[line ^ key.low % IN_LINE];
}

static inline struct table_entry *table_find(const struct table *table, struct table_key key) {
    struct table_entry *entry = table->size ? *table_bucket(table, key) : NULL;
    while (entry && (entry->key.high != key.high || entry->key.low != key.low))
        entry = entry->next;
    return entry;
}

static inline void table_insert(struct table *table, struct table_entry *entry) {
    if (unlikely(table->size * 2 >= table->bucket_count))
        table_grow(table);
    struct table_entry **bucket = table_bucket(table, entry->key);
    entry->next = *bucket;
    entry->link = bucket;
    if (entry->next)
        entry->next->link = &entry->next;
    *bucket = entry;
    table->size++;
}

static inline void table_remove(struct table *table, struct table_entry *entry) {
    *entry->link = entry->next;
    if (entry->next)
        entry->next->link = entry->link;
    table->size--;
}
