/* Attribute keys, and the attributes of communicators, datatypes and windows.
 *
 * A callback may set and delete attributes of the object that it is called for, so no position in a set is
 * kept across one. */
#include "mpi/attribute.h"

#include "base/alloc.h"
#include "base/list.h"
#include "base/log.h"
#include "mpi/attribute_predefined.h"
#include "mpi/comm.h"
#include "mpi/datatype.h"
#include "mpi/head.h"
#include "mpi/rules.h"

#include <search.h>
#include <stdlib.h>

/* Its handle is the program's keyval, in every ABI. It stays usable while an attribute has it. */
struct key {
    struct mpi_object object;
    enum handle_kind owner_kind;
    int references; /* attributes, and the program until it frees the key */
    bool is_freed;
    struct mpi_callback copy, delete;
};

/* C stores a pointer, and Fortran an integer. Each language sees the other's as the standard says. */
struct value {
    void *word;
    bool is_fortran;
};

struct attribute {
    struct key *key;
    struct value value;
    bool is_leaving; /* its delete callback is running */
    struct list link;
};

struct mpi_attributes {
    struct list by_age;
    void *by_key; /* a tree of tsearch */
    int count;
};

static struct key *key_hold(struct key *key) {
    key->references++;
    return key;
}

static void key_release(struct key *key) {
    if (--key->references > 0)
        return;
    handle_remove(&key->object);
    free(key);
}

static int key_find(enum handle_kind owner_kind, int keyval, const struct mpi_abi *abi, struct key **key) {
    *key = handle_find(HANDLE_KEYVAL, keyval);
    if (*key && (*key)->owner_kind == owner_kind)
        return MPI_SUCCESS;
    const char *name = owner_kind == HANDLE_COMM  ? "comm_keyval"
                       : owner_kind == HANDLE_WIN ? "win_keyval"
                                                  : "type_keyval";
    int spelled = abi->export(FAMILY_KEYVAL, keyval);
    if (*key)
        return mpi_error(MPI_ERR_KEYVAL, "%s = %#x is a key for another kind of object", name, spelled);
    if (mpi_key_is_predefined(owner_kind, keyval))
        return mpi_error(MPI_ERR_KEYVAL, "%s = %#x is predefined, and can only be read", name, spelled);
    return mpi_failure(tutti_mpi_bad_spelling(HANDLE_KEYVAL, keyval, (uint32_t)spelled, name));
}

static int key_create(enum handle_kind owner_kind, struct mpi_callback copy, struct mpi_callback delete,
                      int *keyval) {
    struct key *key = must_malloc(sizeof *key);
    *key = (struct key){.owner_kind = owner_kind, .references = 1, .copy = copy, .delete = delete};
    handle_add(HANDLE_KEYVAL, &key->object);
    *keyval = (int)key->object.handle;
    return MPI_SUCCESS;
}

static int key_free(enum handle_kind owner_kind, int *keyval, const struct mpi_abi *abi) {
    struct key *key;
    int error = key_find(owner_kind, *keyval, abi, &key);
    if (error)
        return error;
    if (key->is_freed)
        return mpi_error(MPI_ERR_KEYVAL, "keyval = %#x is an attribute key that has been freed", *keyval);
    key->is_freed = true;
    key_release(key);
    *keyval = MPI_KEYVAL_INVALID;
    return MPI_SUCCESS;
}

static int compare_keys(const void *left, const void *right) {
    const struct attribute *a = left, *b = right;
    return (int)a->key->object.handle - (int)b->key->object.handle;
}

static struct attribute *find(const struct mpi_attributes *set, struct key *key) {
    struct attribute **node = set ? tfind(&(struct attribute){.key = key}, &set->by_key, compare_keys) : NULL;
    return node ? *node : NULL;
}

static struct attribute *newest(const struct mpi_attributes *set) {
    return set && set->count ? container_of(set->by_age.previous, struct attribute, link) : NULL;
}

/* C gets the address of Fortran's integer, which it may read as an MPI_Aint or, being little-endian, an int.
 */
static void *value_for(bool is_fortran, struct attribute *attribute) {
    return attribute->value.is_fortran && !is_fortran ? &attribute->value.word : attribute->value.word;
}

/* Replaces a value without its callback. */
static void put(struct mpi_attributes **attributes, struct key *key, struct value value) {
    if (!*attributes) {
        *attributes = must_calloc(1, sizeof **attributes);
        list_init(&(*attributes)->by_age);
    }
    struct mpi_attributes *set = *attributes;
    struct attribute *attribute = find(set, key);
    if (!attribute) {
        attribute = must_copy(&(struct attribute){.key = key_hold(key)}, sizeof *attribute);
        if (!tsearch(attribute, &set->by_key, compare_keys))
            log_fatal("out of memory for an attribute");
        list_append(&set->by_age, &attribute->link);
        set->count++;
    }
    attribute->value = value;
}

