/* Reads inputs, and catches refusals. */
#include "fuzz.h"

#include "base/alloc.h"
#include "base/log.h"
#include "common/text.h"

#include <setjmp.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*)
__attribute__((weak)) void __lsan_disable(void);
__attribute__((weak)) void __lsan_enable(void);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl*)

static jmp_buf refusal;

/* Unlike an exit, an abort makes libFuzzer keep the input. */
void check_failed(void) {
    abort();
}

void take_bytes(struct input *input, void *value, size_t bytes) {
    size_t taken = bytes < input->size ? bytes : input->size;
    memset(value, 0, bytes);
    memcpy(value, input->data, taken);
    input->data += taken;
    input->size -= taken;
}

char *text_of(struct input input) {
    return memcpy(must_calloc(input.size + 1, 1), input.data, input.size);
}

static void refuse_instead(const char *reason) {
    (void)reason;
    longjmp(refusal, 1);
}

static bool runs_to_its_end(void (*parse)(void *state), void *state) {
    if (setjmp(refusal))
        return false;
    parse(state);
    return true;
}

bool is_accepted(void (*parse)(void *state), void *state) {
    log_failure_instead = say_instead = refuse_instead;
    if (__lsan_disable)
        __lsan_disable();
    bool accepted = runs_to_its_end(parse, state);
    if (__lsan_enable)
        __lsan_enable();
    log_failure_instead = say_instead = NULL;
    return accepted;
}
