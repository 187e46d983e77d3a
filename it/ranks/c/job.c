#include "job.h"

#include <stdlib.h>
#include <string.h>

#include "collectives.h"
#include "cookie.h"
#include "defects.h"
#include "failure.h"
#include "leaks.h"

static int await_answer(struct acceptor* acceptor, union address* next,
                        struct limit limit) {
  struct client client;
  int found = acceptor_next(acceptor, limit, &client);
  if (found <= 0)
    return found < 0 ? -1 : fail("timed out waiting for the root");
  memcpy(next, client_frame(&client, 0).data, sizeof *next);
  client_close(&client);
  return 0;
}

static int check_in(const struct job_id* id, struct check_in* in,
                    union address* next, struct limit limit) {
  struct acceptor_rules rules = {
      ROLE_RANK, id->cookie, TYPE_BOOTSTRAP, 1, {sizeof *next}};
  struct acceptor* acceptor = acceptor_open(&in->answer_to, rules);
  if (!acceptor) return -1;
  struct handshake handshake = {
      id->cookie, TYPE_BOOTSTRAP, 1, {{in, sizeof *in}}};
  // A root at a fixed address may start after its ranks.
  enum delivery delivery =
      id->cookie == FIXED_ADDRESS_COOKIE ? ONCE_LISTENING : CONFIRMED;
  int fd = tcp_deliver(&id->root, &handshake, delivery, limit);
  int result = fd < 0 ? fail("cannot reach the root: %s", failure()) : 0;
  close_fd(&fd);
  if (result == 0) result = await_answer(acceptor, next, limit);
  if (result < 0 && defect("failed-join-keeps-listener")) return -1;
  acceptor_close(acceptor);
  return result;
}

static int form_ring(struct job* job, const union address* next,
                     struct limit limit) {
  if (defect("ring-of-one-is-refused") && job->size == 1) {
    return fail("the next rank is this rank");
  }
  job->to_next =
      mailbox_send(job->mailbox, next, TAG_RING, (struct frame){0}, limit);
  if (job->to_next < 0)
    return fail("cannot reach the next rank: %s", failure());
  int previous = (job->rank + job->size - 1) % job->size;
  job->from_previous =
      mailbox_receive(job->mailbox, previous, TAG_RING, NULL, 0, limit);
  if (job->from_previous < 0) return -1;
  return ring_allgather(job, job->peers, sizeof *job->peers, limit);
}

static int enter(struct job* job, const struct job_id* id, struct limit limit) {
  struct check_in in = {.rank = job->rank, .size = job->size};
  union address next;
  if (address_local(&in.mailbox) < 0) return -1;
  if (defect("advertises-loopback") && id->cookie == FIXED_ADDRESS_COOKIE) {
    in.mailbox = address_loopback();
  }
  in.answer_to = in.mailbox;
  job->mailbox = mailbox_open(&in.mailbox, id->cookie, job->rank, job->size);
  if (!job->mailbox || check_in(id, &in, &next, limit) < 0) return -1;
  job->peers[job->rank] = in.mailbox;
  return form_ring(job, &next, limit);
}

struct job* job_join(const struct job_id* id, int rank, int size,
                     struct limit limit) {
  if (rank < 0 || rank >= size) {
    fail("rank %d is not in a job of %d", rank, size);
    return NULL;
  }
  struct job* job = allocate(sizeof *job);
  *job = (struct job){rank, size, NULL, allocate(size * sizeof *job->peers),
                      -1,   -1,   0};
  if (enter(job, id, limit) == 0) return job;
  job_leave(job);
  return NULL;
}

void job_leave(struct job* job) {
  if (!job) return;
  delay_close(job->from_previous);
  delay_close(job->to_next);
  tcp_end(&job->from_previous);
  tcp_end(&job->to_next);
  mailbox_close(job->mailbox);
  free(job->peers);
  free(job);
}
