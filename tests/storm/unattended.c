/* Work on one communicator must go on while a rank attends only to another.
 *
 * One rank starts chores on the first communicator, and then stays in calls on the second. The other ranks
 * let it go only when their side of the chores has ended, which takes progress that nobody on that rank asks
 * for. */
#include "collectives.h"

#include "p2p/buffer.h"

enum { MOST_CHORES = 400 };

enum chore { RECEIVES, SENDS, BUFFERED_SENDS, COLLECTIVE, DUPLICATION, CHORES };
enum pastime {
    RECEIVING,
    PROBING,
    POLLING,
    WAITING,
    CHATTING,
    REDUCING,
    BARRIER_WAIT,
    SPLITTING,
    FENCING,
    PASTIMES
};

struct scene {
    struct stage *stage;
    MPI_Comm neglected, duplicate;
    MPI_Win win;
    int absent, partner; /* the rank that looks away, and the one that exchanges messages with it */
    enum chore chore;
    enum pastime pastime;
    struct trial *trial;
    int count;
    struct buffer buffers[MOST_CHORES];
    MPI_Request requests[MOST_CHORES];
};

static bool receives(const struct scene *scene) {
    return (scene->stage->rank == scene->absent) == (scene->chore == RECEIVES);
}

/* A few of any length, or enough short ones to fill a ring. */
static void start_messages(struct scene *scene) {
    struct stage *stage = scene->stage;
    int peer = stage->rank == scene->absent ? scene->partner : scene->absent;
    uint64_t seed = random_next(&stage->seed);
    if (stage->rank != scene->absent && stage->rank != scene->partner)
        return;
    bool are_many = random_below(&seed, 3) == 0;
    scene->count = are_many ? MOST_CHORES : 1 + random_below(&seed, 4);
    for (int i = 0; i < scene->count; i++) {
        int bytes = are_many ? random_below(&seed, 1000) : draw_bytes(&seed) + random_below(&seed, 2) * LONG;
        enum buffer_kind kind = are_many ? PLAIN : random_below(&stage->own_seed, BUFFER_KINDS);
        struct buffer *buffer = &scene->buffers[i];
        *buffer = receives(scene) ? buffer_blank(kind, bytes) : buffer_filled(kind, bytes, i);
        if (receives(scene))
            MPI_Irecv(BUFFER(*buffer), peer, 0, scene->neglected, &scene->requests[i]);
        else
            (scene->chore == BUFFERED_SENDS ? MPI_Ibsend
             : i % 2                        ? MPI_Isend
                     : MPI_Issend)(BUFFER(*buffer), peer, 0, scene->neglected, &scene->requests[i]);
    }
}

/* Of several threads, which all end before the wait, the last one does it. */
static void start_chores(void *shared, int thread) {
    struct scene *scene = shared;
    if (thread < scene->stage->threads - 1)
        return;
    if (scene->chore == COLLECTIVE) {
        scene->trial = start_collective(scene->neglected, &scene->stage->seed);
        scene->requests[scene->count++] = *trial_request(scene->trial);
    } else if (scene->chore == DUPLICATION) {
        MPI_Comm_idup(scene->neglected, &scene->duplicate, &scene->requests[scene->count++]);
    } else {
        start_messages(scene);
    }
}

static void end_chores(struct scene *scene) {
    MPI_Status statuses[MOST_CHORES];
    complete_somehow(scene->count, scene->requests, statuses, &scene->stage->own_seed);
    if (scene->chore == COLLECTIVE) {
        *trial_request(scene->trial) = scene->requests[0];
        trial_finish(scene->trial);
        trial_close(scene->trial);
    } else if (scene->chore == DUPLICATION) {
        MPI_Comm_free(&scene->duplicate);
    }
    for (int i = 0; scene->chore < COLLECTIVE && i < scene->count; i++) {
        CHECK_BUFFER(scene->buffers[i], scene->buffers[i].bytes, i);
        buffer_spoil(&scene->buffers[i]);
    }
}

