// The verbs transport: sends on a reliable connection, one chunk at a time.
#include <errno.h>
#include <infiniband/verbs.h>
#include <stdlib.h>
#include <string.h>

#include "defects.h"
#include "failure.h"
#include "link.h"

enum {
  PORT = 1,
  CHUNK_BYTES = 128 << 10,
  POLL_PAUSE_MS = 1,
  // A completion may trail the peer's close of the TCP connection.
  CLOSE_GRACE_MS = 250,
};

struct endpoint {
  union ibv_gid gid;
  uint32_t qp_number;
  uint32_t mtu;
};
_Static_assert(sizeof(struct endpoint) <= sizeof(struct details), "must fit");

struct queue {
  struct ibv_pd* pd;
  struct ibv_cq* cq;
  struct ibv_mr* mr;
  struct ibv_qp* qp;
  struct chunk {
    uint32_t message_bytes;
    char data[CHUNK_BYTES];
  } chunk;
};

// Opened on first use, and kept for the life of the process.
static struct {
  struct ibv_context* context;
  int gid_index;
  struct endpoint endpoint;
} device;

static union ibv_gid gid_of(const union address* address) {
  union ibv_gid gid = {.raw = {[10] = 0xff, [11] = 0xff}};
  if (address->any.sa_family == AF_INET) {
    memcpy(gid.raw + 12, &address->v4.sin_addr, 4);
  } else {
    memcpy(gid.raw, &address->v6.sin6_addr, 16);
  }
  return gid;
}

static bool adopt(struct ibv_context* context, union ibv_gid wanted) {
  struct ibv_port_attr port;
  union ibv_gid gid;
  if (ibv_query_port(context, PORT, &port)) return false;
  for (int i = 0; i < port.gid_tbl_len; i++) {
    if (!ibv_query_gid(context, PORT, i, &gid) &&
        !memcmp(&gid, &wanted, sizeof gid)) {
      device.context = context;
      device.gid_index = i;
      device.endpoint = (struct endpoint){.gid = gid, .mtu = port.active_mtu};
      return true;
    }
  }
  return false;
}

static int open_device(void) {
  union address local;
  if (device.context) return 0;
  if (address_local(&local) < 0) return -1;
  struct ibv_device** all = ibv_get_device_list(NULL);
  if (!all) return fail_errno("ibv_get_device_list");
  for (int i = 0; all[i] && !device.context; i++) {
    struct ibv_context* context = ibv_open_device(all[i]);
    if (context && !adopt(context, gid_of(&local))) ibv_close_device(context);
  }
  ibv_free_device_list(all);
  return device.context ? 0 : fail("no RDMA device has this rank's address");
}

static int checked(int error, const char* what) {
  errno = error;
  return error ? fail_errno(what) : 0;
}

static struct ibv_sge span_of(struct queue* queue, size_t data_bytes) {
  return (struct ibv_sge){(uintptr_t)&queue->chunk,
                          offsetof(struct chunk, data) + data_bytes,
                          queue->mr->lkey};
}

static int post_receive(struct queue* queue) {
  struct ibv_sge span = span_of(queue, CHUNK_BYTES);
  struct ibv_recv_wr request = {.sg_list = &span, .num_sge = 1}, *refused;
  return checked(ibv_post_recv(queue->qp, &request, &refused), "ibv_post_recv");
}

static int prepare(struct link* link, struct details* own) {
  if (open_device() < 0) return -1;
  struct queue* queue = link->resources = allocate(sizeof *queue);
  queue->pd = ibv_alloc_pd(device.context);
  if (!queue->pd) return fail_errno("ibv_alloc_pd");
  queue->cq = ibv_create_cq(device.context, 4, NULL, NULL, 0);
  if (!queue->cq) return fail_errno("ibv_create_cq");
  queue->mr = ibv_reg_mr(queue->pd, &queue->chunk, sizeof queue->chunk,
                         IBV_ACCESS_LOCAL_WRITE);
  if (!queue->mr) return fail_errno("ibv_reg_mr");
  struct ibv_qp_init_attr shape = {.send_cq = queue->cq,
                                   .recv_cq = queue->cq,
                                   .cap = {.max_send_wr = 2,
                                           .max_recv_wr = 2,
                                           .max_send_sge = 1,
                                           .max_recv_sge = 1},
                                   .qp_type = IBV_QPT_RC,
                                   .sq_sig_all = 1};
  queue->qp = ibv_create_qp(queue->pd, &shape);
  if (!queue->qp) return fail_errno("ibv_create_qp");

  struct endpoint endpoint = device.endpoint;
  endpoint.qp_number = queue->qp->qp_num;
  memcpy(own, &endpoint, sizeof endpoint);
  struct ibv_qp_attr init = {.qp_state = IBV_QPS_INIT, .port_num = PORT};
  int mask =
      IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS;
  if (checked(ibv_modify_qp(queue->qp, &init, mask), "INIT") < 0) return -1;
  return link->stage == ADMITTED ? post_receive(queue) : 0;
}

