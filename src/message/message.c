/* The blocking forms, and cancelling. */
#include "message/message.h"

#include "base/alloc.h"
#include "message/send.h"
#include "message/wait.h"

enum status message_wait(struct lane *lane, struct transfer *transfer) {
    if (!request_is_pending(&transfer->request))
        return transfer->request.status;
    struct layout *layout = layout_hold(transfer->data.layout); /* another thread may free its type */
    lane->waits++;
    WAIT_IN_LANE(lane, !request_is_pending(&transfer->request), message_wait_reason(transfer));
    lane->waits--;
    layout_release(layout);
    return transfer->request.status;
}

enum status message_receive(struct envelope pattern, struct span data, struct receipt *receipt) {
    struct transfer receive;
    receive.request.on_end = NULL;
    message_start_receive(main_lane, &receive, pattern, data);
    enum status status = message_wait(main_lane, &receive);
    *receipt = (struct receipt){receive.envelope.source, receive.envelope.tag, receive.bytes};
    return status;
}

void message_cancel(struct lane *lane, struct transfer *transfer) {
    if (transfer_is_send(transfer)) {
        send_cancel(transfer);
    } else if (transfer->stage != RECEIVE_MATCHED) {
        posted_remove(&lane->posted, transfer);
        transfer->bytes = 0;
        request_end(&transfer->request, STATUS_CANCELLED);
    }
    lane_wake(lane);
}

void *message_detach(struct transfer *transfer) {
    int64_t bytes = span_bytes(&transfer->data);
    void *copy = must_malloc((size_t)bytes);
    if (transfer_is_send(transfer))
        span_pack(&transfer->data, 0, copy, bytes);
    transfer->data = span_of_bytes(copy, bytes);
    return copy;
}
