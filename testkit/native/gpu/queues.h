// The order in which the GPU works. One thread serves all queues, so a leaked
// stream leaks no thread, and a waiting kernel holds up only its own queue.
#ifndef GPU_QUEUES_H_
#define GPU_QUEUES_H_

#include <stdbool.h>
#include <stdint.h>

typedef enum gpu_progress {
  GPU_WAITING,
  GPU_MOVED,
  GPU_DONE,
  GPU_FAILED
} gpu_progress;

// The first member of a block from gpu_heap, which is freed when it has ended.
typedef struct gpu_work {
  gpu_progress (*advance)(struct gpu_work* work);  // never blocks
  struct gpu_work* next;
} gpu_work;

typedef struct gpu_queue gpu_queue;

// All that a queue had been given at one moment. Stays valid for good.
typedef struct gpu_point {
  gpu_queue* queue;
  uint64_t count;
} gpu_point;

// A blocking queue and the default one wait for each other. NULL if the GPU's
// thread cannot start.
gpu_queue* gpu_queue_open(bool blocking);
gpu_queue* gpu_default_queue(void);

// What it holds still runs.
void gpu_queue_close(gpu_queue* queue);

void gpu_enqueue(gpu_queue* queue, gpu_work* work);
void gpu_enqueue_wait(gpu_queue* queue, gpu_point point);

// Whether new work would have nothing to wait for.
bool gpu_is_idle(gpu_queue* queue);
gpu_point gpu_end_of(gpu_queue* queue);

// These give a result code. After a failed kernel it is an error for good, as
// on a real GPU.
int gpu_query(gpu_point point);
int gpu_await(gpu_point point);
int gpu_await_all(void);

#endif
