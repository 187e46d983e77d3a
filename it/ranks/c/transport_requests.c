#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "defects.h"
#include "leaks.h"
#include "link.h"
#include "requests.h"

// Long enough for a packet on its way, so that steps are repeatable.
enum { STEP_WAIT_MS = 20 };

static const struct medium* medium;

struct transport_options transport_options;

static struct slot {
  struct listener listener;
  struct link link;
  bool pending;
  struct limit limit;  // of a pending request, counted from its first step
  const struct listener* accepts_from;  // of a defect, as are the rest
  int first_size;
  int listener_ref;
  enum { OWN, SHARED, RELEASED, TAKEN } buffer;
} slots[COMMS_REFS];

static int handle_of(const comms_call* call, struct handle* handle) {
  if (call->handle.size != sizeof *handle) {
    return fail("a handle has %zu bytes", sizeof *handle);
  }
  memcpy(handle, call->handle.data, sizeof *handle);
  return 0;
}

static int check_free(const comms_call* call) {
  const struct slot* slot = &slots[call->ref];
  if (slot->listener.acceptor || slot->link.stage == READY) {
    return fail("number %d is in use", call->ref);
  }
  return 0;
}

static comms_status on_listen(comms_call* call) {
  struct handle handle;
  if (check_free(call) < 0 ||
      listener_open(&slots[call->ref].listener, medium, &handle) < 0) {
    return status_of(call, -1);
  }
  for (int ref = 0; ref < COMMS_REFS; ref++) {
    if (slots[ref].buffer == RELEASED) slots[ref].buffer = TAKEN;
  }
  return comms_reply_with(call, &handle, sizeof handle);
}

static comms_status on_check(comms_call* call) {
  struct handle handle;
  if (handle_of(call, &handle) < 0) return status_of(call, -1);
  return status_of(call, handle_check(&handle));
}

// It meets the number of the socket that has just been closed.
static void close_unused_numbers(void) {
  int first = 0;
  while (fcntl(first, F_GETFD) >= 0) first++;
  for (int fd = first; fd < first + 16; fd++) close(fd);
}

static comms_status after_step(comms_call* call, int result) {
  struct slot* slot = &slots[call->ref];
  if (!slot->pending) slot->limit = limit_in(call->timeout_ms, NO_CANCEL);
  if (result == 0 && limit_passed(slot->limit)) {
    link_close(&slot->link);
    result = fail("timed out waiting for the peer");
  }
  if (result < 0) leak_after_fault();
  if (result < 0 && transport_options.closes_all) close_unused_numbers();
  slot->pending = result == 0;
  return slot->pending ? COMMS_PENDING : status_of(call, result);
}

static comms_status connect_step(comms_call* call) {
  struct handle handle;
  if (check_free(call) < 0 || handle_of(call, &handle) < 0) {
    return status_of(call, -1);
  }
  if (defect("connect-accepts-bad-tag") && handle.tag == 0) return COMMS_OK;
  return after_step(call, link_connect(&slots[call->ref].link, medium, &handle,
                                       STEP_WAIT_MS));
}

static comms_status accept_step(comms_call* call) {
  struct listener* listener = &slots[call->listener].listener;
  if (!listener->acceptor)
    return comms_error(call, "no listener %d", call->listener);
  if (check_free(call) < 0) return status_of(call, -1);
  if (defect("new-listener-reuses-buffer")) {
    slots[call->ref].listener_ref = call->listener;
    slots[call->ref].buffer = SHARED;
  }
  slots[call->ref].accepts_from = listener;
  int rejections = acceptor_rejections(listener->acceptor);
  int result = link_accept(&slots[call->ref].link, listener, STEP_WAIT_MS);
  if (defect("accept-returns-rejected-peer") &&
      acceptor_rejections(listener->acceptor) > rejections) {
    result = 1;
  }
  return after_step(call, result);
}

static comms_status take_steps(comms_call* call,
                               comms_status (*step)(comms_call*)) {
  comms_status status = step(call);
  while (transport_options.blocks && status == COMMS_PENDING)
    status = step(call);
  return status;
}

static comms_status on_connect(comms_call* call) {
  return take_steps(call, connect_step);
}

static comms_status on_accept(comms_call* call) {
  return take_steps(call, accept_step);
}

// After a failure nobody knows where the next message begins.
static struct link* usable_link(const comms_call* call) {
  struct link* link = &slots[call->ref].link;
  if (link->stage == READY && !link->broken) return link;
  fail("number %d is no working connection", call->ref);
  return NULL;
}

