/* Calls and mismatches in words. */
#include "coll/explain.h"

#include "base/hash.h"
#include "coll/mismatch.h"
#include "coll/run.h"

#include <stdarg.h>
#include <stdio.h>

struct words {
    char text[128];
};

static void name_plainly(enum coll_kind kind, char *text, size_t room) {
    snprintf(text, room, "%s", coll_kind_name(kind));
}

const struct coll_dialect coll_plain_dialect = {"rank", name_plainly};

static PRINTF(2) void add_item(struct words *list, const char *format, ...) {
    char *end = strchr(list->text, '\0');
    if (end > list->text)
        end = stpcpy(end, ", ");
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(end, (size_t)(list->text + sizeof list->text - end), format, arguments);
    va_end(arguments);
}

static struct words arguments_of(const struct coll_terms *terms, bool has_root) {
    static const char *const precisions[] = {
        [SIZE_EXACT] = "", [SIZE_ROUNDED] = "about ", [SIZE_AT_MOST] = "at most "};
    struct words list = {""};
    unsigned operation = shape_operation(terms->shape), builtin = operation - COLL_FIRST_BUILTIN;
    int root = shape_root(terms->shape);
    if (has_root && coll_kind_in(shape_kind(terms->shape), COLL_ROOTED_KINDS))
        add_item(&list,
                 root == COLL_ROOT_HERE     ? "as the root"
                 : root == COLL_ROOT_BESIDE ? "beside the root"
                                            : "root %d",
                 root);
    if (terms->bytes != SIZE_UNKNOWN)
        add_item(&list, "%s%lld byte%s", precisions[terms->precision], (long long)terms->bytes,
                 terms->bytes == 1 ? "" : "s");
    if (operation == COLL_CUSTOM_OPERATION)
        add_item(&list, "the program's own operation");
    else if (operation >= COLL_FIRST_BUILTIN && operation < COLL_OPERATIONS)
        add_item(&list, "%s of %s", reduce_operation_name(builtin % REDUCE_OPERATION_COUNT),
                 reduce_type_name(builtin / REDUCE_OPERATION_COUNT));
    return list;
}

/* As in "calls MPI_Bcast (root 0, 8 bytes)". */
static struct words doing(const struct coll_terms *terms, bool has_root, const struct coll_dialect *dialect) {
    if (shape_operation(terms->shape) == COLL_TO_FINALIZE)
        return (struct words){"is finalizing"};
    if (shape_operation(terms->shape) == COLL_TO_MAKE_OBJECT)
        return (struct words){"is in a call that makes or uses a communicator, team, window or file"};
    struct words words, arguments = arguments_of(terms, has_root);
    char name[32];
    dialect->name_call(shape_kind(terms->shape), name, sizeof name);
    snprintf(words.text, sizeof words.text, *arguments.text ? "calls %s (%.80s)" : "calls %s%s", name,
             arguments.text);
    return words;
}

static struct words lengths(const struct coll_mismatch *mismatch, const char *member) {
    struct words words;
    long long brought = mismatch->brought, expected = mismatch->expected;
    if (mismatch->theirs.rank == mismatch->ours.rank && !mismatch->is_two_sided)
        snprintf(words.text, sizeof words.text, "sends blocks of %lld bytes and receives blocks of %lld",
                 brought, expected);
    else
        snprintf(words.text, sizeof words.text, "%s %d sent it %lld bytes where it expects %lld%s", member,
                 mismatch->theirs.rank, brought, expected,
                 brought ? "" : ", perhaps after an error of its own");
    return words;
}

struct coll_explanation coll_explain(const struct coll_parked *parked, const struct coll_dialect *dialect) {
    const struct coll_mismatch *mismatch = parked ? coll_mismatch_of(parked) : &coll_latest_mismatch;
    const char *member = dialect->member;
    bool has_root = !mismatch->is_two_sided || mismatch->shapes_are_whole;
    char other[32];
    snprintf(other, sizeof other, "%s%s", mismatch->is_two_sided ? "remote " : "", member);
    struct coll_explanation explanation;
    int length = snprintf(explanation.text, sizeof explanation.text, "%s%s %d %s, but ",
                          mismatch->is_of_other_call ? "in another call, " : "", member, mismatch->ours.rank,
                          doing(&mismatch->ours, has_root, dialect).text);
    char *rest = explanation.text + length;
    size_t room = sizeof explanation.text - (size_t)length;
    if (mismatch->brought != mismatch->expected)
        snprintf(rest, room, "%s", lengths(mismatch, other).text);
    else
        snprintf(rest, room, "%s %d %s", other, mismatch->theirs.rank,
                 doing(&mismatch->theirs, has_root, dialect).text);
    return explanation;
}

static struct coll_summary summary_of(const struct coll_task *task) {
    const struct coll_call *call = task->call;
    struct coll_terms terms = {.shape = task->shape, .bytes = size_of(call)};
    struct coll_summary summary = {task->tag, hash_add(task->shape, (uint64_t)terms.bytes), !task->chore, ""};
    if (call->operation != COLL_TO_MAKE_OBJECT && call->group->coll->known_shape_bits >> SHAPE_KIND_BITS)
        snprintf(summary.arguments, sizeof summary.arguments, "%.63s", arguments_of(&terms, true).text);
    return summary;
}

struct coll_summary coll_summarize(const struct group *group, const char *kind_name) {
    list_for_each (link, &coll_waiting) {
        const struct coll_task *task = container_of(link, struct coll_task, waiting_link);
        if (task->call->group == group && strcmp(coll_kind_name(task->call->kind), kind_name) == 0)
            return summary_of(task);
    }
    return (struct coll_summary){0};
}
