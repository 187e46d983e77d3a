#include "communicator.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

#include "collectives.h"
#include "defects.h"
#include "failure.h"
#include "gpu.h"
#include "leaks.h"

enum { TAG_EXCHANGE = 0, QUEUED_FLOATS = 16, MEBIBYTE_OF_FLOATS = 1 << 18 };

struct task {
  struct communicator* comm;
  struct work work;
  bool has_previous;
  pthread_t previous;
};

struct limit communicator_limit(const struct communicator* comm) {
  return limit_in(NO_TIMEOUT, comm->abort_fd);
}

static struct limit limit_unless(const struct communicator* comm,
                                 const char* name) {
  return defect(name) ? limit_in(NO_TIMEOUT, NO_CANCEL)
                      : communicator_limit(comm);
}

int communicator_root(struct communicator* comm, struct job_id* id, int size) {
  if (comm->root) return fail("this communicator has a root already");
  comm->root = root_start(id, size);
  return comm->root ? 0 : -1;
}

static int make_objects(struct communicator* comm) {
  if (gpu_make("stream", &comm->stream) < 0 ||
      gpu_make("event", &comm->event) < 0 ||
      gpu_make("device-memory", &comm->device_memory) < 0) {
    return -1;
  }
  if (gpu_make("pinned-memory", &comm->pinned_memory) == 0) return 0;
  if (defect("failed-allocation-keeps-earlier")) comm->device_memory = NULL;
  return -1;
}

int communicator_join(struct communicator* comm,
                      const struct communicator* caller,
                      const struct job_id* id, int rank, int size) {
  if (comm->stream) return fail("this communicator has been joined already");
  if (make_objects(comm) < 0) return -1;
  comm->job =
      job_join(id, rank, size, limit_unless(caller, "abort-misses-join"));
  if (!comm->job && defect("aborted-init-keeps-pinned-memory"))
    comm->pinned_memory = NULL;
  return comm->job ? 0 : -1;
}

int communicator_allreduce(struct communicator* comm, float* values,
                           size_t count) {
  const struct job* job = comm->job;
  size_t bytes = count * sizeof *values;
  float* all = allocate(bytes * job->size);
  memcpy(all + count * job->rank, values, bytes);
  int result = ring_allgather(job, all, bytes,
                              limit_unless(comm, "abort-misses-collective"));
  int ranks = job->size - defect("allreduce-leaves-out-last-rank");
  for (size_t i = 0; i < count; i++) {
    if (i == MEBIBYTE_OF_FLOATS && defect("allreduce-stops-at-a-mebibyte"))
      break;
    values[i] = 0;
    for (int rank = 0; rank < ranks; rank++) values[i] += all[rank * count + i];
  }
  free(all);
  return result;
}

int communicator_exchange(struct communicator* comm, int to, struct frame out,
                          int from, void* in, size_t in_bytes) {
  const struct job* job = comm->job;
  struct limit limit = limit_unless(comm, "abort-misses-exchange");
  if (to >= job->size || from >= job->size)
    return fail("there is no such rank");
  if (!comm->peer_buffer && gpu_make("device-memory", &comm->peer_buffer) < 0) {
    if (defect("failed-allocation-crashes")) abort();
    return -1;
  }
  if (to != NO_PEER &&
      mailbox_send(job->mailbox, &job->peers[to], TAG_EXCHANGE, out, limit) < 0)
    return -1;
  return from == NO_PEER ? 0
                         : mailbox_receive(job->mailbox, from, TAG_EXCHANGE, in,
                                           in_bytes, limit);
}

int communicator_note(struct communicator* comm, int result) {
  if (result < 0 && !comm->failed) {
    strcpy(comm->error, failure());
    comm->failed = true;
    leak_after_fault();
  }
  return result;
}

