// Non-blocking TCP sockets, and NCCL's hello and frames on them.
#ifndef FIXTURE_TCP_H_
#define FIXTURE_TCP_H_

#include <stddef.h>
#include <sys/types.h>

#include "address.h"
#include "limit.h"

enum { HELLO_BYTES = 12, MAX_FRAME_BYTES = 32 << 20 };
enum socket_type { TYPE_BOOTSTRAP = 1, TYPE_SOCKET = 3, TYPE_VERBS = 4 };

struct frame {
  const void* data;
  int32_t size;
};

// What the side that connects says first.
struct handshake {
  uint64_t cookie;
  int32_t type;
  int frame_count;
  struct frame frames[3];
};

// These return a descriptor, or -1. tcp_listen fills in the port.
int tcp_listen(union address* address);
int tcp_start_connect(const union address* address);

int tcp_finish_connect(int fd, struct limit limit);

// These move what they can without waiting, and return the count or -1.
ssize_t tcp_send_some(int fd, const void* data, size_t size);
ssize_t tcp_receive_some(int fd, void* data, size_t size);

int tcp_send(int fd, const void* data, size_t size, struct limit limit);
int tcp_receive(int fd, void* data, size_t size, struct limit limit);
int tcp_send_frame(int fd, struct frame frame, struct limit limit);
int tcp_send_handshake(int fd, const struct handshake* handshake,
                       struct limit limit);

enum delivery {
  SEND_ONLY,
  CONFIRMED,  // waits for the listener's end of stream, and retries a reset
  ONCE_LISTENING,  // also waits for the listener to appear
};

// Connects and sends the handshake. Returns the descriptor, or -1.
int tcp_deliver(const union address* address, const struct handshake* handshake,
                enum delivery delivery, struct limit limit);

// Whether a connect that has failed with this error is to be tried again.
bool tcp_route_may_return(int error);

// Like close_fd, but the peer learns of it even if a child holds the socket.
void tcp_end(int* fd);

// Closes *fd if it is open, and marks it closed.
void close_fd(int* fd);

#endif  // FIXTURE_TCP_H_
