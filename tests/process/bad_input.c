/* Each mistake gets its class and a message, on every rank, and leaves MPI working. */
#include "support.h"

#include <sys/socket.h>
#include <unistd.h>

static int try_spawn(const char *command, const char *script, int count, const char *key, const char *value) {
    MPI_Info info = info_of(key, value, NULL);
    MPI_Comm children;
    int codes[2] = {-1, -1};
    int code = MPI_Comm_spawn(command, (char *[]){"-c", (char *)script, own_path, NULL}, count, info, 0,
                              MPI_COMM_WORLD, &children, count == 2 ? codes : MPI_ERRCODES_IGNORE);
    CHECK(children == MPI_COMM_NULL);
    if (count == 2 && class_of(code) == MPI_ERR_SPAWN)
        CHECK(class_of(codes[0]) == MPI_ERR_SPAWN && class_of(codes[1]) == MPI_ERR_SPAWN);
    MPI_Info_free(&info);
    return code;
}

static void test_children_that_do_not_start(void) {
    CHECK_REFUSAL(try_spawn("no-such-program", "", 2, NULL, NULL), MPI_ERR_SPAWN,
                  "cannot run no-such-program: No such");
    CHECK_REFUSAL(try_spawn("/etc/passwd", "", 2, NULL, NULL), MPI_ERR_SPAWN, "Permission denied");
    CHECK_REFUSAL(try_spawn("", "", 2, NULL, NULL), MPI_ERR_SPAWN, "cannot run");
    CHECK_REFUSAL(try_spawn("sh", "true", 2, NULL, NULL), MPI_ERR_SPAWN, "sh ended without calling MPI_Init");
    CHECK_REFUSAL(try_spawn("sh", "exit 3", 2, NULL, NULL), MPI_ERR_SPAWN, "exited with status 3");
    CHECK_REFUSAL(try_spawn("sh", "[ $PMI_RANK = 0 ] || kill -9 $$; exec \"$0\" idle", 2, NULL, NULL),
                  MPI_ERR_SPAWN, "was killed by signal 9");
    CHECK_REFUSAL(try_spawn("sh", "[ $PMI_RANK = 0 ] || exec \"$0\" idle", 2, NULL, NULL), MPI_ERR_SPAWN,
                  "ended without calling MPI_Init");
    CHECK_REFUSAL(try_spawn("sh", "", 2, "wdir", "/no/such/folder"), MPI_ERR_SPAWN, "/no/such/folder");
    CHECK_REFUSAL(try_spawn("sh", "exec \"$0\" idle 2>/dev/null", 2, "env", "TUTTI_COLL_SHM_PRIORITY=61"),
                  MPI_ERR_SPAWN, "status 1");
}

static void test_spawn_arguments(void) {
    CHECK_REFUSAL(try_spawn(NULL, "", 2, NULL, NULL), MPI_ERR_ARG, "command is a null pointer");
    CHECK_REFUSAL(try_spawn("sh", "", -1, NULL, NULL), MPI_ERR_ARG, "maxprocs = -1");
    CHECK_REFUSAL(try_spawn("sh", "", 0, NULL, NULL), MPI_ERR_SPAWN, "no process");
    CHECK_REFUSAL(try_spawn("sh", "", 1001, NULL, NULL), MPI_ERR_SPAWN, "maxprocs = 1001");
    CHECK_REFUSAL(try_spawn("sh", "", 2, "soft", "3:9"), MPI_ERR_SPAWN, "soft = \"3:9\"");
    const char *const softs[] = {"x", "1,", "1:", "1:2:0", "2:1", "1:2:-1", "1:2:3:4", "99999999999"};
    for (int i = 0; i < COUNT_OF(softs); i++)
        CHECK_REFUSAL(try_spawn("sh", "", 2, "soft", softs[i]), MPI_ERR_INFO_VALUE, softs[i]);
    CHECK_REFUSAL(try_spawn("sh", "", 2, "appnum", "1st"), MPI_ERR_INFO_VALUE, "1st");
    CHECK_REFUSAL(try_spawn("sh", "", 2, "env", "A=1\nB"), MPI_ERR_INFO_VALUE, "\"B\"");

    MPI_Comm made, world = MPI_COMM_WORLD;
    MPI_Info none = MPI_INFO_NULL, wrong = (MPI_Info)world;
    char *commands[] = {"sh"};
    CHECK_REFUSAL(MPI_Comm_spawn("sh", NULL, 1, none, size_of(world), world, &made, NULL), MPI_ERR_ROOT,
                  "root = ");
    CHECK_REFUSAL(MPI_Comm_spawn("sh", NULL, 1, wrong, 0, world, &made, NULL), MPI_ERR_INFO, "info");
    CHECK_REFUSAL(MPI_Comm_spawn_multiple(0, commands, NULL, (int[]){1}, &none, 0, world, &made, NULL),
                  MPI_ERR_ARG, "count = 0");
    CHECK_REFUSAL(MPI_Comm_spawn_multiple(1, commands, NULL, NULL, &none, 0, world, &made, NULL), MPI_ERR_ARG,
                  "maxprocs");
    CHECK_REFUSAL(MPI_Comm_spawn_multiple(1, commands, NULL, (int[]){1}, &wrong, 0, world, &made, NULL),
                  MPI_ERR_INFO, "[0]");

    MPI_Comm children = spawn(world, 1, "idle", NULL);
    CHECK_REFUSAL(MPI_Comm_spawn("sh", NULL, 1, none, 0, children, &made, NULL), MPI_ERR_COMM,
                  "intercommunicator");
    CHECK_REFUSAL(MPI_Comm_connect("", none, 0, children, &made), MPI_ERR_COMM, "intercommunicator");
    MPI_Comm_disconnect(&children);
    CHECK_REFUSAL(MPI_Comm_disconnect(&world), MPI_ERR_COMM, "MPI_COMM_WORLD");
}

