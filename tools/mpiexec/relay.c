/* Merges streams without tearing lines, and without hiding prompts.
 *
 * Whole lines go out at once. An unfinished line is held for a moment, and then shown; its stream then has
 * the file to itself until the line ends or its turn runs out. Meanwhile the others wait in their pipes. */
#include "mpiexec/relay.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/list.h"
#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    PROMPT_DELAY = 10, /* milliseconds for which an unfinished line is held */
    TURN = 1000,       /* milliseconds after its start for which it keeps other lines out */
    STDIO_BLOCK = 4096,
    CHUNK = 64 * 1024,
    LONGEST_HELD = 1024 * 1024,
    STACK_BYTES = 256 * 1024,
};

struct stream {
    int fd; /* -1 at its end */
    char *tag;
    char *held;
    size_t held_length;
    struct list due; /* in one of the relay's lists, or linked to itself */
    int64_t since;   /* when the unfinished line began */
    bool is_shown;   /* part of that line is out */
};

struct relay {
    int file, events, error;
    int last_call; /* an eventfd, which counts as a stream until it says that no more will be added */
    atomic_int open_streams; /* relaxed: epoll orders the streams themselves */
    pthread_t thread;
    bool is_running;
    struct list due;         /* streams with something to show, oldest first */
    struct list ended;       /* streams to be freed */
    struct stream *mid_line; /* whose unfinished line the file ends with */
    size_t pending;
    char input[CHUNK], output[CHUNK];
};

static int64_t milliseconds(void) {
    return clock_nanoseconds() / 1000000;
}

static void flush(struct relay *relay) {
    for (size_t done = 0; done < relay->pending && !relay->error;) {
        ssize_t written = write(relay->file, relay->output + done, relay->pending - done);
        if (written >= 0) {
            done += (size_t)written;
        } else if (errno == EAGAIN || errno == EINTR) {
            poll(&(struct pollfd){relay->file, POLLOUT, 0}, 1, -1);
        } else {
            relay->error = errno;
            kill(getpid(), SIGPIPE);
        }
    }
    relay->pending = 0;
}

static void put(struct relay *relay, const char *bytes, size_t length) {
    for (size_t part; length > 0; bytes += part, length -= part) {
        if (relay->pending == CHUNK)
            flush(relay);
        part = (size_t)min64((int64_t)length, (int64_t)(CHUNK - relay->pending));
        memcpy(relay->output + relay->pending, bytes, part);
        relay->pending += part;
    }
}

static void break_line(struct relay *relay) {
    if (relay->mid_line)
        put(relay, "\n", 1);
    relay->mid_line = NULL;
}

/* Without tags no byte is ever added. */
static void emit(struct relay *relay, struct stream *stream, const char *bytes, size_t length) {
    for (size_t part; length > 0; bytes += part, length -= part) {
        const char *newline = *stream->tag ? memchr(bytes, '\n', length) : NULL;
        part = newline ? (size_t)(newline + 1 - bytes) : length;
        if (relay->mid_line != stream && (*stream->tag || (relay->mid_line && *relay->mid_line->tag))) {
            break_line(relay);
            put(relay, stream->tag, strlen(stream->tag));
        }
        put(relay, bytes, part);
        stream->is_shown = bytes[part - 1] != '\n';
        relay->mid_line = stream->is_shown ? stream : NULL;
    }
}

static void unschedule(struct stream *stream) {
    list_remove(&stream->due);
    list_init(&stream->due);
}

static void emit_held(struct relay *relay, struct stream *stream) {
    emit(relay, stream, stream->held, stream->held_length);
    free(stream->held);
    stream->held = NULL;
    stream->held_length = 0;
    unschedule(stream);
}

static void hold(struct stream *stream, const char *bytes, size_t length) {
    if (!stream->held && !stream->is_shown)
        stream->since = milliseconds();
    stream->held = must_realloc(stream->held, stream->held_length + length, 1);
    memcpy(stream->held + stream->held_length, bytes, length);
    stream->held_length += length;
}

static void close_source(struct relay *relay, int source) {
    epoll_ctl(relay->events, EPOLL_CTL_DEL, source, NULL);
    close(source);
    atomic_fetch_sub_explicit(&relay->open_streams, 1, memory_order_relaxed);
}

static void free_ended(struct relay *relay) {
    list_for_each (link, &relay->ended) {
        struct stream *stream = container_of(link, struct stream, due);
        if (stream == relay->mid_line)
            continue;
        list_remove(link);
        free(stream->tag);
        free(stream);
    }
}

