/* The shortcuts of one-sided calls: see shortcuts.h. They serve contiguous data in a window that is mapped.
 */
#pragma once

#include "mpi/abi/entry.h"
#include "mpi/window.h"

ALWAYS_INLINE struct mpi_win *abi_plain_window(abi_handle handle, int rank) {
    struct mpi_win *win = abi_find(HANDLE_WIN, handle);
    return likely(win && (unsigned)rank < (unsigned)win->window.size) ? win : NULL;
}

/* `count` elements of one type, on both sides. */
struct abi_run {
    struct window *window;
    const struct window_member *member;
    const struct mpi_datatype *type;
    char *target;
    int64_t count, bytes;
};

/* While a peer may need this CPU, what the program fetches has to be watched, the long way. */
ALWAYS_INLINE bool abi_plain_run(abi_handle win_handle, int rank, int64_t disp, int64_t count,
                                 abi_handle datatype, bool fetches, struct abi_run *run) {
    struct mpi_win *win = abi_plain_window(win_handle, rank);
    const struct mpi_datatype *type = abi_find(HANDLE_DATATYPE, datatype);
    if (unlikely(!win || !type))
        return false;
    const struct window_member *member = &win->window.members[rank];
    const struct layout *layout = type->layout;
    int64_t offset;
    if (unlikely((uint64_t)(count | layout->size) > INT32_MAX ||
                 __builtin_mul_overflow(disp, member->unit, &offset)))
        return false;
    int64_t bytes = count * layout->size;
    if (unlikely(!member->area.mapped || offset < 0 || bytes > member->area.bytes - offset ||
                 !type->committed || !layout->dense || layout->true_lower_bound ||
                 (fetches && win->window.watchful) || (member->right < RIGHT_POSTED && !win->in_fence)))
        return false;
    *run = (struct abi_run){&win->window, member, type, member->area.mapped + offset, count, bytes};
    return true;
}

ALWAYS_INLINE bool abi_shortcut_put(const void *origin_addr, int64_t origin_count, abi_handle origin_datatype,
                                    int target_rank, int64_t target_disp, int64_t target_count,
                                    abi_handle target_datatype, abi_handle win) {
    struct abi_run run;
    if (unlikely(!origin_addr || origin_count != target_count || origin_datatype != target_datatype ||
                 !abi_plain_run(win, target_rank, target_disp, target_count, target_datatype, false, &run)))
        return false;
    run.window->accessed = true;
    if (unlikely(run.bytes >= WINDOW_HAND_OVER_BYTES) && run.member->right == RIGHT_NONE &&
        run.member->control)
        tutti_window_hand_over(run.window, target_rank, run.target, origin_addr, run.bytes);
    else
        effect_copy(run.target, origin_addr, run.bytes);
    return true;
}

ALWAYS_INLINE bool abi_shortcut_get(void *origin_addr, int64_t origin_count, abi_handle origin_datatype,
                                    int target_rank, int64_t target_disp, int64_t target_count,
                                    abi_handle target_datatype, abi_handle win) {
    struct abi_run run;
    if (unlikely(!origin_addr || origin_count != target_count || origin_datatype != target_datatype ||
                 !abi_plain_run(win, target_rank, target_disp, target_count, target_datatype, true, &run)))
        return false;
    run.window->accessed = true;
    effect_copy(origin_addr, run.target, run.bytes);
    return true;
}

/* The run's type is predefined, and takes the operation. `results` may be NULL. */
ALWAYS_INLINE void abi_update_run(const struct abi_run *run, int operation, const void *operands,
                                  void *results) {
    const struct mpi_datatype *type = run->type;
    int64_t size = type->layout->size;
    bool maps_words = window_maps_words(run->window, &run->member->area);
    run->window->accessed = true;
    bool is_on_words = maps_words && effect_is_on_word(type->arithmetic, size, (uintptr_t)run->target);
    if (likely(is_on_words && run->bytes == size &&
               effect_try_instruction(operation, size, run->target, operands, results)))
        return;
    if (!is_on_words && !results && operation < REDUCE_OPERATION_COUNT) {
        tutti_effect_combine(run->member->control, type->arithmetic, operation, run->target, operands,
                             run->count);
        return;
    }
    struct effect effect = {(uint8_t)operation, .fetches = results, .atomic = true, .type = type->arithmetic,
                            .size = (uint8_t)size};
    struct strided block = {(uintptr_t)run->target, .count = 1, .bytes = (int32_t)run->bytes};
    tutti_effect_apply(effect, &block, operands, results, run->member->control, maps_words);
}

ALWAYS_INLINE bool abi_plain_update(const void *operands, void *results, int64_t count, abi_handle datatype,
                                    int rank, int64_t disp, abi_handle op_handle, abi_handle win) {
    const struct mpi_op *op = abi_find(HANDLE_OP, op_handle);
    struct abi_run run;
    if (unlikely(!op || !op->name || !abi_plain_run(win, rank, disp, count, datatype, results, &run) ||
                 !run.type->predefined || run.bytes == 0 || run.bytes > EFFECT_LONGEST_RUN))
        return false;
    int operation = mpi_effect_operation(op);
    if (unlikely(operation == EFFECT_KEEP ? !results
                                          : !operands || (operation != EFFECT_REPLACE &&
                                                          !(run.type->operations >> operation & 1))))
        return false;
    abi_update_run(&run, operation, operands, results);
    return true;
}

