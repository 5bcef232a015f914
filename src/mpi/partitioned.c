/* Partitioned communication.
 *
 * MPI_Psend_init sends an introduction, which MPI_Precv_init receives, so the two match by the usual rules
 * and in the order of those calls. It names a context for this pair alone, and says how the data is cut into
 * parcels. A parcel is one plain message, with its number as the tag, and leaves as soon as it is ready. It
 * is one partition of the sender's, or several if there are very many. */
#include "base/lock.h"
#include "coll/groups.h"
#include "mpi/point_to_point.h"
#include "mpi/rules.h"

enum { MOST_PARCELS = 4096 };

struct introduction {
    uint64_t context;
    int64_t partitions, partition_bytes;
};

struct parcel {
    struct transfer transfer;
    struct partitioned *owner;
    int64_t unready; /* the sender's partitions that it still waits for */
    bool has_ended;
    void *staging; /* where it is received, if it splits an element of a datatype with gaps */
};

struct partitioned {
    struct mpi_request *request; /* NULL once that is freed, and only `greeting` is left to end */
    struct side side;            /* with all partitions; it holds the layout */
    int partitions;
    struct introduction sender;
    struct transfer greeting; /* carries `sender` */
    struct chore late_start;  /* of a receive that was started before `greeting` ended */
    struct parcel *parcels;   /* NULL until `sender` is known, and for MPI_PROC_NULL */
    int parcel_count, unended;
    int64_t partitions_per_parcel;
    bool is_ready[]; /* for each partition of a send */
};

static int64_t sent_bytes(const struct partitioned *op) {
    return op->sender.partitions * op->sender.partition_bytes;
}

/* The sender's first partition in a parcel, or in the one past the last. */
static int64_t first_partition(const struct partitioned *op, int parcel) {
    return min64(parcel * op->partitions_per_parcel, op->sender.partitions);
}

/* Where a parcel begins in the packed form of this side's buffer, which may be too short for it. */
static int64_t first_byte(const struct partitioned *op, int parcel) {
    return min64(first_partition(op, parcel) * op->sender.partition_bytes, span_bytes(&op->side.data));
}

static struct span span_of_parcel(struct partitioned *op, int index) {
    const struct span *all = &op->side.data;
    int64_t first = first_byte(op, index), bytes = first_byte(op, index + 1) - first,
            size = all->layout->size;
    if (all->layout->dense || bytes == 0)
        return span_of_bytes(address_plus(span_start(all), first), bytes);
    if (first % size == 0 && bytes % size == 0)
        return span_slice(all, first / size, bytes / size);
    struct parcel *parcel = &op->parcels[index];
    parcel->staging = parcel->staging ?: must_malloc((size_t)bytes);
    return span_of_bytes(parcel->staging, bytes);
}

static void parcel_ended(struct request *request) {
    struct parcel *parcel = container_of(request, struct parcel, transfer.request);
    struct partitioned *op = parcel->owner;
    if (parcel->staging)
        span_unpack(&op->side.data, first_byte(op, (int)(parcel - op->parcels)), parcel->staging,
                    parcel->transfer.bytes);
    parcel->has_ended = true;
    if (--op->unended == 0)
        request_end(&op->request->engine, STATUS_OK);
}

static void make_parcels(struct partitioned *op) {
    op->partitions_per_parcel = divide_up(op->sender.partitions, MOST_PARCELS);
    op->parcel_count = (int)divide_up(op->sender.partitions, op->partitions_per_parcel);
    op->parcels = must_calloc(op->parcel_count, sizeof *op->parcels);
    for (int i = 0; i < op->parcel_count; i++) {
        op->parcels[i].owner = op;
        op->parcels[i].transfer.request.on_end = parcel_ended;
    }
}

static int start_send(struct mpi_request *request) {
    struct partitioned *op = request->partitioned;
    request->engine.status = op->parcel_count > 0 ? STATUS_PENDING : STATUS_OK;
    op->unended = op->parcel_count;
    memset(op->is_ready, 0, op->partitions);
    for (int i = 0; i < op->parcel_count; i++)
        op->parcels[i].unready = first_partition(op, i + 1) - first_partition(op, i);
    return MPI_SUCCESS;
}

static void post_parcels(struct partitioned *op) {
    if (!op->parcels)
        make_parcels(op);
    op->unended = op->parcel_count;
    for (int i = 0; i < op->parcel_count; i++) {
        op->parcels[i].has_ended = false;
        message_start_receive(main_lane, &op->parcels[i].transfer,
                              (struct envelope){op->sender.context, op->side.rank, i}, span_of_parcel(op, i));
    }
}

static void start_late(struct chore *chore) {
    post_parcels(container_of(chore, struct partitioned, late_start));
}