static void drop(struct mpi_attributes *set, struct attribute *attribute) {
    tdelete(attribute, &set->by_key, compare_keys);
    list_remove(&attribute->link);
    set->count--;
    key_release(attribute->key);
    free(attribute);
}

/* Does nothing to an attribute that is absent, or already on its way out. */
static int delete_with_callback(mpi_handle owner, struct mpi_attributes *set, struct attribute *attribute) {
    if (!attribute || attribute->is_leaving)
        return MPI_SUCCESS;
    struct key *key = attribute->key;
    attribute->is_leaving = true;
    void *shown = value_for(key->delete.invoker->is_fortran, attribute);
    int error = mpi_callback_delete_attribute(key->delete, owner, (int)key->object.handle, shown);
    attribute->is_leaving = false;
    if (!error)
        drop(set, attribute);
    return error;
}

static int copy_with_callback(mpi_handle owner, struct attribute *attribute, struct mpi_attributes **to) {
    if (!attribute)
        return MPI_SUCCESS;
    struct key *key = attribute->key;
    struct value old = attribute->value, copy = {.is_fortran = key->copy.invoker->is_fortran};
    void *shown = value_for(copy.is_fortran, attribute);
    int keep;
    int error =
        mpi_callback_copy_attribute(key->copy, owner, (int)key->object.handle, shown, &copy.word, &keep);
    if (!error && keep)
        put(to, key, copy.word == shown ? old : copy); /* a plain duplicate stays in its own language */
    return error;
}

int mpi_attributes_copy(mpi_handle owner, struct mpi_attributes *from, struct mpi_attributes **to) {
    if (!newest(from))
        return MPI_SUCCESS;
    struct key **keys = must_calloc(from->count, sizeof(struct key *));
    int count = 0, error = MPI_SUCCESS;
    list_for_each (link, &from->by_age)
        keys[count++] = key_hold(container_of(link, struct attribute, link)->key);
    for (int i = 0; i < count; i++) {
        error = error ?: copy_with_callback(owner, find(from, keys[i]), to);
        key_release(keys[i]);
    }
    free(keys);
    return error;
}

int mpi_attributes_clear(mpi_handle owner, struct mpi_attributes **attributes) {
    for (struct attribute *attribute; (attribute = newest(*attributes));) {
        if (attribute->is_leaving)
            return mpi_error(MPI_ERR_OTHER,
                             "the object is freed by the delete function of its own attribute");
        int error = delete_with_callback(owner, *attributes, attribute);
        if (error)
            return error;
    }
    mpi_attributes_discard(attributes);
    return MPI_SUCCESS;
}

void mpi_attributes_discard(struct mpi_attributes **attributes) {
    for (struct attribute *attribute; (attribute = newest(*attributes));)
        drop(*attributes, attribute);
    free(*attributes);
    *attributes = NULL;
}

struct owner {
    enum handle_kind kind;
    mpi_handle handle;
    struct mpi_attributes **attributes;
};

static struct owner comm_owner(struct mpi_comm *comm) {
    return (struct owner){HANDLE_COMM, comm->object.handle, &comm->attributes};
}

static struct owner type_owner(struct mpi_datatype *datatype) {
    return (struct owner){HANDLE_DATATYPE, datatype->object.handle, &datatype->attributes};
}

static struct owner win_owner(struct mpi_win *win) {
    struct mpi_head *head = (struct mpi_head *)win;
    return (struct owner){HANDLE_WIN, head->object.handle, &head->attributes};
}

static int set_attribute(struct owner owner, int keyval, void *value, const struct mpi_abi *abi) {
    struct key *key;
    int error = key_find(owner.kind, keyval, abi, &key);
    if (error)
        return error;
    key_hold(key);
    error = delete_with_callback(owner.handle, *owner.attributes, find(*owner.attributes, key));
    if (!error)
        put(owner.attributes, key, (struct value){value, abi->is_fortran});
    key_release(key);
    return error;
}

static int get_attribute(struct owner owner, int keyval, void **value, int *flag, const struct mpi_abi *abi) {
    struct key *key;
    int error = key_find(owner.kind, keyval, abi, &key);
    if (error)
        return error;
    struct attribute *attribute = find(*owner.attributes, key);
    *flag = attribute != NULL;
    if (attribute)
        *value = value_for(abi->is_fortran, attribute);
    return MPI_SUCCESS;
}

