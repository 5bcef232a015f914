/* Which algorithm runs a call, and what a group keeps for its collectives. */
#pragma once

#include "coll/provider.h"
#include "coll/turns.h"

struct coll_choice {
    struct coll_algorithm algorithm;
    const char *provider; /* NULL in the last choice of a list, which declines everything */
};

/* For each kind, the algorithms to ask, in order. Groups that the same providers accept share one. */
struct coll_menu {
    const struct coll_choice *choices[COLL_KIND_COUNT];
};

/* A menu with one choice for every call. */
#define COLL_MENU_OF(choice)                                                                                 \
    {                                                                                                        \
        { [0 ... COLL_KIND_COUNT - 1] = &(choice) }                                                          \
    }

struct board;
struct hierarchy;

/* Makes some ranks of a group a group of their own, for phases. Its messages travel as the whole group's, so
 * it needs no context, and is sealed or brief as that is. */
struct coll_view {
    const struct group *whole;
    const int *ranks;          /* in the whole group, */
    int replaced, replacement; /* but for one that another may stand in for; -1 if none does */
    bool is_flat;              /* it needs no hierarchy */
};

struct coll_state {
    const struct coll_menu *first_menu; /* where a call starts: `menu`, unless it is checked or must fail */
    const struct coll_menu *menu;
    unsigned calls; /* counted from a random start */
    uint32_t known_shape_bits;
    bool spans_hosts;
    const struct coll_view *view;          /* or NULL */
    struct hierarchy *hierarchy;           /* the hier provider's, or NULL */
    struct turns undecided;                /* calls that wait for the group's menu */
    struct turns unchecked;                /* calls that wait for --check */
    struct coll_mismatch *breakage;        /* what has put the members out of step, or NULL */
    struct board *board;                   /* the shm provider's, */
    void (*release_board)(struct board *); /* and how to let go of it */
    const struct coll_choice **announced;  /* for each kind, in verbose mode only */
};

/* Sets the group's state. `view` may be NULL. */
struct coll_state *coll_open_state(struct group *group, const struct coll_view *view);

static inline struct coll_state *coll_state_of(struct group *group) {
    return likely(group->coll) ? group->coll : coll_open_state(group, NULL);
}

/* What a phase of another collective chooses from. */
const struct coll_menu *coll_child_menu(const struct group *group);

/* A phase of `task`, under its tag. It starts at its first step. */
struct coll_task *coll_new_child(const struct coll_task *task, const struct coll_call *call,
                                 const struct coll_menu *menu);

/* Lets a task that has waited for the right to do so choose from `menu`, and steps it. */
enum status coll_begin_late(struct coll_task *task, const struct coll_menu *menu);

void coll_announce(const struct coll_call *call, const struct coll_choice *choice);

/* The first algorithm from `choice` on that wants the call. */
static inline const struct coll_choice *coll_choose(const struct coll_choice *choice,
                                                    const struct coll_call *call) {
    while ((choice->algorithm.suits && !choice->algorithm.suits(call)) ||
           (choice->algorithm.can && !choice->algorithm.can(call)))
        choice++;
    return choice;
}
