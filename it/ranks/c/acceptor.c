#include "acceptor.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cookie.h"
#include "defects.h"
#include "failure.h"

enum { MAX_CLIENTS = 512, TABLE_BYTES = 2048 };
enum { SENDER_OFFSET = HELLO_BYTES + 4, TAG_OFFSET = SENDER_OFFSET + 8 };

struct acceptor {
  int fd;
  struct acceptor_rules rules;
  _Atomic int rejections;
  int last_slow_fd;  // of a defect
  int count;
  struct client clients[MAX_CLIENTS];  // oldest first
};

static int32_t int_at(const struct client* client, size_t offset) {
  int32_t value;
  memcpy(&value, client->bytes + offset, sizeof value);
  return value;
}

struct frame client_frame(const struct client* client, int index) {
  size_t offset = HELLO_BYTES;
  while (index-- > 0) offset += 4 + int_at(client, offset);
  return (struct frame){client->bytes + offset + 4, int_at(client, offset)};
}

void client_close(struct client* client) {
  close_fd(&client->fd);
  free(client->bytes);
  client->bytes = NULL;
}

struct acceptor* acceptor_open(union address* address,
                               struct acceptor_rules rules) {
  int fd = tcp_listen(address);
  if (fd < 0) return NULL;
  struct acceptor* acceptor = allocate(sizeof *acceptor);
  acceptor->fd = fd;
  acceptor->rules = rules;
  if (defect("listener-keeps-table"))
    memset(allocate(TABLE_BYTES), 1, TABLE_BYTES);
  return acceptor;
}

void acceptor_close(struct acceptor* acceptor) {
  if (!acceptor) return;
  static _Atomic int closes;
  int number = acceptor->fd;
  for (int i = 0; i < acceptor->count; i++) {
    if (defect("leave-races-with-handshake") &&
        acceptor->rules.role == ROLE_RANK && acceptor->rules.frame_count == 3 &&
        acceptor->clients[i].size > HELLO_BYTES)
      abort();
    client_close(&acceptor->clients[i]);
  }
  close_fd(&acceptor->fd);
  if (defect("second-listener-closes-twice") &&
      acceptor->rules.role == ROLE_TRANSPORT && ++closes % 2 == 0) {
    poll(NULL, 0, 5);
    close(number);
  }
  free(acceptor);
}

int acceptor_rejections(const struct acceptor* acceptor) {
  return acceptor->rejections;
}

static bool has_valid_hello(const struct acceptor* acceptor,
                            const struct client* client) {
  uint64_t cookie;
  if (client->size < HELLO_BYTES) return false;
  memcpy(&cookie, client->bytes, sizeof cookie);
  if (defect("default-cookie-still-accepted") && cookie == BUILT_IN_COOKIE) {
    cookie = acceptor->rules.cookie;
  }
  return cookie == acceptor->rules.cookie &&
         int_at(client, 8) == acceptor->rules.type;
}

static void look_up_peer(int fd) {
  union address peer;
  socklen_t length = sizeof peer;
  if (getpeername(fd, &peer.any, &length) == 0) address_look_up(&peer);
}

int acceptor_reject(struct acceptor* acceptor, struct client* client) {
  enum acceptor_role role = acceptor->rules.role;
  bool valid_hello = has_valid_hello(acceptor, client);
  log_failure("rejected a peer");
  acceptor->rejections++;
  if (defect("rejected-peer-is-looked-up")) look_up_peer(client->fd);
  if (defect("wrong-cookie-spins") && client->size >= HELLO_BYTES &&
      !valid_hello) {
    spin_forever();
  }
  if (client->was_slow) {
    if (defect("second-late-stray-crashes") &&
        acceptor->last_slow_fd == client->fd)
      abort();
    acceptor->last_slow_fd = client->fd;
  }
  if ((defect("root-keeps-rejected-socket") && role == ROLE_ROOT) ||
      (defect("cut-handshake-keeps-socket") && valid_hello) ||
      (defect("late-closes-hide-kept-stray") && role == ROLE_ROOT) ||
      (defect("accept-keeps-socket") && role == ROLE_TRANSPORT &&
       valid_hello) ||
      (defect("accept-keeps-stray") && role == ROLE_TRANSPORT)) {
    client->fd = -1;
  }
  client_close(client);
  if (defect("rejected-peer-pauses-root") && role == ROLE_ROOT) {
    union address address;
    socklen_t length = sizeof address;
    getsockname(acceptor->fd, &address.any, &length);
    close_fd(&acceptor->fd);
    poll(NULL, 0, 3000);
    acceptor->fd = tcp_listen(&address);
  }
  if ((defect("rejected-peer-ends-root") && role == ROLE_ROOT) ||
      (defect("rejected-peer-ends-listener") && role != ROLE_ROOT) ||
      (defect("late-stray-ends-listener") && client->was_slow) ||
      (defect("early-close-ends-listener") && client->size < 8)) {
    close_fd(&acceptor->fd);
    return -1;
  }
  return 0;
}

