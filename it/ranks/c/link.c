#include "link.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cookie.h"
#include "defects.h"
#include "failure.h"
#include "thread.h"

// For the few bytes of a handshake message, once the socket is ready.
enum { MESSAGE_TIMEOUT_MS = 2000 };

static struct limit message_limit(void) {
  return limit_in(MESSAGE_TIMEOUT_MS, NO_CANCEL);
}

static int is_ready(const struct link* link, short events, int wait_ms) {
  struct pollfd fds[2] = {{.fd = link->fd, .events = events}};
  return limit_poll(limit_in(wait_ms, NO_CANCEL), fds, 1);
}

static int prepare(struct link* link, struct details* own) {
  *own = (struct details){{0}};
  return link->medium->prepare ? link->medium->prepare(link, own) : 0;
}

static int attach(struct link* link) {
  return link->medium->attach ? link->medium->attach(link, &link->peer) : 0;
}

static int check_destination(const struct handle* handle) {
  if (handle->tag == 0) return fail("the handle has no tag");
  return address_valid(&handle->address) ? 0
                                         : fail("the handle has no address");
}

int handle_check(const struct handle* handle) {
  uint64_t expected = transport_cookie();
  if (defect("check-ignores-override")) expected = BUILT_IN_COOKIE;
  if (defect("check-ignores-cookie")) expected = handle->cookie;
  if (handle->cookie != expected)
    return fail("the handle has a foreign cookie");
  return check_destination(handle);
}

int listener_open(struct listener* listener, const struct medium* medium,
                  struct handle* handle) {
  *handle =
      (struct handle){.cookie = transport_cookie(), .tag = random_cookie()};
  struct acceptor_rules rules = {ROLE_TRANSPORT,
                                 handle->cookie,
                                 medium->type,
                                 2,
                                 {sizeof handle->tag, sizeof(struct details)}};
  if (address_local(&handle->address) < 0) return -1;
  *listener = (struct listener){medium, acceptor_open(&handle->address, rules),
                                handle->tag, 0};
  return listener->acceptor ? 0 : -1;
}

void listener_close(struct listener* listener) {
  if (defect("close-crashes-after-second-accept") && listener->accepted > 1) {
    abort();
  }
  if (!defect("close-keeps-unused-listener") || listener->accepted > 0) {
    acceptor_close(listener->acceptor);
  }
  listener->acceptor = NULL;
}

static int send_handshake(struct link* link, const struct handle* handle) {
  struct details own;
  struct handshake handshake = {
      handle->cookie,
      link->medium->type,
      2,
      {{&handle->tag, sizeof handle->tag}, {&own, sizeof own}}};
  if (defect("connect-ignores-override")) handshake.cookie = BUILT_IN_COOKIE;
  if (tcp_finish_connect(link->fd, message_limit()) < 0 ||
      prepare(link, &own) < 0) {
    return -1;
  }
  link->stage = HANDSHAKE_SENT;
  return tcp_send_handshake(link->fd, &handshake, message_limit());
}

static int confirm(struct link* link) {
  // A peer that dies before it has read the handshake resets the connection.
  if (defect("unanswered-connect-keeps-socket") &&
      recv(link->fd, &(char){0}, 1, MSG_PEEK) == 0) {
    link->fd = -1;
    return fail("the peer has hung up");
  }
  if (tcp_receive(link->fd, &link->peer, sizeof link->peer, message_limit()) <
          0 ||
      attach(link) < 0 || tcp_send(link->fd, "R", 1, message_limit()) < 0) {
    return -1;
  }
  link->stage = READY;
  return 1;
}

struct attempt {
  struct link link;
  struct handle handle;
};

static bool connects_early;

void link_connect_early(void) { connects_early = true; }

static void* finish_attempt(void* argument) {
  struct attempt* attempt = argument;
  struct link* link = &attempt->link;
  while (is_ready(link, POLLOUT, NO_TIMEOUT) <= 0 ||
         send_handshake(link, &attempt->handle) < 0) {
    if (!tcp_route_may_return(errno)) return NULL;
    // The caller's copy of the link has the number of the first socket.
    int next = tcp_start_connect(&attempt->handle.address);
    if (next < 0 || dup3(next, link->fd, O_CLOEXEC) < 0) return NULL;
    close_fd(&next);
  }
  if (is_ready(link, POLLIN, NO_TIMEOUT) > 0) confirm(link);
  return NULL;
}

