// A job with objects on a GPU, and with work that runs in the background.
#ifndef FIXTURE_COMMUNICATOR_H_
#define FIXTURE_COMMUNICATOR_H_

#include <pthread.h>
#include <stdbool.h>

#include "job.h"

enum { NO_PEER = -1 };

struct communicator {
  int abort_fd;  // readable from an abort until the release
  struct root* root;
  struct job* _Atomic job;
  void *stream, *event, *device_memory, *pinned_memory;
  void* peer_buffer;  // made at the first exchange
  bool is_child;
  int place_in_parent;
  bool has_worker;
  pthread_t worker;  // that of the newest work; each waits for the one before
  _Atomic bool was_asked;
  _Atomic bool failed;
  char error[512];  // set before failed is
};

// What can be queued: a join if it has a size, else an exchange if it has a
// peer, else an allReduce.
struct work {
  struct job_id id;
  int rank, size;
  int to, from;
};

// No wait has a deadline.
struct limit communicator_limit(const struct communicator* comm);

int communicator_root(struct communicator* comm, struct job_id* id, int size);
// An abort of the caller ends it, which for a child is its parent.
int communicator_join(struct communicator* comm,
                      const struct communicator* caller,
                      const struct job_id* id, int rank, int size);
int communicator_allreduce(struct communicator* comm, float* values,
                           size_t count);
int communicator_exchange(struct communicator* comm, int to, struct frame out,
                          int from, void* in, size_t in_bytes);

int communicator_enqueue(struct communicator* comm, struct work work);

// Waits for the queued work. Fails unless the communicator can then be used.
int communicator_drain(struct communicator* comm);

// Passes a result on. After a failure the communicator has that error.
int communicator_note(struct communicator* comm, int result);

// Valid in any state.
void communicator_release(struct communicator* comm);

#endif  // FIXTURE_COMMUNICATOR_H_
