#include "gate.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cookie.h"
#include "defects.h"
#include "failure.h"

enum { MAX_VISITORS = 512 };

struct gate {
  int fd;
  struct gate_rules rules;
  _Atomic int rejections;
  int count;
  struct visitor visitors[MAX_VISITORS];  // oldest first
};

static int32_t int_at(const struct visitor* visitor, size_t offset) {
  int32_t value;
  memcpy(&value, visitor->bytes + offset, sizeof value);
  return value;
}

struct frame visitor_frame(const struct visitor* visitor, int index) {
  size_t offset = HELLO_BYTES;
  while (index-- > 0) offset += 4 + int_at(visitor, offset);
  return (struct frame){visitor->bytes + offset + 4, int_at(visitor, offset)};
}

void visitor_close(struct visitor* visitor) {
  close_fd(&visitor->fd);
  free(visitor->bytes);
  visitor->bytes = NULL;
}

struct gate* gate_open(union address* address, struct gate_rules rules) {
  int fd = tcp_listen(address);
  if (fd < 0) return NULL;
  struct gate* gate = allocate(sizeof *gate);
  gate->fd = fd;
  gate->rules = rules;
  return gate;
}

void gate_close(struct gate* gate) {
  if (!gate) return;
  for (int i = 0; i < gate->count; i++) visitor_close(&gate->visitors[i]);
  close_fd(&gate->fd);
  free(gate);
}

int gate_rejections(const struct gate* gate) { return gate->rejections; }

static bool has_valid_hello(const struct gate* gate,
                            const struct visitor* visitor) {
  uint64_t cookie;
  if (visitor->size < HELLO_BYTES) return false;
  memcpy(&cookie, visitor->bytes, sizeof cookie);
  if (defect("default-cookie-still-accepted") && cookie == BUILT_IN_COOKIE) {
    cookie = gate->rules.cookie;
  }
  return cookie == gate->rules.cookie && int_at(visitor, 8) == gate->rules.type;
}

int gate_reject(struct gate* gate, struct visitor* visitor) {
  enum gate_role role = gate->rules.role;
  bool valid_hello = has_valid_hello(gate, visitor);
  log_failure("rejected a peer");
  gate->rejections++;
  if (defect("wrong-cookie-spins") && visitor->size >= HELLO_BYTES &&
      !valid_hello) {
    spin_forever();
  }
  if ((defect("root-keeps-rejected-socket") && role == GATE_ROOT) ||
      (defect("late-closes-hide-kept-stray") && role == GATE_ROOT) ||
      (defect("accept-keeps-socket") && role == GATE_TRANSPORT &&
       valid_hello) ||
      (defect("accept-keeps-stray") && role == GATE_TRANSPORT)) {
    visitor->fd = -1;
  }
  visitor_close(visitor);
  if ((defect("rejected-peer-ends-root") && role == GATE_ROOT) ||
      (defect("rejected-peer-ends-listener") && role != GATE_ROOT) ||
      (defect("early-close-ends-listener") && visitor->size < 8)) {
    close_fd(&gate->fd);
    return -1;
  }
  return 0;
}

// The greeting's length as far as it is known yet, or -1 if it is invalid.
static ssize_t known_length(const struct gate* gate,
                            const struct visitor* visitor) {
  size_t length = HELLO_BYTES;
  if (visitor->size < length) return length;
  if (!has_valid_hello(gate, visitor)) {
    if (defect("junk-is-taken-for-a-length")) {
      free(allocate((size_t)(uint32_t)int_at(visitor, 0) << 24));
    }
    return fail("wrong cookie or type");
  }
  for (int i = 0; i < gate->rules.frame_count; i++) {
    if (visitor->size < length + 4) return length + 4;
    int32_t size = int_at(visitor, length);
    int32_t expected = gate->rules.frame_sizes[i];
    if (expected == ANY_SIZE ? size < 0 || size > MAX_FRAME_BYTES
                             : size != expected) {
      return fail("a frame of %d bytes", size);
    }
    length += 4 + size;
  }
  return length;
}

// Returns 1 once the greeting is whole, 0 if more must come, or -1.
static int read_greeting(const struct gate* gate, struct visitor* visitor) {
  for (;;) {
    ssize_t length = known_length(gate, visitor);
    if (length < 0) return -1;
    if ((size_t)length == visitor->size) return 1;
    unsigned char* bytes = realloc(visitor->bytes, length);
    if (!bytes) return fail_errno("realloc");
    visitor->bytes = bytes;
    ssize_t got = tcp_receive_some(visitor->fd, bytes + visitor->size,
                                   length - visitor->size);
    if (got <= 0) return got;
    visitor->size += got;
  }
}

static struct visitor take(struct gate* gate, int index) {
  struct visitor visitor = gate->visitors[index];
  gate->count--;
  memmove(&gate->visitors[index], &gate->visitors[index + 1],
          (gate->count - index) * sizeof visitor);
  return visitor;
}

static int admit(struct gate* gate) {
  int fd = accept4(gate->fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
  if (fd < 0) {
    if (defect("exhaustion-crashes-accept") && errno == EMFILE) abort();
    return errno == EAGAIN || errno == ECONNABORTED ? 0 : fail_errno("accept");
  }
  if (gate->count == MAX_VISITORS) {
    struct visitor oldest = take(gate, 0);
    visitor_close(&oldest);
  }
  gate->visitors[gate->count++] = (struct visitor){.fd = fd};
  return 0;
}

int gate_next(struct gate* gate, struct limit limit, struct visitor* visitor) {
  struct pollfd fds[MAX_VISITORS + 2];
  while (gate->fd >= 0) {
    int count = gate->count, index = 0;
    for (int i = 0; i <= count; i++) {
      int fd = i < count ? gate->visitors[i].fd : gate->fd;
      fds[i] = (struct pollfd){.fd = fd, .events = POLLIN};
    }
    if (defect("silent-peer-blocks-listener") && count > 0) fds[count].fd = -1;
    int ready = limit_poll(limit, fds, count + 1);
    if (ready <= 0) return ready;
    while (!fds[index].revents) index++;
    if (index == count) {
      if (admit(gate) < 0) return -1;
      continue;
    }
    int state = read_greeting(gate, &gate->visitors[index]);
    if (state == 0) continue;
    *visitor = take(gate, index);
    if (state > 0) return 1;
    if (gate_reject(gate, visitor) < 0) return -1;
  }
  return fail("the listener is closed");
}