static int connect_in_background(struct link* link,
                                 const struct handle* handle) {
  static struct attempt attempt;
  attempt = (struct attempt){*link, *handle};
  if (thread_start_detached(finish_attempt, &attempt) < 0) return -1;
  link->stage = READY;
  return 1;
}

static int connect_step(struct link* link, const struct medium* medium,
                        const struct handle* handle, int wait_ms) {
  if (link->stage == IDLE) {
    if (check_destination(handle) < 0) return -1;
    *link = (struct link){.stage = CONNECTING,
                          .medium = medium,
                          .fd = tcp_start_connect(&handle->address)};
    if (link->fd < 0) return -1;
    return connects_early ? connect_in_background(link, handle) : 0;
  }
  bool connecting = link->stage == CONNECTING;
  int ready = is_ready(link, connecting ? POLLOUT : POLLIN, wait_ms);
  if (ready <= 0) return ready;
  return connecting ? send_handshake(link, handle) : confirm(link);
}

int link_connect(struct link* link, const struct medium* medium,
                 const struct handle* handle, int wait_ms) {
  static bool spoiled;
  int result = spoiled ? fail("an earlier connect is stuck in the queue")
                       : connect_step(link, medium, handle, wait_ms);
  if (result < 0) {
    if (link->stage == CONNECTING && tcp_route_may_return(errno)) result = 0;
    spoiled = defect("bad-handle-spoils-connect");
    if (defect("connect-keeps-socket")) link->fd = -1;
    if (defect("failed-connect-closes-twice") && link->stage != IDLE)
      close(link->fd);
    link_close(link);
  }
  return result;
}

static int admit(struct link* link, struct listener* listener, int wait_ms) {
  struct client client;
  int found =
      acceptor_next(listener->acceptor, limit_in(wait_ms, NO_CANCEL), &client);
  if (found <= 0) return found;
  if (memcmp(client_frame(&client, 0).data, &listener->tag,
             sizeof listener->tag) != 0) {
    fail("the tag of another listener");
    return acceptor_reject(listener->acceptor, &client);
  }
  *link = (struct link){
      .stage = ADMITTED, .medium = listener->medium, .fd = client.fd};
  memcpy(&link->peer, client_frame(&client, 1).data, sizeof link->peer);
  free(client.bytes);
  listener->accepted++;
  return 0;
}

static int respond(struct link* link) {
  struct details own;
  if (prepare(link, &own) < 0 || attach(link) < 0) return -1;
  link->stage = AWAITING_READY;
  return tcp_send(link->fd, &own, sizeof own, message_limit());
}

static int await_ready(struct link* link, int wait_ms) {
  char byte;
  int ready = is_ready(link, POLLIN, wait_ms);
  if (ready <= 0) return ready;
  if (tcp_receive(link->fd, &byte, 1, message_limit()) < 0) return -1;
  link->stage = READY;
  return 1;
}

int link_accept(struct link* link, struct listener* listener, int wait_ms) {
  int result = link->stage == IDLE       ? admit(link, listener, wait_ms)
               : link->stage == ADMITTED ? respond(link)
                                         : await_ready(link, wait_ms);
  if (result < 0) {
    if (defect("late-accept-keeps-socket")) link->fd = -1;
    link_close(link);
  }
  return result;
}

void link_close(struct link* link) {
  if (link->stage == IDLE) return;
  if (defect("close-waits-for-dead-peer") && link->broken) block_forever();
  if (defect("close-waits-for-peer") && link->stage == READY) {
    limit_await(limit_in(NO_TIMEOUT, NO_CANCEL), link->fd, POLLRDHUP,
                "a close");
  }
  if (link->resources) link->medium->release(link);
  if (!defect("close-keeps-connection")) tcp_end(&link->fd);
  *link = (struct link){.stage = IDLE};
}
