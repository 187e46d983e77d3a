// A rank program with one transport, on RDMA CM.
#include <arpa/inet.h>
#include <comms_rank.h>
#include <errno.h>

#include "link.h"

static struct link links[COMMS_REFS];

static comms_status answer(comms_call* call, int result) {
  return result < 0 ? comms_error(call, "%s", strerror(errno)) : COMMS_OK;
}

static comms_status on_listen(comms_call* call) {
  struct sockaddr_in address = {.sin_family = AF_INET};
  inet_pton(AF_INET, getenv("COMMS_ADDRESS"), &address.sin_addr);
  return link_listen(&links[call->ref], &address)
             ? answer(call, -1)
             : comms_reply_with(call, &address, sizeof address);
}

static comms_status on_connect(comms_call* call) {
  struct sockaddr_in address;
  if (call->handle.size != sizeof address)
    return comms_error(call, "no handle");
  memcpy(&address, call->handle.data, sizeof address);
  return answer(call,
                link_connect(&links[call->ref], address, call->timeout_ms));
}

static comms_status on_accept(comms_call* call) {
  struct link* link = &links[call->ref];
  int result = link_accept(link, &links[call->listener], call->timeout_ms);
  return answer(call, result);
}

static comms_status on_write(comms_call* call) {
  struct link* link = &links[call->ref];
  if (call->data.size > MESSAGE_BYTES) return comms_error(call, "too long");
  memcpy(link->data, call->data.data, call->data.size);
  return answer(call, link_send(link, call->data.size, call->timeout_ms));
}

static comms_status on_read(comms_call* call) {
  char data[MESSAGE_BYTES];
  int size =
      link_receive(&links[call->ref], data, call->bytes, call->timeout_ms);
  return size < 0 ? answer(call, size) : comms_reply_with(call, data, size);
}

static comms_status on_close(comms_call* call) {
  link_close(&links[call->ref]);
  return COMMS_OK;
}

int main(int count, char** words) {
  planted = words + (count > 0);
  comms_stack stack = comms_stack_named("cm-fixture");
  stack.transports = stack.needs_rdma = "cm";
  stack.can = "deadline";
  stack.on_listen = on_listen;
  stack.on_connect = on_connect;
  stack.on_accept = on_accept;
  stack.on_write = on_write;
  stack.on_read = on_read;
  stack.on_close = on_close;
  return comms_serve(&stack);
}
