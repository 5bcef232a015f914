#include "support.h"

#include <limits.h>
#include <stdarg.h>
#include <unistd.h>

char own_path[PATH_MAX];

void start(char **argv, const struct role *roles, int count) {
    CHECK(readlink("/proc/self/exe", own_path, sizeof own_path - 1) > 0);
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm parent;
    MPI_Comm_get_parent(&parent);
    if (parent == MPI_COMM_NULL)
        return;
    const struct role *role = roles;
    while (role < roles + count && strcmp(role->name, argv[1]) != 0)
        role++;
    CHECK(role < roles + count);
    role->play(parent, argv + 2);
    MPI_Finalize();
    exit(0);
}

MPI_Comm spawn(MPI_Comm comm, int count, const char *role, const char *argument) {
    MPI_Comm children;
    char *arguments[] = {(char *)role, (char *)argument, NULL};
    CHECK_EQUAL(
        MPI_Comm_spawn(own_path, arguments, count, MPI_INFO_NULL, 0, comm, &children, MPI_ERRCODES_IGNORE),
        MPI_SUCCESS);
    CHECK_EQUAL(remote_size_of(children), count);
    return children;
}

MPI_Info info_of(const char *key, ...) {
    MPI_Info info;
    MPI_Info_create(&info);
    va_list rest;
    va_start(rest, key);
    for (; key; key = va_arg(rest, const char *))
        MPI_Info_set(info, key, va_arg(rest, const char *));
    va_end(rest);
    return info;
}

int attribute_of(int key) {
    int *value, found;
    MPI_Comm_get_attr(MPI_COMM_WORLD, key, &value, &found);
    CHECK(found);
    return *value;
}

static void send_to_all(MPI_Comm comm, int peers, int count) {
    int *out = malloc(count * sizeof *out), *in = malloc(count * sizeof *in);
    MPI_Request *sends = malloc(peers * sizeof *sends);
    for (int i = 0, rank = rank_in(comm); i < count; i++)
        out[i] = 7 * i + rank;
    for (int peer = 0; peer < peers; peer++)
        MPI_Isend(out, count, MPI_INT, peer, count, comm, &sends[peer]);
    for (int peer = 0; peer < peers; peer++) {
        MPI_Status status;
        MPI_Recv(in, count, MPI_INT, MPI_ANY_SOURCE, count, comm, &status);
        for (int i = 0; i < count; i++)
            CHECK_EQUAL(in[i], 7 * i + status.MPI_SOURCE);
    }
    MPI_Waitall(peers, sends, MPI_STATUSES_IGNORE);
    free(sends);
    free(in);
    free(out);
}

void exercise(MPI_Comm comm) {
    int is_inter, sum;
    MPI_Comm_test_inter(comm, &is_inter);
    int peers = is_inter ? remote_size_of(comm) : size_of(comm);
    for (int count = 1; count < 100000; count *= 200)
        send_to_all(comm, peers, count);
    MPI_Allreduce(&(int){rank_in(comm) + 1}, &sum, 1, MPI_INT, MPI_SUM, comm);
    CHECK_EQUAL(sum, peers * (peers + 1) / 2);
    MPI_Barrier(comm);
}
