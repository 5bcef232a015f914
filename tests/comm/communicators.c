/* What a communicator carries, what its children inherit, and how long it lives. */
#include "model.h"

static const char *name_of(MPI_Comm comm) {
    static char name[MPI_MAX_OBJECT_NAME];
    int length;
    MPI_Comm_get_name(comm, name, &length);
    CHECK_EQUAL(length, strlen(name));
    return name;
}

static void test_names(void) {
    CHECK_TEXT(name_of(MPI_COMM_WORLD), "MPI_COMM_WORLD");
    CHECK_TEXT(name_of(MPI_COMM_SELF), "MPI_COMM_SELF");
    CHECK_TEXT(name_of(MPI_COMM_NULL), "MPI_COMM_NULL");
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    CHECK_TEXT(name_of(comm), "");
    MPI_Comm_set_name(comm, "  100%s ocean  ");
    CHECK_TEXT(name_of(comm), "  100%s ocean");
    char long_name[2 * MPI_MAX_OBJECT_NAME] = {0};
    memset(long_name, 'x', sizeof long_name - 1);
    MPI_Comm_set_name(comm, long_name);
    CHECK_EQUAL(strlen(name_of(comm)), MPI_MAX_OBJECT_NAME - 1);
    MPI_Comm_free(&comm);
    MPI_Comm_set_name(MPI_COMM_WORLD, "everyone");
    CHECK_TEXT(name_of(MPI_COMM_WORLD), "everyone");
}

static const char *hint_of(MPI_Comm comm, const char *key) {
    MPI_Info info;
    MPI_Comm_get_info(comm, &info);
    const char *value = value_of(info, key);
    MPI_Info_free(&info);
    return value;
}

static void set_hint(MPI_Comm comm, const char *key, const char *value) {
    MPI_Info info = info_with(key, value);
    MPI_Comm_set_info(comm, info);
    MPI_Info_free(&info);
}

static void test_hints(void) {
    CHECK_TEXT(hint_of(MPI_COMM_WORLD, "mpi_assert_no_any_tag"), "false");
    CHECK_TEXT(hint_of(MPI_COMM_WORLD, "mpi_memory_alloc_kinds"), "mpi,system");
    MPI_Info info = info_with("mpi_assert_no_any_tag", " true ");
    MPI_Info_set(info, "unknown", "true");
    MPI_Comm comm, child;
    MPI_Comm_dup_with_info(MPI_COMM_WORLD, info, &comm);
    set_hint(comm, "mpi_assert_exact_length", "true");
    set_hint(comm, "mpi_assert_exact_length", "perhaps");
    CHECK_TEXT(hint_of(comm, "mpi_assert_no_any_tag"), "true");
    CHECK_TEXT(hint_of(comm, "mpi_assert_exact_length"), "true");
    CHECK_TEXT(hint_of(comm, "unknown"), "(none)");

    MPI_Request request;
    MPI_Comm_idup_with_info(comm, info, &child, &request);
    MPI_Info_free(&info);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_TEXT(hint_of(child, "mpi_assert_no_any_tag"), "true");
    CHECK_TEXT(hint_of(child, "mpi_assert_exact_length"), "false");
    set_hint(child, "mpi_assert_no_any_tag", "false");
    CHECK_TEXT(hint_of(child, "mpi_assert_no_any_tag"), "false");
    MPI_Comm_free(&child);
    MPI_Comm_free(&comm);
}

static int attribute_of(MPI_Comm comm, int keyval) {
    int *value, found;
    MPI_Comm_get_attr(comm, keyval, &value, &found);
    CHECK(found);
    return *value;
}

