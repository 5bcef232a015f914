/* An info value means the same with blanks or a line's end around it, in capitals, and in any locale. */
#include "answers.h"

#include <locale.h>

/* Gives a window the hint, and sees what it reports. */
static void check_taken(const char *key, const char *given, const char *wanted) {
    MPI_Info info = info_with(key, given);
    MPI_Win window;
    void *base;
    MPI_Win_allocate(8, 1, info, MPI_COMM_SELF, &base, &window);
    MPI_Info_free(&info);

    char found[32];
    int length = sizeof found, is_there;
    MPI_Win_get_info(window, &info);
    MPI_Info_get_string(info, key, &length, found, &is_there);
    CHECK_THAT(is_there && strcmp(found, wanted) == 0, "%s = \"%s\" is not taken as %s", key, given, wanted);
    MPI_Info_free(&info);
    MPI_Win_free(&window);
}

static int class_of_accepting(const char *timeout) {
    char port[MPI_MAX_PORT_NAME];
    MPI_Info info = info_with("timeout", timeout);
    MPI_Comm client;
    MPI_Open_port(MPI_INFO_NULL, port);
    int class = class_of(MPI_Comm_accept(port, info, 0, MPI_COMM_SELF, &client));
    MPI_Close_port(port);
    MPI_Info_free(&info);
    return class;
}

int main(void) {
    CHECK(setlocale(LC_NUMERIC, "") && strcmp(localeconv()->decimal_point, ",") == 0);
    MPI_Init(NULL, NULL);
    check_taken("no_locks", "\tTRUE\r\n", "true");
    check_taken("accumulate_ordering", "RAW,waw\r", "raw,waw");
    check_taken("mpi_minimum_memory_alignment", "4096\r\n", "4096");
    check_taken("mpi_accumulate_granularity", " 16\n", "16");
    check_taken("mpi_accumulate_granularity", "16 elephants", "0");

    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    CHECK_EQUAL(class_of_accepting("0.01"), MPI_ERR_PORT); /* it has timed out */
    CHECK_EQUAL(class_of_accepting("0,01"), MPI_ERR_INFO_VALUE);
    MPI_Finalize();
}
