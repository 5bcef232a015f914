/* Bare loops over shared memory and files: what the hardware allows with no library in the way. */
#pragma once

#include "harness/trial.h"

extern const struct kernel line_kernels[], copy_kernels[], collective_kernels[], solo_kernels[];