static int delete_attribute(struct owner owner, int keyval, const struct mpi_abi *abi) {
    struct key *key;
    return key_find(owner.kind, keyval, abi, &key)
               ?: delete_with_callback(owner.handle, *owner.attributes, find(*owner.attributes, key));
}

/* The standard promises the predefined attributes on MPI_COMM_WORLD only, but libraries ask the
 * communicator that they were given. */
int tutti_mpi_comm_get_attr(struct mpi_comm *comm, int comm_keyval, void **attribute_val, int *flag,
                            const struct mpi_abi *abi) {
    if (!mpi_key_is_predefined(HANDLE_COMM, comm_keyval))
        return get_attribute(comm_owner(comm), comm_keyval, attribute_val, flag, abi);
    *attribute_val = mpi_comm_predefined_attribute(comm_keyval, abi);
    *flag = true;
    return MPI_SUCCESS;
}

int tutti_mpi_comm_set_attr(struct mpi_comm *comm, int comm_keyval, void *attribute_val,
                            const struct mpi_abi *abi) {
    return set_attribute(comm_owner(comm), comm_keyval, attribute_val, abi);
}

int tutti_mpi_comm_delete_attr(struct mpi_comm *comm, int comm_keyval, const struct mpi_abi *abi) {
    return delete_attribute(comm_owner(comm), comm_keyval, abi);
}

int tutti_mpi_comm_create_keyval(struct mpi_callback comm_copy_attr_fn,
                                 struct mpi_callback comm_delete_attr_fn, int *comm_keyval) {
    return key_create(HANDLE_COMM, comm_copy_attr_fn, comm_delete_attr_fn, comm_keyval);
}

int tutti_mpi_comm_free_keyval(int *comm_keyval, const struct mpi_abi *abi) {
    return key_free(HANDLE_COMM, comm_keyval, abi);
}

int tutti_mpi_type_get_attr(struct mpi_datatype *datatype, int type_keyval, void **attribute_val, int *flag,
                            const struct mpi_abi *abi) {
    return get_attribute(type_owner(datatype), type_keyval, attribute_val, flag, abi);
}

int tutti_mpi_type_set_attr(struct mpi_datatype *datatype, int type_keyval, void *attribute_val,
                            const struct mpi_abi *abi) {
    return set_attribute(type_owner(datatype), type_keyval, attribute_val, abi);
}

int tutti_mpi_type_delete_attr(struct mpi_datatype *datatype, int type_keyval, const struct mpi_abi *abi) {
    return delete_attribute(type_owner(datatype), type_keyval, abi);
}

int tutti_mpi_type_create_keyval(struct mpi_callback type_copy_attr_fn,
                                 struct mpi_callback type_delete_attr_fn, int *type_keyval) {
    return key_create(HANDLE_DATATYPE, type_copy_attr_fn, type_delete_attr_fn, type_keyval);
}

int tutti_mpi_type_free_keyval(int *type_keyval, const struct mpi_abi *abi) {
    return key_free(HANDLE_DATATYPE, type_keyval, abi);
}

int tutti_mpi_win_get_attr(struct mpi_win *win, int win_keyval, void **attribute_val, int *flag,
                           const struct mpi_abi *abi) {
    if (!mpi_key_is_predefined(HANDLE_WIN, win_keyval))
        return get_attribute(win_owner(win), win_keyval, attribute_val, flag, abi);
    *attribute_val = mpi_win_predefined_attribute((struct mpi_win_head *)win, win_keyval, abi);
    *flag = true;
    return MPI_SUCCESS;
}

int tutti_mpi_win_set_attr(struct mpi_win *win, int win_keyval, void *attribute_val,
                           const struct mpi_abi *abi) {
    return set_attribute(win_owner(win), win_keyval, attribute_val, abi);
}

int tutti_mpi_win_delete_attr(struct mpi_win *win, int win_keyval, const struct mpi_abi *abi) {
    return delete_attribute(win_owner(win), win_keyval, abi);
}

int tutti_mpi_win_create_keyval(struct mpi_callback win_copy_attr_fn, struct mpi_callback win_delete_attr_fn,
                                int *win_keyval) {
    return key_create(HANDLE_WIN, win_copy_attr_fn, win_delete_attr_fn, win_keyval);
}

int tutti_mpi_win_free_keyval(int *win_keyval, const struct mpi_abi *abi) {
    return key_free(HANDLE_WIN, win_keyval, abi);
}
