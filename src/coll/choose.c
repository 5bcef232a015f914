/* Builds menus from the providers and the settings. */
#include "coll/choose.h"

#include "base/alloc.h"
#include "base/hash.h"
#include "base/log.h"
#include "base/settings.h"
#include "coll/check.h"
#include "coll/hier/domains.h"
#include "coll/hier/hier.h"
#include "coll/mismatch.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#define ENTRY(name)                                                                                          \
    {                                                                                                        \
        &coll_##name##_provider, &settings.coll_##name, &settings.coll_##name##_priority,                    \
            &settings.coll_##name##_min_ranks                                                                \
    }

/* coll_configure sorts them by priority. */
static struct entry {
    const struct coll_provider *provider;
    const bool *on;
    const int64_t *priority, *min_ranks;
} providers[] = {ENTRY(self), ENTRY(hier), ENTRY(shm), ENTRY(p2p)};

enum { PROVIDERS = count_of(providers) };

static const char *forced[COLL_KIND_COUNT];
static struct coll_menu *menus[2][1 << PROVIDERS]; /* by two-sidedness and the set of providers */

#define for_each_algorithm(algorithm, provider)                                                              \
    for (const struct coll_algorithm *const *at = (provider)->algorithms, *algorithm; (algorithm = *at); at++)

const char *coll_kind_name(enum coll_kind kind) {
#define X(NAME, name) #name,
    static const char *const names[] = {COLL_KINDS(X)};
#undef X
    return names[kind];
}

void tutti_coll_list(void (*visit)(const char *provider, const char *kind, const char *algorithm)) {
    for (int i = 0; i < PROVIDERS; i++)
        for (int kind = 0; kind < COLL_KIND_COUNT; kind++)
            for_each_algorithm (algorithm, providers[i].provider)
                if (coll_kind_in(kind, algorithm->kinds))
                    visit(providers[i].provider->name, coll_kind_name(kind), algorithm->name);
}

static void add_word(char *list, size_t room, const char *word) {
    size_t length = strlen(list);
    snprintf(list + length, room - length, "%s%s", length ? ", " : "", word);
}

static int find_kind(const char *name) {
    char known[512] = "";
    for (int kind = 0; kind < COLL_KIND_COUNT; kind++) {
        if (strcasecmp(name, coll_kind_name(kind)) == 0)
            return kind;
        add_word(known, sizeof known, coll_kind_name(kind));
    }
    log_fatal("TUTTI_ALGORITHMS names \"%s\", but the collectives are %s", name, known);
}

static const char *find_algorithm(int kind, const char *name) {
    char known[512] = "";
    for (int i = 0; i < PROVIDERS; i++) {
        for_each_algorithm (algorithm, providers[i].provider) {
            if (!coll_kind_in(kind, algorithm->kinds))
                continue;
            if (strcasecmp(name, algorithm->name) == 0)
                return algorithm->name;
            add_word(known, sizeof known, algorithm->name);
        }
    }
    log_fatal("TUTTI_ALGORITHMS names \"%s\" for %s, which has %s", name, coll_kind_name(kind), known);
}

static int by_priority(const void *a, const void *b) {
    const struct entry *left = a, *right = b;
    if (*left->priority != *right->priority)
        return *left->priority > *right->priority ? -1 : 1;
    return strcmp(right->provider->name, left->provider->name);
}

void coll_configure(void) {
    static const char separators[] = ",;=: \t\r\n";
    char *text = must_strdup(settings.algorithms), *rest;
    for (char *word = strtok_r(text, separators, &rest); word; word = strtok_r(NULL, separators, &rest)) {
        int kind = find_kind(word);
        const char *name = strtok_r(NULL, separators, &rest);
        forced[kind] = find_algorithm(kind, name ? name : "");
    }
    free(text);
    qsort(providers, PROVIDERS, sizeof *providers, by_priority);
    wait_before_sleep = mismatch_look;
}

static enum status decline(struct coll_task *task) {
    (void)task;
    return STATUS_DECLINED;
}

static void add_choice(struct coll_choice **list, size_t *count, struct coll_choice choice) {
    *list = must_realloc(*list, *count + 1, sizeof choice);
    (*list)[(*count)++] = choice;
}

/* The algorithm that a setting names comes first, and is not asked whether it suits. */
static const struct coll_choice *list_choices(int kind, bool two_sided, unsigned provider_set) {
    struct coll_choice *list = NULL;
    size_t count = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (unsigned left = provider_set; left; left &= left - 1) {
            const struct coll_provider *provider = providers[__builtin_ctz(left)].provider;
            for_each_algorithm (algorithm, provider) {
                struct coll_choice choice = {*algorithm, provider->name};
                bool is_forced = forced[kind] && strcmp(forced[kind], algorithm->name) == 0;
                if (is_forced)
                    choice.algorithm.suits = NULL;
                if (coll_kind_in(kind, algorithm->kinds) && algorithm->two_sided == two_sided &&
                    is_forced == !pass)
                    add_choice(&list, &count, choice);
            }
        }
    }
    add_choice(&list, &count, (struct coll_choice){.algorithm.step = decline});
    return list;
}

