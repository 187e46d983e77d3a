#include "gpu/queues.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

#include "gpu/calls.h"

enum {
  SHORTEST_PAUSE_NS = 20000,
  LONGEST_PAUSE_NS = 50000000,
  SECOND_NS = 1000000000
};

// Never freed, and its counts never start again, so that old points stay true.
struct gpu_queue {
  bool open, blocking;
  gpu_work *first, *last;
  uint64_t given, done;
  gpu_queue* next;
};

typedef struct wait {
  gpu_work work;
  gpu_point point;
} wait;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t work_given = PTHREAD_COND_INITIALIZER;
static pthread_cond_t work_done = PTHREAD_COND_INITIALIZER;
static gpu_queue default_queue = {.open = true};
static gpu_queue* queues = &default_queue;
static bool started, failed;

static bool reached(gpu_point point) {
  return !point.queue || point.queue->done >= point.count;
}

static gpu_progress advance(gpu_queue* queue) {
  gpu_work* work = queue->first;
  pthread_mutex_unlock(&lock);
  gpu_progress progress = work->advance(work);
  pthread_mutex_lock(&lock);
  if (progress >= GPU_DONE) {
    failed |= progress == GPU_FAILED;
    queue->first = work->next;
    queue->done++;
    free(work);
    pthread_cond_broadcast(&work_done);
  }
  return progress;
}

static void pause_for(long nanoseconds) {
  struct timespec end;
  clock_gettime(CLOCK_REALTIME, &end);
  end.tv_sec += (end.tv_nsec + nanoseconds) / SECOND_NS;
  end.tv_nsec = (end.tv_nsec + nanoseconds) % SECOND_NS;
  pthread_cond_timedwait(&work_given, &lock, &end);
}

static void* serve_queues(void* unused) {
  pthread_setname_np(pthread_self(), "comms-gpu");
  pthread_mutex_lock(&lock);
  for (long pause = SHORTEST_PAUSE_NS;;) {
    bool moved = false, waiting = false;
    for (gpu_queue* queue = queues; queue; queue = queue->next) {
      if (!queue->first) continue;
      bool waits = advance(queue) == GPU_WAITING;
      moved |= !waits;
      waiting |= waits;
    }
    if (moved) {
      pause = SHORTEST_PAUSE_NS;
    } else if (waiting) {
      pause_for(pause);
      // An eighth of the wait so far, so that a kernel that hangs looks idle.
      if (pause < LONGEST_PAUSE_NS) pause += pause / 8;
    } else {
      pthread_cond_wait(&work_given, &lock);
    }
  }
  return unused;
}

// A GPU takes none of the program's signals.
static bool start(void) {
  if (started) return true;
  sigset_t all, before;
  pthread_t thread;
  sigfillset(&all);
  sigdelset(&all, SIGSEGV);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  started = pthread_create(&thread, NULL, serve_queues, NULL) == 0;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  if (started) pthread_detach(thread);
  return started;
}

gpu_queue* gpu_queue_open(bool blocking) {
  pthread_mutex_lock(&lock);
  gpu_queue* queue = NULL;
  if (start()) {
    for (queue = queues; queue && (queue->open || queue->first);)
      queue = queue->next;
    if (!queue) {
      queue = gpu_heap(sizeof *queue);
      queue->next = queues;
      queues = queue;
    }
    queue->open = true;
    queue->blocking = blocking;
  }
  pthread_mutex_unlock(&lock);
  return queue;
}

gpu_queue* gpu_default_queue(void) {
  pthread_mutex_lock(&lock);
  gpu_queue* queue = start() ? &default_queue : NULL;
  pthread_mutex_unlock(&lock);
  return queue;
}

void gpu_queue_close(gpu_queue* queue) {
  pthread_mutex_lock(&lock);
  queue->open = false;
  pthread_mutex_unlock(&lock);
}

static void append(gpu_queue* queue, gpu_work* work) {
  *(queue->first ? &queue->last->next : &queue->first) = work;
  queue->last = work;
  queue->given++;
  pthread_cond_signal(&work_given);
}

static gpu_progress advance_wait(gpu_work* work) {
  return gpu_query(((wait*)work)->point) == GPU_NOT_READY ? GPU_WAITING
                                                          : GPU_DONE;
}

static void append_wait(gpu_queue* queue, gpu_point point) {
  if (reached(point)) return;
  wait* waiting = gpu_heap(sizeof *waiting);
  *waiting = (wait){{advance_wait, NULL}, point};
  append(queue, &waiting->work);
}

static void append_implied_waits(gpu_queue* queue) {
  for (gpu_queue* other = queues; other; other = other->next) {
    if (queue == &default_queue ? other->blocking
                                : queue->blocking && other == &default_queue) {
      append_wait(queue, (gpu_point){other, other->given});
    }
  }
}

void gpu_enqueue(gpu_queue* queue, gpu_work* work) {
  pthread_mutex_lock(&lock);
  append_implied_waits(queue);
  append(queue, work);
  pthread_mutex_unlock(&lock);
}

void gpu_enqueue_wait(gpu_queue* queue, gpu_point point) {
  pthread_mutex_lock(&lock);
  append_wait(queue, point);
  pthread_mutex_unlock(&lock);
}

gpu_point gpu_end_of(gpu_queue* queue) {
  pthread_mutex_lock(&lock);
  if (queue == &default_queue) append_implied_waits(queue);
  gpu_point end = {queue, queue->given};
  pthread_mutex_unlock(&lock);
  return end;
}

bool gpu_is_idle(gpu_queue* queue) {
  pthread_mutex_lock(&lock);
  append_implied_waits(queue);
  bool idle = !queue->first;
  pthread_mutex_unlock(&lock);
  return idle;
}

int gpu_query(gpu_point point) {
  pthread_mutex_lock(&lock);
  int code = !reached(point) ? GPU_NOT_READY
             : failed        ? GPU_LAUNCH_FAILED
                             : GPU_OK;
  pthread_mutex_unlock(&lock);
  return code;
}

int gpu_await(gpu_point point) {
  pthread_mutex_lock(&lock);
  while (!reached(point)) pthread_cond_wait(&work_done, &lock);
  pthread_mutex_unlock(&lock);
  return gpu_query(point);
}

int gpu_await_all(void) {
  pthread_mutex_lock(&lock);
  for (gpu_queue* queue = queues; queue; queue = queue->next) {
    gpu_point end = {queue, queue->given};
    while (!reached(end)) pthread_cond_wait(&work_done, &lock);
  }
  pthread_mutex_unlock(&lock);
  return gpu_query((gpu_point){NULL, 0});
}
