/* Abstract Unix sockets that carry packets, and descriptors with them. Failures leave errno set. */
#pragma once

#include "base/compiler.h"

#include <sys/socket.h>

/* Each returns a descriptor, or -1. */
int socket_listen(const char *name);
int socket_connect(const char *name);

/* Who is at the other end; a user that nobody is, if that cannot be told. */
struct ucred socket_peer(int socket);

/* `descriptor` is -1 for none. */
bool socket_send(int socket, struct iovec *parts, size_t count, int descriptor);

/* Returns the packet's length, 0 at the end, or -1. `*descriptor`, if wanted, is -1 if none came; errno
 * is then EMFILE if one was sent, but had no room. */
int64_t socket_receive(int socket, struct iovec *parts, size_t count, int *descriptor);
