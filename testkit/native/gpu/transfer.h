// The kernel's side of NCCL's Simple protocol. A connection is a ring of eight
// slots: the sender fills one and raises the tail, the receiver empties it and
// raises the head. At the other end is NCCL's proxy, or a rank of the same
// host.
#ifndef GPU_TRANSFER_H_
#define GPU_TRANSFER_H_

#include "gpu/layout.h"
#include "gpu/queues.h"

typedef void (*gpu_sum)(void* out, const void* one, const void* other,
                        size_t bytes);

// One chunk's way through this rank. What is received and the input are added
// if there are both; the result is sent, put into the output, or both.
typedef struct gpu_move {
  bool receives, sends;
  const char* input;
  char* output;
  size_t bytes;
} gpu_move;

typedef struct gpu_transfer {
  // Gives the nth move; false after the last.
  bool (*plan)(const struct gpu_transfer* transfer, size_t n, gpu_move* move);
  char *from, *to;  // ncclConnInfo, or NULL
  size_t slices, steps_per_slice, least_slice_bytes, element_bytes;
  gpu_sum sum;

  // For the plan.
  const char* input;
  char* output;
  size_t start, bytes, chunk_bytes, bytes_of_all_channels;
  const int* ring;  // the ranks in its order, from this one on
  size_t ranks, ring_index;
  int root;

  bool begun;
  size_t moves_done, slices_done;
} gpu_transfer;

// The first index is for collectives, the second for sends and receives.
char* gpu_connection(const char* channel, int peer, layout_item direction,
                     size_t index);

gpu_progress gpu_advance_transfer(gpu_transfer* transfer);

#endif