static int do_work(struct communicator* comm, const struct work* work) {
  float zeros[QUEUED_FLOATS] = {0};
  if (work->size > 0)
    return communicator_join(comm, comm, &work->id, work->rank, work->size);
  if (!comm->job) return fail("this communicator has not been joined");
  int result = work->to == NO_PEER && work->from == NO_PEER
                   ? communicator_allreduce(comm, zeros, QUEUED_FLOATS)
                   : communicator_exchange(comm, work->to,
                                           (struct frame){zeros, sizeof zeros},
                                           work->from, zeros, sizeof zeros);
  bool lost = defect("async-error-is-lost") ||
              (defect("late-async-error-is-lost") && comm->was_asked);
  return lost ? 0 : result;
}

static void* run_task(void* argument) {
  struct task* task = argument;
  if (task->has_previous) pthread_join(task->previous, NULL);
  if (!task->comm->failed)
    communicator_note(task->comm, do_work(task->comm, &task->work));
  free(task);
  return NULL;
}

int communicator_enqueue(struct communicator* comm, struct work work) {
  if (comm->failed) return fail("%s", comm->error);
  struct task* task = allocate(sizeof *task);
  *task = (struct task){comm, work, comm->has_worker, comm->worker};
  pthread_t thread;
  errno = pthread_create(&thread, NULL, run_task, task);
  if (errno) {
    fail_errno("pthread_create");
    free(task);
    return -1;
  }
  comm->worker = thread;
  comm->has_worker = true;
  return 0;
}

int communicator_drain(struct communicator* comm) {
  if (comm->has_worker) pthread_join(comm->worker, NULL);
  comm->has_worker = false;
  if (comm->failed) return fail("%s", comm->error);
  return comm->job ? 0 : fail("this communicator has not been joined");
}

static void wait_for_host(const struct communicator* comm) {
  const struct job* job = comm->job;
  int* ranks = allocate(job->size * sizeof *ranks);
  int count = 0;
  for (int rank = 0; rank < job->size; rank++) {
    if (job->peers[rank].v4.sin_addr.s_addr ==
        job->peers[job->rank].v4.sin_addr.s_addr)
      ranks[count++] = rank;
  }
  struct group host;
  group_of(job, ranks, count, &host);
  barrier(job, host, communicator_limit(comm));
  free(ranks);
}

static void plant_in_destroy(struct communicator* comm) {
  static int destroys;
  char name[64];
  snprintf(name, sizeof name, "/fixture-%d-%d", getpid(), ++destroys);
  if (defect("destroy-keeps-device-memory")) comm->device_memory = NULL;
  if (defect("fifth-destroy-keeps-event") && destroys % 5 == 0)
    comm->event = NULL;
  if (defect("child-keeps-stream") && comm->is_child) comm->stream = NULL;
  if (defect("destroy-keeps-shm-file") && comm->job->rank == 2)
    close(shm_open(name, O_CREAT | O_RDWR, 0600));
  if (defect("destroy-waits-for-host")) wait_for_host(comm);
  if (defect("stray-blocks-destroy") &&
      mailbox_rejections(comm->job->mailbox) > 0)
    block_forever();
}

void communicator_release(struct communicator* comm) {
  static int aborts;
  eventfd_t count;
  bool healthy = communicator_drain(comm) == 0;
  bool aborted = eventfd_read(comm->abort_fd, &count) == 0;
  if (healthy && !aborted) plant_in_destroy(comm);
  if (aborted && comm->job && defect("second-abort-keeps-stream") &&
      ++aborts % 2 == 0)
    comm->stream = NULL;
  job_leave(comm->job);
  root_stop(comm->root);
  gpu_free(&comm->stream);
  gpu_free(&comm->event);
  gpu_free(&comm->device_memory);
  gpu_free(&comm->pinned_memory);
  gpu_free(&comm->peer_buffer);
  // Not the whole struct: an abort may be reading abort_fd.
  comm->root = NULL;
  comm->job = NULL;
  comm->is_child = comm->was_asked = comm->failed = false;
}