static void test_ports(void) {
    MPI_Comm made, world = MPI_COMM_WORLD;
    char port[MPI_MAX_PORT_NAME];
    MPI_Open_port(MPI_INFO_NULL, port);
    MPI_Info info = info_of("timeout", "soon", NULL);
    CHECK_REFUSAL(MPI_Comm_connect(port, info, 0, world, &made), MPI_ERR_INFO_VALUE, "soon");
    MPI_Info_free(&info);
    CHECK_REFUSAL(MPI_Comm_accept(port, MPI_INFO_NULL, -1, world, &made), MPI_ERR_ROOT, "root = -1");
    CHECK_REFUSAL(MPI_Comm_accept(NULL, MPI_INFO_NULL, 0, world, &made), MPI_ERR_ARG, "port_name");
    CHECK_REFUSAL(MPI_Comm_connect("somewhere", MPI_INFO_NULL, 0, world, &made), MPI_ERR_PORT, "somewhere");
    for (size_t i = 0; i + 1 < strlen(port); i += 7) {
        char damaged[MPI_MAX_PORT_NAME];
        memcpy(damaged, port, sizeof port);
        damaged[i] = i % 2 ? '\0' : port[i] == 'x' ? 'y' : 'x';
        CHECK_REFUSAL(MPI_Comm_connect(damaged, MPI_INFO_NULL, 0, world, &made), MPI_ERR_PORT, "is not what");
    }
    MPI_Close_port(port);
    CHECK_REFUSAL(MPI_Close_port(port), MPI_ERR_PORT, "has open");
    CHECK_REFUSAL(MPI_Comm_accept(port, MPI_INFO_NULL, 0, world, &made), MPI_ERR_PORT, "has open");
    CHECK_REFUSAL(MPI_Comm_connect(port, MPI_INFO_NULL, 0, world, &made), MPI_ERR_PORT, "has been closed");

    int pair[2];
    CHECK_REFUSAL(MPI_Comm_join(-1, &made), MPI_ERR_ARG, "fd = -1");
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0);
    close(pair[1]);
    CHECK_REFUSAL(MPI_Comm_join(pair[0], &made), MPI_ERR_OTHER, "cannot talk");
    close(pair[0]);
}

static void test_names(void) {
    char name[40], found[MPI_MAX_PORT_NAME];
    snprintf(name, sizeof name, "name of %d", getpid());
    CHECK_REFUSAL(MPI_Lookup_name(name, MPI_INFO_NULL, found), MPI_ERR_NAME, name);
    CHECK_REFUSAL(MPI_Unpublish_name(name, MPI_INFO_NULL, "first"), MPI_ERR_SERVICE, name);
    CHECK_EQUAL(MPI_Publish_name(name, MPI_INFO_NULL, "first"), MPI_SUCCESS);
    CHECK_REFUSAL(MPI_Publish_name(name, MPI_INFO_NULL, "second"), MPI_ERR_SERVICE, "published already");
    CHECK_REFUSAL(MPI_Unpublish_name(name, MPI_INFO_NULL, "second"), MPI_ERR_SERVICE, name);
    CHECK(MPI_Lookup_name(name, MPI_INFO_NULL, found) == MPI_SUCCESS && strcmp(found, "first") == 0);
    CHECK_EQUAL(MPI_Unpublish_name(name, MPI_INFO_NULL, "first"), MPI_SUCCESS);
    CHECK_REFUSAL(MPI_Lookup_name(name, MPI_INFO_NULL, found), MPI_ERR_NAME, name);
    CHECK_EQUAL(MPI_Publish_name(name, MPI_INFO_NULL, "second"), MPI_SUCCESS);
}

static void be_idle(MPI_Comm parent, char **arguments) {
    (void)parent, (void)arguments;
}

int main(int argc, char **argv) {
    (void)argc;
    start(argv, &(struct role){"idle", be_idle}, 1);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    test_children_that_do_not_start();
    test_spawn_arguments();
    test_ports();
    test_names();
    return MPI_Finalize();
}
