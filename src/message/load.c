#include "message/load.h"

#include "boot/boot.h"
#include "message/message.h"
#include "transport/net/net.h"
#include "transport/shm/piece.h"

/* Short pieces let the receiver start early, and long ones cost less for each byte, above all through memory.
 */
static int64_t piece_bytes(const struct transfer *send, bool far) {
    enum { SHORTEST = 14 << 10, NEAR_PIECES = 16, FAR_PIECES = 3 };
    int64_t even = round_up(divide_up(send->bytes, far ? FAR_PIECES : NEAR_PIECES), CACHE_PAIR);
    return min64(send->claim.bytes, min64(max64(even, SHORTEST), shm.chunk_bytes));
}

/* The network takes a long run straight from where it lies. */
void load_packet(const struct transfer *send, int64_t offset, void *to, int64_t bytes) {
    struct shm_link *link = &send->peer->link;
    if (!send->data.layout->dense)
        span_pack(&send->data, offset, to, bytes);
    else if (link->connection && bytes > NET_SHORT_BYTES)
        net_lend_tail(link, span_start(&send->data) + offset, bytes);
    else
        copy_bytes(to, span_start(&send->data) + offset, bytes);
}

/* A guest would take the shuttle out of the job, and a very long message would push it out of the cache. */
static bool has_shuttle(struct transfer *send) {
    const struct shm_link *link = &send->peer->link;
    struct load *load = &send->load;
    if (load->done < load->bytes)
        return true;
    if (link->segment != &shm || send->bytes > LOAD_CACHED_BYTES)
        return false;
    int64_t bytes = min64(send->claim.bytes, shm.shuttle_bytes);
    struct shuttle shuttle = shuttle_take_large(link->lane, bytes);
    *load = (struct load){shuttle, .bytes = shuttle.number == SHUTTLE_NONE ? 0 : (int32_t)bytes};
    return load->bytes;
}

static void load_shuttle(struct transfer *send, struct piece *piece) {
    struct shm_link *link = &send->peer->link;
    struct load *load = &send->load;
    bool far = load->done >= load->shuttle.warm_bytes && ring_reader_is_far(link);
    piece->shuttle = load->shuttle.number;
    piece->where = load->done;
    piece->bytes = (int32_t)min64(piece_bytes(send, far), load->bytes - load->done);
    distance_pack(far, &send->data, piece->offset, shuttle_address(link->lane, piece->shuttle) + load->done,
                  piece->bytes);
    load->done += piece->bytes;
    piece->is_last = load->done == load->bytes;
}

static void load_chunk(const struct transfer *send, struct piece *piece) {
    struct shm_link *link = &send->peer->link;
    bool far = ring_reader_is_far(link);
    piece->bytes = (int32_t)piece_bytes(send, far);
    bool is_awaited = send->stage != SEND_EAGER && send->peer->lane->patience;
    piece->where = piece_lend(link, piece->bytes, is_awaited && !far);
    if (piece->where >= 0)
        distance_pack(far, &send->data, piece->offset,
                      piece_address(&shm, link->lane, boot.host_rank, piece->where), piece->bytes);
}

bool load_piece(struct transfer *send) {
    struct shm_link *link = &send->peer->link;
    char *body = ring_reserve(link, link->longest_body);
    if (!body)
        return false;
    struct piece piece = {send->partner, send->claim.offset, .where = PIECE_NONE, .shuttle = SHUTTLE_NONE};
    if (has_shuttle(send))
        load_shuttle(send, &piece);
    else if (!link->connection)
        load_chunk(send, &piece);
    if (piece.where == PIECE_LATER)
        return false;
    bool starts = send->stage == SEND_EAGER && !send->moved;
    int64_t head_bytes = starts ? sizeof(struct start) : sizeof piece;
    if (piece.where == PIECE_NONE) {
        piece.bytes = (int32_t)min64(send->claim.bytes, link->longest_body - head_bytes);
        load_packet(send, piece.offset, body + head_bytes, piece.bytes);
    }
    if (starts)
        *(struct start *)body = (struct start){send->envelope, send->bytes, piece};
    else
        *(struct piece *)body = piece;
    int64_t bytes = piece.bytes;
    ring_commit(link, starts ? PACKET_START : PACKET_PIECE,
                head_bytes + (piece.where == PIECE_NONE ? bytes : 0));
    send->claim.offset += bytes;
    send->claim.bytes -= bytes;
    send->moved += bytes;
    progress_note_with(send->peer);
    return true;
}

bool message_try_shuttle(struct shm_link *link, uint64_t context, int source, int tag,
                         const struct span *data) {
    int number = link->segment == &shm ? shuttle_take_small(link->lane).number : SHUTTLE_NONE;
    if (number == SHUTTLE_NONE)
        return false;
    int64_t bytes = span_bytes(data);
    message_pack(data, shuttle_address(link->lane, number), bytes);
    *(struct shuttled *)ring_next_packet(link)->body =
        (struct shuttled){{context, source, tag}, {number, (int32_t)bytes}};
    ring_commit(link, PACKET_SHUTTLED, sizeof(struct shuttled));
    return true;
}
