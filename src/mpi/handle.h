/* Handles: the one 32-bit name of an object, which each ABI spells in its own way.
 *
 * A predefined handle has the standard ABI's value. Any other is kind << 26 | generation << 22 | index.
 * Either way its low bits index one table, which never moves, so it is read without the engine's lock. */
#pragma once

#include "base/compiler.h"
#include "mpi/names.h"

#include <stdatomic.h>

typedef uint32_t mpi_handle;

enum handle_kind {
    HANDLE_COMM = 1,
    HANDLE_DATATYPE,
    HANDLE_OP,
    HANDLE_GROUP,
    HANDLE_REQUEST,
    HANDLE_MESSAGE,
    HANDLE_INFO,
    HANDLE_ERRHANDLER,
    HANDLE_WIN,
    HANDLE_FILE,
    HANDLE_SESSION,
    HANDLE_KEYVAL,
    HANDLE_TOOL, /* any of the tool interface's */
};

enum {
    HANDLE_KIND_SHIFT = 26,
    HANDLE_SLOTS = 1 << 22,
    HANDLE_GENERATION_BITS = 15 * HANDLE_SLOTS,
    HANDLE_PREDEFINED_SLOTS = 1024,
    /* The send that left at once. It is predefined, but travels through each ABI like any other request. */
    HANDLE_SENT_REQUEST = HANDLE_REQUEST << HANDLE_KIND_SHIFT | 0x181,
    /* The subject of the tool interface's errors, which are returned without any handler. */
    HANDLE_OF_TOOLS = HANDLE_TOOL << HANDLE_KIND_SHIFT,
};

/* The handle for a constant of mpi.h, as in HANDLE_OF(MPI_COMM_WORLD). */
#define HANDLE_OF(constant) ((mpi_handle)(uintptr_t)(constant))

/* The first member of everything that has a handle. It keeps its value after the handle is removed. */
struct mpi_object {
    mpi_handle handle;
};

struct handle_slot {
    _Atomic uint32_t key; /* handle ^ kind, so that one comparison checks both; 0 while vacant */
    uint32_t next;        /* while vacant: generation and index of the next vacant slot, or 0 */
    struct mpi_object *object;
};

extern atomic_bool tutti_mpi_is_running;
extern atomic_int tutti_mpi_tool_users;
extern struct handle_slot tutti_handle_slots[HANDLE_SLOTS];

static inline struct handle_slot *handle_slot(mpi_handle handle) {
    return tutti_handle_slots + (size_t)handle % HANDLE_SLOTS;
}

/* The object, or NULL if the handle is null, freed, of another kind or no handle at all. */
static inline void *handle_find(enum handle_kind kind, mpi_handle handle) {
    struct handle_slot *slot = handle_slot(handle);
    /* Acquire pairs with the release in handle_define. */
    bool is_live = atomic_load_explicit(&slot->key, memory_order_acquire) == (handle ^ kind);
    return likely(is_live) ? slot->object : NULL;
}

static inline bool handle_is_predefined(mpi_handle handle) {
    return handle < HANDLE_PREDEFINED_SLOTS;
}

/* Whether it is null, live or freed. */
static inline bool handle_is_file(mpi_handle handle) {
    return handle == HANDLE_OF(MPI_FILE_NULL) || handle >> HANDLE_KIND_SHIFT == HANDLE_FILE;
}

/* Whether it is valid before MPI_Init and after MPI_Finalize. */
static inline bool handle_kind_is_timeless(enum handle_kind kind) {
    return kind == HANDLE_INFO || kind == HANDLE_ERRHANDLER || kind == HANDLE_TOOL;
}

static inline mpi_handle handle_null(enum handle_kind kind) {
    static const void *const nulls[] = {
        [HANDLE_COMM] = MPI_COMM_NULL,
        [HANDLE_DATATYPE] = MPI_DATATYPE_NULL,
        [HANDLE_OP] = MPI_OP_NULL,
        [HANDLE_GROUP] = MPI_GROUP_NULL,
        [HANDLE_REQUEST] = MPI_REQUEST_NULL,
        [HANDLE_MESSAGE] = MPI_MESSAGE_NULL,
        [HANDLE_INFO] = MPI_INFO_NULL,
        [HANDLE_ERRHANDLER] = MPI_ERRHANDLER_NULL,
        [HANDLE_WIN] = MPI_WIN_NULL,
        [HANDLE_FILE] = MPI_FILE_NULL,
        [HANDLE_SESSION] = MPI_SESSION_NULL,
        [HANDLE_KEYVAL] = NULL,
        [HANDLE_TOOL] = NULL,
    };
    return HANDLE_OF(nulls[kind]);
}

/* Makes a predefined handle name `object`: in MPI_Init, or in a constructor if it is valid at any time. */
static inline void handle_define(enum handle_kind kind, mpi_handle handle, struct mpi_object *object) {
    struct handle_slot *slot = handle_slot(handle);
    object->handle = handle;
    slot->object = object;
    /* Release pairs with the acquire in handle_find. */
    atomic_store_explicit(&slot->key, handle ^ kind, memory_order_release);
}

/* Gives `object` a new handle. With about four million in use already, the job ends with a message. */
void handle_add(enum handle_kind kind, struct mpi_object *object);

/* Likewise for HANDLE_RUN objects, whose slots share no pair of cache lines with any other's. */
enum { HANDLE_RUN = CACHE_PAIR / sizeof(struct handle_slot) };

void handle_add_run(enum handle_kind kind, struct mpi_object *const *objects);

/* From now on the object's handle reads as freed. The object itself is its owner's to free. */
void handle_remove(struct mpi_object *object);

/* The first live object of this kind that `matches`, or NULL. It looks at every handle. */
void *handle_search(enum handle_kind kind, bool (*matches)(const void *object, const void *wanted),
                    const void *wanted);

/* The handle reads as freed, but the object keeps its slot, for handle_renew. Requests are recycled so. */
static inline void handle_suspend(const struct mpi_object *object) {
    atomic_store_explicit(&handle_slot(object->handle)->key, 0,
                          memory_order_relaxed); /* it publishes nothing */
}

static inline mpi_handle handle_next_generation(mpi_handle handle) {
    return (handle & ~HANDLE_GENERATION_BITS) | ((handle + HANDLE_SLOTS) & HANDLE_GENERATION_BITS);
}

static inline void handle_renew(enum handle_kind kind, struct mpi_object *object) {
    mpi_handle handle = object->handle = handle_next_generation(object->handle);
    /* Release pairs with the acquire in handle_find. */
    atomic_store_explicit(&handle_slot(handle)->key, handle ^ kind, memory_order_release);
}

/* MPI runs from MPI_Init to MPI_Finalize, and while there is a session. Otherwise only timeless handles
 * resolve. */
void handle_set_running(bool is_running);

static inline bool mpi_is_running(void) {
    /* Acquire pairs with the release in handle_set_running. */
    return atomic_load_explicit(&tutti_mpi_is_running, memory_order_acquire);
}

static inline bool mpi_tools_are_open(void) {
    /* Relaxed: all else that a tool touches is under the lock below. */
    return atomic_load_explicit(&tutti_mpi_tool_users, memory_order_relaxed) > 0;
}

/* The engine's lock, and a mutex for when that is off: the calls that work in every phase are thread-safe at
 * every thread level. */
void tutti_mpi_anytime_lock(void);
void tutti_mpi_anytime_unlock(void);
