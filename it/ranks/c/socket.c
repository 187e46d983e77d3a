// The socket transport: frames on the handshake's own connection.
#include "failure.h"
#include "link.h"

static int write_message(struct link* link, struct frame message,
                         struct limit limit) {
  return tcp_send_frame(link->fd, message, limit);
}

static int read_message(struct link* link, void* data, size_t capacity,
                        struct limit limit) {
  uint32_t size;
  if (tcp_receive(link->fd, &size, sizeof size, limit) < 0) return -1;
  if (size > capacity)
    return fail("%u bytes do not fit in %zu", size, capacity);
  return tcp_receive(link->fd, data, size, limit) < 0 ? -1 : (int)size;
}

const struct medium socket_medium = {.name = "socket",
                                     .type = TYPE_SOCKET,
                                     .write = write_message,
                                     .read = read_message};