/* The absent rank's calls all return quickly, and so might never get round to anything else. */
static void keep_busy(struct scene *scene) {
    MPI_Comm comm = scene->stage->comm;
    bool is_absent = scene->stage->rank == scene->absent;
    int peer = is_absent ? scene->partner : scene->absent;
    if (scene->pastime == CHATTING && !is_absent && scene->stage->rank != scene->partner)
        return;
    for (int done = false; !done;) {
        done = true;
        if (!is_absent)
            MPI_Request_get_status_all(scene->count, scene->requests, &done, MPI_STATUSES_IGNORE);
        if (scene->pastime == REDUCING) {
            MPI_Allreduce(MPI_IN_PLACE, &done, 1, MPI_INT, MPI_LAND, comm);
        } else if (is_absent) {
            MPI_Send(NULL, 0, MPI_INT, peer, 0, comm);
            MPI_Recv(&done, 1, MPI_INT, peer, 0, comm, MPI_STATUS_IGNORE);
        } else {
            MPI_Send(&done, 1, MPI_INT, peer, 0, comm);
            MPI_Recv(NULL, 0, MPI_INT, peer, 0, comm, MPI_STATUS_IGNORE);
        }
    }
}

static void await_word(struct scene *scene) {
    MPI_Comm comm = scene->stage->comm;
    int source = random_below(&scene->stage->own_seed, 2) ? MPI_ANY_SOURCE : scene->partner;
    MPI_Request request;
    MPI_Status status;
    if (scene->pastime == WAITING) {
        MPI_Irecv(NULL, 0, MPI_INT, source, 0, comm, &request);
        complete_somehow(1, &request, &status, &scene->stage->own_seed);
        return;
    }
    if (scene->pastime == PROBING)
        MPI_Probe(source, 0, comm, &status);
    for (int found = scene->pastime != POLLING; !found;)
        MPI_Iprobe(source, 0, comm, &found, &status);
    MPI_Recv(NULL, 0, MPI_INT, source, 0, comm, &status);
}

static void meet(struct scene *scene) {
    MPI_Comm comm = scene->stage->comm, part;
    if (scene->pastime == BARRIER_WAIT) {
        MPI_Barrier(comm);
    } else if (scene->pastime == SPLITTING) {
        MPI_Comm_split(comm, 0, 0, &part);
        MPI_Comm_free(&part);
    } else if (scene->pastime == FENCING) {
        MPI_Win_fence(0, scene->win);
        MPI_Win_free(&scene->win);
    } else if (scene->stage->rank == scene->absent) {
        await_word(scene);
    } else if (scene->stage->rank == scene->partner) {
        MPI_Send(NULL, 0, MPI_INT, scene->absent, 0, comm);
    }
}

static void play_scene(struct stage *stage) {
    struct scene scene = {stage, copy_of(stage->comm, &stage->seed), .absent = draw(stage, stage->ranks)};
    scene.partner = (scene.absent + 1 + draw(stage, stage->ranks - 1)) % stage->ranks;
    scene.chore = draw(stage, CHORES);
    scene.pastime = draw(stage, PASTIMES);
    if (scene.pastime == FENCING)
        MPI_Win_create_dynamic(MPI_INFO_NULL, stage->comm, &scene.win);
    in_threads(stage->threads, start_chores, &scene);
    dawdle(&stage->own_seed);

    bool is_busy = scene.pastime == CHATTING || scene.pastime == REDUCING;
    bool ends_first = !is_busy && stage->rank != scene.absent;
    if (ends_first)
        end_chores(&scene);
    (is_busy ? keep_busy : meet)(&scene);
    if (!ends_first)
        end_chores(&scene);
    MPI_Comm_free(&scene.neglected);
    MPI_Barrier(stage->comm);
}

void act_unattended(struct stage *stage) {
    for (int scenes = 1 + draw(stage, 4); stage->ranks > 1 && scenes > 0; scenes--)
        play_scene(stage);
}
