// A stack of NCCL's shape: communicators, no allGather, and no deadline.
#include <sys/eventfd.h>

#include "children.h"
#include "collectives.h"
#include "cookie.h"
#include "defects.h"
#include "requests.h"

static struct communicator all[COMMS_COMMS];

static comms_status noted(comms_call* call, int result) {
  return status_of(call, communicator_note(&all[call->comm], result));
}

static comms_status on_root(comms_call* call) {
  struct job_id id = {.cookie = random_cookie()};
  if (address_local(&id.root) < 0 ||
      communicator_root(&all[call->comm], &id, call->size) < 0)
    return status_of(call, -1);
  return comms_reply_with(call, &id, sizeof id);
}

static comms_status on_join(comms_call* call) {
  static int nonblocking_joins;
  struct communicator* comm = &all[call->comm];
  struct work work = {.rank = call->rank, .size = call->size};
  if (call->id.size != sizeof work.id)
    return comms_error(call, "an id has 128 bytes");
  memcpy(&work.id, call->id.data, sizeof work.id);
  if (!address_valid(&work.id.root))
    return comms_error(call, "the id has no address");
  if (defect("ranks-work-alone")) return COMMS_OK;
  if (!call->nonblocking || defect("nonblocking-join-blocks") ||
      (defect("second-nonblocking-join-blocks") && ++nonblocking_joins == 2)) {
    return noted(call,
                 communicator_join(comm, comm, &work.id, work.rank, work.size));
  }
  return status_of(call, communicator_enqueue(comm, work));
}

static comms_status on_status(comms_call* call) {
  struct communicator* comm = &all[call->comm];
  comm->was_asked = true;
  if (comm->failed) return comms_error(call, "%s", comm->error);
  if (!comm->job && !comm->has_worker)
    return comms_error(call, "this communicator has not been joined");
  return comm->job && !defect("join-stays-busy") ? COMMS_OK : COMMS_PENDING;
}

static comms_status on_members(comms_call* call) {
  struct communicator* comm = &all[call->comm];
  if (communicator_drain(comm) < 0) return status_of(call, -1);
  bool keeps_place = comm->is_child && defect("child-keeps-parents-place");
  return comms_reply_members(
      call, keeps_place ? comm->place_in_parent : comm->job->rank,
      comm->job->size);
}

static comms_status on_barrier(comms_call* call) {
  struct communicator* comm = &all[call->comm];
  if (defect("ranks-work-alone")) return COMMS_OK;
  if (communicator_drain(comm) < 0) return status_of(call, -1);
  struct group everyone = {NULL, comm->job->size, comm->job->rank};
  return noted(call, barrier(comm->job, everyone, communicator_limit(comm)));
}

static comms_status on_allreduce(comms_call* call) {
  struct communicator* comm = &all[call->comm];
  if (communicator_drain(comm) < 0) return status_of(call, -1);
  if (defect("stand-in-refuses-a-call")) {
    fputs("@comms-error the stand-in does not serve aTreeKernel\n", stderr);
    abort();
  }
  void* values = memcpy(comms_reply(call, call->data.size), call->data.data,
                        call->data.size);
  return noted(call, communicator_allreduce(comm, values,
                                            call->data.size / sizeof(float)));
}

static comms_status on_exchange(comms_call* call) {
  static size_t last_size;
  static unsigned char last_byte;
  struct communicator* comm = &all[call->comm];
  if (communicator_drain(comm) < 0) return status_of(call, -1);
  unsigned char* in = comms_reply(call, call->bytes);
  struct frame out = {call->data.data, call->data.size};
  int size =
      communicator_exchange(comm, call->to, out, call->from, in, call->bytes);
  if (size > 0) {
    if (defect("exchange-flips-last-bit")) in[size - 1] ^= 1;
    if (defect("repeated-exchange-is-stale") && call->bytes == last_size)
      memset(in, last_byte, size);
    last_size = call->bytes;
    last_byte = in[size - 1];
  }
  return shortened_to(call, communicator_note(comm, size));
}

static comms_status on_enqueue(comms_call* call) {
  struct work work = {.to = call->to, .from = call->from};
  if (defect("enqueue-always-fails"))
    return comms_error(call, "the queue is full");
  return status_of(call, communicator_enqueue(&all[call->comm], work));
}

static comms_status on_split(comms_call* call) {
  struct communicator* parent = &all[call->comm];
  if (communicator_drain(parent) < 0) return status_of(call, -1);
  comms_status status = noted(
      call,
      communicator_split(parent, &all[call->child], call->color, call->key));
  if (status != COMMS_OK) communicator_release(&all[call->child]);
  return status;
}

static comms_status on_shrink(comms_call* call) {
  struct communicator* parent = &all[call->comm];
  eventfd_t aborts;
  if (parent->failed && defect("shrink-refuses-failed-parent"))
    return comms_error(call, "%s", parent->error);
  if (call->abort_parent) eventfd_write(parent->abort_fd, 1);
  int result = communicator_drain(parent);
  if (call->abort_parent) eventfd_read(parent->abort_fd, &aborts);
  if (!parent->job || (result < 0 && !call->abort_parent))
    return status_of(call, -1);
  comms_status status = status_of(
      call, communicator_shrink(parent, &all[call->child], call->excluded,
                                call->excluded_count));
  if (status != COMMS_OK) communicator_release(&all[call->child]);
  return status;
}

static bool is_named(const comms_call* call, int number) {
  return call->comm == COMMS_NONE || call->comm == number;
}

static comms_status on_abort(comms_call* call) {
  for (int number = 0; number < COMMS_COMMS; number++) {
    if (is_named(call, number)) eventfd_write(all[number].abort_fd, 1);
  }
  return COMMS_OK;
}

static comms_status on_leave(comms_call* call) {
  bool all_go = call->comm == 0 && defect("leaving-the-first-ends-all");
  for (int number = COMMS_COMMS - 1; number >= 0; number--) {
    if (all_go || is_named(call, number)) communicator_release(&all[number]);
  }
  return COMMS_OK;
}

int offer_communicators(comms_stack* stack, const char* without) {
  for (int number = 0; number < COMMS_COMMS; number++) {
    all[number].abort_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (all[number].abort_fd < 0) return fail_errno("eventfd");
  }
  stack->on_root = on_root;
  stack->on_join = on_join;
  stack->on_leave = on_leave;
  stack->on_abort = on_abort;
  stack->on_status = on_status;
  if (!strstr(without, "communicators")) stack->on_members = on_members;
  if (!strstr(without, "barrier")) stack->on_barrier = on_barrier;
  if (!strstr(without, "split")) stack->on_split = on_split;
  if (!strstr(without, "shrink")) stack->on_shrink = on_shrink;
  if (!strstr(without, "async-error")) stack->on_enqueue = on_enqueue;
  if (!strstr(without, "allreduce")) stack->on_allreduce = on_allreduce;
  if (!strstr(without, "peer-data")) stack->on_exchange = on_exchange;
  stack->can = strstr(without, "nonblocking") ? NULL : "nonblocking";
  return 0;
}
