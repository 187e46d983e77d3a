// Collectives on a ring. Each plan makes as many moves as NCCL's proxy expects.
#include <string.h>

#include "gpu/calls.h"
#include "gpu/operations.h"

enum { GRAIN_BYTES = 512, SLOTS = 8, SIMPLE = 2 };

#define DEFINE_SUM(name, type)                                     \
  static void name(void* out, const void* one, const void* other,  \
                   size_t bytes) {                                 \
    for (size_t i = 0; i < bytes / sizeof(type); i++) {            \
      ((type*)out)[i] =                                            \
          (type)(((const type*)one)[i] + ((const type*)other)[i]); \
    }                                                              \
  }
DEFINE_SUM(sum_u8, uint8_t)
DEFINE_SUM(sum_u32, uint32_t)
DEFINE_SUM(sum_u64, uint64_t)
DEFINE_SUM(sum_f32, float)
DEFINE_SUM(sum_f64, double)

// NCCL adds signed numbers as unsigned ones, and counts bytes where it only
// copies.
static const struct type {
  const char* name;
  size_t bytes;
  gpu_sum sum;
} kTypes[] = {{"", 1, NULL},       {"u8", 1, sum_u8},   {"u32", 4, sum_u32},
              {"u64", 8, sum_u64}, {"f32", 4, sum_f32}, {"f64", 8, sum_f64},
              {NULL, 0, NULL}};

static size_t part(size_t total, size_t at, size_t most) {
  return at >= total ? 0 : total - at < most ? total - at : most;
}

// Each round takes one chunk for each rank. A chunk is summed on its way round
// the ring, and the sum goes round once more.
static bool all_reduce(const gpu_transfer* it, size_t n, gpu_move* move) {
  size_t moves = 2 * it->ranks - 1, step = n % moves, chunk = it->chunk_bytes;
  size_t round = n / moves * it->ranks * chunk;
  if (round >= it->bytes) return false;
  if (it->bytes - round < it->ranks * chunk) {
    size_t elements = (it->bytes - round) / it->element_bytes;
    chunk = ((elements + it->ranks - 1) / it->ranks * it->element_bytes + 15) /
            16 * 16;
  }
  size_t at = round + (it->ring_index + moves - step) % it->ranks * chunk;
  *move = (gpu_move){
      .receives = step > 0,
      .sends = step < moves - 1,
      .input = step < it->ranks ? it->input + it->start + at : NULL,
      .output = step >= it->ranks - 1 ? it->output + it->start + at : NULL,
      .bytes = part(it->bytes, at, chunk)};
  return true;
}

static bool all_gather(const gpu_transfer* it, size_t n, gpu_move* move) {
  size_t step = n % it->ranks, at = n / it->ranks * it->chunk_bytes;
  size_t owner = (size_t)it->ring[(it->ranks - step) % it->ranks];
  *move = (gpu_move){
      .receives = step > 0,
      .sends = step < it->ranks - 1,
      .input = step == 0 ? it->input + it->start + at : NULL,
      .output = it->output + owner * it->bytes_of_all_channels + it->start + at,
      .bytes = part(it->bytes, at, it->chunk_bytes)};
  return at < it->bytes;
}

static bool reduce_scatter(const gpu_transfer* it, size_t n, gpu_move* move) {
  size_t step = n % it->ranks, at = n / it->ranks * it->chunk_bytes;
  size_t owner = (size_t)it->ring[it->ranks - 1 - step];
  *move = (gpu_move){
      .receives = step > 0,
      .sends = step < it->ranks - 1,
      .input = it->input + owner * it->bytes_of_all_channels + it->start + at,
      .output = step == it->ranks - 1 ? it->output + it->start + at : NULL,
      .bytes = part(it->bytes, at, it->chunk_bytes)};
  return at < it->bytes;
}

static bool broadcast(const gpu_transfer* it, size_t n, gpu_move* move) {
  size_t at = n * it->chunk_bytes;
  bool is_root = it->ring[0] == it->root;
  *move = (gpu_move){.receives = !is_root,
                     .sends = it->ring[1] != it->root,
                     .input = is_root ? it->input + it->start + at : NULL,
                     .output = it->output + it->start + at,
                     .bytes = part(it->bytes, at, it->chunk_bytes)};
  return at < it->bytes;
}

static bool reduce(const gpu_transfer* it, size_t n, gpu_move* move) {
  size_t at = n * it->chunk_bytes;
  bool is_root = it->ring[0] == it->root;
  *move = (gpu_move){.receives = it->ring[it->ranks - 1] != it->root,
                     .sends = !is_root,
                     .input = it->input + it->start + at,
                     .output = is_root ? it->output + it->start + at : NULL,
                     .bytes = part(it->bytes, at, it->chunk_bytes)};
  return at < it->bytes;
}

