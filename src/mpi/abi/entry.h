/* What an entry point is written with, by the generator or by hand. */
#pragma once

#include "base/lock.h"
#include "mpi/abi/translate.h"
#include "mpi/rules.h"

#define ABI_EXPORT __attribute__((visibility("default")))

/* There are so many entry points that the compiler would otherwise stop inlining their conversions. */
#define ABI_ENTRY __attribute__((visibility("default"), flatten))

/* The less common half of one. */
#define ABI_PART static __attribute__((noinline, flatten))

/* A profiler's own MPI_X takes the place of this one, and reaches us as PMPI_X. */
#define ABI_PROFILED(name) ABI_EXPORT extern __typeof__(P##name) name __attribute__((weak, alias("P" #name)))

struct abi_call {
    const char *name;
    abi_handle subject; /* as for tutti_mpi_raise, or 0 */
};

#define ABI_TOOL_SUBJECT abi_mark(HANDLE_OF_TOOLS)

#pragma GCC visibility push(hidden)

extern const struct mpi_invoker abi_invoker, abi_large_invoker;

/* What MPI_COMM_DUP_FN and its kin do. */
int abi_duplicate_attribute(abi_handle owner, int keyval, void *state, void *value, void *copy, int *keep);

/* Each raises an error and returns its code for the program. The caller does not hold the engine's lock. */
COLD int abi_raise(struct abi_call call, int code);
COLD int abi_reject_phase(struct abi_call call);
COLD int abi_reject_handle(struct abi_call call, enum handle_kind kind, const char *name,
                           abi_handle spelling);
COLD int abi_reject_null(struct abi_call call, const char *name);
COLD int abi_reject_status(struct abi_call call, const char *name);
COLD int abi_reject_negative(struct abi_call call, int code, const char *name, int64_t value);
COLD int abi_reject_constant(struct abi_call call, int code, const char *name, int value);

#pragma GCC visibility pop

/* An I/O call's errors go to its file or else to MPI_FILE_NULL, which is marked since MPICH's is 0. */
static inline abi_handle abi_file_subject(abi_file file) {
    return abi_find(HANDLE_FILE, file) ? file : abi_mark(HANDLE_OF(MPI_FILE_NULL));
}

static inline int abi_return(struct abi_call call, int outcome) {
    return likely(outcome == MPI_SUCCESS) ? MPI_SUCCESS : abi_raise(call, outcome);
}
