/* PMI-1: lines of key=value words, one reply to each request, on the socket that PMI_FD names. */
#include "base/alloc.h"
#include "base/hash.h"
#include "base/log.h"
#include "boot/mapping.h"
#include "boot/wire.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LONGEST_REQUEST = 1024, /* Slurm reads no more */
    LONGEST_REPLY = 4096,
    LONGEST_STORE_NAME = 256,
    PIECE = 336, /* bytes in one value: in hexadecimal, they fit a request beside the longest name */
};

static int link_to_launcher = -1, own_rank;
static char store[LONGEST_STORE_NAME + 1], reply[LONGEST_REPLY];

static int number_in(const char *variable) {
    const char *text = getenv(variable) ?: "";
    char *end;
    long number = strtol(text, &end, 10);
    return end == text || *end || number < 0 || number > INT_MAX ? -1 : (int)number;
}

bool wire_pmi1_is_offered(void) {
    struct stat file;
    int descriptor = number_in("PMI_FD");
    return fstat(descriptor, &file) == 0 && S_ISSOCK(file.st_mode) && fcntl(descriptor, F_GETFD) == 0;
}

static bool send_line(const char *line) {
    size_t length = strlen(line);
    return TEMP_FAILURE_RETRY(send(link_to_launcher, line, length, MSG_NOSIGNAL)) == (ssize_t)length;
}

/* Leaves the reply's words in `reply`, each ended by a NUL, with an empty one last. */
static bool receive_line(void) {
    size_t length = 0;
    while (!length || reply[length - 1] != '\n') {
        ssize_t got =
            TEMP_FAILURE_RETRY(recv(link_to_launcher, reply + length, sizeof reply - 1 - length, 0));
        if (got <= 0)
            return false;
        length += (size_t)got;
    }
    char *to = reply;
    for (const char *from = reply; from < reply + length; from++)
        if (*from != ' ' && *from != '\n')
            *to++ = *from;
        else if (to > reply && to[-1])
            *to++ = '\0';
    *to = '\0';
    return true;
}

/* What follows `start` in the reply's word that has it, or NULL. */
static const char *field(const char *start) {
    for (const char *word = reply; *word; word += strlen(word) + 1)
        if (strncmp(word, start, strlen(start)) == 0)
            return word + strlen(start);
    return NULL;
}

/* Returns whether the launcher did it. Hydra leaves `rc` out of some replies. */
static PRINTF(1) bool ask(const char *format, ...) {
    char request[LONGEST_REQUEST];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(request, sizeof request, format, arguments);
    va_end(arguments);
    if (!send_line(request) || !receive_line())
        log_fatal(
            "the launcher hung up at PMI's \"%.*s\". Either the job is ending, or an earlier program of "
            "this rank has used the connection, which serves only one. " WIRE_ONE_PROGRAM,
            (int)strcspn(request, " \n"), request);
    return strcmp(field("rc=") ?: "0", "0") == 0;
}

static const char *get_text(const char *key) {
    return ask("cmd=get kvsname=%s key=%s\n", store, key) ? field("value=") : NULL;
}

/* A value is a chain of pieces, each of which starts with '+' if another follows. */
static void put(const char *key, struct boot_address value) {
    const unsigned char *bytes = value.bytes;
    for (int64_t start = 0; start == 0 || start < value.length; start += PIECE) {
        char digits[2 * PIECE + 1] = "";
        for (int64_t i = 0; i < min64(PIECE, value.length - start); i++)
            snprintf(digits + 2 * i, 3, "%02x", bytes[start + i]);
        if (!ask("cmd=put kvsname=%s key=%s-%d-%d value=%c%s\n", store, key, own_rank, (int)(start / PIECE),
                 start + PIECE < value.length ? '+' : '.', digits))
            log_fatal("the launcher refused to publish %s: %s", key, field("msg=") ?: "it gave no reason");
    }
}

static struct boot_address get(int rank, const char *key) {
    struct boot_address value = {0};
    for (bool more = true; more;) {
        char name[64];
        snprintf(name, sizeof name, "%s-%d-%d", key, rank, (int)(value.length / PIECE));
        const char *text = get_text(name);
        more = text && *text == '+';
        if (!text || (more ? strlen(text + 1) / 2 != PIECE : *text != '.'))
            log_fatal("the launcher does not have rank %d's %s. Does that rank run on Tutti?", rank, key);
        unsigned char *bytes = value.bytes =
            must_realloc(value.bytes, (size_t)value.length + strlen(text), 1);
        for (text++; text[0] && text[1]; text += 2)
            bytes[value.length++] = (unsigned char)strtol((char[]){text[0], text[1], '\0'}, NULL, 16);
    }
    return value;
}

static void fence(void) {
    if (!ask("cmd=barrier_in\n"))
        log_fatal("the launcher could not bring the job's ranks together");
}

/* For a placement too irregular to fit one value. It costs a fence, and a request for each rank. */
static int *ask_each_rank_its_node(int size) {
    char name[HOST_NAME_MAX + 1] = "";
    gethostname(name, HOST_NAME_MAX);
    put("tutti-node", (struct boot_address){name, (int64_t)strlen(name)});
    fence();
    int *node_of = must_calloc((size_t)size, sizeof *node_of), nodes = 0;
    uint64_t *known = must_calloc((size_t)size, sizeof *known);
    for (int rank = 0; rank < size; rank++) {
        struct boot_address theirs = get(rank, "tutti-node");
        known[nodes] = hash_bytes(0, theirs.bytes, (size_t)theirs.length);
        while (known[node_of[rank]] != known[nodes])
            node_of[rank]++;
        nodes += node_of[rank] == nodes;
        free(theirs.bytes);
    }
    free(known);
    return node_of;
}

static struct wire_job open_link(void) {
    struct wire_job job = {.rank = own_rank = number_in("PMI_RANK"), .size = number_in("PMI_SIZE")};
    if (job.rank < 0 || job.rank >= job.size)
        log_fatal(
            "the launcher set PMI_FD, but PMI_RANK (\"%s\") and PMI_SIZE (\"%s\") name no rank of a job",
            getenv("PMI_RANK") ?: "", getenv("PMI_SIZE") ?: "");
    link_to_launcher = number_in("PMI_FD");
    fcntl(link_to_launcher, F_SETFD, FD_CLOEXEC);
    if (!ask("cmd=init pmi_version=1 pmi_subversion=1\n") || !ask("cmd=get_my_kvsname\n") ||
        !field("kvsname="))
        log_fatal("the launcher does not speak PMI 1.1 on PMI_FD");
    snprintf(store, sizeof store, "%.*s", LONGEST_STORE_NAME, field("kvsname="));
    if (ask("cmd=get_appnum\n")) /* Slurm says -1 */
        job.program = (int)min64(INT_MAX, max64(0, strtol(field("appnum=") ?: "0", NULL, 10)));
    job.node_of = mapping_parse(get_text("PMI_process_mapping") ?: "", job.size);
    if (!job.node_of)
        job.node_of = ask_each_rank_its_node(job.size);
    return job;
}

static void close_link(void) {
    if (send_line("cmd=finalize\n"))
        receive_line();
    /* By this a sponsor knows, without waiting for the launcher to hang up. */
    shutdown(link_to_launcher, SHUT_RD);
}

static void abort_job(int exit_status) {
    char request[64];
    snprintf(request, sizeof request, "cmd=abort exitcode=%d\n", exit_status);
    send_line(request);
}

const struct wire wire_pmi1 = {open_link, put, fence, get, close_link, abort_job, .fetches = false};
