/* Backtraces for fatal signals and fatal errors. */
#pragma once

/* For a face that has started the engine. It takes only those signals that the program has left alone. */
void crash_watch(void);
