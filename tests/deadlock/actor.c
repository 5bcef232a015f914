/* Deadlocks, and programs that only look like one. The first argument names the scene.
 *
 * A scene that can go on does so when a file named "go" appears. The tests find lines by their comments. */
#include "check.h"

#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { TAG = 7, LONG_BYTES = 1 << 20 };

static int rank, size, word;
static char **arguments;
static MPI_Comm duplicates[2]; /* with threads, the engine keeps their traffic apart from the world's */

static void await_go(void) {
    while (access("go", F_OK) != 0)
        usleep(10000);
}

static void receive_from(int source, MPI_Comm comm) {
    MPI_Recv(&word, 1, MPI_INT, source, TAG, comm, MPI_STATUS_IGNORE); /* receive */
}

static void send_to(int destination, int tag, MPI_Comm comm) {
    MPI_Send(&rank, 1, MPI_INT, destination, tag, comm);
}

static void ring(void) {
    printf("rank %d was here\n", rank);
    receive_from((rank + 1) % size, MPI_COMM_WORLD);
}

static void head_to_head(void) {
    static char data[LONG_BYTES];
    MPI_Send(data, LONG_BYTES, MPI_CHAR, 1 - rank, TAG, MPI_COMM_WORLD); /* long send */
}

static void wrong_tag(void) {
    if (rank == 0)
        send_to(1, TAG + 1, MPI_COMM_WORLD);
    if (rank == 1)
        receive_from(0, MPI_COMM_WORLD);
}

static void wrong_communicator(void) {
    MPI_Comm reversed;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    MPI_Comm_set_name(reversed, "%s\033[2Jhalo");
    if (rank == 0)
        send_to(2, TAG, MPI_COMM_WORLD);
    if (rank == 2)
        MPI_Probe(MPI_ANY_SOURCE, TAG, reversed, MPI_STATUS_IGNORE);
    if (rank == 1)
        receive_from(0, reversed);
}

static void half_a_collective(void) {
    MPI_Comm half;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
    if (rank == 4)
        receive_from(0, MPI_COMM_WORLD);
    if (rank % 2 == 0)
        MPI_Allreduce(MPI_IN_PLACE, &word, 1, MPI_INT, MPI_SUM, half);
}