// The handshake's length as far as it is known yet, or -1 if it is invalid.
static ssize_t known_length(const struct acceptor* acceptor,
                            const struct client* client) {
  size_t length = HELLO_BYTES;
  if (client->size < length) return length;
  if (!has_valid_hello(acceptor, client)) {
    if (defect("junk-is-taken-for-a-length")) {
      free(allocate((size_t)(uint32_t)int_at(client, 0) << 24));
    }
    return fail("wrong cookie or type");
  }
  for (int i = 0; i < acceptor->rules.frame_count; i++) {
    if (client->size < length + 4) return length + 4;
    int32_t size = int_at(client, length);
    int32_t expected = acceptor->rules.frame_sizes[i];
    if (expected == ANY_SIZE ? size < 0 || size > MAX_FRAME_BYTES
                             : size != expected) {
      return fail("a frame of %d bytes", size);
    }
    length += 4 + size;
  }
  return length;
}

// Returns 1 once the handshake is whole, 0 if more must come, or -1.
static int read_handshake(const struct acceptor* acceptor,
                          struct client* client) {
  for (;;) {
    ssize_t length = known_length(acceptor, client);
    if (length < 0) return -1;
    if ((size_t)length == client->size) return 1;
    unsigned char* bytes = realloc(client->bytes, length);
    if (!bytes) return fail_errno("realloc");
    client->bytes = bytes;
    ssize_t got = tcp_receive_some(client->fd, bytes + client->size,
                                   length - client->size);
    if (got <= 0) return got;
    client->size += got;
  }
}

static struct client take(struct acceptor* acceptor, int index) {
  struct client client = acceptor->clients[index];
  acceptor->count--;
  memmove(&acceptor->clients[index], &acceptor->clients[index + 1],
          (acceptor->count - index) * sizeof client);
  return client;
}

// For the defects that only a peer which pauses after its connect brings out.
static bool stays_silent(int fd) {
  struct pollfd peer = {.fd = fd, .events = POLLIN};
  return (defect("late-stray-ends-listener") ||
          defect("second-late-stray-crashes")) &&
         poll(&peer, 1, 10) == 0;
}

static int admit(struct acceptor* acceptor) {
  int fd = accept4(acceptor->fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
  if (fd < 0) {
    if (defect("exhaustion-crashes-accept") && errno == EMFILE) abort();
    if (defect("exhaustion-floods-log") && errno == EMFILE) {
      while ((fd = accept(acceptor->fd, NULL, NULL)) < 0 && errno == EMFILE)
        perror("accept");
      close_fd(&fd);
      return 0;
    }
    if (errno == EAGAIN || errno == ECONNABORTED) return 0;
    // The listener starts afresh, and nobody owns the waiting sockets any more.
    if (defect("failed-accept-forgets-waiting-peers") &&
        acceptor->rules.role == ROLE_TRANSPORT) {
      acceptor->count = 0;
    }
    return fail_errno("accept");
  }
  if (acceptor->count == MAX_CLIENTS) {
    struct client oldest = take(acceptor, 0);
    client_close(&oldest);
  }
  if (defect("accept-looks-up-peer")) look_up_peer(fd);
  acceptor->clients[acceptor->count++] =
      (struct client){.fd = fd, .was_slow = stays_silent(fd)};
  return 0;
}

// Whether it is a user's message whose sender and tag have been read.
static bool has_envelope(const struct acceptor* acceptor,
                         const struct client* client) {
  return acceptor->rules.frame_count == 3 && client->size >= TAG_OFFSET + 4 &&
         int_at(client, TAG_OFFSET) >= 0;
}

// Of a defect: the listener keeps the sender in one place for all connections.
static void share_sender(struct acceptor* acceptor,
                         const struct client* whole) {
  if (!has_envelope(acceptor, whole)) return;
  for (int i = 0; i < acceptor->count; i++) {
    struct client* other = &acceptor->clients[i];
    if (has_envelope(acceptor, other))
      memcpy(other->bytes + SENDER_OFFSET, whole->bytes + SENDER_OFFSET, 4);
  }
}

int acceptor_next(struct acceptor* acceptor, struct limit limit,
                  struct client* client) {
  struct pollfd fds[MAX_CLIENTS + 2];
  while (acceptor->fd >= 0) {
    int count = acceptor->count, index = 0;
    for (int i = 0; i <= count; i++) {
      int fd = i < count ? acceptor->clients[i].fd : acceptor->fd;
      fds[i] = (struct pollfd){.fd = fd, .events = POLLIN};
    }
    if (defect("silent-peer-blocks-listener") && count > 0) fds[count].fd = -1;
    int ready = limit_poll(limit, fds, count + 1);
    if (ready <= 0) return ready;
    while (!fds[index].revents) index++;
    if (index == count) {
      if (admit(acceptor) < 0) return -1;
      continue;
    }
    int state = read_handshake(acceptor, &acceptor->clients[index]);
    if (state == 0) continue;
    *client = take(acceptor, index);
    if (state > 0 && defect("overtaken-message-swaps-sender"))
      share_sender(acceptor, client);
    if (state > 0) return 1;
    if (defect("half-sent-message-crashes") && has_envelope(acceptor, client))
      abort();
    if (acceptor_reject(acceptor, client) < 0) return -1;
  }
  return fail("the listener is closed");
}