static const struct coll_menu *menu_for(const struct group *group, unsigned provider_set) {
    bool two_sided = group_is_two_sided(group);
    struct coll_menu **menu = &menus[two_sided][provider_set];
    if (!*menu) {
        *menu = must_malloc(sizeof **menu);
        for (int kind = 0; kind < COLL_KIND_COUNT; kind++)
            (*menu)->choices[kind] = list_choices(kind, two_sided, provider_set);
    }
    return *menu;
}

const struct coll_menu *coll_child_menu(const struct group *group) {
    int p2p = 0;
    while (providers[p2p].provider != &coll_p2p_provider)
        p2p++;
    return menu_for(group, 1U << p2p);
}

static void release_state(struct coll_state *state) {
    if (state->board)
        state->release_board(state->board);
    if (state->hierarchy)
        hierarchy_free(state->hierarchy);
    free(state->breakage);
    free(state->announced);
    free(state);
}

static const struct coll_menu *ask_providers(const struct group *group) {
    int ranks = group->size + (group_is_two_sided(group) ? group->targets->size : 0);
    unsigned provider_set = 0;
    for (int i = 0; i < PROVIDERS; i++) {
        const struct entry *entry = &providers[i];
        if (*entry->on && ranks >= *entry->min_ranks &&
            (!entry->provider->accepts || entry->provider->accepts(group)))
            provider_set |= 1U << i;
    }
    return menu_for(group, provider_set);
}

enum status coll_begin_late(struct coll_task *task, const struct coll_menu *menu) {
    task->choice = coll_choose(menu->choices[task->call->kind], task->call);
    task->resume = 0;
    if (task->call->group->coll->announced)
        coll_announce(task->call, task->choice);
    return task->choice->algorithm.step(task);
}

static void set_menu(struct coll_state *state, const struct coll_menu *menu) {
    if (state->first_menu == state->menu)
        state->first_menu = menu;
    state->menu = menu;
}

/* A large local group has no menu until all its members have shown their domains. Its calls wait for that,
 * and then choose in their order, which is the order in which they must come to a board. */
static enum status await_menu(struct coll_task *task) {
    struct group *group = task->call->group;
    struct coll_state *state = group->coll;
    if (!task->resume)
        turns_join(&state->undecided, task);
    task->resume = 1;
    if (!coll_is_settled(task) || !domains_are_known(group->members))
        return STATUS_PENDING;
    if (!state->hierarchy)
        state->hierarchy = hierarchy_new(group);
    const struct coll_menu *menu = ask_providers(group);
    turns_leave(&state->undecided, task);
    if (!state->undecided.holder)
        set_menu(state, menu);
    return coll_begin_late(task, menu);
}

static const struct coll_choice awaiting_menu = {.algorithm.step = await_menu};
static const struct coll_menu no_menu_yet = COLL_MENU_OF(awaiting_menu);

static const struct coll_menu *menu_at_start(struct group *group) {
    struct coll_state *state = group->coll;
    if (!settings.coll_hier || group->size < settings.coll_hier_min_ranks || group_is_two_sided(group) ||
        (state->view && state->view->is_flat))
        return ask_providers(group);
    if (state->spans_hosts) {
        state->hierarchy = hierarchy_new(group);
    } else if (domains_matter(group)) {
        domains_show(group->members);
        return &no_menu_yet;
    }
    return ask_providers(group);
}

struct coll_state *coll_open_state(struct group *group, const struct coll_view *view) {
    struct coll_state *state = group->coll = must_isolate(sizeof *state);
    bool is_sealed = group_is_sealed(group);
    /* A random first number tells this group's messages from others' when their contexts hold unknown keys.
     */
    *state = (struct coll_state){.calls = is_sealed ? 0 : (unsigned)hash_mix(group->context),
                                 .known_shape_bits = shape_bits_known_to(group),
                                 .spans_hosts = !roster_is_local(group->members),
                                 .view = view};
    if (settings.verbose && group->rank == 0 && !view)
        state->announced = must_calloc(COLL_KIND_COUNT, sizeof(void *));
    set_menu(state, menu_at_start(group));
    if (settings.check && !view && !is_sealed)
        state->first_menu = &coll_checking_menu;
    group->release_coll = release_state;
    return state;
}

void coll_learn_machines(struct group *group, const uint64_t *machines) {
    struct partition *partition = partition_by_machines(group->members, machines);
    coll_open_state(group, NULL);
    if (partition)
        partition_release(partition);
}

void coll_announce(const struct coll_call *call, const struct coll_choice *choice) {
    const struct coll_choice **last = &call->group->coll->announced[call->kind];
    if (*last != choice && choice->provider)
        log_line("%s on %d ranks: %s/%s", coll_kind_name(call->kind), call->group->size, choice->provider,
                 choice->algorithm.name);
    *last = choice;
}
