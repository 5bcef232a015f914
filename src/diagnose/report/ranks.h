/* A list of ranks, as the reports of waits and of crashes show it. */
#pragma once

#include <stdio.h>

/* As in "0-3,8,10,...,20", from ascending `ranks`. A very long list is cut short. */
void ranks_write(FILE *out, const int *ranks, int count);
