// The socket transport: frames on the handshake's own connection.
#include "defects.h"
#include "failure.h"
#include "link.h"

static int write_message(struct link* link, struct frame message,
                         struct limit limit) {
  return tcp_send_frame(link->fd, message, limit);
}

// Of a defect: the retry after EINTR forgets the bytes that it has already.
static int read_length_restarting(int fd, uint32_t* size, struct limit limit) {
  for (size_t done = 0; done < sizeof *size;) {
    int interruptions = limit_interruptions();
    if (limit_await(limit, fd, POLLIN, "data") < 0) return -1;
    if (limit_interruptions() != interruptions) done = 0;
    ssize_t got = tcp_receive_some(fd, (char*)size + done, sizeof *size - done);
    if (got < 0) return -1;
    done += got;
  }
  return 0;
}

static int read_message(struct link* link, void* data, size_t capacity,
                        struct limit limit) {
  uint32_t size;
  int result = defect("interrupt-restarts-split-length")
                   ? read_length_restarting(link->fd, &size, limit)
                   : tcp_receive(link->fd, &size, sizeof size, limit);
  if (result < 0) return -1;
  if (size > capacity)
    return fail("%u bytes do not fit in %zu", size, capacity);
  return tcp_receive(link->fd, data, size, limit) < 0 ? -1 : (int)size;
}

const struct medium socket_medium = {.name = "socket",
                                     .type = TYPE_SOCKET,
                                     .write = write_message,
                                     .read = read_message};
