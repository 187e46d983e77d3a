// UCX's stream API over TCP, behind comms_rank.h. Build it with
// cc -pthread rank.c -lucp -lucs, and run it with -Dcomms.command=./a.out.
#include <netdb.h>
#include <ucp/api/ucp.h>

#include "comms_rank.h"

enum { MOST_WAITING = 64 };

static struct reference {
  ucp_listener_h listener;
  ucp_conn_request_h waiting[MOST_WAITING];
  int waiting_count;
  ucp_ep_h endpoint;
  ucs_status_ptr_t flush;
  ucs_status_t error;
} references[COMMS_REFS];

static ucp_context_h context;
static ucp_worker_h worker;

static comms_status answer(comms_call* call, ucs_status_t status) {
  return status ? comms_error(call, "%s", ucs_status_string(status)) : COMMS_OK;
}

static ucs_status_t wait_for(ucs_status_ptr_t request) {
  if (!UCS_PTR_IS_PTR(request)) return UCS_PTR_STATUS(request);
  ucs_status_t status;
  while ((status = ucp_request_check_status(request)) == UCS_INPROGRESS) {
    if (!ucp_worker_progress(worker)) ucp_worker_wait(worker);
  }
  ucp_request_free(request);
  return status;
}

static comms_status on_idle(comms_call* call) {
  (void)call;
  return ucp_worker_progress(worker) ? COMMS_PENDING : COMMS_OK;
}

static void on_request(ucp_conn_request_h request, void* argument) {
  struct reference* own = argument;
  if (own->waiting_count == MOST_WAITING) {
    ucp_listener_reject(own->listener, request);
  } else {
    own->waiting[own->waiting_count++] = request;
  }
}

static void on_error(void* argument, ucp_ep_h endpoint, ucs_status_t status) {
  (void)endpoint;
  ((struct reference*)argument)->error = status;
}

static comms_status on_listen(comms_call* call) {
  struct reference* own = &references[call->ref];
  struct addrinfo* address;
  if (getaddrinfo(getenv("COMMS_ADDRESS"), "0", NULL, &address)) {
    return comms_error(call, "COMMS_ADDRESS is no address");
  }
  ucp_listener_params_t parameters = {
      .field_mask = UCP_LISTENER_PARAM_FIELD_SOCK_ADDR |
                    UCP_LISTENER_PARAM_FIELD_CONN_HANDLER,
      .sockaddr = {address->ai_addr, address->ai_addrlen},
      .conn_handler = {on_request, own}};
  ucp_listener_attr_t bound = {.field_mask = UCP_LISTENER_ATTR_FIELD_SOCKADDR};
  ucs_status_t status =
      ucp_listener_create(worker, &parameters, &own->listener);
  freeaddrinfo(address);
  if (!status) status = ucp_listener_query(own->listener, &bound);
  comms_reply_with(call, &bound.sockaddr, sizeof(struct sockaddr_in6));
  return answer(call, status);
}

static ucs_status_t open_endpoint(struct reference* own, ucp_ep_params_t how) {
  how.field_mask |=
      UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE | UCP_EP_PARAM_FIELD_ERR_HANDLER;
  how.err_mode = UCP_ERR_HANDLING_MODE_PEER;
  how.err_handler = (ucp_err_handler_t){on_error, own};
  ucs_status_t status = ucp_ep_create(worker, &how, &own->endpoint);
  if (!status)
    own->flush = ucp_ep_flush_nbx(own->endpoint, &(ucp_request_param_t){0});
  return status;
}

// A flush ends when the endpoint is connected.
static comms_status step(comms_call* call, struct reference* own) {
  ucp_worker_progress(worker);
  if (UCS_PTR_IS_PTR(own->flush) &&
      ucp_request_check_status(own->flush) == UCS_INPROGRESS) {
    return COMMS_PENDING;
  }
  ucs_status_t status = wait_for(own->flush);
  own->flush = NULL;
  return answer(call, status ? status : own->error);
}

