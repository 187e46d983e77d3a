// Shows what comms_rank.h hands to callbacks. Valid as C99 and as C++11.
#include "comms_rank.h"

#ifdef __cplusplus
#include <stdexcept>
#endif

static int aborts[2];

static comms_status succeed(comms_call* call) {
  (void)call;
  return COMMS_OK;
}

static comms_status echo_noisily(comms_call* call) {
  printf("noise with no newline");
  return comms_reply_with(call, call->data.data, call->data.size);
}

static comms_status await_abort(comms_call* call) {
  char byte;
  if (read(aborts[0], &byte, 1) != 1) abort();
  return comms_error(call, "rank %d of %d\nwas aborted", call->rank,
                     call->size);
}

static comms_status signal_abort(comms_call* call) {
  return write(aborts[1], "x", 1) == 1 ? COMMS_OK : comms_error(call, "write");
}

static comms_status step(comms_call* call) {
  const char* colour = comms_value(call, "colour");
  return colour ? comms_unsupported(call, "%s", colour) : COMMS_PENDING;
}

static comms_status refuse(comms_call* call) {
#ifdef __cplusplus
  if (call->size > 0) throw std::runtime_error("no root");
#endif
  return comms_error(call, "no root");
}

static comms_status write_batch(comms_call* call) {
  return comms_error(call, "%d messages, the last of %zu bytes", call->count,
                     call->messages[call->count - 1].size);
}

int main(void) {
  comms_stack stack = comms_stack_named("header probe");
  stack.on_write_batch = write_batch;
  stack.can = "deadline";
  stack.on_root = refuse;
  stack.on_join = stack.on_leave = stack.on_send = succeed;
  stack.on_allgather = echo_noisily;
  stack.on_barrier = await_abort;
  stack.on_abort = signal_abort;
  stack.on_connect = step;
  return pipe(aborts) == 0 ? comms_serve(&stack) : 1;
}