ALWAYS_INLINE bool abi_shortcut_accumulate(const void *origin_addr, int64_t origin_count,
                                           abi_handle origin_datatype, int target_rank, int64_t target_disp,
                                           int64_t target_count, abi_handle target_datatype, abi_handle op,
                                           abi_handle win) {
    return likely(origin_count == target_count && origin_datatype == target_datatype) &&
           abi_plain_update(origin_addr, NULL, target_count, target_datatype, target_rank, target_disp, op,
                            win);
}

ALWAYS_INLINE bool abi_shortcut_get_accumulate(const void *origin_addr, int64_t origin_count,
                                               abi_handle origin_datatype, void *result_addr,
                                               int64_t result_count, abi_handle result_datatype,
                                               int target_rank, int64_t target_disp, int64_t target_count,
                                               abi_handle target_datatype, abi_handle op, abi_handle win) {
    bool origin_fits = (origin_count == target_count && origin_datatype == target_datatype) ||
                       op == abi_export_handle(HANDLE_OF(MPI_NO_OP));
    return likely(origin_fits && result_addr && result_count == target_count &&
                  result_datatype == target_datatype) &&
           abi_plain_update(origin_addr, result_addr, target_count, target_datatype, target_rank, target_disp,
                            op, win);
}

ALWAYS_INLINE bool abi_shortcut_fetch_and_op(const void *origin_addr, void *result_addr, abi_handle datatype,
                                             int target_rank, int64_t target_disp, abi_handle op,
                                             abi_handle win) {
    return likely(result_addr) &&
           abi_plain_update(origin_addr, result_addr, 1, datatype, target_rank, target_disp, op, win);
}

ALWAYS_INLINE bool abi_shortcut_compare_and_swap(const void *origin_addr, const void *compare_addr,
                                                 void *result_addr, abi_handle datatype, int target_rank,
                                                 int64_t target_disp, abi_handle win) {
    struct abi_run run;
    if (unlikely(!origin_addr || !compare_addr || !result_addr ||
                 !abi_plain_run(win, target_rank, target_disp, 1, datatype, true, &run) ||
                 !mpi_datatype_compares_and_swaps(run.type)))
        return false;
    char operands[2 * sizeof(uint64_t)];
    if (likely(run.bytes == 8))
        effect_pair_operands(operands, origin_addr, compare_addr, 8);
    else if (run.bytes == 4)
        effect_pair_operands(operands, origin_addr, compare_addr, 4);
    else
        return false;
    abi_update_run(&run, EFFECT_COMPARE_SWAP, operands, result_addr);
    return true;
}

ALWAYS_INLINE bool abi_shortcut_win_lock(int lock_type, int rank, int assert, abi_handle win_handle) {
    struct mpi_win *win = abi_plain_window(win_handle, rank);
    bool exclusive = lock_type == ABI_LOCK_EXCLUSIVE;
    if (unlikely(!win || assert || (!exclusive && lock_type != ABI_LOCK_SHARED) || win->started ||
                 win->locks_all || (win->in_fence && win->window.accessed)))
        return false;
    struct window_member *member = &win->window.members[rank];
    if (unlikely(member->right != RIGHT_NONE || !member->control ||
                 !control_take_free_lock(member->control, exclusive)))
        return false;
    member->right = exclusive ? RIGHT_EXCLUSIVE : RIGHT_SHARED;
    win->locks++;
    win->in_fence = false;
    return true;
}

ALWAYS_INLINE bool abi_shortcut_win_unlock(int rank, abi_handle win_handle) {
    struct mpi_win *win = abi_plain_window(win_handle, rank);
    if (unlikely(!win || win->locks_all || win->window.refused_by >= 0))
        return false;
    struct window_member *member = &win->window.members[rank];
    if (unlikely(member->right < RIGHT_SHARED || !member->control || member->parcel))
        return false;
    control_unlock(member->control, member->right == RIGHT_EXCLUSIVE);
    member->right = RIGHT_NONE;
    win->locks--;
    mpi_window_note_epochs(win);
    window_attend(&win->window);
    return true;
}

ALWAYS_INLINE bool abi_plain_flush(int rank, abi_handle win_handle, bool fences) {
    struct mpi_win *win = abi_plain_window(win_handle, rank);
    if (unlikely(!win))
        return false;
    const struct window_member *member = &win->window.members[rank];
    if (unlikely(member->right < RIGHT_UNCHECKED || !member->control || member->parcel))
        return false;
    if (fences)
        window_fence_stores();
    else
        window_fence_loads();
    window_attend(&win->window);
    return true;
}

ALWAYS_INLINE bool abi_shortcut_win_flush(int rank, abi_handle win) {
    return abi_plain_flush(rank, win, true);
}

ALWAYS_INLINE bool abi_shortcut_win_flush_local(int rank, abi_handle win) {
    return abi_plain_flush(rank, win, false);
}
