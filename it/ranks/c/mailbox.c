#include "mailbox.h"

#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

#include "defects.h"
#include "failure.h"
#include "leaks.h"
#include "worker.h"

struct message {
  struct message* next;
  int32_t peer;
  int32_t tag;
  struct client client;
};

struct mailbox {
  struct worker worker;
  uint64_t cookie;
  int32_t rank;
  int size;
  int changed_fd;  // readable after each change to what the lock guards
  pthread_mutex_t lock;
  struct message* messages;   // oldest first
  bool tail_is_stale;         // of a defect
  _Atomic int user_arrivals;  // of a defect
  char ended_by[512];
};

// Of a defect: short messages take a path of their own.
static bool overtakes(const struct message* newer,
                      const struct message* older) {
  enum { SHORT_BYTES = 256 };
  return defect("short-message-overtakes-long") && newer->tag >= 0 &&
         client_frame(&newer->client, 2).size <= SHORT_BYTES &&
         client_frame(&older->client, 2).size > SHORT_BYTES;
}

static int enqueue(struct mailbox* mailbox, struct client* client) {
  struct message message = {.client = *client};
  memcpy(&message.peer, client_frame(client, 0).data, sizeof message.peer);
  memcpy(&message.tag, client_frame(client, 1).data, sizeof message.tag);
  if (message.peer < 0 || message.peer >= mailbox->size) {
    fail("a message from rank %d, which is out of range", message.peer);
    return acceptor_reject(mailbox->worker.acceptor, client);
  }
  // The end of the stream confirms the message.
  if (message.tag == TAG_RING) {
    shutdown(message.client.fd, SHUT_WR);
  } else {
    delay_close(message.client.fd);
    close_fd(&message.client.fd);
  }
  pthread_mutex_lock(&mailbox->lock);
  // The tail is set anew only for an empty queue. Until then, what is linked to
  // it is out of reach.
  if (!mailbox->messages) mailbox->tail_is_stale = false;
  if (mailbox->tail_is_stale && message.tag >= 0) {
    pthread_mutex_unlock(&mailbox->lock);
    client_close(&message.client);
    return 0;
  }
  struct message** end = &mailbox->messages;
  while (*end && !defect("recv-takes-newest") && !overtakes(&message, *end))
    end = &(*end)->next;
  message.next = *end;
  *end = memcpy(allocate(sizeof message), &message, sizeof message);
  if (message.tag >= 0) mailbox->user_arrivals++;
  pthread_mutex_unlock(&mailbox->lock);
  return 0;
}

static void serve(void* argument) {
  struct mailbox* mailbox = argument;
  struct client client;
  while (acceptor_next(mailbox->worker.acceptor, mailbox->worker.limit,
                       &client) > 0 &&
         enqueue(mailbox, &client) == 0) {
    eventfd_write(mailbox->changed_fd, 1);
  }
  pthread_mutex_lock(&mailbox->lock);
  strcpy(mailbox->ended_by, failure());
  pthread_mutex_unlock(&mailbox->lock);
  eventfd_write(mailbox->changed_fd, 1);
}

// Of a defect.
static struct message* left_over;

static void release(struct mailbox* mailbox) {
  while (mailbox->messages) {
    struct message* message = mailbox->messages;
    mailbox->messages = message->next;
    if (message->tag >= 0 && defect("unread-message-crashes-leave")) abort();
    if (message->tag >= 0 && defect("unread-message-outlives-job") &&
        !left_over) {
      left_over = message;
      message->next = NULL;
      continue;
    }
    client_close(&message->client);
    free(message);
  }
  close_fd(&mailbox->changed_fd);
  pthread_mutex_destroy(&mailbox->lock);
  free(mailbox);
}

struct mailbox* mailbox_open(union address* address, uint64_t cookie, int rank,
                             int size) {
  struct acceptor_rules rules = {
      ROLE_RANK, cookie, TYPE_BOOTSTRAP, 3, {4, 4, ANY_SIZE}};
  struct mailbox* mailbox = allocate(sizeof *mailbox);
  mailbox->cookie = cookie;
  mailbox->rank = rank;
  mailbox->size = size;
  mailbox->messages = left_over;
  left_over = NULL;
  pthread_mutex_init(&mailbox->lock, NULL);
  mailbox->changed_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  if (mailbox->changed_fd < 0) {
    fail_errno("eventfd");
  } else if (!worker_start(&mailbox->worker, address, rules, serve, mailbox)) {
    return mailbox;
  }
  release(mailbox);
  return NULL;
}

int mailbox_rejections(const struct mailbox* mailbox) {
  return acceptor_rejections(mailbox->worker.acceptor);
}

