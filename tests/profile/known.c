/* Programs whose calls and traffic are known. The first argument names one. */
#include "check.h"

#include <mpi.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

enum { MOST_RANKS = 16, ROOM = 1 << 16 };

static int rank, size, right, left;
static char out[ROOM], in[ROOM];
static char **words;

/* Rank r sends 3 messages of r + 1 bytes to the next. */
static void ring(void) {
    for (int i = 0; i < 3; i++)
        MPI_Sendrecv(out, rank + 1, MPI_BYTE, right, 0, in, ROOM, MPI_BYTE, left, 0, WORLD,
                     MPI_STATUS_IGNORE);
}

static void receive(void) {
    MPI_Recv(in, ROOM, MPI_BYTE, left, 0, WORLD, MPI_STATUS_IGNORE);
}

static void sends(void) {
    MPI_Request requests[3];
    MPI_Datatype gaps;
    MPI_Type_vector(3, 1, 5, MPI_INT, &gaps);
    MPI_Type_commit(&gaps);
    MPI_Send(out, 2, gaps, right, 0, WORLD);
    receive();
    MPI_Send(out, 0, MPI_INT, right, 0, WORLD);
    receive();
    MPI_Send(out, 99, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    MPI_Issend(out, 5, MPI_BYTE, right, 0, WORLD, requests);
    receive();
    MPI_Wait(requests, MPI_STATUS_IGNORE);
    MPI_Sendrecv_replace(in, 7, MPI_BYTE, right, 0, left, 0, WORLD, MPI_STATUS_IGNORE);

    MPI_Send_init(out, 1, gaps, right, 0, WORLD, &requests[0]);
    MPI_Type_free(&gaps);
    MPI_Recv_init(in, ROOM, MPI_BYTE, left, 0, WORLD, &requests[1]);
    for (int i = 0; i < 3; i++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);

    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    CHECK(MPI_Ssend(out, 9, MPI_INT, size, 0, WORLD) != MPI_SUCCESS);
    CHECK(MPI_Ssend(out, 9, MPI_INT, right, -5, WORLD) != MPI_SUCCESS);
    CHECK(MPI_Ssend(out, 9, MPI_DATATYPE_NULL, right, 0, WORLD) != MPI_SUCCESS);
    CHECK(MPI_Alltoallv(out, NULL, NULL, MPI_INT, in, NULL, NULL, MPI_INT, WORLD) != MPI_SUCCESS);
}

/* For 3 ranks. What a rank may leave meaningless is so. */
static void collectives(void) {
    int counts[] = {1, 2, 3}, places[] = {0, 16, 32}, own[] = {rank + 1, rank + 1, rank + 1};
    MPI_Datatype none = MPI_DATATYPE_NULL, types[] = {MPI_BYTE, MPI_SHORT, MPI_INT};
    MPI_Datatype own_types[] = {types[rank], types[rank], types[rank]};
    MPI_Bcast(in, 11, MPI_BYTE, 1, WORLD);
    MPI_Reduce(out, in, 2, MPI_INT, MPI_SUM, 2, WORLD);
    MPI_Allreduce(MPI_IN_PLACE, in, 3, MPI_INT, MPI_SUM, WORLD);
    MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_SUM, WORLD);
    MPI_Allgatherv(MPI_IN_PLACE, -1, none, in, counts, places, MPI_BYTE, WORLD);
    if (rank == 1) {
        MPI_Gather(MPI_IN_PLACE, -1, none, in, 100, MPI_BYTE, 1, WORLD);
        MPI_Scatterv(out, counts, places, MPI_INT, in, 2, MPI_INT, 1, WORLD);
    } else {
        MPI_Gather(out, 100, MPI_BYTE, NULL, -1, none, 1, WORLD);
        MPI_Scatterv(NULL, NULL, NULL, none, in, rank + 1, MPI_INT, 1, WORLD);
    }
    MPI_Alltoallw(out, counts, places, types, in, own, places, own_types, WORLD);

    MPI_Comm line;
    MPI_Request request;
    MPI_Cart_create(WORLD, 1, &size, (int[]){0}, 0, &line);
    MPI_Ineighbor_allgather(out, 20, MPI_BYTE, in, 20, MPI_BYTE, line, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_free(&line);
}

static void accesses(void) {
    MPI_Win win;
    long *base, result[4], operand[4] = {0};
    MPI_Win_allocate(1024, 8, MPI_INFO_NULL, WORLD, &base, &win);
    MPI_Win_lock_all(0, win);
    if (rank == 0) {
        MPI_Put(out, 100, MPI_BYTE, 1, 8, 100, MPI_BYTE, win);
        MPI_Get(in, 200, MPI_BYTE, 2, 8, 200, MPI_BYTE, win);
        MPI_Accumulate(operand, 2, MPI_LONG, 1, 0, 2, MPI_LONG, MPI_SUM, win);
        MPI_Fetch_and_op(operand, result, MPI_LONG, 2, 0, MPI_SUM, win);
        MPI_Get_accumulate(NULL, 0, MPI_LONG, result + 1, 3, MPI_LONG, 1, 2, 3, MPI_LONG, MPI_NO_OP, win);
    }
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);

    MPI_File file;
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL,
                  &file);
    MPI_File_write_at_all(file, (MPI_Offset)rank * 300, out, 300, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

#if MPI_VERSION >= 4
static void newer(void) {
    MPI_Request requests[3];
    MPI_Psend_init(out, 4, 5, MPI_SHORT, right, 0, WORLD, MPI_INFO_NULL, &requests[0]);
    MPI_Precv_init(in, 4, 5, MPI_SHORT, left, 0, WORLD, MPI_INFO_NULL, &requests[1]);
    MPI_Alltoall_init_c(MPI_IN_PLACE, 0, MPI_BYTE, in + 100, 3, MPI_BYTE, WORLD, MPI_INFO_NULL, &requests[2]);
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < 3; i++)
            MPI_Start(&requests[i]);
        MPI_Pready_range(0, 3, requests[0]);
        MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    }
    for (int i = 0; i < 3; i++)
        MPI_Request_free(&requests[i]);
}