/* Reads once, and passes on the lines that are now whole. Returns how many bytes came. */
static size_t pump(struct relay *relay, struct stream *stream) {
    ssize_t result = read(stream->fd, relay->input, CHUNK);
    if (result < 0 && errno == EAGAIN)
        return 0;
    if (result <= 0) { /* a terminal ends with EIO */
        emit_held(relay, stream);
        close_source(relay, stream->fd);
        stream->fd = -1;
        list_append(&relay->ended, &stream->due);
        return 0;
    }
    const char *newline = memrchr(relay->input, '\n', (size_t)result);
    size_t length = (size_t)result, whole = newline ? (size_t)(newline + 1 - relay->input) : 0;
    if (whole) {
        emit_held(relay, stream);
        emit(relay, stream, relay->input, whole);
    }
    if (whole < length)
        hold(stream, relay->input + whole, length - whole);
    /* A full stdio buffer ends anywhere and is no prompt: the rest of its line may be a long time coming. */
    if (length % STDIO_BLOCK == 0)
        unschedule(stream);
    else if (stream->held && list_is_empty(&stream->due))
        list_append(&relay->due, &stream->due);
    return length;
}

/* Shows an unfinished line, and listens only to its stream. A line that is just long keeps its turn. */
static void give_turn(struct relay *relay, struct stream *stream) {
    for (size_t length = stream->held_length;;) {
        emit_held(relay, stream);
        flush(relay);
        if (length >= STDIO_BLOCK / 4)
            stream->since = milliseconds();
        int wait = (int)(stream->since + TURN - milliseconds());
        if (wait <= 0 || poll(&(struct pollfd){stream->fd, POLLIN, 0}, 1, wait) == 0)
            return;
        length = pump(relay, stream);
        if (stream->fd < 0 || !stream->is_shown)
            return;
    }
}

static struct stream *first_due(struct relay *relay) {
    return list_is_empty(&relay->due) ? NULL : container_of(relay->due.next, struct stream, due);
}

static void *run(void *argument) {
    struct relay *relay = argument;
    while (atomic_load_explicit(&relay->open_streams, memory_order_relaxed) > 0) {
        flush(relay);
        free_ended(relay);
        struct stream *stream = first_due(relay);
        int wait = stream ? (int)max64(0, stream->since + PROMPT_DELAY - milliseconds()) : -1;
        struct epoll_event events[64];
        int count = epoll_wait(relay->events, events, count_of(events), wait);
        for (int i = 0; i < count; i++) {
            stream = events[i].data.ptr;
            if (!stream)
                close_source(relay, relay->last_call);
            else if (pump(relay, stream) && stream->held_length >= LONGEST_HELD)
                give_turn(relay, stream);
        }
        stream = first_due(relay);
        /* After a slow write, the rest of the line may well be waiting. */
        if (stream && milliseconds() >= stream->since + PROMPT_DELAY) {
            pump(relay, stream);
            if (stream == first_due(relay) && milliseconds() >= stream->since + PROMPT_DELAY)
                give_turn(relay, stream);
        }
    }
    if (relay->mid_line && *relay->mid_line->tag)
        break_line(relay);
    flush(relay);
    return NULL;
}

static bool watch_source(struct relay *relay, int source, struct stream *stream) {
    atomic_fetch_add_explicit(&relay->open_streams, 1, memory_order_relaxed);
    if (fcntl(source, F_SETFL, O_NONBLOCK) == 0 &&
        epoll_ctl(relay->events, EPOLL_CTL_ADD, source, &(struct epoll_event){EPOLLIN, {.ptr = stream}}) == 0)
        return true;
    int error = errno;
    close_source(relay, source);
    errno = error;
    return false;
}

struct relay *relay_create(int file) {
    struct relay *relay = must_calloc(1, sizeof *relay);
    relay->file = file;
    relay->events = epoll_create1(EPOLL_CLOEXEC);
    relay->last_call = relay->events < 0 ? -1 : eventfd(0, EFD_CLOEXEC);
    list_init(&relay->due);
    list_init(&relay->ended);
    if (relay->last_call < 0 || !watch_source(relay, relay->last_call, NULL))
        refuse(EXIT_FAILURE, "cannot prepare for the ranks' output: %m");
    return relay;
}

bool relay_add(struct relay *relay, int source, char *tag) {
    struct stream *stream = must_calloc(1, sizeof *stream);
    *stream = (struct stream){.fd = source, .tag = tag, .due = LIST_EMPTY(stream->due)};
    if (watch_source(relay, source, stream))
        return true;
    free(tag);
    free(stream);
    return false;
}

int relay_start(struct relay *relay) {
    if (relay->is_running)
        return 0;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    int error = pthread_create(&relay->thread, &attributes, run, relay);
    pthread_attr_destroy(&attributes);
    relay->is_running = !error;
    return error;
}

int relay_finish(struct relay *relay, int seconds) {
    struct timespec limit;
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec += seconds;
    eventfd_write(relay->last_call, 1);
    if (relay->is_running)
        relay->is_running =
            seconds ? pthread_timedjoin_np(relay->thread, NULL, &limit) : pthread_join(relay->thread, NULL);
    return relay->is_running ? 0 : relay->error;
}

bool relay_is_mid_line(const struct relay *relay) {
    return !relay->is_running && relay->mid_line;
}
