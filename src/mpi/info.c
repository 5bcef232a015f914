/* Info objects: pairs of texts, found by key and listed in the order that they were added. */
#include "mpi/info.h"

#include "base/alloc.h"
#include "base/hash.h"
#include "mpi/rules.h"

#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct mpi_info_entry {
    struct table_entry by_key;
    char *key, *value;
    int64_t age; /* it rises along `entries` */
};

/* 128 bits of hash stand for the text. */
static struct table_key digest(const char *key) {
    return (struct table_key){hash_bytes(1, key, strlen(key)), hash_bytes(2, key, strlen(key))};
}

static int compare_ages(const void *left, const void *right) {
    const struct mpi_info_entry *const *a = left, *const *b = right;
    return ((*a)->age > (*b)->age) - ((*a)->age < (*b)->age);
}

static struct mpi_info_entry *find_entry(const struct mpi_info *info, const char *key) {
    struct table_entry *found = table_find(&info->table, digest(key));
    return found ? container_of(found, struct mpi_info_entry, by_key) : NULL;
}

static struct mpi_info_entry *add_entry(struct mpi_info *info, const char *key) {
    struct mpi_info_entry *entry = must_malloc(sizeof *entry);
    int64_t age = info->count ? info->entries[info->count - 1]->age + 1 : 0;
    *entry = (struct mpi_info_entry){.by_key.key = digest(key), .key = must_strdup(key), .age = age};
    table_insert(&info->table, &entry->by_key);
    if (info->count == info->capacity) {
        info->capacity = 2 * info->capacity + 4;
        info->entries = must_realloc(info->entries, info->capacity, sizeof(struct mpi_info_entry *));
    }
    return info->entries[info->count++] = entry;
}

static void free_entry(struct mpi_info_entry *entry) {
    free(entry->key);
    free(entry->value);
    free(entry);
}

static void put(struct mpi_info *info, const char *key, const char *value) {
    struct mpi_info_entry *entry = find_entry(info, key);
    if (!entry)
        entry = add_entry(info, key);
    free(entry->value);
    entry->value = must_strdup(value);
}

struct mpi_info *mpi_info_new(void) {
    struct mpi_info *info = must_calloc(1, sizeof *info);
    handle_add(HANDLE_INFO, &info->object);
    return info;
}

void mpi_info_print(struct mpi_info *info, const char *key, const char *format, ...) {
    char value[MPI_MAX_INFO_VAL + 1];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    put(info, key, value);
}

const char *mpi_info_find(const struct mpi_info *info, const char *key) {
    const struct mpi_info_entry *entry = info ? find_entry(info, key) : NULL;
    return entry ? entry->value : NULL;
}

static const char *skip_blanks(const char *text) {
    return text + strspn(text, MPI_INFO_BLANKS);
}

bool mpi_info_says(const struct mpi_info *info, const char *key, const char *word) {
    const char *value = mpi_info_find(info, key);
    if (!value)
        return false;
    value = skip_blanks(value);
    return strncasecmp(value, word, strlen(word)) == 0 && !*skip_blanks(value + strlen(word));
}

int64_t mpi_info_number(const struct mpi_info *info, const char *key, int base) {
    const char *text = mpi_info_find(info, key) ?: "";
    char *end;
    int64_t number = strtoll(text, &end, base);
    return end > text && !*skip_blanks(end) && number >= 0 ? number : -1;
}

double mpi_info_real(const struct mpi_info *info, const char *key) {
    const char *text = mpi_info_find(info, key) ?: "";
    char *end;
    locale_t plain = newlocale(LC_ALL_MASK, "C", 0); /* the program's may want a decimal comma */
    double number = strtod_l(text, &end, plain);
    freelocale(plain);
    return end > text && !*skip_blanks(end) && number >= 0 ? number : -1;
}

int tutti_mpi_info_create(struct mpi_info **info) {
    *info = mpi_info_new();
    return MPI_SUCCESS;
}

