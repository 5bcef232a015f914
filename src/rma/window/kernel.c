#include "rma/window/kernel.h"

#include "base/log.h"
#include "message/peer.h"
#include "transport/shm/cross_memory.h"

#include <sys/uio.h>

enum {
    CALL_NANOSECONDS = 1000,
    BLOCK_NANOSECONDS = 100,
    MOST_BLOCKS = KERNEL_MOST_NANOSECONDS / BLOCK_NANOSECONDS,
    MOST_BYTES_AT_ONCE = 1 << 30, /* the kernel stops short of 2 GiB */
};

static bool only_reads(struct effect effect) {
    return effect.operation == EFFECT_KEEP;
}

static bool only_writes(struct effect effect) {
    return effect.operation == EFFECT_REPLACE && !effect.fetches;
}

int64_t kernel_cost(const struct order *order) {
    if (order->kind != ORDER_ACCESS || order->effect.gap)
        return KERNEL_MOST_NANOSECONDS;
    int calls = only_reads(order->effect) || only_writes(order->effect) ? 1 : 2;
    return calls * (CALL_NANOSECONDS + (int64_t)order->blocks.count * BLOCK_NANOSECONDS);
}

bool kernel_reaches(struct window *window, int rank) {
    struct window_member *member = &window->members[rank];
    if (member->kernel == KERNEL_UNTRIED) {
        struct shm_link *link = &window_peer(window, rank)->link;
        const struct shm_mailbox *mailbox = link->out.mailbox;
        /* Whoever may read may write, unless a filter forbids the call itself. */
        bool works = cross_memory_can_read(link, (uintptr_t)mailbox->witness) &&
                     process_vm_writev(mailbox->pid, NULL, 0, NULL, 0, 0) == 0;
        member->kernel = works ? KERNEL_WORKS : KERNEL_DENIED;
    }
    return member->kernel == KERNEL_WORKS;
}

static void move(const struct window *window, int rank, bool reads, const void *packed,
                 const struct strided *blocks) {
    struct iovec local = {(void *)packed, (size_t)strided_bytes(blocks)}, remote[MOST_BLOCKS];
    for (int i = 0; i < blocks->count; i++)
        remote[i] = (struct iovec){(void *)(blocks->address + i * blocks->stride), (size_t)blocks->bytes};
    pid_t pid = window_peer(window, rank)->link.out.mailbox->pid;
    if ((reads ? process_vm_readv : process_vm_writev)(pid, &local, 1, remote, blocks->count, 0) !=
        (ssize_t)local.iov_len)
        log_fatal("cannot %s the window of rank %d at its address %p: that memory, or our buffer, is gone",
                  reads ? "read" : "write", rank, (void *)blocks->address);
}

static void carry_out(const struct window *window, int rank, const struct order *order, char *results) {
    static _Alignas(CACHE_LINE) char copy[ORDER_MOST_DATA]; /* under the engine's lock */
    const struct strided *blocks = &order->blocks;
    if (only_reads(order->effect)) {
        move(window, rank, true, results, blocks);
    } else if (only_writes(order->effect)) {
        move(window, rank, false, order->operands, blocks);
    } else {
        move(window, rank, true, copy, blocks);
        effect_apply_guarded(order->effect, copy, strided_bytes(blocks), order->operands, results);
        move(window, rank, false, copy, blocks);
    }
}

void kernel_carry_out(struct window *window, int rank, const void *request, int64_t bytes, char *answer) {
    struct window_control *control = window->members[rank].control;
    memset(answer, 0, ORDERS_HEAD_BYTES);
    answer += ORDERS_HEAD_BYTES;
    orders_for_each (order, request, bytes) {
        if (order->effect.atomic)
            control_guard(control);
        carry_out(window, rank, order, answer);
        if (order->effect.atomic)
            control_unguard(control);
        answer += orders_padded(order_result_bytes(order));
    }
}

void kernel_copy(struct window *window, int rank, const struct long_copy *copy) {
    for (int64_t done = 0; done < copy->bytes; done += MOST_BYTES_AT_ONCE) {
        int32_t bytes = (int32_t)min64(MOST_BYTES_AT_ONCE, copy->bytes - done);
        move(window, rank, copy->effect.fetches, span_start(copy->local) + copy->offset + done,
             &(struct strided){copy->address + done, .count = 1, .bytes = bytes});
    }
}
