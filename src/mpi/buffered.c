/* An attached buffer only sets how much may be outstanding. The copies are in memory of our own, so no
 * fragmentation can refuse a message that the standard's model accepts. */
#include "mpi/buffered.h"

#include "message/rounds.h"
#include "mpi/point_to_point.h"
#include "mpi/rules.h"
#include "mpi/session.h"
#include "mpi/startup.h"

struct mpi_buffer {
    void *address; /* or MPI_BUFFER_AUTOMATIC */
    int64_t size, used;
    int overhead;        /* that the ABI charges for each message */
    bool attached;       /* otherwise it lives until its last message has gone */
    struct list entries; /* oldest first */
};

/* A message, or a flush that waits for the messages before it. */
struct entry {
    struct list link;
    struct mpi_request *flush;
};

struct copy {
    struct entry entry;
    struct mpi_buffer *buffer;
    struct transfer send;
    struct chore clearing;
    char data[];
};

static struct mpi_buffer *process_buffer;

static void tidy(struct mpi_buffer *buffer) {
    list_for_each (link, &buffer->entries) {
        struct entry *entry = container_of(link, struct entry, link);
        if (!entry->flush)
            return;
        list_remove(link);
        request_end(&entry->flush->engine, STATUS_OK);
        free(entry);
    }
    if (!buffer->attached)
        free(buffer);
}

static void clear_copy(struct chore *clearing) {
    struct copy *copy = container_of(clearing, struct copy, clearing);
    struct mpi_buffer *buffer = copy->buffer;
    buffer->used -= copy->send.data.count + buffer->overhead;
    list_remove(&copy->entry.link);
    free(copy);
    mpi_unwatched_send_ended();
    tidy(buffer);
}

static void copy_sent(struct request *request) {
    struct copy *copy = container_of(request, struct copy, send.request);
    chore_run_in_main_lane(&copy->clearing, copy->send.peer->lane);
}

static bool has_room(const struct mpi_buffer *buffer, int64_t bytes) {
    return buffer->address == MPI_BUFFER_AUTOMATIC || bytes <= buffer->size - buffer->used;
}

static struct mpi_buffer *buffer_for(const struct mpi_comm *comm) {
    const struct mpi_session *session = handle_find(HANDLE_SESSION, comm->session);
    return comm->buffer ?: session && session->buffer ? session->buffer : process_buffer;
}

static void send_copy(struct mpi_buffer *buffer, const struct side *side) {
    int64_t bytes = span_bytes(&side->data);
    struct copy *copy = must_malloc(sizeof *copy + (size_t)bytes);
    copy->entry.flush = NULL;
    copy->buffer = buffer;
    copy->send.request.on_end = copy_sent;
    copy->clearing.run = clear_copy;
    list_append(&buffer->entries, &copy->entry.link);
    buffer->used += bytes + buffer->overhead;
    mpi_unwatched_sends++;
    span_pack(&side->data, 0, copy->data, bytes);
    message_start_send(&copy->send, mpi_route(side), span_of_bytes(copy->data, bytes), MANNER_PLAIN);
}

/* Earlier messages may have gone by now. One pass may stop short of the word that says so, and so passes go
 * on while they bring news and there is no room. */
static void reclaim_room(const struct mpi_comm *comm, int64_t bytes) {
    tutti_wait_poll();
    while (buffer_for(comm) && !has_room(buffer_for(comm), bytes) && rounds_make_full(main_lane)) {
    }
}

int mpi_buffer_send(const struct side *side) {
    int64_t bytes = span_bytes(&side->data);
    if (buffer_for(side->comm) && !list_is_empty(&buffer_for(side->comm)->entries))
        reclaim_room(side->comm, bytes);
    struct mpi_buffer *buffer = buffer_for(side->comm);
    if (!buffer)
        return mpi_error(MPI_ERR_BUFFER, "no buffer is attached for a message of %lld bytes",
                         (long long)bytes);
    if (!has_room(buffer, bytes))
        return mpi_error(
            MPI_ERR_BUFFER,
            "count = %lld makes %lld bytes, but the attached buffer has %lld, of which %lld are in use",
            (long long)side->data.count, (long long)bytes, (long long)buffer->size, (long long)buffer->used);
    lane_lock_also(main_lane, side->comm->lane);
    if (!mpi_sends_at_once(side))
        send_copy(buffer, side);
    lane_unlock_also(main_lane, side->comm->lane);
    return MPI_SUCCESS;
}

