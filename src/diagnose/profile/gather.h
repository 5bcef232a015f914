/* Brings the ranks' records to rank 0, which reports. */
#pragma once

#include "diagnose/profile/record.h"

/* All ranks call it, under the engine's lock. None returns before the report is out. */
void profile_gather(struct profile_record *own);
