/* Where in the program a thread stands, in a form that is quick to take and that another process can name. */
#pragma once

#include "diagnose/record.h"

/* It locks the list of loaded objects, whose holder may want the engine's lock; so the caller must not hold
 * that. */
void whereabouts_capture(struct noted_stack *noted);
