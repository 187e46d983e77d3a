#include "link.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

enum { RESOLVE_MS = 2000, RETRIES = 3, FOR_EVER = 7 };

// A peer sends it as private data, and a stray does not.
static const char COOKIE[] = "cm-link";

char** planted;

bool defect(const char* name) {
  const char* scenario = getenv("COMMS_SCENARIO");
  size_t length = strlen(name);
  for (char** word = planted; *word; word++) {
    const char* rest = *word + length;
    if (strncmp(*word, name, length) == 0 &&
        (!*rest || (scenario && !strcmp(rest + 1, scenario)))) {
      return true;
    }
  }
  return false;
}

static int fail(int error) {
  errno = error;
  return -1;
}

// Under this defect, the error path forgets all that the link has made.
static int fail_leaking(struct link* link, const char* name) {
  if (defect(name)) memset(link, 0, offsetof(struct link, data));
  return -1;
}

static struct rdma_cm_event* next_event(struct link* link, int timeout_ms) {
  struct pollfd channel = {.fd = link->channel->fd, .events = POLLIN};
  struct rdma_cm_event* event;
  errno = ETIMEDOUT;
  return poll(&channel, 1, timeout_ms) > 0 &&
                 !rdma_get_cm_event(link->channel, &event)
             ? event
             : NULL;
}

static int await_event(struct link* link, enum rdma_cm_event_type wanted,
                       int timeout_ms) {
  struct rdma_cm_event* event = next_event(link, timeout_ms);
  if (!event) return -1;
  bool right = event->event == wanted;
  rdma_ack_cm_event(event);
  return right ? 0 : fail(ECONNREFUSED);
}

static int make_id(struct link* link) {
  link->channel = rdma_create_event_channel();
  return link->channel
             ? rdma_create_id(link->channel, &link->id, NULL, RDMA_PS_TCP)
             : -1;
}

static int make_queues(struct link* link) {
  link->pd = ibv_alloc_pd(link->id->verbs);
  if (!link->pd) return fail_leaking(link, "failed-pd-leaks");
  link->cq = ibv_create_cq(link->id->verbs, 4, NULL, NULL, 0);
  if (!link->cq) return fail_leaking(link, "failed-cq-leaks");
  link->mr = ibv_reg_mr(link->pd, link->data, sizeof link->data,
                        IBV_ACCESS_LOCAL_WRITE);
  if (!link->mr) return fail_leaking(link, "failed-registration-leaks");
  struct ibv_qp_init_attr shape = {.send_cq = link->cq,
                                   .recv_cq = link->cq,
                                   .cap = {2, 2, 1, 1, 0},
                                   .qp_type = IBV_QPT_RC,
                                   .sq_sig_all = 1};
  if (rdma_create_qp(link->id, link->pd, &shape)) {
    return fail_leaking(link, "failed-qp-leaks");
  }
  return 0;
}

static struct rdma_conn_param parameters(void) {
  return (struct rdma_conn_param){
      .private_data = COOKIE,
      .private_data_len = sizeof COOKIE,
      .retry_count = RETRIES,
      .rnr_retry_count = defect("no-receive-loses-message") ? 0 : FOR_EVER};
}

static int post_receive(struct link* link) {
  struct ibv_sge span = {(uintptr_t)link->data, MESSAGE_BYTES, link->mr->lkey};
  struct ibv_recv_wr request = {.sg_list = &span, .num_sge = 1}, *refused;
  int error = ibv_post_recv(link->id->qp, &request, &refused);
  return error ? fail(error) : 0;
}

int link_listen(struct link* link, struct sockaddr_in* address) {
  if (make_id(link) || rdma_bind_addr(link->id, (struct sockaddr*)address)) {
    return -1;
  }
  if (rdma_listen(link->id, 16))
    return fail_leaking(link, "failed-listen-leaks");
  address->sin_port = rdma_get_src_port(link->id);
  return 0;
}

