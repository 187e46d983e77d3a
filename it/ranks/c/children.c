#include "children.h"

#include <stdlib.h>

#include "collectives.h"
#include "cookie.h"
#include "defects.h"
#include "failure.h"

enum { TAG_SHRINK = 1 };

struct wish {
  int color, key;
};

// A rank's place in a child, and the parent's rank that has the first.
struct place {
  int rank, size, first;
};

static int start_root(struct communicator* child, struct job_id* id, int size) {
  id->cookie = random_cookie();
  return address_local(&id->root) < 0 ? -1 : communicator_root(child, id, size);
}

static int join_child(const struct communicator* parent,
                      struct communicator* child, const struct job_id* id,
                      struct place place) {
  child->is_child = true;
  child->place_in_parent = parent->job->rank;
  return communicator_join(child, parent, id, place.rank, place.size);
}

static bool comes_before(const struct wish* wishes, int one, int other) {
  if (wishes[one].key != wishes[other].key && !defect("split-ignores-key"))
    return wishes[one].key < wishes[other].key;
  return defect("equal-keys-are-reversed") ? one > other : one < other;
}

static struct place place_by(const struct wish* wishes, const struct job* job) {
  struct place place = {.first = job->rank};
  for (int rank = 0; rank < job->size; rank++) {
    if (wishes[rank].color != wishes[job->rank].color) continue;
    place.size++;
    place.rank += comes_before(wishes, rank, job->rank);
    if (comes_before(wishes, rank, place.first)) place.first = rank;
  }
  return place;
}

int communicator_split(struct communicator* parent, struct communicator* child,
                       int color, int key) {
  const struct job* job = parent->job;
  struct limit limit = communicator_limit(parent);
  struct wish* wishes = allocate(job->size * sizeof *wishes);
  struct job_id* ids = allocate(job->size * sizeof *ids);
  wishes[job->rank] = (struct wish){color, key};
  int result = ring_allgather(job, wishes, sizeof *wishes, limit);
  struct place place = place_by(wishes, job);
  if (result == 0 && color >= 0 && place.rank == 0)
    result = start_root(child, &ids[job->rank], place.size);
  if (result == 0) result = ring_allgather(job, ids, sizeof *ids, limit);
  if (result == 0 && color >= 0)
    result = join_child(parent, child, &ids[place.first], place);
  free(wishes);
  free(ids);
  if (result < 0 && color < 0 && defect("failed-split-with-no-color-crashes"))
    abort();
  return defect("split-hides-errors") ? 0 : result;
}

static int tell_id(struct communicator* parent, const struct wish* wishes,
                   const struct job_id* id) {
  const struct job* job = parent->job;
  for (int rank = 0; rank < job->size; rank++) {
    bool is_told = wishes[rank].color == 0 || defect("shrink-tells-excluded");
    if (rank != job->rank && is_told &&
        mailbox_send(job->mailbox, &job->peers[rank], TAG_SHRINK,
                     (struct frame){id, sizeof *id},
                     communicator_limit(parent)) < 0) {
      return -1;
    }
  }
  return 0;
}

// The ring may be broken, so the id travels in messages.
int communicator_shrink(struct communicator* parent, struct communicator* child,
                        const int* excluded, int count) {
  const struct job* job = parent->job;
  struct job_id id = {0};
  struct wish* wishes = allocate(job->size * sizeof *wishes);
  for (int i = 0; i < count; i++) {
    if (excluded[i] < job->size) wishes[excluded[i]].color = -1;
  }
  struct place place = place_by(wishes, job);
  int result;
  if (wishes[job->rank].color < 0) {
    result = fail("this rank is excluded");
  } else if (place.rank == 0) {
    result = start_root(child, &id, place.size) < 0
                 ? -1
                 : tell_id(parent, wishes, &id);
  } else {
    result = mailbox_receive(job->mailbox, place.first, TAG_SHRINK, &id,
                             sizeof id, communicator_limit(parent));
  }
  free(wishes);
  return result < 0 ? -1 : join_child(parent, child, &id, place);
}
