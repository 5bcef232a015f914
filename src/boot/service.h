/* The service thread: it answers other processes of this user while the program computes.
 *
 * It is started on first need, sleeps with all signals blocked, and listens on an abstract Unix socket named
 * after the process's segment and rank. It never takes the engine's lock, so a handler touches none of the
 * engine's state. */
#pragma once

#include "base/compiler.h"

enum service_kind {
    SERVICE_SEGMENT,
    SERVICE_MEMORY,
    SERVICE_WINDOW,
    SERVICE_PORT,
    SERVICE_NAMES,
    SERVICE_WAITS,
    SERVICE_KINDS
};

enum { SERVICE_MOST_BYTES = 64 << 10 }; /* of a request, and of a reply */

/* Fills `reply` and returns its length. It may set `*descriptor`, which is then sent along within a host. A
 * request from another host is handled by whichever thread moves the network, so two may run at once. */
typedef int64_t service_handler(const void *request, int64_t bytes, void *reply, int *descriptor);

/* Peers can connect as soon as this returns. */
void service_offer(enum service_kind kind, service_handler *handler);

/* NULL if none has been offered. */
service_handler *service_handler_of(uint32_t kind);

/* The service thread calls `watcher` whenever the descriptor can be read, or has come to its end. Any thread
 * may call these; a call of the watcher that has begun may outlast service_unwatch. */
typedef void service_watcher(int descriptor);
void service_watch(int descriptor, service_watcher *watcher);
void service_unwatch(int descriptor);

/* Returns a connection, or -1 if no such process of this user is listening. */
int service_connect(uint64_t segment, int rank);

/* Returns the reply's length, or -1 if the peer is gone. `descriptor` may be NULL. One call at a time on a
 * connection. */
int64_t service_call(int connection, enum service_kind kind, const void *request, int64_t bytes, void *reply,
                     int64_t room, int *descriptor);

bool service_is_this_thread(void);