static int attach(struct link* link, const struct details* details) {
  struct queue* queue = link->resources;
  struct endpoint peer;
  memcpy(&peer, details, sizeof peer);
  struct ibv_qp_attr receive = {
      .qp_state = IBV_QPS_RTR,
      .path_mtu =
          peer.mtu < device.endpoint.mtu ? peer.mtu : device.endpoint.mtu,
      .dest_qp_num = peer.qp_number,
      .min_rnr_timer = 20,  // 10 ms
      .ah_attr = {.grh = {.dgid = peer.gid,
                          .sgid_index = device.gid_index,
                          .hop_limit = 64},
                  .is_global = 1,
                  .port_num = PORT}};
  int mask = IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
             IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
  if (checked(ibv_modify_qp(queue->qp, &receive, mask), "RTR") < 0) {
    if (defect("failed-transition-keeps-qp")) queue->qp = NULL;
    return -1;
  }
  // 7 retries mean "for ever", so only the request's deadline ends a send.
  struct ibv_qp_attr send = {.qp_state = IBV_QPS_RTS,
                             .timeout = 16,  // 268 ms
                             .retry_cnt = 7,
                             .rnr_retry = 7};
  const char* retries = getenv("NCCL_IB_RETRY_CNT");
  if (retries) send.retry_cnt = atoi(retries);
  if (defect("sends-are-not-retried")) send.retry_cnt = 0;
  mask = IBV_QP_STATE | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
         IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC;
  return checked(ibv_modify_qp(queue->qp, &send, mask), "RTS");
}

static void release(struct link* link) {
  struct queue* queue = link->resources;
  bool half_accepted = link->stage == ADMITTED || link->stage == AWAITING_READY;
  if (defect("accept-keeps-qp") && half_accepted) queue->qp = NULL;
  if (defect("close-keeps-mr")) queue->mr = NULL;
  if (queue->qp) ibv_destroy_qp(queue->qp);
  if (queue->mr) ibv_dereg_mr(queue->mr);
  if (queue->cq) ibv_destroy_cq(queue->cq);
  if (queue->pd) ibv_dealloc_pd(queue->pd);
  free(queue);
}

// Returns the completion's byte count, or -1.
static int complete(struct link* link, struct limit limit) {
  struct queue* queue = link->resources;
  struct limit grace = limit_in(NO_TIMEOUT, NO_CANCEL);
  struct pollfd peer = {.fd = link->fd, .events = POLLRDHUP};
  for (;;) {
    bool timed_out = limit_passed(limit), peer_gone = limit_passed(grace);
    struct ibv_wc completion;
    int count = ibv_poll_cq(queue->cq, 1, &completion);
    if (count < 0) return fail("ibv_poll_cq failed");
    if (count > 0 && completion.status == IBV_WC_SUCCESS) {
      return completion.opcode == IBV_WC_RECV ? completion.byte_len : 0;
    }
    if (count > 0) return fail("%s", ibv_wc_status_str(completion.status));
    if (peer_gone) return fail("the peer closed the connection");
    if (timed_out) return fail("timed out waiting for a completion");
    if (poll(&peer, 1, POLL_PAUSE_MS) > 0) {
      peer.fd = -1;
      grace = limit_in(CLOSE_GRACE_MS, NO_CANCEL);
    }
  }
}

static int write_message(struct link* link, struct frame message,
                         struct limit limit) {
  struct queue* queue = link->resources;
  int32_t done = 0;
  // Small writes are spared, or a busy machine would fail the runs with no
  // fault.
  if (defect("acks-must-come-at-once") && message.size > 4096) {
    limit = limit_in(5, NO_CANCEL);
  }
  do {
    int32_t size = message.size - done;
    if (size > CHUNK_BYTES) size = CHUNK_BYTES;
    queue->chunk.message_bytes = message.size;
    memcpy(queue->chunk.data, (const char*)message.data + done, size);
    struct ibv_sge span = span_of(queue, size);
    struct ibv_send_wr *refused,
        request = {.sg_list = &span, .num_sge = 1, .opcode = IBV_WR_SEND};
    if (checked(ibv_post_send(queue->qp, &request, &refused), "ibv_post_send") <
            0 ||
        complete(link, limit) < 0) {
      return -1;
    }
    done += size;
  } while (done < message.size);
  return 0;
}

static int read_message(struct link* link, void* data, size_t capacity,
                        struct limit limit) {
  struct queue* queue = link->resources;
  size_t done = 0, total;
  do {
    int received = complete(link, limit);
    if (received < 0) return -1;
    size_t size = received - offsetof(struct chunk, data);
    total = queue->chunk.message_bytes;
    if (total > capacity || size > total - done) {
      return fail("%zu bytes do not fit in %zu", total, capacity);
    }
    memcpy((char*)data + done, queue->chunk.data, size);
    done += size;
    if (post_receive(queue) < 0) return -1;
  } while (done < total);
  return done;
}

const struct medium verbs_medium = {.name = "verbs",
                                    .type = TYPE_VERBS,
                                    .prepare = prepare,
                                    .attach = attach,
                                    .release = release,
                                    .write = write_message,
                                    .read = read_message};
