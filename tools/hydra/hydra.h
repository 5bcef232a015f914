/* What mpiexec and the module that it preloads into Hydra agree on. */
#pragma once

#include "boot/job.h"

#define HYDRA_MODULE "libtutti_hydra.so"

/* The path of mpiexec, which with this flag runs a proxy as its warden (mpiexec/warden.h). */
#define HYDRA_WARDEN_VARIABLE JOB_VARIABLE_PREFIX "WARDEN_PATH"
#define HYDRA_WARDEN_FLAG "--warden"