static comms_status on_write(comms_call* call) {
  struct link* link = usable_link(call);
  struct frame message = {call->data.data, call->data.size};
  if (!link) return status_of(call, -1);
  if (defect("empty-write-is-skipped") && message.size == 0) return COMMS_OK;
  int result =
      medium->write(link, message, limit_in(call->timeout_ms, NO_CANCEL));
  if (transport_options.loses_writes) return COMMS_OK;
  link->broken = result < 0;
  return status_of(call, result);
}

static bool has_four_threads(void) {
  const char* threads = getenv("FIXTURE_THREADS");
  return threads && atoi(threads) == 4;
}

// Of a defect: eager mode copies through a buffer that never grows.
static void cut_to_first_size(struct slot* slot, unsigned char* data,
                              int size) {
  const char* mode = getenv("FIXTURE_MODE");
  if (!mode || strcmp(mode, "eager") != 0) return;
  if (slot->first_size == 0) slot->first_size = size;
  if (size > slot->first_size)
    memset(data + slot->first_size, 0, size - slot->first_size);
}

static comms_status on_read(comms_call* call) {
  struct link* link = usable_link(call);
  struct limit limit = limit_in(call->timeout_ms, NO_CANCEL);
  if (!link) return status_of(call, -1);
  if (defect("read-ignores-deadline")) limit = limit_without_deadline(limit);
  unsigned char* data = comms_reply(call, call->bytes);
  int size = medium->read(link, data, call->bytes, limit);
  if (defect("read-spins-on-dead-peer") && size < 0) spin_forever();
  if (defect("read-flips-last-bit") && size > 0) data[size - 1] ^= 1;
  if (defect("threads-split-large-writes") && has_four_threads() && size > 4096)
    data[size / 2] ^= 1;
  if (slots[call->ref].buffer == TAKEN && size > 0) data[0] ^= 1;
  if (defect("eager-buffer-keeps-first-size") && size > 0)
    cut_to_first_size(&slots[call->ref], data, size);
  // The link keeps the number, which may be another socket's by its close.
  if (defect("failed-read-keeps-closed-number") && size < 0) close(link->fd);
  if (defect("read-hides-errors") && size < 0) size = 0;
  link->broken = size < 0;
  return shortened_to(call, size);
}

static bool has_pending_accept(const struct listener* listener) {
  for (int ref = 0; ref < COMMS_REFS; ref++) {
    if (slots[ref].pending && slots[ref].accepts_from == listener) return true;
  }
  return false;
}

static comms_status on_close(comms_call* call) {
  struct slot* slot = &slots[call->ref];
  struct listener* newer = &slots[(call->ref + 1) % COMMS_REFS].listener;
  if (defect("older-listener-closes-newer") && slot->listener.acceptor &&
      newer->acceptor && newer->accepted == 0)
    listener_close(newer);
  slot->buffer = OWN;
  slot->first_size = 0;
  for (int ref = 0; slot->listener.acceptor && ref < COMMS_REFS; ref++) {
    if (slots[ref].buffer == SHARED && slots[ref].listener_ref == call->ref)
      slots[ref].buffer = RELEASED;
  }
  if (defect("threads-keep-unread-connection") && has_four_threads() &&
      slot->link.stage == READY &&
      recv(slot->link.fd, &(char){0}, 1, MSG_PEEK) > 0)
    slot->link.fd = -1;
  // The close is left to the accept, which knows nothing of it.
  if (defect("pending-accept-keeps-listener") &&
      has_pending_accept(&slot->listener))
    slot->listener.acceptor = NULL;
  slot->accepts_from = NULL;
  if (slot->listener.acceptor) listener_close(&slot->listener);
  if (slot->link.stage == READY) delay_close(slot->link.fd);
  link_close(&slot->link);
  slot->pending = false;
  return COMMS_OK;
}

int offer_transports(comms_stack* stack) {
  const char* name = getenv("COMMS_TRANSPORT");
  medium = &socket_medium;
  stack->transports = "socket";
#ifdef WITH_VERBS
  stack->transports = "socket,verbs";
  stack->needs_rdma = "verbs";
  if (name && strcmp(name, verbs_medium.name) == 0) medium = &verbs_medium;
  if (defect("verbs-is-tcp")) {
    medium = &socket_medium;
    name = NULL;
  }
#endif
  stack->on_listen = on_listen;
  stack->on_check = on_check;
  stack->on_connect = on_connect;
  stack->on_accept = on_accept;
  stack->on_write = on_write;
  stack->on_read = on_read;
  stack->on_close = on_close;
  return name && strcmp(name, medium->name) ? fail("no transport %s", name) : 0;
}