static int attach(struct mpi_buffer **place, void *address, int64_t size, const struct mpi_abi *abi) {
    if (*place)
        return mpi_error(MPI_ERR_BUFFER, "buffer = %p cannot be attached before the last one is detached",
                         address);
    if (!address && size)
        return mpi_error(MPI_ERR_BUFFER, "buffer is a null pointer, and size = %lld", (long long)size);
    *place = must_malloc(sizeof **place);
    **place = (struct mpi_buffer){address, address == MPI_BUFFER_AUTOMATIC ? 0 : size,
                                  .overhead = abi->bsend_overhead, .attached = true};
    list_init(&(*place)->entries);
    return MPI_SUCCESS;
}

static const struct request_class flush_class = {.waits_for = "buffered messages to be received"};

static int start_flush(struct mpi_buffer *buffer, struct mpi_request **request) {
    *request = mpi_request_new(&flush_class, NULL);
    (*request)->engine.status = buffer ? STATUS_PENDING : STATUS_OK;
    if (buffer) {
        struct entry *entry = must_copy(&(struct entry){.flush = *request}, sizeof *entry);
        list_append(&buffer->entries, &entry->link);
        tidy(buffer);
    }
    return MPI_SUCCESS;
}

static int flush(struct mpi_buffer *buffer) {
    struct mpi_request *request;
    start_flush(buffer, &request);
    WAIT_UNTIL(!mpi_request_is_pending(request), wait_for(flush_class.waits_for));
    return mpi_request_destroy(request);
}

/* With nothing attached this gives a null buffer, which programs that save and restore one rely on. */
static int detach(struct mpi_buffer **place, void **address, int64_t *size) {
    *address = *place ? (*place)->address : NULL;
    *size = *place ? (*place)->size : 0;
    int error = flush(*place);
    mpi_buffer_drop(place);
    return error;
}

void mpi_buffer_drop(struct mpi_buffer **buffer) {
    if (*buffer) {
        (*buffer)->attached = false;
        tidy(*buffer);
    }
    *buffer = NULL;
}

void mpi_buffers_finalize(void) {
    mpi_buffer_drop(&process_buffer);
}

int tutti_mpi_buffer_attach(void *buffer, int64_t size, const struct mpi_abi *abi) {
    return attach(&process_buffer, buffer, size, abi);
}

int tutti_mpi_buffer_detach(void **buffer_addr, int64_t *size) {
    return detach(&process_buffer, buffer_addr, size);
}

int tutti_mpi_buffer_flush(void) {
    return flush(process_buffer);
}

int tutti_mpi_buffer_iflush(struct mpi_request **request) {
    return start_flush(process_buffer, request);
}

int tutti_mpi_comm_attach_buffer(struct mpi_comm *comm, void *buffer, int64_t size,
                                 const struct mpi_abi *abi) {
    return attach(&comm->buffer, buffer, size, abi);
}

int tutti_mpi_comm_detach_buffer(struct mpi_comm *comm, void **buffer_addr, int64_t *size) {
    return detach(&comm->buffer, buffer_addr, size);
}

int tutti_mpi_comm_flush_buffer(struct mpi_comm *comm) {
    return flush(comm->buffer);
}

int tutti_mpi_comm_iflush_buffer(struct mpi_comm *comm, struct mpi_request **request) {
    return start_flush(comm->buffer, request);
}

int tutti_mpi_session_attach_buffer(struct mpi_session *session, void *buffer, int64_t size,
                                    const struct mpi_abi *abi) {
    return attach(&session->buffer, buffer, size, abi);
}

int tutti_mpi_session_detach_buffer(struct mpi_session *session, void **buffer_addr, int64_t *size) {
    return detach(&session->buffer, buffer_addr, size);
}

int tutti_mpi_session_flush_buffer(struct mpi_session *session) {
    return flush(session->buffer);
}

int tutti_mpi_session_iflush_buffer(struct mpi_session *session, struct mpi_request **request) {
    return start_flush(session->buffer, request);
}
