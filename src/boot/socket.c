/* The system calls behind socket.h. */
#include "boot/socket.h"

#include <errno.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

union rights {
    struct cmsghdr header;
    char room[CMSG_SPACE(sizeof(int))];
};

static int open_socket(const char *name, bool listens) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t length = strnlen(name, sizeof address.sun_path - 1);
    memcpy(address.sun_path + 1, name, length);
    length += offsetof(struct sockaddr_un, sun_path) + 1;

    int made = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (made < 0 || (listens ? bind(made, (void *)&address, length) == 0 && listen(made, SOMAXCONN) == 0
                             : TEMP_FAILURE_RETRY(connect(made, (void *)&address, length)) == 0))
        return made;
    close(made);
    return -1;
}

int socket_listen(const char *name) {
    return open_socket(name, true);
}

int socket_connect(const char *name) {
    return open_socket(name, false);
}

struct ucred socket_peer(int socket) {
    struct ucred peer = {.uid = (uid_t)-1};
    getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    return peer;
}

bool socket_send(int socket, struct iovec *parts, size_t count, int descriptor) {
    union rights rights = {.room = {0}};
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = count};
    if (descriptor >= 0) {
        rights.header = (struct cmsghdr){
            .cmsg_len = CMSG_LEN(sizeof descriptor), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
        memcpy(CMSG_DATA(&rights.header), &descriptor, sizeof descriptor);
        message.msg_control = &rights;
        message.msg_controllen = sizeof rights;
    }
    return TEMP_FAILURE_RETRY(sendmsg(socket, &message, MSG_NOSIGNAL)) >= 0;
}

int64_t socket_receive(int socket, struct iovec *parts, size_t count, int *descriptor) {
    union rights rights;
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = count};
    if (descriptor) {
        *descriptor = -1;
        message.msg_control = &rights;
        message.msg_controllen = sizeof rights;
    }
    int64_t bytes = TEMP_FAILURE_RETRY(recvmsg(socket, &message, MSG_CMSG_CLOEXEC));
    if (bytes > 0 && descriptor && CMSG_FIRSTHDR(&message))
        memcpy(descriptor, CMSG_DATA(&rights.header), sizeof *descriptor);
    else if (bytes > 0 && descriptor)
        errno = message.msg_flags & MSG_CTRUNC ? EMFILE : ENOMSG;
    return bytes;
}