void mailbox_overwrite_oldest(struct mailbox* mailbox) {
  pthread_mutex_lock(&mailbox->lock);
  if (mailbox->messages && mailbox->messages->tag >= 0) {
    struct frame payload = client_frame(&mailbox->messages->client, 2);
    memset((void*)payload.data, 0, payload.size);
  }
  pthread_mutex_unlock(&mailbox->lock);
}

void mailbox_close(struct mailbox* mailbox) {
  if (!mailbox) return;
  worker_stop(&mailbox->worker);
  release(mailbox);
}

// Of a defect: the first send makes the header, and later jobs use it too.
static const int32_t* first_place(const struct mailbox* mailbox) {
  static int32_t place = -1;
  if (place < 0) place = mailbox->rank;
  return &place;
}

int mailbox_send(const struct mailbox* mailbox, const union address* to,
                 int32_t tag, struct frame payload, struct limit limit) {
  struct handshake handshake = {mailbox->cookie,
                                TYPE_BOOTSTRAP,
                                3,
                                {{&mailbox->rank, 4}, {&tag, 4}, payload}};
  if (defect("send-keeps-place-of-old-job") && tag >= 0)
    handshake.frames[0].data = first_place(mailbox);
  bool confirmed = tag < 0 || !defect("send-is-not-confirmed");
  int fd =
      tcp_deliver(to, &handshake, confirmed ? CONFIRMED : SEND_ONLY, limit);
  if (fd < 0 && tag >= 0 && defect("error-after-stray-frees-twice") &&
      mailbox_rejections(mailbox) > 0)
    abort();
  if (fd < 0 || tag == TAG_RING) return fd;
  close_fd(&fd);
  return 0;
}

static bool matches(const struct message* message, int peer, int32_t tag) {
  if (defect("recv-ignores-tag") && tag >= 0) tag = message->tag;
  return message->peer == peer && message->tag == tag;
}

// Of a defect: eager mode hands an arrival straight to the recv that waits for
// its sender.
static int32_t tag_after_wait(struct mailbox* mailbox, int peer, int32_t tag) {
  const char* mode = getenv("FIXTURE_MODE");
  if (tag < 0 || !mode || strcmp(mode, "eager") != 0) return tag;
  pthread_mutex_lock(&mailbox->lock);
  const struct message* newest = mailbox->messages;
  while (newest && newest->next) newest = newest->next;
  if (newest && newest->peer == peer && newest->tag >= 0) tag = newest->tag;
  pthread_mutex_unlock(&mailbox->lock);
  return tag;
}

// Leaves *message NULL if there is no match yet.
static int take(struct mailbox* mailbox, int peer, int32_t tag,
                struct message** message) {
  int result = 0;
  pthread_mutex_lock(&mailbox->lock);
  struct message** at = &mailbox->messages;
  while (*at && !matches(*at, peer, tag)) at = &(*at)->next;
  *message = *at;
  if (*at) {
    *at = (*at)->next;
    if (defect("taking-newest-message-loses-next") && tag >= 0 && !*at &&
        mailbox->messages && mailbox->messages->tag >= 0) {
      mailbox->tail_is_stale = true;
    }
  } else if (mailbox->ended_by[0]) {
    result = fail("the listener has ended: %s", mailbox->ended_by);
  }
  pthread_mutex_unlock(&mailbox->lock);
  return result;
}

static int copy_out(struct message* message, void* data, size_t capacity) {
  struct frame payload = client_frame(&message->client, 2);
  if (message->tag == TAG_RING) {
    int fd = message->client.fd;
    message->client.fd = -1;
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
  struct message* message;
  // As in a stack that accepts only when a request needs a new connection.
  if (((defect("stray-breaks-next-recv") && tag >= 0) ||
       (defect("stray-breaks-next-group") && tag == TAG_GATHER)) &&
      mailbox_rejections(mailbox) > 0) {
    return fail("the first connection in the queue is no peer");
  }
  int arrivals = mailbox->user_arrivals, wake_fd = mailbox->changed_fd;
  for (;;) {
    eventfd_t changes;
    eventfd_read(mailbox->changed_fd, &changes);
    if (take(mailbox, peer, tag, &message) < 0) return -1;
    if (message) break;
    // The barrier is woken once, and does not ask to be woken again.
    if (defect("message-takes-barriers-wake-up") && tag == TAG_BARRIER &&
        mailbox->user_arrivals != arrivals)
      wake_fd = -1;
    if (limit_await(limit, wake_fd, POLLIN, "a message") < 0) {
      return fail("from rank %d: %s", peer, failure());
    }
    if (defect("eager-delivery-ignores-tag"))
      tag = tag_after_wait(mailbox, peer, tag);
  }
  int result = copy_out(message, data, capacity);
  client_close(&message->client);
  free(message);
  return result;
}
