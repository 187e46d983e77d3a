// Sends and receives, which advance when they are tested.
#include <stdlib.h>
#include <sys/eventfd.h>

#include "comm.h"
#include "defects.h"
#include "failure.h"
#include "net.h"

// Checked on each transfer, so that a caller's wrong arguments show.
struct region {
  char* data;
  size_t size;
  int fd;  // stands for what a device holds for registered memory
};

enum result net_register(void* data, size_t size, int type, void** region) {
  if (type != HOST_MEMORY)
    return net_refuse(INVALID_ARGUMENT, "not host memory");
  struct region made = {data, size, eventfd(0, EFD_CLOEXEC)};
  if (made.fd < 0)
    return net_refuse(SYSTEM_ERROR, "no descriptor for a region");
  *(struct region*)(*region = allocate(sizeof made)) = made;
  return SUCCESS;
}

enum result net_deregister(void* comm, void* region) {
  (void)comm;
  if (!defect("dereg-keeps-descriptor"))
    close_fd(&((struct region*)region)->fd);
  free(region);
  return SUCCESS;
}

static enum result post(struct comm* comm, bool sending, char* data,
                        size_t size, const struct region* region,
                        void** request) {
  *request = NULL;
  if (size > MAX_FRAME_BYTES) return net_refuse(INVALID_ARGUMENT, "too large");
  if (size > 0 && (!region || data < region->data ||
                   data + size > region->data + region->size)) {
    return net_refuse(INVALID_USAGE, "the memory is not registered");
  }
  if (comm->busy) return SUCCESS;
  *comm = (struct comm){comm->link,         true, sending, data, size,
                        sending ? size : 0, 0};
  *request = comm;
  return SUCCESS;
}

enum result net_send(void* comm, void* data, size_t size, void* region,
                     void** request) {
  return post(comm, true, data, size, region, request);
}

enum result net_receive(void* comm, void* data, size_t size, void* region,
                        void** request) {
  return post(comm, false, data, size, region, request);
}

// Returns 1 once the message has moved, 0 if more must come, or -1.
#ifdef WITH_VERBS
// The verbs medium cannot stop halfway, so it suits healthy peers only.
static int advance(struct comm* comm) {
  enum { MESSAGE_TIMEOUT_MS = 20000 };
  struct link* link = &comm->link;
  struct limit limit = limit_in(MESSAGE_TIMEOUT_MS, NO_CANCEL);
  if (comm->sending) {
    struct frame message = {comm->data, comm->message_bytes};
    return link->medium->write(link, message, limit) < 0 ? -1 : 1;
  }
  int bytes = link->medium->read(link, comm->data, comm->capacity, limit);
  if (bytes < 0) return -1;
  comm->message_bytes = bytes;
  return 1;
}
#else
static int advance(struct comm* comm) {
  const size_t header = sizeof comm->message_bytes;
  for (;;) {
    char* at = (char*)&comm->message_bytes + comm->moved;
    size_t left = header - comm->moved;
    if (comm->moved >= header) {
      if (comm->message_bytes > comm->capacity)
        return fail("the message does not fit");
      at = comm->data + (comm->moved - header);
      left = header + comm->message_bytes - comm->moved;
    }
    if (left == 0) return 1;
    ssize_t moved = comm->sending ? tcp_send_some(comm->link.fd, at, left)
                                  : tcp_receive_some(comm->link.fd, at, left);
    if (moved <= 0) return moved;
    comm->moved += moved;
  }
}
#endif

enum result net_test(void* request, int* done, int* size) {
  struct comm* comm = request;
  int state = advance(comm);
  if (state < 0 && defect("test-blocks-on-dead-peer")) block_forever();
  *done = state > 0;
  comm->busy = state == 0;
  if (*done && size) {
    *size = defect("test-reports-buffer-size") ? comm->capacity
                                               : comm->message_bytes;
  }
  return state < 0 ? net_refuse(REMOTE_ERROR, failure()) : SUCCESS;
}
