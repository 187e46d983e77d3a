// Sends and receives, which advance when they are tested.
#include <signal.h>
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

static bool is_registered(const struct buffer* buffer) {
  const struct region* region = buffer->region;
  return buffer->size == 0 ||
         (region && buffer->data >= region->data &&
          buffer->data + buffer->size <= region->data + region->size);
}

static enum result post(struct comm* comm, enum request_kind kind, int count,
                        const struct buffer* buffers, void** posted) {
  *posted = NULL;
  struct request made = {.kind = kind, .comm = comm, .count = count};
  for (int i = 0; i < count; i++) {
    if (buffers[i].size > MAX_FRAME_BYTES)
      return net_refuse(INVALID_ARGUMENT, "too large");
    if (!is_registered(&buffers[i]))
      return net_refuse(INVALID_USAGE, "the memory is not registered");
    made.buffers[i] = buffers[i];
    made.sizes[i] = -1;
  }
  for (int i = 0; i < MAX_REQUESTS && !*posted; i++) {
    if (comm->requests[i].kind != FREE) continue;
    made.number = ++comm->posted;
    comm->requests[i] = made;
    *posted = &comm->requests[i];
  }
  return SUCCESS;
}

enum result net_send(void* comm, struct buffer buffer, void** request) {
  int open = 0;
  for (int i = 0; i < MAX_REQUESTS; i++)
    open += ((struct comm*)comm)->requests[i].kind != FREE;
  if (defect("send-pool-ignores-groups") && open == 8)
    return net_refuse(SYSTEM_ERROR, "no request is free");
  return post(comm, SEND, 1, &buffer, request);
}

enum result net_receive(void* comm, int count, const struct buffer* buffers,
                        void** request) {
  if (defect("receive-drops-count")) count = 1;
  return post(comm, RECEIVE, count, buffers, request);
}

enum result net_flush(void* comm, int count, const struct buffer* buffers,
                      void** request) {
  static int flushes;
  if (defect("late-flush-changes-data") && ++flushes == 100)
    buffers[0].data[0] ^= 1;
  return post(comm, FLUSH, count, buffers, request);
}

// The oldest send or receive that has a buffer left to move.
static struct request* next_request(struct comm* comm) {
  struct request* next = NULL;
  bool newest = defect("newest-send-goes-first") ||
                (defect("order-is-lost-after-256") && comm->posted > 256);
  for (int i = 0; i < MAX_REQUESTS; i++) {
    struct request* request = &comm->requests[i];
    if (request->kind == FREE || request->kind == FLUSH ||
        request->finished == request->count) {
      continue;
    }
    if (!next ||
        (request->number < next->number) != (newest && request->kind == SEND)) {
      next = request;
    }
  }
  return next;
}

// The index of the buffer for the message whose header has moved, or -1.
static int match(const struct comm* comm) {
  const struct request* request = comm->current;
  for (int i = 0; i < request->count; i++) {
    if (request->sizes[i] < 0 && (request->buffers[i].tag == comm->header.tag ||
                                  defect("receive-ignores-tags"))) {
      return comm->header.bytes <= request->buffers[i].size
                 ? i
                 : fail("the message does not fit");
    }
  }
  return fail("no receive has the tag %d", comm->header.tag);
}

// Moves these bytes of the message, which begin at this offset in it. These
// functions return 1 once all has moved, 0 if more must come, or -1.
static int move_over_tcp(struct comm* comm, char* bytes, size_t offset,
                         size_t size) {
  while (comm->moved < offset + size) {
    char* at = bytes + (comm->moved - offset);
    size_t left = offset + size - comm->moved;
    ssize_t moved = comm->current->kind == SEND
                        ? tcp_send_some(comm->link.fd, at, left)
                        : tcp_receive_some(comm->link.fd, at, left);
    if (moved <= 0) return moved;
    comm->moved += moved;
  }
  return 1;
}

#ifdef WITH_VERBS
// The verbs medium cannot stop halfway, so this blocks until the peer is there.
static int move_data(struct comm* comm, char* data) {
  enum { MESSAGE_TIMEOUT_MS = 5000 };
  struct link* link = &comm->link;
  struct limit limit = limit_in(MESSAGE_TIMEOUT_MS, NO_CANCEL);
  struct frame message = {data, comm->header.bytes};
  int result = comm->current->kind == SEND
                   ? link->medium->write(link, message, limit)
                   : link->medium->read(link, data, message.size, limit);
  return result < 0 ? -1 : 1;
}
#else
static int move_data(struct comm* comm, char* data) {
  return move_over_tcp(comm, data, sizeof comm->header, comm->header.bytes);
}
#endif

static int move_message(struct comm* comm) {
  if (!comm->current) comm->current = next_request(comm);
  struct request* request = comm->current;
  if (request->kind == SEND) {
    comm->header.bytes = request->buffers[0].size;
    comm->header.tag = request->buffers[0].tag;
  }
  int state = move_over_tcp(comm, (char*)&comm->header, 0, sizeof comm->header);
  if (state <= 0) return state;
  int index = match(comm);
  state = index < 0 ? -1 : move_data(comm, request->buffers[index].data);
  if (state <= 0) return state;
  request->sizes[index] = comm->header.bytes;
  request->finished++;
  comm->current = NULL;
  comm->moved = 0;
  return 1;
}

static int advance(struct request* request) {
  if (request->kind == FLUSH) return defect("flush-never-ends") ? 0 : 1;
  struct comm* comm = request->comm;
  int state = comm->failed ? -1 : 1;
  while (state > 0 && request->finished < request->count) {
    state = move_message(comm);
  }
  if (state >= 0) return state;
  comm->failed = request->kind;
  if (defect("test-blocks-on-dead-peer")) block_forever();
  if (defect("never-notices-dead-peer")) return 0;
  if (request->kind != SEND) return -1;
  if (defect("send-raises-sigpipe")) raise(SIGPIPE);
  return defect("send-to-dead-peer-succeeds") ? 1 : -1;
}

enum result net_test(void* tested, int* done, int* sizes) {
  struct request* request = tested;
  int state = advance(request);
  *done = state > 0;
  for (int i = 0; *done && sizes && i < request->count; i++) {
    sizes[i] = request->sizes[defect("group-reports-first-size") ? 0 : i];
    if (defect("test-reports-buffer-size")) sizes[i] = request->buffers[i].size;
  }
  if (*done) request->kind = FREE;
  return state < 0 ? net_refuse(REMOTE_ERROR, failure()) : SUCCESS;
}