static void test_predefined_attributes(void) {
    CHECK(attribute_of(MPI_COMM_WORLD, MPI_TAG_UB) >= 32767);
    CHECK_EQUAL(attribute_of(MPI_COMM_WORLD, MPI_IO), MPI_ANY_SOURCE);
    CHECK_EQUAL(attribute_of(MPI_COMM_WORLD, MPI_APPNUM), 0);
    CHECK(attribute_of(MPI_COMM_WORLD, MPI_UNIVERSE_SIZE) >= world_size());
    int tag = attribute_of(MPI_COMM_SELF, MPI_TAG_UB), heard;
    MPI_Sendrecv(&tag, 1, MPI_INT, 0, tag, &heard, 1, MPI_INT, 0, tag, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    CHECK_EQUAL(heard, tag);
}

static MPI_Comm blamed;

static void blame(MPI_Comm *comm, int *code, ...) {
    CHECK_CLASS(*code, MPI_ERR_RANK);
    blamed = *comm;
}

static void test_error_handlers_are_inherited(void) {
    MPI_Comm parent, children[5];
    MPI_Errhandler handler;
    MPI_Group group;
    MPI_Comm_dup(MPI_COMM_WORLD, &parent);
    MPI_Comm_group(parent, &group);
    MPI_Comm_create_errhandler(blame, &handler);
    MPI_Comm_set_errhandler(parent, handler);
    MPI_Comm_dup(parent, &children[0]);
    MPI_Comm_split(parent, world_rank() % 2, 0, &children[1]);
    MPI_Comm_create_group(parent, group, 0, &children[2]);
    MPI_Cart_create(parent, 1, (int[]){world_size()}, (int[]){0}, 0, &children[3]);
    MPI_Comm_create_from_group(group, "", MPI_INFO_NULL, handler, &children[4]);
    MPI_Errhandler_free(&handler);
    MPI_Group_free(&group);
    MPI_Comm_free(&parent);
    for (int i = 0; i < COUNT_OF(children); i++) {
        blamed = MPI_COMM_NULL;
        MPI_Send(NULL, 0, MPI_INT, world_size(), 0, children[i]);
        CHECK(blamed == children[i]);
        MPI_Comm_free(&children[i]);
    }
}

static void test_requests_outlive_their_communicator(void) {
    enum { COUNT = 100000 };
    static int sent[COUNT], heard[COUNT];
    int me = world_rank(), size = world_size(), left = (me + size - 1) % size, one = 1, sum = 0;
    sent[COUNT - 1] = me;
    MPI_Comm comm;
    MPI_Request requests[3];
    MPI_Status statuses[3];
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Irecv(heard, COUNT, MPI_INT, MPI_ANY_SOURCE, 0, comm, &requests[0]);
    MPI_Send_init(sent, COUNT, MPI_INT, (me + 1) % size, 0, comm, &requests[1]);
    MPI_Iallreduce(&one, &sum, 1, MPI_INT, MPI_SUM, comm, &requests[2]);
    MPI_Comm_free(&comm);
    MPI_Start(&requests[1]);
    MPI_Waitall(3, requests, statuses);
    MPI_Request_free(&requests[1]);
    CHECK_EQUAL(statuses[0].MPI_SOURCE, left);
    CHECK_EQUAL(heard[COUNT - 1], left);
    CHECK_EQUAL(sum, size);
}

static void test_no_stale_message_matches(void) {
    int right = (world_rank() + 1) % world_size();
    for (int round = 0; round < 20; round++) {
        MPI_Comm comm;
        int heard;
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
        MPI_Sendrecv(&round, 1, MPI_INT, right, 0, &heard, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm,
                     MPI_STATUS_IGNORE);
        CHECK_EQUAL(heard, round);
        MPI_Send(&(int){-1}, 1, MPI_INT, right, 0, comm); /* never received */
        MPI_Comm_free(&comm);
    }
}

/* Each rank starts its duplicate only after the one before it has. */
static void test_idup_does_not_block(void) {
    MPI_Comm comm;
    MPI_Request request;
    int token = 0, size = world_size(), me = world_rank();
    if (me > 0)
        MPI_Recv(&token, 1, MPI_INT, me - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Comm_idup(MPI_COMM_WORLD, &comm, &request);
    if (me + 1 < size)
        MPI_Ssend(&token, 1, MPI_INT, me + 1, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    struct model all = model_range(0, size);
    check_comm(comm, &all, NULL);
    MPI_Comm_disconnect(&comm);
    CHECK(comm == MPI_COMM_NULL);
}

int main(void) {
    MPI_Init(NULL, NULL);
    MPI_Comm parent = MPI_COMM_WORLD;
    MPI_Comm_get_parent(&parent);
    CHECK(parent == MPI_COMM_NULL);
    test_names();
    test_hints();
    test_predefined_attributes();
    test_error_handlers_are_inherited();
    test_requests_outlive_their_communicator();
    test_no_stale_message_matches();
    test_idup_does_not_block();
    MPI_Finalize();
}