static const struct collective {
  const char* name;
  bool (*plan)(const gpu_transfer*, size_t, gpu_move*);
  size_t slices;  // of a chunk; a slice has as many steps
  bool reduces;
} kCollectives[] = {{"AllReduce", all_reduce, 2, true},
                    {"AllGather", all_gather, 2, false},
                    {"ReduceScatter", reduce_scatter, 2, true},
                    {"Broadcast", broadcast, 1, false},
                    {"Reduce", reduce, 1, true},
                    {NULL, NULL, 0, false}};

static int refusal(const gpu_function* function,
                   const struct collective* collective,
                   const struct type* type) {
  const char* name = function->collective;
  if (!collective->name) return gpu_unserved("NCCL's %s", name);
  if (!type->name || collective->reduces != (type->sum != NULL))
    return gpu_unserved("%s of the data type %s", name, function->type);
  if (type->sum && strcmp(function->reduction, "Sum") != 0) {
    return gpu_unserved("%s with the reduction %s", name, function->reduction);
  }
  if (strcmp(function->algorithm, "Ring") != 0) {
    return gpu_unserved(
        "%s with an algorithm that is %s; leave NCCL_ALGO unset", name,
        function->algorithm);
  }
  if (strcmp(function->protocol, "Simple") != 0) {
    return gpu_unserved("%s with the protocol %s; leave NCCL_PROTO unset", name,
                        function->protocol);
  }
  return GPU_OK;
}

// The lowest and the highest channel have parts of their own size.
static void take_part(const char* work, size_t channel, gpu_transfer* out) {
  size_t low = layout_get(work, COLLECTIVE_LOW_CHANNEL),
         high = layout_get(work, COLLECTIVE_HIGH_CHANNEL);
  size_t first = layout_get(work, COLLECTIVE_LOW_COUNT) * out->element_bytes;
  size_t middle =
      layout_get(work, COLLECTIVE_MIDDLE_COUNT) * out->element_bytes;
  size_t last = layout_get(work, COLLECTIVE_HIGH_COUNT) * out->element_bytes;
  out->bytes_of_all_channels =
      first + (high > low ? (high - low - 1) * middle + last : 0);
  out->start = channel == low ? 0 : first + (channel - low - 1) * middle;
  out->bytes = channel == low ? first : channel == high ? last : middle;
  out->chunk_bytes =
      GRAIN_BYTES * layout_get(work, channel == low ? COLLECTIVE_LOW_GRAINS
                                     : channel == high
                                         ? COLLECTIVE_HIGH_GRAINS
                                         : COLLECTIVE_MIDDLE_GRAINS);
}

int gpu_plan_collective(const gpu_channel* channel,
                        const gpu_function* function, const char* work,
                        gpu_transfer* out) {
  const struct collective* collective = kCollectives;
  const struct type* type = kTypes;
  while (collective->name &&
         strcmp(collective->name, function->collective) != 0)
    collective++;
  while (type->name && strcmp(type->name, function->type) != 0) type++;
  if (refusal(function, collective, type)) return -1;
  const int* buffer_bytes =
      (const int*)(channel->comm + layout_offset(COMM_BUFFER_BYTES));
  size_t slice_elements =
      (size_t)buffer_bytes[SIMPLE] / SLOTS / type->bytes * collective->slices;
  *out = (gpu_transfer){
      .plan = collective->plan,
      .from = gpu_connection(channel->state,
                             (int)layout_get(channel->state, CHANNEL_PREVIOUS),
                             PEER_RECEIVE, 0),
      .to = gpu_connection(channel->state,
                           (int)layout_get(channel->state, CHANNEL_NEXT),
                           PEER_SEND, 0),
      .slices = collective->slices,
      .steps_per_slice = collective->slices,
      .least_slice_bytes = slice_elements / 32 * type->bytes,
      .element_bytes = type->bytes,
      .sum = type->sum,
      .input = layout_pointer(work, COLLECTIVE_INPUT),
      .output = layout_pointer(work, COLLECTIVE_OUTPUT),
      .ring = layout_pointer(channel->state, CHANNEL_RING_RANKS),
      .ranks = layout_get(channel->comm, COMM_SIZE),
      .ring_index = layout_get(channel->state, CHANNEL_RING_INDEX),
      .root = (int)layout_get(work, COLLECTIVE_ROOT)};
  take_part(work, channel->id, out);
  return 1;
}
