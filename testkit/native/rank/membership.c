#include "rank/answer.h"
#include "rank/communicator.h"
#include "rank/requests.h"

// With an address, the library makes its root when rank 0 joins.
static comms_status join(comms_call* call) {
  nccl_id id;
  communicator* comm = communicator_at(call->comm);
  if (library_id_to_join(call, &id) ||
      !communicator_claim(call, comm, call->nonblocking) ||
      !communicator_enter(call, comm))
    return COMMS_ERROR;
  if (!call->nonblocking) {
    return communicator_exit(
        call, comm, "ncclCommInitRank",
        nccl.CommInitRank(&comm->handle, call->size, id, call->rank));
  }
  nccl_config config = {sizeof config, 0xcafebeef, 21400, 0, INT_MIN};
  return communicator_exit(call, comm, "ncclCommInitRankConfig",
                           nccl.CommInitRankConfig(&comm->handle, call->size,
                                                   id, call->rank, &config));
}

static comms_status members(comms_call* call) {
  int rank = -1, size = -1;
  communicator* comm = communicator_at(call->comm);
  if (communicator_await(call, comm, false) || !communicator_enter(call, comm))
    return COMMS_ERROR;
  int result = nccl.CommUserRank(comm->handle, &rank);
  if (!result) result = nccl.CommCount(comm->handle, &size);
  return communicator_exit(call, comm, "ncclCommUserRank or ncclCommCount",
                           result)
             ? COMMS_ERROR
             : comms_reply_members(call, rank, size);
}

static comms_status status(comms_call* call) {
  return communicator_status(call, communicator_at(call->comm));
}

// A non-blocking parent sets the child's handle when the child is made.
static comms_status await_child(comms_call* call, communicator* parent,
                                communicator* child) {
  while (parent->nonblocking &&
         !__atomic_load_n(&child->handle, __ATOMIC_ACQUIRE)) {
    if (communicator_status(call, parent) == COMMS_ERROR) return COMMS_ERROR;
    poll(NULL, 0, 1);
  }
  return parent->nonblocking && communicator_await(call, parent, false)
             ? COMMS_ERROR
             : communicator_await(call, child, false);
}

// A child that was never made needs no leave, so its number is free again.
static comms_status end_making(comms_call* call, communicator* parent,
                               communicator* child, const char* function,
                               int result) {
  if (!communicator_exit(call, parent, function, result))
    return await_child(call, parent, child);
  if (!child->handle) communicator_release(call, child);
  return COMMS_ERROR;
}

static bool begin_making(comms_call* call, communicator* parent,
                         communicator* child) {
  if (!communicator_claim(call, child, parent->nonblocking)) return false;
  if (communicator_enter(call, parent)) return true;
  communicator_release(call, child);
  return false;
}

static comms_status split_into(comms_call* call, communicator* child, int color,
                               int key) {
  communicator* parent = communicator_at(call->comm);
  if (!begin_making(call, parent, child)) return COMMS_ERROR;
  return end_making(
      call, parent, child, "ncclCommSplit",
      nccl.CommSplit(parent->handle, color, key, &child->handle, NULL));
}

static comms_status split(comms_call* call) {
  static void* no_child;
  if (call->color != COMMS_NONE)
    return split_into(call, communicator_at(call->child), call->color,
                      call->key);
  communicator* parent = communicator_at(call->comm);
  if (!communicator_enter(call, parent)) return COMMS_ERROR;
  int result =
      nccl.CommSplit(parent->handle, NCCL_NO_COLOR, call->key, &no_child, NULL);
  return communicator_exit(call, parent, "ncclCommSplit", result)
             ? COMMS_ERROR
             : communicator_await(call, parent, false);
}

static comms_status shrink(comms_call* call) {
  communicator *parent = communicator_at(call->comm),
               *child = communicator_at(call->child);
  // The library sorts the list, and a non-blocking call reads it later.
  size_t bytes = (size_t)call->excluded_count * sizeof(int);
  int* excluded =
      memcpy(communicator_buffer(parent, bytes), call->excluded, bytes);
  if (!begin_making(call, parent, child)) return COMMS_ERROR;
  // Its manual wants a parent aborted whose work was cut off.
  parent->unfinished |= call->abort_parent;
  int result = nccl.CommShrink(parent->handle, excluded, call->excluded_count,
                               &child->handle, NULL, call->abort_parent);
  return end_making(call, parent, child, "ncclCommShrink", result);
}

static int parent_of_spare;

// With no kernel, a split is the only call that waits for all ranks.
static comms_status barrier_by_split(comms_call* call) {
  communicator* spare = communicator_at(SPARE_COMMUNICATOR);
  parent_of_spare = call->comm;
  // One that is left over from a barrier that failed goes first.
  if (spare->exists) communicator_release(call, spare);
  return split_into(call, spare, 0, 0) ? COMMS_ERROR
                                       : communicator_release(call, spare);
}

// Children usually have the higher numbers, and go first.
static comms_status for_each(comms_call* call,
                             comms_status (*action)(comms_call*,
                                                    communicator*)) {
  if (call->comm != COMMS_NONE)
    return action(call, communicator_at(call->comm));
  bool failed = false;
  for (int number = SPARE_COMMUNICATOR; number >= 0; number--) {
    failed |= action(call, communicator_at(number)) != COMMS_OK;
  }
  return failed ? COMMS_ERROR : COMMS_OK;
}

static comms_status leave(comms_call* call) {
  communicator* spare = communicator_at(SPARE_COMMUNICATOR);
  if (spare->exists && call->comm == parent_of_spare)
    communicator_release(call, spare);
  return for_each(call, communicator_release);
}

static comms_status abort_request(comms_call* call) {
  return for_each(call, communicator_abort);
}

void offer_membership(comms_stack* stack) {
  // NCCL's manual has the ranks of a host destroy a communicator together, and
  // allows no abort while a call blocks.
  stack->can = text_of(
      "address,collective-leave,abort-needs-nonblocking%s",
      nccl.CommInitRankConfig && nccl.CommFinalize ? ",nonblocking" : "");
  stack->on_root = library_root;
  stack->on_join = join;
  stack->on_leave = leave;
  stack->on_abort = abort_request;
  stack->on_members = members;
  stack->on_status = status;
  if (nccl.CommSplit) stack->on_split = split;
  if (nccl.CommShrink) stack->on_shrink = shrink;
  if (nccl.CommSplit && nccl.is_rccl) stack->on_barrier = barrier_by_split;
}