static comms_status on_connect(comms_call* call) {
  struct reference* own = &references[call->ref];
  if (own->endpoint) return step(call, own);
  struct sockaddr_in6 address = {0};
  if (call->handle.size != sizeof address)
    return comms_error(call, "no handle");
  memcpy(&address, call->handle.data, sizeof address);
  ucp_ep_params_t how = {
      .field_mask = UCP_EP_PARAM_FIELD_FLAGS | UCP_EP_PARAM_FIELD_SOCK_ADDR,
      .flags = UCP_EP_PARAMS_FLAGS_CLIENT_SERVER,
      .sockaddr = {(struct sockaddr*)&address, sizeof address}};
  ucs_status_t status = open_endpoint(own, how);
  return status ? answer(call, status) : COMMS_PENDING;
}

static comms_status on_accept(comms_call* call) {
  struct reference* own = &references[call->ref];
  struct reference* listener = &references[call->listener];
  if (own->endpoint) return step(call, own);
  ucp_worker_progress(worker);
  if (listener->waiting_count == 0) return COMMS_PENDING;
  ucp_ep_params_t how = {.field_mask = UCP_EP_PARAM_FIELD_CONN_REQUEST,
                         .conn_request = listener->waiting[0]};
  memmove(listener->waiting, listener->waiting + 1,
          --listener->waiting_count * sizeof *listener->waiting);
  ucs_status_t status = open_endpoint(own, how);
  return status ? answer(call, status) : COMMS_PENDING;
}

static ucs_status_t send_all(struct reference* own, const void* data,
                             size_t size) {
  if (own->error || size == 0) return own->error;
  return wait_for(ucp_stream_send_nbx(own->endpoint, data, size,
                                      &(ucp_request_param_t){0}));
}

static ucs_status_t receive_all(struct reference* own, void* data,
                                size_t size) {
  if (own->error || size == 0) return own->error;
  ucp_request_param_t whole = {.op_attr_mask = UCP_OP_ATTR_FIELD_FLAGS,
                               .flags = UCP_STREAM_RECV_FLAG_WAITALL};
  return wait_for(
      ucp_stream_recv_nbx(own->endpoint, data, size, &size, &whole));
}

static comms_status on_write(comms_call* call) {
  struct reference* own = &references[call->ref];
  ucs_status_t status = send_all(own, &call->data.size, sizeof(size_t));
  return answer(
      call, status ? status : send_all(own, call->data.data, call->data.size));
}

static comms_status on_read(comms_call* call) {
  struct reference* own = &references[call->ref];
  size_t size;
  ucs_status_t status = receive_all(own, &size, sizeof size);
  if (status) return answer(call, status);
  if (size > call->bytes) return comms_error(call, "%zu bytes came", size);
  return answer(call, receive_all(own, comms_reply(call, size), size));
}

static comms_status on_close(comms_call* call) {
  struct reference* own = &references[call->ref];
  while (own->waiting_count > 0) {
    ucp_listener_reject(own->listener, own->waiting[--own->waiting_count]);
  }
  if (own->listener) ucp_listener_destroy(own->listener);
  ucp_request_param_t force = {.op_attr_mask = UCP_OP_ATTR_FIELD_FLAGS,
                               .flags = UCP_EP_CLOSE_FLAG_FORCE};
  if (own->endpoint) wait_for(ucp_ep_close_nbx(own->endpoint, &force));
  if (UCS_PTR_IS_PTR(own->flush)) ucp_request_free(own->flush);
  *own = (struct reference){0};
  return COMMS_OK;
}

int main(void) {
  setenv("UCX_TLS", "tcp", 0);
  if (getenv("COMMS_IFNAME"))
    setenv("UCX_NET_DEVICES", getenv("COMMS_IFNAME"), 0);
  ucp_params_t features = {.field_mask = UCP_PARAM_FIELD_FEATURES,
                           .features = UCP_FEATURE_STREAM | UCP_FEATURE_WAKEUP};
  if (ucp_init(&features, NULL, &context) ||
      ucp_worker_create(context, &(ucp_worker_params_t){0}, &worker)) {
    return 1;
  }
  comms_stack stack = comms_stack_named("ucx");
  stack.version = ucp_get_version_string();
  stack.transports = "tcp";
  stack.can = "peer-loss";
  stack.on_listen = on_listen;
  stack.on_connect = on_connect;
  stack.on_accept = on_accept;
  stack.on_write = on_write;
  stack.on_read = on_read;
  stack.on_close = on_close;
  stack.on_idle = on_idle;
  return comms_serve(&stack);
}
