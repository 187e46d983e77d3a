#ifndef GPU_KERNEL_H_
#define GPU_KERNEL_H_

#include <stddef.h>

// Queues the stand-in for NCCL's kernel, with a copy of its arguments.
int gpu_launch(void* stream, const void* arguments, size_t size);

#endif