static int start_receive(struct mpi_request *request) {
    struct partitioned *op = request->partitioned;
    request->engine.status = op->side.rank == MPI_PROC_NULL ? STATUS_OK : STATUS_PENDING;
    if (request_is_pending(&op->greeting.request))
        op->late_start.run = start_late;
    else if (op->side.rank != MPI_PROC_NULL)
        post_parcels(op);
    return MPI_SUCCESS;
}

static void greeting_ended(struct request *request) {
    struct partitioned *op = container_of(request, struct partitioned, greeting.request);
    if (!op->request)
        free(op);
    else if (op->late_start.run)
        chore_schedule(&op->late_start);
}

static int report_receive(struct mpi_request *request, struct mpi_status *status) {
    const struct partitioned *op = request->partitioned;
    int64_t room = span_bytes(&op->side.data);
    mpi_status_set(status, op->side.rank, op->parcels ? op->side.tag : MPI_ANY_TAG,
                   min64(sent_bytes(op), room));
    if (sent_bytes(op) <= room)
        return MPI_SUCCESS;
    return mpi_error(MPI_ERR_TRUNCATE,
                     "rank %d sent %lld bytes in its partitions, but the receive's hold %lld", op->side.rank,
                     (long long)sent_bytes(op), (long long)room);
}

/* An unended greeting stays, or the peer's next MPI_Psend_init or MPI_Precv_init would match the wrong one.
 */
static int release(struct mpi_request *request) {
    struct partitioned *op = request->partitioned;
    for (int i = 0; i < op->parcel_count; i++)
        free(op->parcels[i].staging);
    free(op->parcels);
    layout_release(op->side.data.layout);
    op->request = NULL;
    if (!request_is_pending(&op->greeting.request))
        free(op);
    return MPI_SUCCESS;
}

static const struct request_class send_class = {
    .waits_for = "a partitioned send", .start = start_send, .release = release, .must_be_awaited = true};
static const struct request_class receive_class = {.waits_for = "a partitioned receive",
                                                   .start = start_receive,
                                                   .report = report_receive,
                                                   .release = release,
                                                   .must_be_awaited = true};

static int check_partitions(int partitions, int64_t count, int64_t *total) {
    if (partitions <= 0)
        return mpi_error(MPI_ERR_ARG, "partitions = %d is not positive", partitions);
    if (__builtin_mul_overflow(count, partitions, total))
        return mpi_error(MPI_ERR_COUNT, "count = %lld is too large for %d partitions", (long long)count,
                         partitions);
    return mpi_check_count(count, "count");
}

static struct partitioned *open_request(const struct request_class *class, const struct side *side,
                                        int partitions, struct mpi_request **request) {
    struct partitioned *op = must_calloc(1, sizeof *op + (class == &send_class ? partitions : 0));
    op->request = *request = mpi_request_new(class, side->comm);
    op->side = *side;
    op->partitions = partitions;
    op->greeting.request = (struct request){STATUS_OK, greeting_ended};
    layout_hold(side->data.layout);
    mpi_request_make_persistent(*request);
    (*request)->partitioned = op;
    return op;
}

/* No receive of the program's matches an introduction. */
static uint64_t context_of_introductions(const struct mpi_comm *comm) {
    return context_from_hash(group_key(comm->group, MPI_KEY_OF_PARTITIONS));
}

int tutti_mpi_psend_init(const void *buf, int partitions, int64_t count, struct mpi_datatype *datatype,
                         int dest, int tag, struct mpi_comm *comm, struct mpi_info *info,
                         struct mpi_request **request) {
    (void)info;
    struct side side;
    int64_t total;
    int error = check_partitions(partitions, count, &total)
                    ?: mpi_check_side(&mpi_send_names, buf, total, datatype, dest, tag, comm, &side);
    if (error)
        return error;
    struct partitioned *op = open_request(&send_class, &side, partitions, request);
    if (dest == MPI_PROC_NULL)
        return MPI_SUCCESS;
    op->sender = (struct introduction){context_from_hash(group_fresh_context()), partitions,
                                       count * datatype->layout->size};
    make_parcels(op);
    struct route route = route_to(comm->group, side.rank, side.tag);
    route.envelope.context = context_of_introductions(comm);
    message_start_send(&op->greeting, route, span_of_bytes(&op->sender, sizeof op->sender), MANNER_PLAIN);
    return MPI_SUCCESS;
}

int tutti_mpi_precv_init(void *buf, int partitions, int64_t count, struct mpi_datatype *datatype, int source,
                         int tag, struct mpi_comm *comm, struct mpi_info *info,
                         struct mpi_request **request) {
    (void)info;
    struct side side;
    int64_t total;
    int error = check_partitions(partitions, count, &total)
                    ?: mpi_check_side(&mpi_receive_names, buf, total, datatype, source, tag, comm, &side);
    if (error)
        return error;
    struct partitioned *op = open_request(&receive_class, &side, partitions, request);
    if (source != MPI_PROC_NULL)
        message_start_receive(main_lane, &op->greeting,
                              (struct envelope){context_of_introductions(comm), source, tag},
                              span_of_bytes(&op->sender, sizeof op->sender));
    return MPI_SUCCESS;
}

