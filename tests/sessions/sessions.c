/* Sessions before, beside, after and without the World model. The argument names the scenario. */
#include "answers.h"

#include <pthread.h>

enum { LONG_COUNT = 200000 };

static MPI_Session open_session(const char *key, const char *value) {
    MPI_Info info;
    MPI_Session session;
    MPI_Info_create(&info);
    if (key)
        MPI_Info_set(info, key, value);
    CHECK_EQUAL(MPI_Session_init(info, MPI_ERRORS_RETURN, &session), MPI_SUCCESS);
    MPI_Info_free(&info);
    return session;
}

static void close_session(MPI_Session session) {
    CHECK_EQUAL(MPI_Session_finalize(&session), MPI_SUCCESS);
    CHECK(session == MPI_SESSION_NULL);
}

/* Of the first `count` ranks, or of all for 0. */
static MPI_Comm comm_of(MPI_Session session, const char *tag, int count) {
    MPI_Group all, some;
    MPI_Comm comm;
    int size;
    CHECK_EQUAL(MPI_Group_from_session_pset(session, "mpi://WORLD", &all), MPI_SUCCESS);
    MPI_Group_size(all, &size);
    MPI_Group_range_incl(all, 1, (int[][3]){{0, (count ?: size) - 1, 1}}, &some);
    CHECK_EQUAL(MPI_Comm_create_from_group(some, tag, MPI_INFO_NULL, MPI_ERRORS_RETURN, &comm), MPI_SUCCESS);
    MPI_Group_free(&all);
    MPI_Group_free(&some);
    return comm;
}

static void check_sum(MPI_Comm comm) {
    int sum = rank_in(comm) + 1, size = size_of(comm);
    CHECK_EQUAL(MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, comm), MPI_SUCCESS);
    CHECK_EQUAL(sum, size * (size + 1) / 2);
}

static void use(MPI_Session session, const char *tag) {
    MPI_Comm comm = comm_of(session, tag, 0);
    check_sum(comm);
    MPI_Comm_free(&comm);
}

static void check_world(int initialized, int finalized) {
    int flag;
    MPI_Initialized(&flag);
    CHECK_EQUAL(flag, initialized);
    MPI_Finalized(&flag);
    CHECK_EQUAL(flag, finalized);
}

/* Frees the info object. */
static void check_value(MPI_Info info, const char *key, const char *expected) {
    char value[100];
    int flag;
    MPI_Info_get_string(info, key, &(int){sizeof value}, value, &flag);
    CHECK_THAT(flag && strcmp(value, expected) == 0, "%s is not %s", key, expected);
    MPI_Info_free(&info);
}

static void process_sets(void) {
    MPI_Session session = open_session(NULL, NULL);
    MPI_Group group;
    MPI_Info info;
    char name[MPI_MAX_PSET_NAME_LEN] = "same";
    int count, length = 0;
    MPI_Session_get_num_psets(session, MPI_INFO_NULL, &count);
    CHECK_EQUAL(count, 2);
    MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 0, &length, name);
    CHECK(length == sizeof "mpi://WORLD" && strcmp(name, "same") == 0);
    MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 0, &(int){4}, name);
    CHECK(strcmp(name, "mpi") == 0);
    MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 1, &length, name);
    CHECK(length == sizeof "mpi://SELF" && strcmp(name, "mpi://SELF") == 0);
    MPI_Session_get_pset_info(session, name, &info);
    check_value(info, "mpi_size", "1");
    CHECK_EQUAL(MPI_Session_get_nth_pset(session, MPI_INFO_NULL, count, &length, name), MPI_ERR_ARG);
    CHECK_EQUAL(MPI_Group_from_session_pset(session, "mpi://NOBODY", &group), MPI_ERR_ARG);
    CHECK(group == MPI_GROUP_NULL);
    close_session(session);
}

/* The size of this process's part, or 0. */
static int split_by_set(MPI_Comm comm, const char *name) {
    MPI_Info info;
    MPI_Comm part;
    MPI_Info_create(&info);
    MPI_Info_set(info, "mpi_pset_name", name);
    MPI_Comm_split_type(comm, MPI_COMM_TYPE_RESOURCE_GUIDED, 0, info, &part);
    MPI_Info_free(&info);
    if (part == MPI_COMM_NULL)
        return 0;
    int size = size_of(part);
    MPI_Comm_free(&part);
    return size;
}

