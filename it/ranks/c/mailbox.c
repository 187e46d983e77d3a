#include "mailbox.h"

#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

#include "defects.h"
#include "failure.h"
#include "leaks.h"
#include "worker.h"

struct letter {
  struct letter* next;
  int32_t peer;
  int32_t tag;
  struct visitor visitor;
};

struct mailbox {
  struct worker worker;
  uint64_t cookie;
  int32_t rank;
  int size;
  int bell;  // readable after each change to what the lock guards
  pthread_mutex_t lock;
  struct letter* letters;  // oldest first
  char ended_by[512];
};

static int park(struct mailbox* mailbox, struct visitor* visitor) {
  struct letter letter = {.visitor = *visitor};
  memcpy(&letter.peer, visitor_frame(visitor, 0).data, sizeof letter.peer);
  memcpy(&letter.tag, visitor_frame(visitor, 1).data, sizeof letter.tag);
  if (letter.peer < 0 || letter.peer >= mailbox->size) {
    fail("a message from rank %d, which is out of range", letter.peer);
    return gate_reject(mailbox->worker.gate, visitor);
  }
  // The end of the stream confirms the message.
  if (letter.tag == TAG_RING) {
    shutdown(letter.visitor.fd, SHUT_WR);
  } else {
    delay_close(letter.visitor.fd);
    close_fd(&letter.visitor.fd);
  }
  pthread_mutex_lock(&mailbox->lock);
  struct letter** end = &mailbox->letters;
  while (*end && !defect("recv-takes-newest")) end = &(*end)->next;
  letter.next = *end;
  *end = memcpy(allocate(sizeof letter), &letter, sizeof letter);
  pthread_mutex_unlock(&mailbox->lock);
  return 0;
}

static void serve(void* argument) {
  struct mailbox* mailbox = argument;
  struct visitor visitor;
  while (gate_next(mailbox->worker.gate, mailbox->worker.limit, &visitor) > 0 &&
         park(mailbox, &visitor) == 0) {
    eventfd_write(mailbox->bell, 1);
  }
  pthread_mutex_lock(&mailbox->lock);
  strcpy(mailbox->ended_by, failure());
  pthread_mutex_unlock(&mailbox->lock);
  eventfd_write(mailbox->bell, 1);
}

static void release(struct mailbox* mailbox) {
  while (mailbox->letters) {
    struct letter* letter = mailbox->letters;
    mailbox->letters = letter->next;
    visitor_close(&letter->visitor);
    free(letter);
  }
  close_fd(&mailbox->bell);
  pthread_mutex_destroy(&mailbox->lock);
  free(mailbox);
}

struct mailbox* mailbox_open(union address* address, uint64_t cookie, int rank,
                             int size) {
  struct gate_rules rules = {
      GATE_RANK, cookie, TYPE_BOOTSTRAP, 3, {4, 4, ANY_SIZE}};
  struct mailbox* mailbox = allocate(sizeof *mailbox);
  mailbox->cookie = cookie;
  mailbox->rank = rank;
  mailbox->size = size;
  pthread_mutex_init(&mailbox->lock, NULL);
  mailbox->bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  if (mailbox->bell < 0) {
    fail_errno("eventfd");
  } else if (!worker_start(&mailbox->worker, address, rules, serve, mailbox)) {
    return mailbox;
  }
  release(mailbox);
  return NULL;
}

void mailbox_close(struct mailbox* mailbox) {
  if (!mailbox) return;
  worker_stop(&mailbox->worker);
  release(mailbox);
}

int mailbox_send(const struct mailbox* mailbox, const union address* to,
                 int32_t tag, struct frame payload, struct limit limit) {
  struct greeting greeting = {mailbox->cookie,
                              TYPE_BOOTSTRAP,
                              3,
                              {{&mailbox->rank, 4}, {&tag, 4}, payload}};
  int fd = tcp_deliver(to, &greeting, CONFIRMED, limit);
  if (fd < 0 || tag == TAG_RING) return fd;
  close_fd(&fd);
  return 0;
}

static bool matches(const struct letter* letter, int peer, int32_t tag) {
  if (defect("recv-ignores-tag") && tag >= 0) tag = letter->tag;
  return letter->peer == peer && letter->tag == tag;
}

// Leaves *letter NULL if there is no match yet.
static int take(struct mailbox* mailbox, int peer, int32_t tag,
                struct letter** letter) {
  int result = 0;
  pthread_mutex_lock(&mailbox->lock);
  struct letter** at = &mailbox->letters;
  while (*at && !matches(*at, peer, tag)) at = &(*at)->next;
  *letter = *at;
  if (*at) {
    *at = (*at)->next;
  } else if (mailbox->ended_by[0]) {
    result = fail("the listener has ended: %s", mailbox->ended_by);
  }
  pthread_mutex_unlock(&mailbox->lock);
  return result;
}

static int open_letter(struct letter* letter, void* data, size_t capacity) {
  struct frame payload = visitor_frame(&letter->visitor, 2);
  if (letter->tag == TAG_RING) {
    int fd = letter->visitor.fd;
    letter->visitor.fd = -1;
    return fd;
  }
  if ((size_t)payload.size > capacity) {
    if (!defect("recv-truncates")) {
      return fail("%d bytes do not fit in %zu", payload.size, capacity);
    }
    payload.size = capacity;
  }
  if (payload.size > 0) memcpy(data, payload.data, payload.size);
  return payload.size;
}

int mailbox_receive(struct mailbox* mailbox, int peer, int32_t tag, void* data,
                    size_t capacity, struct limit limit) {
  struct letter* letter;
  // As in a stack that accepts only when a request needs a new connection.
  if (((defect("stray-breaks-next-recv") && tag >= 0) ||
       (defect("stray-breaks-next-group") && tag == TAG_GATHER)) &&
      gate_rejections(mailbox->worker.gate) > 0) {
    return fail("the first connection in the queue is no peer");
  }
  for (;;) {
    eventfd_t rings;
    eventfd_read(mailbox->bell, &rings);
    if (take(mailbox, peer, tag, &letter) < 0) return -1;
    if (letter) break;
    if (limit_await(limit, mailbox->bell, POLLIN, "a message") < 0) {
      return fail("from rank %d: %s", peer, failure());
    }
  }
  int result = open_letter(letter, data, capacity);
  visitor_close(&letter->visitor);
  free(letter);
  return result;
}