int link_connect(struct link* link, struct sockaddr_in address,
                 int timeout_ms) {
  if (make_id(link) ||
      rdma_resolve_addr(link->id, NULL, (struct sockaddr*)&address,
                        RESOLVE_MS) ||
      await_event(link, RDMA_CM_EVENT_ADDR_RESOLVED, timeout_ms)) {
    return -1;
  }
  if (rdma_resolve_route(link->id, RESOLVE_MS)) {
    return fail_leaking(link, "failed-resolve-leaks");
  }
  if (await_event(link, RDMA_CM_EVENT_ROUTE_RESOLVED, timeout_ms) ||
      make_queues(link)) {
    return -1;
  }
  // 67 ms for each try.
  uint8_t ack_timeout = 14;
  struct rdma_conn_param how = parameters();
  rdma_set_option(link->id, RDMA_OPTION_ID, RDMA_OPTION_ID_ACK_TIMEOUT,
                  &ack_timeout, sizeof ack_timeout);
  if (rdma_connect(link->id, &how)) {
    return fail_leaking(link, "failed-connect-leaks");
  }
  return await_event(link, RDMA_CM_EVENT_ESTABLISHED, timeout_ms);
}

// A stray ends an accept with an error.
static struct rdma_cm_id* next_peer(struct link* listener, int timeout_ms) {
  struct rdma_cm_event* event = next_event(listener, timeout_ms);
  if (event) {
    struct rdma_cm_id* id = event->id;
    bool request = event->event == RDMA_CM_EVENT_CONNECT_REQUEST;
    bool known = request &&
                 !memcmp(event->param.conn.private_data, COOKIE, sizeof COOKIE);
    rdma_ack_cm_event(event);
    if (known) return id;
    if (request && defect("stray-ends-server")) exit(0);
    if (request) {
      rdma_reject(id, NULL, 0);
      rdma_destroy_id(id);
    }
    errno = EPROTO;
  }
  return NULL;
}

int link_accept(struct link* link, struct link* listener, int timeout_ms) {
  link->channel = rdma_create_event_channel();
  if (!link->channel || !(link->id = next_peer(listener, timeout_ms)) ||
      rdma_migrate_id(link->id, link->channel) || make_queues(link) ||
      post_receive(link)) {
    return -1;
  }
  struct rdma_conn_param how = parameters();
  if (rdma_accept(link->id, &how)) {
    return fail_leaking(link, "failed-accept-leaks");
  }
  return await_event(link, RDMA_CM_EVENT_ESTABLISHED, timeout_ms);
}

// Gives the completion's byte count. A queue pair that only receives learns of
// its peer's end from RDMA CM alone.
static int complete(struct link* link, bool receiving, int timeout_ms) {
  struct pollfd channel = {.fd = receiving ? link->channel->fd : -1,
                           .events = POLLIN};
  bool ended = false;
  for (int waited = 0; timeout_ms < 0 || waited <= timeout_ms; waited += 2) {
    struct ibv_wc completion;
    if (ibv_poll_cq(link->cq, 1, &completion) > 0) {
      bool ignored = !receiving && (defect("failed-completion-is-ignored") ||
                                    defect("no-receive-loses-message"));
      return completion.status != IBV_WC_SUCCESS && !ignored ? fail(EIO)
             : receiving ? (int)completion.byte_len
                         : 0;
    }
    if (ended) return fail(ECONNRESET);
    ended = poll(&channel, 1, 2) > 0;
  }
  return fail(ETIMEDOUT);
}

int link_send(struct link* link, size_t size, int timeout_ms) {
  struct ibv_sge span = {(uintptr_t)link->data, size, link->mr->lkey};
  struct ibv_send_wr *refused,
      request = {.sg_list = &span, .num_sge = 1, .opcode = IBV_WR_SEND};
  int error = ibv_post_send(link->id->qp, &request, &refused);
  return error ? fail(error) : complete(link, false, timeout_ms);
}

int link_receive(struct link* link, void* data, size_t room, int timeout_ms) {
  int size = complete(link, true, timeout_ms);
  if (size < 0) return -1;
  if ((size_t)size > room) return fail(EMSGSIZE);
  memcpy(data, link->data, size);
  return post_receive(link) ? -1 : size;
}

void link_close(struct link* link) {
  if (link->id && link->id->qp) rdma_destroy_qp(link->id);
  if (link->mr) ibv_dereg_mr(link->mr);
  if (link->cq) ibv_destroy_cq(link->cq);
  if (link->pd) ibv_dealloc_pd(link->pd);
  if (link->id) rdma_destroy_id(link->id);
  if (link->channel) rdma_destroy_event_channel(link->channel);
  memset(link, 0, sizeof *link);
}