static int check_partition(const struct partitioned *op, int partition) {
    if (likely(partition >= 0 && partition < op->partitions))
        return MPI_SUCCESS;
    return mpi_error(MPI_ERR_ARG, "partition = %d is not one of the request's %d", partition, op->partitions);
}

static int check_active_send(const struct mpi_request *request) {
    if (likely(request->class == &send_class && request->active))
        return MPI_SUCCESS;
    return mpi_error(MPI_ERR_REQUEST, "request is not %s",
                     request->class == &send_class ? "started" : send_class.waits_for);
}

static int mark_ready(struct partitioned *op, int partition) {
    int error = check_partition(op, partition);
    if (error)
        return error;
    if (op->is_ready[partition])
        return mpi_error(MPI_ERR_ARG, "partition = %d is ready already", partition);
    op->is_ready[partition] = true;
    return MPI_SUCCESS;
}

/* Returns whether a transfer is left under way. */
static bool send_if_whole(struct partitioned *op, int partition) {
    int index = (int)(partition / op->partitions_per_parcel);
    struct parcel *parcel = &op->parcels[index];
    if (--parcel->unready > 0)
        return false;
    struct route route = route_to(op->side.comm->group, op->side.rank, op->side.tag);
    route.envelope.context = op->sender.context;
    route.envelope.tag = index;
    struct span data = span_of_parcel(op, index);
    if (message_try_send(route, &data))
        request_end(&parcel->transfer.request, STATUS_OK);
    else
        message_start_send(&parcel->transfer, route, data, MANNER_PLAIN);
    return request_is_pending(&parcel->transfer.request);
}

/* The partitions are in `list`, or else follow each other from `first` on. If one is refused, none counts. */
static int make_ready(struct mpi_request *request, const int *list, int first, int64_t count) {
    int error = check_active_send(request), marked = 0;
    struct partitioned *op = error ? NULL : request->partitioned;
    while (!error && marked < count && !(error = mark_ready(op, list ? list[marked] : first + marked)))
        marked++;
    bool is_under_way = false;
    for (int i = 0; i < marked; i++) {
        int partition = list ? list[i] : first + i;
        if (error)
            op->is_ready[partition] = false;
        else if (op->parcels)
            is_under_way |= send_if_whole(op, partition);
    }
    if (is_under_way)
        tutti_wait_poll(); /* the earlier parcels move while the program fills the later ones */
    else if (!error && !mpi_request_is_pending(request) && engine_is_threaded())
        wait_wake_threads();
    return mpi_request_blame(request, error);
}

int tutti_mpi_pready(int partition, struct mpi_request *request) {
    return make_ready(request, NULL, partition, 1);
}

int tutti_mpi_pready_range(int partition_low, int partition_high, struct mpi_request *request) {
    if (partition_low > (int64_t)partition_high + 1)
        return mpi_request_blame(request,
                                 mpi_error(MPI_ERR_ARG, "partition_low = %d is above partition_high = %d",
                                           partition_low, partition_high));
    return make_ready(request, NULL, partition_low, (int64_t)partition_high - partition_low + 1);
}

int tutti_mpi_pready_list(int64_t length, const int array_of_partitions[], struct mpi_request *request) {
    return make_ready(request, array_of_partitions, 0, length);
}

/* Two buffers of one size overlap in proportion, which holds for empty ones too. Others arrive as a whole. */
static bool has_arrived(const struct partitioned *op, int64_t partition) {
    if (!mpi_request_is_pending(op->request))
        return true;
    if (!op->parcels || sent_bytes(op) != span_bytes(&op->side.data))
        return false;
    int64_t first = partition * op->sender.partitions / op->partitions;
    int64_t last = divide_up((partition + 1) * op->sender.partitions, op->partitions) - 1;
    for (int64_t i = first / op->partitions_per_parcel; i <= last / op->partitions_per_parcel; i++)
        if (!op->parcels[i].has_ended)
            return false;
    return true;
}

int tutti_mpi_parrived(struct mpi_request *request, int partition, int *flag) {
    if (request && request->class != &receive_class)
        return mpi_request_blame(request,
                                 mpi_error(MPI_ERR_REQUEST, "request is not %s", receive_class.waits_for));
    int error =
        request ? mpi_request_blame(request, check_partition(request->partitioned, partition)) : MPI_SUCCESS;
    if (error)
        return error;
    if (request && !has_arrived(request->partitioned, partition))
        tutti_wait_poll();
    *flag = !request || has_arrived(request->partitioned, partition);
    return MPI_SUCCESS;
}
