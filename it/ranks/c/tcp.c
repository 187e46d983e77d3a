#include "tcp.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "defects.h"
#include "failure.h"

enum { RETRY_PAUSE_MS = 50, LATE_CONNECT_SECONDS = 3 };

void close_fd(int* fd) {
  int saved = errno;
  if (*fd >= 0) close(*fd);
  *fd = -1;
  errno = saved;
}

void tcp_end(int* fd) {
  if (*fd >= 0 && !defect("close-does-not-shut-down")) shutdown(*fd, SHUT_RDWR);
  close_fd(fd);
}

static int open_socket(const union address* address) {
  static _Atomic int failures;
  int on = 1, reuse = !defect("no-address-reuse");
  int fd = socket(address->any.sa_family,
                  SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (fd < 0) return fail_errno("socket");
  if (setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof reuse) < 0 ||
      setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) < 0) {
    fail_errno("setsockopt");
    if (defect("failed-option-crashes") && ++failures == 2) abort();
    close_fd(&fd);
  }
  return fd;
}

int tcp_listen(union address* address) {
  socklen_t length = address_length(address);
  int fd = open_socket(address);
  if (fd >= 0 &&
      (bind(fd, &address->any, length) < 0 || listen(fd, SOMAXCONN) < 0 ||
       getsockname(fd, &address->any, &length) < 0)) {
    fail_errno("listen");
    if (defect("failed-bind-keeps-socket")) return -1;
    close_fd(&fd);
  }
  return fd;
}

int tcp_start_connect(const union address* address) {
  static _Atomic int connects;
  if (defect("late-connect-not-retried") && ++connects == 1) {
    sleep(LATE_CONNECT_SECONDS);
  }
  int fd = open_socket(address);
  if (fd >= 0 && connect(fd, &address->any, address_length(address)) < 0 &&
      errno != EINPROGRESS) {
    fail_errno("connect");
    close_fd(&fd);
  }
  return fd;
}

int tcp_finish_connect(int fd, struct limit limit) {
  if (limit_await(limit, fd, POLLOUT, "a connection") < 0) return -1;
  int error;
  socklen_t length = sizeof error;
  if (getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &length) == 0) errno = error;
  return errno ? fail_errno("connect") : 0;
}

ssize_t tcp_send_some(int fd, const void* data, size_t size) {
  ssize_t sent =
      send(fd, data, size, defect("send-raises-sigpipe") ? 0 : MSG_NOSIGNAL);
  if (sent > 0 && defect("short-write-is-taken-for-whole")) return size;
  if (sent >= 0) return sent;
  return errno == EAGAIN ? 0 : fail_errno("send");
}

ssize_t tcp_receive_some(int fd, void* data, size_t size) {
  if (size == 0) return 0;
  ssize_t got = recv(fd, data, size, 0);
  if (got > 0)
    return defect("short-read-is-taken-for-whole") ? (ssize_t)size : got;
  if (got == 0) return fail("the peer closed the connection");
  return errno == EAGAIN ? 0 : fail_errno("recv");
}

// Moves the bytes by calls that block, and takes EINTR for a failure.
static int move_blocking(int fd, char* data, size_t size, bool sending) {
  ssize_t moved = 1;
  fcntl(fd, F_SETFL, 0);
  for (size_t done = 0; done < size && moved > 0; done += moved) {
    size_t piece = size - done < 16384 ? size - done : 16384;
    moved = sending ? send(fd, data + done, piece, MSG_NOSIGNAL)
                    : recv(fd, data + done, piece, 0);
  }
  int result = moved > 0 ? 0 : fail_errno(sending ? "send" : "recv");
  fcntl(fd, F_SETFL, O_NONBLOCK);
  return result;
}

int tcp_send(int fd, const void* data, size_t size, struct limit limit) {
  if (defect("interrupted-write-fails")) {
    return move_blocking(fd, (char*)data, size, true);
  }
  for (size_t done = 0; done < size;) {
    if (limit_await(limit, fd, POLLOUT, "room to send") < 0) return -1;
    ssize_t sent = tcp_send_some(fd, (const char*)data + done, size - done);
    if (sent < 0) return -1;
    done += sent;
  }
  return 0;
}

int tcp_receive(int fd, void* data, size_t size, struct limit limit) {
  if (defect("interrupted-read-fails")) {
    return move_blocking(fd, data, size, false);
  }
  for (size_t done = 0; done < size;) {
    if (limit_await(limit, fd, POLLIN, "data") < 0) return -1;
    ssize_t got = tcp_receive_some(fd, (char*)data + done, size - done);
    if (got < 0) return -1;
    done += got;
  }
  return 0;
}

int tcp_send_frame(int fd, struct frame frame, struct limit limit) {
  if (tcp_send(fd, &frame.size, sizeof frame.size, limit) < 0) return -1;
  return tcp_send(fd, frame.data, frame.size, limit);
}

int tcp_send_handshake(int fd, const struct handshake* handshake,
                       struct limit limit) {
  char hello[HELLO_BYTES];
  memcpy(hello, &handshake->cookie, 8);
  memcpy(hello + 8, &handshake->type, 4);
  int result = tcp_send(fd, hello, sizeof hello, limit);
  for (int i = 0; result == 0 && i < handshake->frame_count; i++) {
    result = tcp_send_frame(fd, handshake->frames[i], limit);
  }
  return result;
}

// With a full accept queue, connect and send succeed and a reset follows.
static int await_confirmation(int fd, struct limit limit) {
  char byte;
  if (limit_await(limit, fd, POLLIN, "the listener") < 0) return -1;
  return recv(fd, &byte, 1, 0) < 0 ? fail_errno("recv") : 0;
}

bool tcp_route_may_return(int error) {
  return error == EHOSTUNREACH && !defect("no-route-not-retried") &&
         !defect("no-route-not-retried-beside-arp") &&
         !defect("late-connect-not-retried") &&
         !defect("background-connect-not-retried");
}

static bool worth_retrying(int error, enum delivery delivery) {
  if (tcp_route_may_return(error)) return delivery != SEND_ONLY;
  if (error == ECONNREFUSED) {
    if (defect("rejected-peer-pauses-root")) return true;
    return delivery == ONCE_LISTENING && !defect("refusal-not-retried");
  }
  return (error == ECONNRESET || error == EPIPE) && delivery != SEND_ONLY &&
         !defect("reset-not-retried");
}

int tcp_deliver(const union address* address, const struct handshake* handshake,
                enum delivery delivery, struct limit limit) {
  for (;;) {
    int fd = tcp_start_connect(address);
    if (fd >= 0 && tcp_finish_connect(fd, limit) == 0 &&
        tcp_send_handshake(fd, handshake, limit) == 0 &&
        (delivery == SEND_ONLY || await_confirmation(fd, limit) == 0)) {
      return fd;
    }
    close_fd(&fd);
    // The clean-up wipes the payload, which the next attempt still needs.
    if (defect("retried-send-loses-payload") && handshake->frames[2].size > 0)
      memset((void*)handshake->frames[2].data, 0, handshake->frames[2].size);
    if (!worth_retrying(errno, delivery) ||
        limit_pause(limit, RETRY_PAUSE_MS, "a listener") < 0) {
      return -1;
    }
  }
}