static void splits(void) {
    MPI_Session session = open_session(NULL, NULL);
    MPI_Comm comm = comm_of(session, "splits", 0);
    CHECK_EQUAL(split_by_set(comm, "mpi://WORLD"), size_of(comm));
    CHECK_EQUAL(split_by_set(comm, "mpi://SELF"), 1);
    CHECK_EQUAL(split_by_set(comm, "mpi://NOBODY"), 0);
    MPI_Comm_free(&comm);
    close_session(session);
}

static void hints(void) {
    MPI_Info info;
    MPI_Session session = open_session("thread_level", "MPI_THREAD_FUNNELED");
    MPI_Session_get_info(session, &info);
    check_value(info, "thread_level", "MPI_THREAD_FUNNELED");
    close_session(session);

    session = open_session("mpi_memory_alloc_kinds", "cuda,mpi:alloc_mem");
    MPI_Session_get_info(session, &info);
    check_value(info, "thread_level", "MPI_THREAD_MULTIPLE");
    MPI_Comm comm = comm_of(session, "hints", 0);
    MPI_Comm_get_info(comm, &info);
    check_value(info, "mpi_memory_alloc_kinds", "mpi,system,mpi:alloc_mem");
    MPI_Comm_free(&comm);
    close_session(session);
}

static MPI_Session blamed;
static int blamed_code;

static void note_error(MPI_Session *session, int *code, ...) {
    blamed = *session;
    blamed_code = *code;
}

static void handlers(void) {
    MPI_Errhandler handler, got;
    MPI_Session session;
    MPI_Info info;
    MPI_Session_create_errhandler(note_error, &handler);
    MPI_Info_create(&info);
    MPI_Info_set(info, "thread_level", "many");
    CHECK_EQUAL(MPI_Session_init(info, handler, &session), MPI_ERR_INFO_VALUE);
    CHECK(blamed == MPI_SESSION_NULL && blamed_code == MPI_ERR_INFO_VALUE && session == MPI_SESSION_NULL);
    MPI_Info_free(&info);

    MPI_Session_init(MPI_INFO_NULL, handler, &session);
    MPI_Session_get_errhandler(session, &got);
    CHECK(got == handler);
    MPI_Errhandler_free(&got);
    MPI_Comm comm = comm_of(session, "handlers", 0);
    CHECK_EQUAL(MPI_Comm_set_errhandler(comm, handler), MPI_ERR_ERRHANDLER);
    MPI_Comm_free(&comm);
    MPI_Errhandler_free(&handler);
    CHECK_EQUAL(MPI_Session_get_pset_info(session, "nothing", &info), MPI_ERR_ARG);
    CHECK(blamed == session && blamed_code == MPI_ERR_ARG);
    MPI_Session_call_errhandler(session, MPI_ERR_OTHER);
    CHECK_EQUAL(blamed_code, MPI_ERR_OTHER);
    CHECK(MPI_Session_fromint(MPI_Session_toint(session)) == session);
    close_session(session);
}

static void buffers(void) {
    MPI_Session with = open_session(NULL, NULL), without = open_session(NULL, NULL);
    MPI_Comm parent = comm_of(with, "with", 0), other = comm_of(without, "without", 0), child;
    MPI_Comm_split(parent, 0, 0, &child);
    char space[MPI_BSEND_OVERHEAD + sizeof(int)];
    int rank = rank_in(child), got = -1, size;
    void *detached;
    MPI_Session_attach_buffer(with, space, sizeof space);
    CHECK_EQUAL(MPI_Bsend(&rank, 1, MPI_INT, rank, 0, other), MPI_ERR_BUFFER);
    CHECK_EQUAL(MPI_Bsend(&rank, 1, MPI_INT, rank, 0, child), MPI_SUCCESS);
    MPI_Recv(&got, 1, MPI_INT, rank, 0, child, MPI_STATUS_IGNORE);
    CHECK_EQUAL(got, rank);
    MPI_Session_flush_buffer(with);
    MPI_Session_detach_buffer(with, &detached, &size);
    CHECK(detached == space && size == sizeof space);
    MPI_Comm_free(&child);
    MPI_Comm_free(&parent);
    MPI_Comm_free(&other);
    close_session(with);
    close_session(without);
}

static void datatypes_outlive_sessions(void) {
    MPI_Datatype pair;
    MPI_Session session = open_session(NULL, NULL);
    MPI_Type_contiguous(2, MPI_INT, &pair);
    close_session(session);
    session = open_session(NULL, NULL);
    int size = 0;
    MPI_Type_size(pair, &size);
    CHECK_EQUAL(size, 2 * sizeof(int));
    MPI_Type_free(&pair);
    close_session(session);
}

