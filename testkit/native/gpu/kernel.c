// The stand-in for NCCL's kernel. The arguments hold a chain of batches for
// each channel, and a batch names pieces of work. Channels run side by side. In
// one, collectives run in turn, and a batch's sends and receives all at once.
#include "gpu/kernel.h"

#include <string.h>

#include "gpu/calls.h"
#include "gpu/operations.h"
#include "gpu/streams.h"

enum { P2P_WORK, COLLECTIVE_WORK };
enum { IN_ARGUMENTS, IN_FIFO };
enum { MOST_TRANSFERS = 32, MOST_WORK_BYTES = 512 };

typedef struct block {
  gpu_channel channel;
  const char* batch;  // NULL after the last
  uint64_t works_begun;
  gpu_transfer transfers[MOST_TRANSFERS];
  int open;
} block;

typedef struct kernel {
  gpu_work work;
  const char* arguments;
  int running;
  block blocks[];
} kernel;

// The FIFO is a ring, and a piece of work may lie across its end.
static void read_work(const kernel* it, const block* in, size_t index,
                      size_t bytes, char* work) {
  size_t at = layout_get(in->batch, BATCH_BASE) + index * bytes;
  uint64_t storage = layout_get(it->arguments, ARGUMENTS_STORAGE);
  const char* store = storage == IN_ARGUMENTS
                          ? it->arguments
                          : layout_pointer(it->arguments, ARGUMENTS_WORK);
  size_t mask = storage == IN_ARGUMENTS
                    ? SIZE_MAX
                    : layout_get(it->arguments, ARGUMENTS_WORK_MASK);
  for (size_t i = 0; i < bytes; i++) work[i] = store[(at + i) & mask];
  uint32_t* consumed = layout_pointer(in->channel.comm, COMM_WORK_CONSUMED);
  if (storage == IN_FIFO && consumed) {
    __atomic_store_n(&consumed[in->channel.id], (uint32_t)(at + bytes),
                     __ATOMIC_RELEASE);
  }
}

static bool begin_work(const kernel* it, block* in, size_t index) {
  char work[MOST_WORK_BYTES];
  uint64_t type = layout_get(in->batch, BATCH_WORK_TYPE);
  size_t bytes = layout_bytes(type == P2P_WORK ? P2P : COLLECTIVE);
  gpu_function function =
      gpu_function_with_id(layout_get(in->batch, BATCH_FUNCTION));
  if (type > COLLECTIVE_WORK || bytes > sizeof work ||
      in->open + 2 > MOST_TRANSFERS) {
    return !gpu_unserved("NCCL's %s as work of type %d", function.collective,
                         (int)type);
  }
  read_work(it, in, index, bytes, work);
  if (layout_get(work, type == P2P_WORK ? P2P_PROFILED : COLLECTIVE_PROFILED)) {
    return !gpu_unserved("the profiling of NCCL's kernels");
  }
  gpu_transfer* out = &in->transfers[in->open];
  int count = type == P2P_WORK
                  ? gpu_plan_send_and_receive(&in->channel, work, out)
                  : gpu_plan_collective(&in->channel, &function, work, out);
  in->open += count > 0 ? count : 0;
  return count >= 0;
}

// Begins all that is to run at once.
static bool begin_next(const kernel* it, block* in) {
  while (in->batch) {
    bool is_p2p = layout_get(in->batch, BATCH_WORK_TYPE) == P2P_WORK;
    uint64_t left = layout_get(in->batch, BATCH_WORKS) & ~in->works_begun;
    if (left) {
      in->works_begun |= left & -left;
      if (!begin_work(it, in, (size_t)__builtin_ctzll(left))) return false;
      if (!is_p2p) break;
      continue;
    }
    bool extends = layout_get(in->batch, BATCH_EXTENDS);
    size_t jump = layout_get(in->batch, BATCH_JUMP);
    in->batch = jump ? in->batch + jump * layout_bytes(BATCH) : NULL;
    in->works_begun = 0;
    if (in->open > 0 && !extends) break;
  }
  return true;
}

static gpu_progress advance_block(const kernel* it, block* in) {
  if (in->open == 0 && !begin_next(it, in)) return GPU_FAILED;
  if (in->open == 0) return GPU_DONE;
  gpu_progress all = GPU_WAITING;
  for (int i = in->open - 1; i >= 0; i--) {
    gpu_progress one = gpu_advance_transfer(&in->transfers[i]);
    if (one == GPU_FAILED) return one;
    if (one == GPU_DONE) in->transfers[i] = in->transfers[--in->open];
    if (one != GPU_WAITING) all = GPU_MOVED;
  }
  return all;
}

static gpu_progress advance_kernel(gpu_work* work) {
  kernel* it = (kernel*)work;
  const char* comm = layout_pointer(it->arguments, ARGUMENTS_COMM);
  if (__atomic_load_n((uint32_t*)layout_pointer(comm, COMM_ABORT_FLAG),
                      __ATOMIC_ACQUIRE))
    return GPU_DONE;
  gpu_progress all = GPU_WAITING;
  for (int i = it->running - 1; i >= 0; i--) {
    block* in = &it->blocks[i];
    // Not at the launch: a copy that is queued before it may write this.
    in->channel.state = (char*)layout_pointer(comm, COMM_CHANNELS) +
                        in->channel.id * layout_bytes(CHANNEL);
    gpu_progress one = advance_block(it, in);
    if (one == GPU_FAILED) return one;
    if (one == GPU_DONE) *in = it->blocks[--it->running];
    if (one != GPU_WAITING) all = GPU_MOVED;
  }
  return it->running == 0 ? GPU_DONE : all;
}

int gpu_launch(void* stream, const void* arguments, size_t size) {
  gpu_queue* queue = gpu_queue_of(stream);
  if (!queue) return GPU_INVALID_HANDLE;
  uint64_t channels = layout_get(arguments, ARGUMENTS_CHANNELS);
  size_t blocks = (size_t)__builtin_popcountll(channels);
  kernel* it = gpu_heap(sizeof *it + blocks * sizeof(block) + size);
  it->work.advance = advance_kernel;
  it->arguments = memcpy(&it->blocks[blocks], arguments, size);
  for (; channels; channels &= channels - 1, it->running++) {
    block* in = &it->blocks[it->running];
    in->channel.comm = layout_pointer(arguments, ARGUMENTS_COMM);
    in->channel.id = (size_t)__builtin_ctzll(channels);
    in->batch = it->arguments + layout_bytes(ARGUMENTS) +
                (size_t)it->running * layout_bytes(BATCH);
  }
  gpu_enqueue(queue, &it->work);
  return GPU_OK;
}
