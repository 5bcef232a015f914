/* Sessions, and the process sets that they see. */
#include "mpi/session.h"

#include "base/alloc.h"
#include "base/lock.h"
#include "message/engine.h"
#include "mpi/buffered.h"
#include "mpi/errhandler.h"
#include "mpi/group.h"
#include "mpi/info.h"
#include "mpi/rules.h"
#include "mpi/startup.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct thread_level {
    int level;
    const char *name;
} thread_levels[] = {
    {MPI_THREAD_SINGLE, "MPI_THREAD_SINGLE"},
    {MPI_THREAD_FUNNELED, "MPI_THREAD_FUNNELED"},
    {MPI_THREAD_SERIALIZED, "MPI_THREAD_SERIALIZED"},
    {MPI_THREAD_MULTIPLE, "MPI_THREAD_MULTIPLE"},
};

static const char memory_kinds_key[] = "mpi_memory_alloc_kinds";
static const char *const restricted_kinds[] = {"mpi:alloc_mem", "mpi:win_allocate",
                                               "mpi:win_allocate_shared"};

static const struct process_set {
    const char *name;
    struct group *(*group)(void);
} process_sets[] = {[PSET_WORLD] = {"mpi://WORLD", engine_world}, [PSET_SELF] = {"mpi://SELF", engine_self}};

static int read_thread_level(const struct mpi_info *info, int *level) {
    const char *text = mpi_info_find(info, "thread_level");
    *level = MPI_THREAD_MULTIPLE;
    for (size_t i = 0; i < count_of(thread_levels); i++)
        if (mpi_info_says(info, "thread_level", thread_levels[i].name)) {
            *level = thread_levels[i].level;
            return MPI_SUCCESS;
        }
    return text ? mpi_error(MPI_ERR_INFO_VALUE,
                            "thread_level = \"%s\" is not the name of a level, such as MPI_THREAD_MULTIPLE",
                            text)
                : MPI_SUCCESS;
}

static unsigned read_memory_kinds(const struct mpi_info *info) {
    static const char separators[] = ", ";
    char *text = must_strdup(mpi_info_find(info, memory_kinds_key) ?: ""), *rest;
    unsigned kinds = 0;
    for (char *word = strtok_r(text, separators, &rest); word; word = strtok_r(NULL, separators, &rest))
        for (size_t i = 0; i < count_of(restricted_kinds); i++)
            kinds |= (unsigned)(strcmp(word, restricted_kinds[i]) == 0) << i;
    free(text);
    return kinds;
}

void mpi_session_add_memory_kinds(mpi_handle session, struct mpi_info *info) {
    const struct mpi_session *found = handle_find(HANDLE_SESSION, session);
    mpi_info_print(info, memory_kinds_key, "mpi,system");
    for (size_t i = 0; found && i < count_of(restricted_kinds); i++)
        if (found->memory_kinds >> i & 1)
            mpi_info_print(info, memory_kinds_key, "%s,%s", mpi_info_find(info, memory_kinds_key),
                           restricted_kinds[i]);
}

int tutti_mpi_session_init(struct mpi_info *info, struct mpi_errhandler *errhandler,
                           struct mpi_session **session) {
    int level, error = mpi_check_errhandler(errhandler, HANDLE_SESSION) ?: read_thread_level(info, &level);
    if (error)
        return error;
    /* A level limits the use of this session alone: another thread may have a session of its own. */
    if (level != MPI_THREAD_SINGLE)
        engine_enable_threads();
    mpi_add_user(level);
    *session = must_malloc(sizeof **session);
    **session = (struct mpi_session){.thread_level = level, .memory_kinds = read_memory_kinds(info)};
    mpi_head_open(HANDLE_SESSION, &(*session)->head);
    mpi_errhandler_replace(&(*session)->head.errhandler, errhandler);
    return MPI_SUCCESS;
}

int tutti_mpi_session_finalize(struct mpi_session **session) {
    mpi_buffer_drop(&(*session)->buffer);
    mpi_head_close(&(*session)->head);
    free(*session);
    *session = NULL;
    return mpi_remove_user();
}

int tutti_mpi_session_get_info(struct mpi_session *session, struct mpi_info **info_used) {
    *info_used = mpi_info_new();
    for (size_t i = 0; i < count_of(thread_levels); i++)
        if (thread_levels[i].level == session->thread_level)
            mpi_info_print(*info_used, "thread_level", "%s", thread_levels[i].name);
    mpi_session_add_memory_kinds(session->head.object.handle, *info_used);
    return MPI_SUCCESS;
}

/* Only Open MPI has this. No hint of a session can change. */
int tutti_mpi_session_set_info(struct mpi_session *session, struct mpi_info *info) {
    (void)session, (void)info;
    return MPI_SUCCESS;
}

int tutti_mpi_session_get_num_psets(struct mpi_session *session, struct mpi_info *info, int *npset_names) {
    (void)session, (void)info;
    *npset_names = count_of(process_sets);
    return MPI_SUCCESS;
}

int tutti_mpi_session_get_nth_pset(struct mpi_session *session, struct mpi_info *info, int n, int *pset_len,
                                   char *pset_name) {
    (void)session, (void)info;
    if (n < 0 || n >= (int)count_of(process_sets))
        return mpi_error(MPI_ERR_ARG, "n = %d is not the index of one of the %zu process sets", n,
                         count_of(process_sets));
    if (*pset_len < 0)
        return mpi_error(MPI_ERR_ARG, "pset_len = %d is negative", *pset_len);
    if (*pset_len > 0 && !pset_name)
        return mpi_check_pointer(pset_name, "pset_name");
    mpi_string_return(process_sets[n].name, pset_name, pset_len);
    return MPI_SUCCESS;
}

int mpi_find_process_set(const char *name) {
    int set = count_of(process_sets) - 1;
    while (set >= 0 && strcasecmp(name, process_sets[set].name) != 0)
        set--;
    return set;
}

/* Gives a new reference. */
static int find_members(const char *pset_name, struct roster **members) {
    int set = mpi_find_process_set(pset_name);
    if (set < 0)
        return mpi_error(MPI_ERR_ARG,
                         "pset_name = \"%s\" is not a process set, as mpi://WORLD and mpi://SELF are",
                         pset_name);
    struct group *group = process_sets[set].group();
    *members = roster_hold(group->members);
    group_release(group);
    return MPI_SUCCESS;
}

int tutti_mpi_session_get_pset_info(struct mpi_session *session, const char *pset_name,
                                    struct mpi_info **info) {
    (void)session;
    struct roster *members;
    int error = find_members(pset_name, &members);
    if (error)
        return error;
    *info = mpi_info_new();
    mpi_info_print(*info, "mpi_size", "%d", members->size);
    roster_release(members);
    return MPI_SUCCESS;
}

int tutti_mpi_group_from_session_pset(struct mpi_session *session, const char *pset_name,
                                      struct mpi_group **newgroup) {
    struct roster *members;
    int error = find_members(pset_name, &members);
    if (!error)
        *newgroup = mpi_group_in_session(members, session->head.object.handle);
    return error;
}
