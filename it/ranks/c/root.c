#include "root.h"

#include <stdlib.h>
#include <string.h>

#include "defects.h"
#include "failure.h"
#include "leaks.h"
#include "worker.h"

enum { ANSWER_TIMEOUT_MS = 30000 };

struct root {
  struct worker worker;
  uint64_t cookie;
  int size;
  _Atomic int arrived;
  struct check_in* ranks;  // size is 0 in those that are missing
};

static int record(struct root* root, struct frame frame) {
  struct check_in in;
  memcpy(&in, frame.data, sizeof in);
  if (in.size != root->size) {
    if (defect("size-mismatch-crashes-root")) abort();
    return fail("a job of %d ranks, not %d", in.size, root->size);
  }
  if (in.rank < 0 || in.rank >= root->size) {
    return fail("rank %d is out of range", in.rank);
  }
  if (!address_valid(&in.answer_to) || !address_valid(&in.mailbox)) {
    return fail("rank %d has no address", in.rank);
  }
  if (defect("root-assumes-arrival-order")) in.rank = root->arrived;
  if (root->ranks[in.rank].size != 0) {
    if (defect("duplicate-rank-crashes-root")) abort();
    return fail("rank %d has checked in already", in.rank);
  }
  root->ranks[in.rank] = in;
  root->arrived++;
  return 0;
}

static int collect(struct root* root) {
  struct acceptor* acceptor = root->worker.acceptor;
  while (root->arrived < root->size) {
    struct client client;
    if (acceptor_next(acceptor, root->worker.limit, &client) < 0) return -1;
    if (record(root, client_frame(&client, 0)) == 0) {
      delay_close(client.fd);
      client_close(&client);
    } else if (acceptor_reject(acceptor, &client) < 0) {
      return -1;
    }
  }
  return 0;
}

static void answer(const struct root* root, int rank) {
  int next = (rank + 1) % root->size;
  if (defect("root-forgets-to-wrap") && next == 0) return;
  if (defect("root-counts-in-a-byte")) next = (uint8_t)next;
  struct handshake handshake = {
      root->cookie,
      TYPE_BOOTSTRAP,
      1,
      {{&root->ranks[next].mailbox, sizeof(union address)}}};
  struct limit limit =
      limit_in(ANSWER_TIMEOUT_MS, root->worker.limit.cancel_fd);
  int fd =
      tcp_deliver(&root->ranks[rank].answer_to, &handshake, SEND_ONLY, limit);
  if (fd < 0) log_failure("the root cannot answer a rank");
  close_fd(&fd);
}

static void serve(void* argument) {
  struct root* root = argument;
  if (collect(root) < 0) {
    log_failure("the root ends");
    return;
  }
  if (acceptor_rejections(root->worker.acceptor) > 0) leak_after_fault();
  for (int rank = 0; rank < root->size; rank++) answer(root, rank);
}

static void release(struct root* root) {
  free(root->ranks);
  free(root);
}

struct root* root_start(struct job_id* id, int size) {
  struct acceptor_rules rules = {
      ROLE_ROOT, id->cookie, TYPE_BOOTSTRAP, 1, {sizeof(struct check_in)}};
  struct root* root = allocate(sizeof *root);
  root->cookie = id->cookie;
  root->size = size;
  root->ranks = allocate(size * sizeof *root->ranks);
  if (worker_start(&root->worker, &id->root, rules, serve, root) == 0) {
    return root;
  }
  release(root);
  return NULL;
}

void root_stop(struct root* root) {
  if (!root) return;
  bool waiting = root->arrived < root->size;
  if ((defect("leave-keeps-waiting-root") && waiting) ||
      (defect("leave-keeps-half-joined-root") && waiting &&
       root->arrived > 0)) {
    return;
  }
  worker_stop(&root->worker);
  release(root);
}