static void alone(void) {
    process_sets();
    splits();
    hints();
    handlers();
    buffers();
    datatypes_outlive_sessions();
    check_world(0, 0);
}

static void beside(void) {
    MPI_Session before = open_session("thread_level", "MPI_THREAD_SINGLE");
    use(before, "before");
    close_session(before);
    before = open_session(NULL, NULL);
    MPI_Init(NULL, NULL);
    close_session(before);
    check_world(1, 0);
    check_sum(MPI_COMM_WORLD);
    MPI_Session across = open_session(NULL, NULL);
    MPI_Comm comm = comm_of(across, "across", 0);
    MPI_Finalize();
    check_world(1, 1);
    check_sum(comm);
    MPI_Comm_disconnect(&comm);
    close_session(across);
    MPI_Session after = open_session(NULL, NULL);
    use(after, "after");
    close_session(after);
}

/* In each round the last rank sends long messages that it does not wait for, and exits. */
static void dwindling(void) {
    static int data[LONG_COUNT];
    for (int count = 0; count != 1;) {
        MPI_Session session = open_session(NULL, NULL);
        MPI_Comm comm = comm_of(session, "dwindling", count);
        int rank = rank_in(comm), last = size_of(comm) - 1;
        check_sum(comm);
        if (rank == last && last > 0) {
            MPI_Request request;
            for (int i = 0; i < LONG_COUNT; i++)
                data[i] = i + last;
            MPI_Session_attach_buffer(session, MPI_BUFFER_AUTOMATIC, 0);
            MPI_Bsend(data, LONG_COUNT, MPI_INT, 0, 0, comm);
            MPI_Isend(data, LONG_COUNT, MPI_INT, 0, 0, comm, &request);
            MPI_Request_free(&request);
            MPI_Send(data, 1000, MPI_INT, 0, 0, comm);
        }
        for (int message = 0; rank == 0 && last > 0 && message < 3; message++) {
            memset(data, 0, sizeof data);
            MPI_Recv(data, LONG_COUNT, MPI_INT, last, 0, comm, MPI_STATUS_IGNORE);
            for (int i = 0; i < (message < 2 ? LONG_COUNT : 1000); i++)
                CHECK_EQUAL(data[i], i + last);
        }
        MPI_Comm_free(&comm);
        close_session(session);
        count = rank == last ? 1 : last;
    }
}

static void *run_component(void *tag) {
    for (int round = 0; round < 20; round++) {
        MPI_Session session = open_session("thread_level", "MPI_THREAD_SERIALIZED");
        use(session, tag);
        close_session(session);
    }
    return NULL;
}

static void threads(void) {
    static char *const tags[] = {"solver", "mesh", "output"};
    pthread_t ids[COUNT_OF(tags)];
    for (int i = 0; i < COUNT_OF(tags); i++)
        pthread_create(&ids[i], NULL, run_component, tags[i]);
    for (int i = 0; i < COUNT_OF(tags); i++)
        pthread_join(ids[i], NULL);
}

/* Under TUTTI_INITIAL_ERRHANDLER=MPI_ERRORS_RETURN. */
static void no_world(void) {
    MPI_Session session = open_session(NULL, NULL), stale = session;
    int size;
    CHECK_EQUAL(MPI_Comm_size(MPI_COMM_WORLD, &size), MPI_ERR_COMM);
    CHECK_EQUAL(MPI_Finalize(), MPI_ERR_OTHER);
    MPI_Init(NULL, NULL);
    CHECK_EQUAL(MPI_Send(&size, -1, MPI_INT, 0, 0, MPI_COMM_WORLD), MPI_ERR_COUNT);
    MPI_Finalize();
    CHECK_EQUAL(MPI_Comm_size(MPI_COMM_SELF, &size), MPI_ERR_COMM);
    close_session(session);
    CHECK_EQUAL(MPI_Type_size(MPI_INT, &size), MPI_ERR_OTHER);
    session = open_session(NULL, NULL);
    CHECK_EQUAL(MPI_Session_finalize(&stale), MPI_ERR_SESSION);
    close_session(session);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {{"alone", alone},
                     {"beside", beside},
                     {"dwindling", dwindling},
                     {"threads", threads},
                     {"no_world", no_world}};
    for (int i = 0; argc == 2 && i < COUNT_OF(scenarios); i++)
        if (strcmp(argv[1], scenarios[i].name) == 0) {
            scenarios[i].run();
            return 0;
        }
    return 2;
}