static void fence(void) {
    MPI_Win window;
    MPI_Request request;
    void *base;
    MPI_Win_allocate(1, 1, MPI_INFO_NULL, MPI_COMM_WORLD, (void *)&base, &window);
    if (rank == 0)
        MPI_Win_fence(0, window);
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* Rank 1's message passes over the receives, which moves them to the engine's index. */
static void queues(void) {
    enum { COUNT = 6 };
    MPI_Request requests[COUNT];
    for (int i = 0; i < COUNT && rank == 0; i++)
        MPI_Irecv(NULL, 0, MPI_INT, 1, 100 + i, MPI_COMM_WORLD, &requests[i]);
    for (int i = 0; i < 2000 && rank == 1; i++)
        send_to(0, 200 + i, MPI_COMM_WORLD);
    if (rank == 0)
        MPI_Waitany(COUNT, requests, &word, MPI_STATUS_IGNORE);
}

/* The others end, since a session's end waits for nobody. */
static void abandoned(void) {
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Comm_rank(comm, &rank);
    if (rank == 1)
        receive_from(0, comm);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    MPI_Session_finalize(&session);
}

static void *receive_from_next(void *unused) {
    int own_word;
    MPI_Recv(&own_word, 1, MPI_INT, (rank + 1) % size, TAG + 1, duplicates[1], MPI_STATUS_IGNORE);
    return unused;
}

static void *send_later(void *unused) {
    await_go();
    send_to((rank + size - 1) % size, TAG, duplicates[0]);
    return unused;
}

static void *compute_and_send(void *unused) {
    while (access("go", F_OK) != 0)
        continue;
    return send_later(unused);
}

static void *idle(void *unused) {
    pause();
    return unused;
}

static void ring_beside(void *(*helper)(void *)) {
    pthread_t thread;
    for (int i = 0; i < 2; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &duplicates[i]);
    CHECK_EQUAL(pthread_create(&thread, NULL, helper, NULL), 0);
    receive_from((rank + 1) % size, duplicates[0]);
    pthread_join(thread, NULL);
    for (int i = 0; i < 2; i++)
        MPI_Comm_free(&duplicates[i]);
}

static void all_threads_wait(void) {
    ring_beside(receive_from_next);
}

static void *receive_from_next_in(void *comm) {
    int own_word;
    MPI_Recv(&own_word, 1, MPI_INT, (rank + 1) % size, TAG, *(MPI_Comm *)comm, MPI_STATUS_IGNORE);
    return NULL;
}

static void threads_wait_apart(void) {
    MPI_Comm comms[2];
    pthread_t thread;
    for (int i = 0; i < 2; i++) {
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
        MPI_Comm_set_name(comms[i], i ? "second" : "first");
    }
    if (rank == 0)
        send_to(1, TAG + 1, comms[1]);
    CHECK_EQUAL(pthread_create(&thread, NULL, receive_from_next_in, &comms[1]), 0);
    receive_from_next_in(&comms[0]);
}

static void *do_nothing(void *unused) {
    return unused;
}

static void thread_has_ended(void) {
    ring_beside(do_nothing);
}

static void thread_cannot_call(void) {
    ring_beside(idle);
}

static void helper_sleeps(void) {
    ring_beside(send_later);
}

static void helper_computes(void) {
    ring_beside(compute_and_send);
}

static void *play_ring(void *unused) {
    ring();
    return unused;
}

static void small_stack(void) {
    pthread_t thread;
    pthread_attr_t small;
    pthread_attr_init(&small);
    CHECK_EQUAL(pthread_attr_setstacksize(&small, 128 << 10), 0);
    CHECK_EQUAL(pthread_create(&thread, &small, play_ring, NULL), 0);
    pthread_join(thread, NULL);
}

static int do_nothing_with(void *state) {
    return state != NULL;
}

static int report_nothing(void *state, MPI_Status *status) {
    MPI_Status_set_cancelled(status, 0);
    return do_nothing_with(state);
}

static int cancel_nothing(void *state, int is_complete) {
    return is_complete && do_nothing_with(state);
}

static void *complete_later(void *request) {
    await_go();
    MPI_Grequest_complete(*(MPI_Request *)request);
    return NULL;
}

static void helper_completes(void) {
    MPI_Request request, copy;
    pthread_t thread;
    MPI_Grequest_start(report_nothing, do_nothing_with, cancel_nothing, NULL, &request);
    copy = request;
    CHECK_EQUAL(pthread_create(&thread, NULL, complete_later, &copy), 0);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    pthread_join(thread, NULL);
}

static void *load_plugin(void *path) {
    CHECK(dlopen(path, RTLD_NOW));
    return NULL;
}

/* The plugin's constructor, which holds the loader's lock, waits for what comes of rank 0's long wait. */
static void beside_a_constructor(void) {
    pthread_t thread;
    if (rank == 1) {
        await_go();
        send_to(0, TAG, MPI_COMM_WORLD);
        return;
    }
    CHECK_EQUAL(pthread_create(&thread, NULL, load_plugin, arguments[2]), 0);
    MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    receive_from(1, MPI_COMM_WORLD);
    MPI_Send(NULL, 0, MPI_INT, 0, 1, MPI_COMM_SELF);
    pthread_join(thread, NULL);
}

/* The last rank starts a message on its way down to rank 0. */
static void relay(void) {
    if (rank < size - 1)
        receive_from(rank + 1, MPI_COMM_WORLD);
    if (rank > 0)
        send_to(rank - 1, TAG, MPI_COMM_WORLD);
}

static void slow(void) {
    if (rank == size - 1)
        await_go();
    relay();
}

/* As on a coroutine's stack, what lies beyond this frame leads nowhere. */
static __attribute__((noinline)) void stack_without_end(void) {
    void *volatile *return_address = (void **)__builtin_frame_address(0) + 1, *kept = *return_address;
    *return_address = (void *)0x5a5a5a5a;
    slow();
    *return_address = kept;
}

static void polling(void) {
    for (int found; rank == size - 1 && access("go", F_OK) != 0;)
        MPI_Iprobe(0, TAG, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE); /* poll */
    relay();
}

/* Rank 1 is stopped in its sleep by the test, before the last rank sends to it and waits for rank 0. */
static void stopped(void) {
    if (rank == 1) {
        printf("%d\n", getpid());
        fflush(stdout);
    }
    slow();
    if (rank == 0)
        send_to(size - 1, TAG, MPI_COMM_WORLD);
    if (rank == size - 1)
        receive_from(0, MPI_COMM_WORLD);
}

/* Each wait is long enough to be published, and ends just as another begins. */
static void sluggish(void) {
    for (int lap = 0; lap < 4; lap++) {
        if (rank > 0 || lap > 0)
            receive_from((rank + size - 1) % size, MPI_COMM_WORLD);
        usleep(100000);
        if (rank < size - 1 || lap < 3)
            send_to((rank + 1) % size, TAG, MPI_COMM_WORLD);
    }
}

static void server(void) {
    char port[MPI_MAX_PORT_NAME] = "";
    MPI_Comm client;
    if (rank == 0) {
        MPI_Open_port(MPI_INFO_NULL, port);
        puts(port);
        fflush(stdout);
    }
    MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &client);
    MPI_Comm_disconnect(&client);
    if (rank == 0)
        MPI_Close_port(port);
}