int tutti_mpi_info_dup(struct mpi_info *info, struct mpi_info **newinfo) {
    *newinfo = mpi_info_new();
    for (int i = 0; i < info->count; i++)
        put(*newinfo, info->entries[i]->key, info->entries[i]->value);
    return MPI_SUCCESS;
}

int tutti_mpi_info_free(struct mpi_info **info) {
    if (handle_is_predefined((*info)->object.handle))
        return mpi_error(MPI_ERR_INFO, "info is MPI_INFO_ENV, which cannot be freed");
    handle_remove(&(*info)->object);
    for (int i = 0; i < (*info)->count; i++)
        free_entry((*info)->entries[i]);
    free((*info)->table.buckets);
    free((*info)->entries);
    free(*info);
    *info = NULL;
    return MPI_SUCCESS;
}

static int check_key(const char *key) {
    size_t length = strlen(key);
    if (length > 0 && length < MPI_MAX_INFO_KEY)
        return MPI_SUCCESS;
    return mpi_error(MPI_ERR_INFO_KEY, "key \"%.40s\" has %zu characters, and may have 1 to %d", key, length,
                     MPI_MAX_INFO_KEY - 1);
}

int tutti_mpi_info_set(struct mpi_info *info, const char *key, const char *value) {
    int error = check_key(key);
    if (error)
        return error;
    if (strlen(value) > MPI_MAX_INFO_VAL)
        return mpi_error(MPI_ERR_INFO_VALUE, "value has %zu characters, and may have %d", strlen(value),
                         MPI_MAX_INFO_VAL);
    put(info, key, value);
    return MPI_SUCCESS;
}

int tutti_mpi_info_delete(struct mpi_info *info, const char *key) {
    int error = check_key(key);
    if (error)
        return error;
    struct mpi_info_entry *entry = find_entry(info, key);
    if (!entry)
        return mpi_error(MPI_ERR_INFO_NOKEY, "key \"%s\" is not in info", key);
    size_t width = sizeof(struct mpi_info_entry *);
    struct mpi_info_entry **gap = bsearch(&entry, info->entries, info->count, width, compare_ages);
    memmove(gap, gap + 1, (info->entries + --info->count - gap) * width);
    table_remove(&info->table, &entry->by_key);
    free_entry(entry);
    return MPI_SUCCESS;
}

/* Copies what fits into `room` bytes. Without the key, it changes only `*flag`. */
static int get_value(const struct mpi_info *info, const char *key, int64_t room, char *value, int *length,
                     int *flag) {
    int error = check_key(key);
    if (!error && room > 0)
        error = mpi_check_pointer(value, "value");
    if (error)
        return error;
    const char *found = mpi_info_find(info, key);
    *flag = found != NULL;
    if (found)
        *length = snprintf(value, room, "%s", found);
    return MPI_SUCCESS;
}

int tutti_mpi_info_get_string(struct mpi_info *info, const char *key, int *buflen, char *value, int *flag) {
    if (*buflen < 0)
        return mpi_error(MPI_ERR_ARG, "buflen = %d is negative", *buflen);
    int length = 0, error = get_value(info, key, *buflen, value, &length, flag);
    if (!error && *flag)
        *buflen = length + 1;
    return error;
}

int tutti_mpi_info_get(struct mpi_info *info, const char *key, int64_t valuelen, char *value, int *flag) {
    int length;
    return get_value(info, key, valuelen + 1, value, &length, flag);
}

int tutti_mpi_info_get_valuelen(struct mpi_info *info, const char *key, int *valuelen, int *flag) {
    return get_value(info, key, 0, NULL, valuelen, flag);
}

int tutti_mpi_info_get_nkeys(struct mpi_info *info, int *nkeys) {
    *nkeys = info->count;
    return MPI_SUCCESS;
}

int tutti_mpi_info_get_nthkey(struct mpi_info *info, int n, struct mpi_string key) {
    if (n < 0 || n >= info->count)
        return mpi_error(MPI_ERR_ARG, "n = %d is not the number of one of info's %d keys", n, info->count);
    mpi_string_print(key, "%s", info->entries[n]->key);
    return MPI_SUCCESS;
}
