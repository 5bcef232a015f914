/* --check: before a call begins, every rank compares it with every other's. */
#pragma once

#include "coll/choose.h"

/* It leads on to the group's own menu. */
extern const struct coll_menu coll_checking_menu;