static void client(void) {
    MPI_Comm other;
    MPI_Comm_connect(arguments[2], MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other);
    MPI_Comm_disconnect(&other);
}

/* With another argument, the child waits for its parents as they do for it. */
static void spawn(char **child_arguments) {
    MPI_Comm other;
    MPI_Comm_get_parent(&other);
    if (other == MPI_COMM_NULL) {
        MPI_Comm_spawn(arguments[0], child_arguments, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other,
                       MPI_ERRCODES_IGNORE);
        receive_from(0, other);
    } else {
        if (arguments[2])
            receive_from(0, other);
        await_go();
        MPI_Comm_remote_size(other, &size);
        for (int parent = 0; parent < size; parent++)
            send_to(parent, TAG, other);
    }
    MPI_Comm_disconnect(&other);
}

static void spawning(void) {
    spawn(arguments + 1);
}

static void spawning_late(void) {
    spawn((char *[]){"late", NULL});
}

int main(int count, char **words) {
    static const struct {
        const char *name;
        void (*play)(void);
        int level;
    } scenes[] = {
#define SCENE(name, level) {#name, name, MPI_THREAD_##level}
        SCENE(ring, SINGLE),
        SCENE(head_to_head, SINGLE),
        SCENE(wrong_tag, SINGLE),
        SCENE(wrong_communicator, SINGLE),
        SCENE(half_a_collective, SINGLE),
        SCENE(fence, SINGLE),
        SCENE(queues, SINGLE),
        SCENE(all_threads_wait, MULTIPLE),
        SCENE(threads_wait_apart, MULTIPLE),
        SCENE(thread_has_ended, MULTIPLE),
        SCENE(thread_cannot_call, FUNNELED),
        SCENE(helper_sleeps, MULTIPLE),
        SCENE(helper_computes, MULTIPLE),
        SCENE(helper_completes, SINGLE),
        SCENE(beside_a_constructor, MULTIPLE),
        SCENE(small_stack, SERIALIZED),
        SCENE(stack_without_end, SINGLE),
        SCENE(slow, SINGLE),
        SCENE(polling, SINGLE),
        SCENE(stopped, SINGLE),
        SCENE(sluggish, SINGLE),
        SCENE(server, SINGLE),
        SCENE(client, SINGLE),
        SCENE(spawning, SINGLE),
        SCENE(spawning_late, SINGLE),
    };
    CHECK(count > 1);
    arguments = words;
    if (strcmp(words[1], "late") == 0) {
        await_go();
        words[1] = "spawning";
    }
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++) {
        if (strcmp(words[1], scenes[i].name) != 0)
            continue;
        MPI_Init_thread(NULL, NULL, scenes[i].level, &word);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        MPI_Comm_size(MPI_COMM_WORLD, &size);
        scenes[i].play();
        return MPI_Finalize();
    }
    CHECK(strcmp(words[1], "abandoned") == 0);
    abandoned();
}
