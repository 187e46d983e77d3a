// Turns NCCL's descriptions of work into transfers.
#ifndef GPU_OPERATIONS_H_
#define GPU_OPERATIONS_H_

#include "gpu/nccl.h"
#include "gpu/transfer.h"

typedef struct gpu_channel {
  const char* comm;
  const char* state;  // ncclDevChannel
  size_t id;
} gpu_channel;

// These fill in this channel's transfers and return how many there are, or -1
// for what is not served.

// At most one.
int gpu_plan_collective(const gpu_channel* channel,
                        const gpu_function* function, const char* work,
                        gpu_transfer* out);

// At most two, which must run side by side.
int gpu_plan_send_and_receive(const gpu_channel* channel, const char* work,
                              gpu_transfer* out);

#endif