/* A program that takes over says so. */
static void leave_by(const char *way) {
    char *shell[] = {"sh", "-c", "echo $0 $WORD", "after", NULL}, *variables[] = {"WORD=own", NULL};
    if (strcmp(way, "_exit") == 0)
        _exit(0);
    if (strcmp(way, "_Exit") == 0)
        _Exit(0);
    if (strcmp(way, "quick_exit") == 0)
        quick_exit(0);
    if (strcmp(way, "execvp") == 0)
        execvp("sh", shell);
    if (strcmp(way, "execle") == 0)
        execle("/bin/sh", shell[0], shell[1], shell[2], shell[3], NULL, variables);
}

/* Rank r starts and ends r + 1 sessions, of which the last talks. A word says how rank 1 ends, and a second
 * that it does so within a session, or in a child first. */
static int sessions(void) {
    const char *ending = words[0] ? words[0] : "", *when = words[0] && words[1] ? words[1] : "";
    for (int round = 0; round <= rank; round++) {
        MPI_Session session;
        MPI_Group group;
        MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
        MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
        MPI_Group_rank(group, &rank);
        if (round == rank) {
            MPI_Comm comm;
            MPI_Comm_create_from_group(group, "known", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
            MPI_Gather(out, 9, MPI_BYTE, in, 9, MPI_BYTE, 0, comm);
            if (rank == 1 && strcmp(ending, "waits") == 0)
                MPI_Recv(in, 1, MPI_BYTE, 0, 0, comm, MPI_STATUS_IGNORE);
            MPI_Comm_free(&comm);
        }
        MPI_Group_free(&group);
        if (rank == 1 && strcmp(when, "within") == 0)
            leave_by(ending);
        MPI_Session_finalize(&session);
        if (strcmp(when, "child") == 0 && fork() == 0)
            leave_by(ending);
    }
    if (rank == 1)
        leave_by(ending);
    return 0;
}
#endif

/* Seeded traffic on shuffled communicators and intercommunicators. It prints "from to bytes" for each
 * message, as its receiver finds it: the tag is the sender's rank in the world. */
static void shuffled(void) {
    uint64_t seed = strtoull(words[0], NULL, 10);
    for (int round = 0; round < 12; round++) {
        int colors[MOST_RANKS], keys[MOST_RANKS], targets, sizes[2] = {0}, leaders[2] = {0};
        for (int i = 0; i < size; i++) {
            colors[i] = random_below(&seed, 2);
            keys[i] = random_below(&seed, 1000) * size + i;
            if (sizes[colors[i]]++ == 0 || keys[i] < keys[leaders[colors[i]]])
                leaders[colors[i]] = i;
        }
        MPI_Comm part, comm;
        MPI_Comm_split(WORLD, colors[rank], keys[rank], &part);
        if (round % 2 && sizes[0] && sizes[1]) {
            MPI_Intercomm_create(part, 0, WORLD, leaders[!colors[rank]], 0, &comm);
            MPI_Comm_remote_size(comm, &targets);
        } else {
            MPI_Comm_dup(part, &comm);
            MPI_Comm_size(comm, &targets);
        }
        MPI_Request requests[MOST_RANKS];
        uint64_t own_seed = seed + (uint64_t)rank;
        for (int i = 0; i < targets; i++)
            MPI_Isend(out, random_below(&own_seed, 20), MPI_SHORT, i, rank, comm, &requests[i]);
        for (int i = 0, bytes; i < targets; i++) {
            MPI_Status status;
            MPI_Recv(in, ROOM, MPI_SHORT, i, MPI_ANY_TAG, comm, &status);
            MPI_Get_count(&status, MPI_BYTE, &bytes);
            printf("%d %d %d\n", status.MPI_TAG, rank, bytes);
        }
        MPI_Waitall(targets, requests, MPI_STATUSES_IGNORE);
        MPI_Comm_free(&comm);
        MPI_Comm_free(&part);
    }
}

static void *talk(void *tag) {
    char got[1];
    for (int i = 0; i < 50; i++)
        MPI_Sendrecv(out, 1, MPI_BYTE, right, *(int *)tag, got, 1, MPI_BYTE, left, *(int *)tag, WORLD,
                     MPI_STATUS_IGNORE);
    return NULL;
}

static void threads(void) {
    pthread_t started[4];
    int tags[] = {0, 1, 2, 3};
    for (int i = 0; i < 4; i++)
        pthread_create(&started[i], NULL, talk, &tags[i]);
    for (int i = 0; i < 4; i++)
        pthread_join(started[i], NULL);
}

static void barrier_named(const char *name) {
    MPI_Comm comm;
    MPI_Comm_dup(WORLD, &comm);
    MPI_Comm_set_name(comm, name);
    MPI_Barrier(comm);
    MPI_Comm_free(&comm);
}

static void named(void) {
    for (char **name = words; *name; name++)
        barrier_named(*name);
}

static void paused(void) {
    ring();
    MPI_Pcontrol(0);
    ring();
    MPI_Barrier(WORLD);
    MPI_Pcontrol(1);
    ring();
}

static void polls(void) {
    for (int i = 0, found; i < 5000; i++)
        MPI_Iprobe(MPI_ANY_SOURCE, 0, WORLD, &found, MPI_STATUS_IGNORE);
}

static int ring_on_delete(MPI_Comm comm, int keyval, void *value, void *state) {
    (void)comm, (void)keyval, (void)value, (void)state;
    ring();
    return MPI_SUCCESS;
}

static void in_finalize(void) {
    int keyval;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, ring_on_delete, &keyval, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, keyval, NULL);
}

