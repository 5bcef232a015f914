/* No call tells that a rank has ended its last session, so its profile ends with the process. These are the
 * ways out of one that run no destructor: _exit, quick_exit and exec. */
#pragma once

/* From now on `last_deed` is called before each, but not in a child. Later calls do nothing. */
void exits_tap(void (*last_deed)(void));
