/* The life of MPI in one process. Arguments: the expected number of ranks, and a thread level's position. */
#include "model.h"

#include <pthread.h>
#include <unistd.h>

static int deletions;

static void check_phase(bool initialized, bool finalized) {
    int flag;
    MPI_Initialized(&flag);
    CHECK_EQUAL(flag, initialized);
    MPI_Finalized(&flag);
    CHECK_EQUAL(flag, finalized);
}

static void check_versions(void) {
    int major, minor, length;
    MPI_Get_version(&major, &minor);
    CHECK(major == MPI_VERSION && minor == MPI_SUBVERSION);
    MPI_Abi_get_version(&major, &minor);
    CHECK(major == MPI_ABI_VERSION && minor == MPI_ABI_SUBVERSION);
    char text[MPI_MAX_LIBRARY_VERSION_STRING];
    MPI_Get_library_version(text, &length);
    CHECK(strstr(text, "Tutti") && length == (int)strlen(text));

    MPI_Info info;
    MPI_Abi_get_info(&info);
    CHECK_EQUAL(atoi(value_of(info, "mpi_aint_size")), sizeof(MPI_Aint));
    CHECK_EQUAL(atoi(value_of(info, "mpi_count_size")), sizeof(MPI_Count));
    CHECK_EQUAL(atoi(value_of(info, "mpi_offset_size")), sizeof(MPI_Offset));
    MPI_Info_free(&info);
}

static void check_environment(char **argv) {
    char text[MPI_MAX_INFO_VAL];
    CHECK_TEXT(value_of(MPI_INFO_ENV, "command"), argv[0]);
    snprintf(text, sizeof text, "%s %s", argv[1], argv[2]);
    CHECK_TEXT(value_of(MPI_INFO_ENV, "argv"), text);
    CHECK_TEXT(value_of(MPI_INFO_ENV, "maxprocs"), argv[1]);
    CHECK(getcwd(text, sizeof text));
    CHECK_TEXT(value_of(MPI_INFO_ENV, "wdir"), text);

    char name[MPI_MAX_PROCESSOR_NAME];
    int length;
    MPI_Get_processor_name(name, &length);
    CHECK(gethostname(text, sizeof text) == 0 && length == (int)strlen(text));
    CHECK_TEXT(name, text);
    CHECK_TEXT(value_of(MPI_INFO_ENV, "host"), text);
}

static void check_fortran_facts(void) {
    MPI_Info info;
    int size, is_set;
    MPI_Abi_get_fortran_info(&info);
    MPI_Type_size(MPI_LOGICAL, &size);
    CHECK_EQUAL(atoi(value_of(info, "mpi_logical_size")), size);
    MPI_Type_size(MPI_DOUBLE_PRECISION, &size);
    CHECK_EQUAL(atoi(value_of(info, "mpi_double_precision_size")), size);
    CHECK_TEXT(value_of(info, "mpi_real16_supported"), "true");
    MPI_Info_free(&info);
    int16_t booleans[] = {-1, -1, -1};
    MPI_Abi_get_fortran_booleans(sizeof *booleans, &booleans[0], &booleans[1], &is_set);
    CHECK(is_set && booleans[0] == 1 && booleans[1] == 0 && booleans[2] == -1);
}

static void check_hardware(void) {
    MPI_Info info;
    MPI_Get_hw_resource_info(&info);
    CHECK_TEXT(value_of(info, "hwloc://Machine"), "true");
    MPI_Info_free(&info);
}

static void check_clock(void) {
    double before = MPI_Wtime();
    usleep(2000);
    CHECK(MPI_Wtime() - before >= 0.0019);
    CHECK(MPI_Wtick() > 0);
}

static void *ask_if_main(void *flag) {
    MPI_Is_thread_main(flag);
    return NULL;
}

static void check_threads(int level) {
    int queried, is_main;
    MPI_Query_thread(&queried);
    CHECK_EQUAL(queried, level);
    ask_if_main(&is_main);
    CHECK(is_main);
    if (level == MPI_THREAD_SINGLE)
        return;
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, ask_if_main, &is_main) == 0 && pthread_join(thread, NULL) == 0);
    CHECK(!is_main);
}

/* The value is the turn that this deletion should get. All of MPI still works. */
static int on_delete(MPI_Comm comm, int keyval, void *value, void *state) {
    (void)comm, (void)keyval, (void)state;
    CHECK_EQUAL(deletions++, (intptr_t)value);
    check_phase(true, false);
    struct model all = model_range(0, world_size());
    check_comm(MPI_COMM_WORLD, &all, NULL);
    return MPI_SUCCESS;
}

static void expect_deletion(MPI_Comm comm, intptr_t turn) {
    int keyval;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &keyval, NULL);
    MPI_Comm_set_attr(comm, keyval, (void *)turn);
    MPI_Comm_free_keyval(&keyval);
}

/* Rank 0 finalizes with a long message still in its attached buffer. */
static void leave_a_buffered_message(void) {
    static char data[1 << 20], buffer[sizeof data + MPI_BSEND_OVERHEAD];
    if (world_rank() == 0 && world_size() > 1) {
        data[sizeof data - 1] = 42;
        MPI_Buffer_attach(buffer, sizeof buffer);
        MPI_Bsend(data, sizeof data, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
    } else if (world_rank() == 1) {
        MPI_Recv(data, sizeof data, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        CHECK_EQUAL(data[sizeof data - 1], 42);
    }
}

int main(int argc, char **argv) {
    static const int levels[] = {MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED,
                                 MPI_THREAD_MULTIPLE};
    CHECK_EQUAL(argc, 3);
    int level = levels[atoi(argv[2])], provided = MPI_THREAD_SINGLE;
    check_phase(false, false);
    check_versions();
    if (level == MPI_THREAD_SINGLE)
        MPI_Init(NULL, NULL);
    else
        MPI_Init_thread(&argc, &argv, level, &provided);
    CHECK_EQUAL(provided, level);
    CHECK_EQUAL(world_size(), atoi(argv[1]));
    check_phase(true, false);
    check_threads(level);
    check_environment(argv);
    check_fortran_facts();
    check_hardware();
    check_clock();
    CHECK_EQUAL(MPI_Pcontrol(1, "ignored"), MPI_SUCCESS);

    return_errors();
    CHECK_CLASS(MPI_Init(NULL, NULL), MPI_ERR_OTHER);
    expect_deletion(MPI_COMM_SELF, 2);
    expect_deletion(MPI_COMM_WORLD, 3);
    expect_deletion(MPI_COMM_SELF, 1);
    expect_deletion(MPI_COMM_SELF, 0);
    leave_a_buffered_message();
    CHECK_EQUAL(MPI_Finalize(), MPI_SUCCESS);
    CHECK_EQUAL(deletions, 4);
    check_phase(true, true);
    check_versions();
}