static void spawn(void) {
    MPI_Comm other;
    MPI_Comm_get_parent(&other);
    if (other == MPI_COMM_NULL) {
        MPI_Comm_spawn(words[-2], words - 1, 1, MPI_INFO_NULL, 0, WORLD, &other, MPI_ERRCODES_IGNORE);
        MPI_Send(out, 77, MPI_BYTE, 0, 0, other);
    } else {
        MPI_Recv(in, ROOM, MPI_BYTE, 0, 0, other, MPI_STATUS_IGNORE);
    }
    MPI_Comm_disconnect(&other);
}

static void fails(void) {
    MPI_Send(out, 1, MPI_BYTE, size, 0, WORLD);
}

#define CASE(name)                                                                                           \
    { #name, name }

static const struct {
    const char *name;
    void (*run)(void);
} cases[] = {
    CASE(ring),        CASE(sends), CASE(collectives), CASE(accesses), CASE(shuffled),
    CASE(threads),     CASE(named), CASE(paused),      CASE(polls),    CASE(spawn),
    CASE(in_finalize), CASE(fails), CASE(receive),
#if MPI_VERSION >= 4
    CASE(newer),
#endif
};

int main(int count, char **arguments) {
    CHECK(count > 1);
    words = arguments + 2;
#if MPI_VERSION >= 4
    if (strcmp(arguments[1], "sessions") == 0)
        return sessions();
#endif
    int level = strcmp(arguments[1], "threads") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
    setvbuf(stdout, NULL, _IOLBF, 0);
    MPI_Init_thread(NULL, NULL, level, &level);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    right = (rank + 1) % size;
    left = (rank + size - 1) % size;
    int chosen = 0;
    while (strcmp(cases[chosen].name, arguments[1]) != 0)
        CHECK(++chosen < COUNT_OF(cases));
    cases[chosen].run();
    MPI_Finalize();
    return 0;
}
