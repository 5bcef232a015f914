/* Opening, sizing and closing a file together. */
#include "io/file.h"

#include "base/alloc.h"
#include "base/lock.h"
#include "base/settings.h"
#include "coll/agree.h"
#include "io/access.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    LEADERS_OF_HOST = 4, /* a host's kernel takes one write to a file at a time, so more gain little */
    HOST_BUFFER_BYTES = 256 << 10, /* stays in the second-level cache until the kernel copies it */
    CLUSTER_BUFFER_BYTES = 1 << 20,
};

#define UNLOCKED(call)                                                                                       \
    ({                                                                                                       \
        engine_unlock();                                                                                     \
        int error_ = (call);                                                                                 \
        engine_lock();                                                                                       \
        error_;                                                                                              \
    })

static struct io_failure agree_on_failure(const struct io_file *file, int error) {
    int64_t first = agree_on_least(file->group, error ? (int64_t)file->group->rank << 32 | error : INT64_MAX);
    return first == INT64_MAX ? (struct io_failure){0}
                              : (struct io_failure){(int32_t)first, (int)(first >> 32)};
}

static int open_disk(struct io_file *file, const struct io_opening *opening, int flags) {
    /* A writer that could also read its pipe would never learn that the reader has gone. */
    return UNLOCKED(
        disk_open(&file->disk, opening->path, flags, opening->permissions, !opening->is_sequential));
}

/* Only the first rank creates the file, and the rest wait for it. */
static struct io_failure open_everywhere(struct io_file *file, const struct io_opening *opening) {
    int flags = opening->flags;
    bool creates = (flags & O_CREAT) && file->group->rank == 0;
    struct io_failure failure = {0};
    if (flags & O_CREAT)
        failure = agree_on_failure(file, creates ? open_disk(file, opening, flags) : 0);
    if (failure.error)
        return failure;
    return agree_on_failure(file, creates ? 0 : open_disk(file, opening, flags & ~(O_CREAT | O_EXCL)));
}

static bool leads_host(const struct group *group) {
    int earlier = 0;
    for (int rank = 0; rank < group->rank && earlier < LEADERS_OF_HOST; rank++)
        earlier += peer_is_local(group->members->peers[rank]);
    return earlier < LEADERS_OF_HOST;
}

/* Some mounts, such as NFS with nolock and Lustre with localflock, grant locks that hold on one host only. */
static bool locks_span_hosts(struct io_file *file) {
    bool shows = file->group->rank == 0;
    if (shows)
        disk_show_lock(&file->disk, true);
    group_synchronize(file->group);
    bool all_see = agree_on_least(file->group, peer_is_local(file->group->members->peers[0]) ||
                                                   disk_sees_lock(&file->disk));
    if (shows)
        disk_show_lock(&file->disk, false);
    return all_see;
}

/* The program may change its directory before it closes the file. */
static char *absolute_path(const char *path) {
    char *folder = path[0] == '/' ? NULL : get_current_dir_name(), *joined;
    if (!folder || asprintf(&joined, "%s/%s", folder, path) < 0)
        joined = must_strdup(path);
    free(folder);
    return joined;
}

struct io_failure io_open(struct io_file *file, struct group *parent, const struct io_opening *opening,
                          int64_t *start) {
    *file = (struct io_file){
        .group = group_duplicate(parent), .disk.descriptor = -1, .is_temporary = opening->is_temporary};
    file->group->brief = true;
    struct io_failure failure = open_everywhere(file, opening);
    *start = 0;
    if (!failure.error && opening->at_end)
        failure = agree_on_failure(file, io_size(file, start));
    if (failure.error) {
        disk_close(&file->disk);
        group_release(file->group);
        return failure;
    }

    file->leads_host = leads_host(file->group);
    int64_t counts[] = {file->leads_host, file->disk.has_locks, file->disk.is_stream};
    agree_on(file->group, REDUCE_SUM, counts, count_of(counts));
    file->leader_count = (int)counts[0];
    file->is_stream = counts[2] > 0;
    file->disk.has_locks =
        counts[1] == file->group->size; /* a lock is worth nothing unless all take theirs */
    bool is_local = roster_is_local(file->group->members);
    if (file->disk.has_locks && !is_local && (opening->flags & O_ACCMODE) != O_RDONLY)
        file->disk.has_locks = locks_span_hosts(file);
    int64_t least = is_local ? HOST_BUFFER_BYTES : CLUSTER_BUFFER_BYTES;
    file->hints = (struct io_hints){
        .merges = true, .buffer_bytes = min64(max64(least, file->disk.block_bytes), IO_MOST_BUFFER_BYTES)};
    file->view = view_make(0, &layout_byte);
    if (file->is_temporary && file->group->rank == 0)
        file->path = absolute_path(opening->path);
    pointer_open(&file->shared, file->group, *start);
    return failure;
}

struct io_failure io_close(struct io_file *file) {
    int error = settings.file_sync_on_close && !file->is_temporary ? UNLOCKED(disk_sync(&file->disk)) : 0;
    int close_error = UNLOCKED(disk_close(&file->disk));
    struct io_failure failure = agree_on_failure(file, error ?: close_error);
    if (file->is_temporary) {
        error = file->path ? io_delete(file->path) : 0;
        struct io_failure deletion = agree_on_failure(file, error == ENOENT ? 0 : error);
        failure = failure.error ? failure : deletion;
    }
    io_exchange_free(file->exchange);
    pointer_close(&file->shared);
    view_release(&file->view);
    group_release(file->group);
    free(file->path);
    return failure;
}

struct io_failure io_resize(struct io_file *file, int64_t size) {
    return agree_on_failure(file, file->group->rank == 0 ? UNLOCKED(disk_resize(&file->disk, size)) : 0);
}

struct io_failure io_reserve(struct io_file *file, int64_t size) {
    return agree_on_failure(file, file->group->rank == 0 ? UNLOCKED(disk_reserve(&file->disk, size)) : 0);
}

static int sync_and_refresh(struct disk *disk) {
    int error = disk_sync(disk);
    disk_refresh(disk);
    return error;
}

struct io_failure io_sync(struct io_file *file) {
    return agree_on_failure(file, UNLOCKED(sync_and_refresh(&file->disk)));
}

int io_size(const struct io_file *file, int64_t *size) {
    return UNLOCKED(disk_size(&file->disk, size));
}

int io_delete(const char *path) {
    return UNLOCKED(unlink(path) < 0 ? errno : 0);
}
