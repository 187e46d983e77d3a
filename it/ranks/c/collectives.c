#include "collectives.h"

#include "defects.h"
#include "failure.h"

enum { SLICE_MS = 25, LARGE_SLICE_BYTES = 64 << 10 };

int group_of(const struct job* job, const int* ranks, int size,
             struct group* group) {
  *group = (struct group){ranks, size, ranks ? -1 : job->rank};
  for (int i = 0; ranks && i < size; i++) {
    if (ranks[i] == job->rank) group->own_index = i;
  }
  return group->own_index < 0 ? fail("rank %d is no member", job->rank) : 0;
}

static int index_at(struct group group, int distance) {
  return (group.own_index + group.size + distance) % group.size;
}

static int rank_at(struct group group, int distance) {
  int index = index_at(group, distance);
  return group.ranks ? group.ranks[index] : index;
}

// Sends and receives at once, so that slices larger than the sockets' buffers
// cannot deadlock the ring.
static int exchange(const struct job* job, const char* out, char* in,
                    size_t size, struct limit limit) {
  size_t sent = 0, received = 0;
  if (defect("allgather-sends-first")) {
    if (tcp_send(job->to_next, out, size, limit) < 0) return -1;
    sent = size;
  }
  // Large slices only: a lost packet can delay the small ones of a join too.
  bool impatient =
      defect("slow-slice-is-an-error") && size >= LARGE_SLICE_BYTES;
  struct limit patience = limit_in(SLICE_MS, limit.cancel_fd);
  while (sent < size || received < size) {
    struct pollfd fds[3] = {
        {.fd = sent < size ? job->to_next : -1, .events = POLLOUT},
        {.fd = received < size ? job->from_previous : -1, .events = POLLIN}};
    int ready = limit_poll(limit, fds, 2);
    if (impatient && limit_passed(patience)) ready = 0;
    if (ready <= 0) return ready < 0 ? -1 : fail("timed out in the ring");
    ssize_t wrote = 0, got = 0;
    if (fds[0].revents) {
      wrote = tcp_send_some(job->to_next, out + sent, size - sent);
    }
    if (fds[1].revents) {
      got =
          tcp_receive_some(job->from_previous, in + received, size - received);
    }
    if (wrote < 0 || got < 0) {
      if (defect("broken-ring-spins")) spin_forever();
      if (defect("lost-peer-is-looked-up"))
        address_look_up(&job->peers[(job->rank + 1) % job->size]);
      return fail("the ring is broken: %s", failure());
    }
    sent += wrote;
    received += got;
  }
  return 0;
}

int ring_allgather(const struct job* job, void* slices, size_t slice_bytes,
                   struct limit limit) {
  struct group all = {NULL, job->size, job->rank};
  size_t moved = slice_bytes;
  if (defect("allgather-moves-one-page") && moved > 4096) moved = 4096;
  for (int step = 0; step < job->size - 1; step++) {
    char* out = (char*)slices + index_at(all, -step) * slice_bytes;
    char* in = (char*)slices + index_at(all, -step - 1) * slice_bytes;
    if (exchange(job, out, in, moved, limit) < 0) return -1;
  }
  return 0;
}

int group_allgather(const struct job* job, struct group group, void* slices,
                    size_t slice_bytes, struct limit limit) {
  struct frame own = {(char*)slices + group.own_index * slice_bytes,
                      slice_bytes};
  for (int distance = 1; distance < group.size; distance++) {
    int index = index_at(group, -distance);
    if (defect("group-slices-overwrite-own")) index = group.own_index;
    if (mailbox_send(job->mailbox, &job->peers[rank_at(group, distance)],
                     TAG_GATHER, own, limit) < 0 ||
        mailbox_receive(job->mailbox, rank_at(group, -distance), TAG_GATHER,
                        (char*)slices + index * slice_bytes, slice_bytes,
                        limit) < 0) {
      return -1;
    }
  }
  return 0;
}

// The dissemination algorithm.
int barrier(const struct job* job, struct group group, struct limit limit) {
  int reach = group.size;
  int32_t tag = TAG_BARRIER;
  // The count is to keep barriers apart from gathers, but ranks outside a
  // subset fall behind in it.
  if (defect("subset-gather-skews-barrier") && group.ranks)
    tag = TAG_GATHER - 1 - job->subset_gathers;
  if (defect("barrier-skips-last-round")) reach = (reach + 1) / 2;
  for (int distance = 1; distance < reach; distance *= 2) {
    if (mailbox_send(job->mailbox, &job->peers[rank_at(group, distance)], tag,
                     (struct frame){0}, limit) < 0 ||
        mailbox_receive(job->mailbox, rank_at(group, -distance), tag, NULL, 0,
                        limit) < 0) {
      return -1;
    }
  }
  return 0;
}
