#ifndef GPU_STREAMS_H_
#define GPU_STREAMS_H_

#include "gpu/queues.h"

// NULL if the handle is no stream.
gpu_queue* gpu_queue_of(void* stream);

// Has the GPU's thread call the function in the stream's order.
int gpu_call_in_order(void* stream, void (*function)(void*), void* argument);

#endif
